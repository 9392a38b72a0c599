"""What is presented on a trial, and what comes back."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

Levels = dict[str, str | float]
"""Factor name -> a level's label, or its value in base units."""
Span = tuple[float, float]


class Trial(BaseModel):
    """With its condition's stimulus, this is all that the waveform depends on."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    block: int
    """From 1. Practice is block 0."""
    trial: int
    """Its place in the block's plan, from 1. A repeated trial keeps its number."""
    levels: Levels
    track: int | None = None
    delta: float
    delta_min: float | None = None
    delta_max: float | None = None
    """The range that an adaptive track was kept within."""
    pattern: str
    answer: int | None
    """The right response. There is none if the sounds do not differ."""
    reference: float
    """The varied parameter after roving and before Δ."""
    intervals: list[dict[str, float]]
    """Each interval's varied and roved parameters, in base units."""
    sound_seed: int


@dataclass(frozen=True)
class Playback:
    """What went to the card."""

    checksum: int
    """CRC-32 of the 24-bit codes."""
    exposure: float
    """A-weighted, in Pa²·s."""
    late: float
    """Seconds from the scheduled start to the real one."""


@dataclass(frozen=True)
class Response:
    key: int
    """The number of the chosen answer, from 1."""
    rt: float
    """Seconds from the last interval's onset."""
    playback: Playback | None = None


@dataclass(frozen=True)
class Spoilt:
    """A presentation that cannot count, such as one with a dropout."""

    cause: str
    playback: Playback | None = None
