"""What every stimulus has: a level, a gate, and parameters that a trial can set."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from earbench.core.settings import Kind, SettingError
from earbench.core.sound import EARS, Part, Samples, Sound
from earbench.core.units import DbSpl, Seconds, to_pascals, to_samples

LONGEST_TRIAL = 120.0  # s


class Stimulus(Kind):
    duration: Annotated[Seconds, Field(ge=0.001, le=LONGEST_TRIAL)]
    """Including both ramps."""
    ramp: Annotated[Seconds, Field(ge=0)]
    level: Annotated[DbSpl, Field(le=140)]
    """On the plateau."""
    ear: Literal["both", "left", "right"] = "both"

    random: ClassVar[bool] = False
    """Whether the waveform differs from one presentation to the next."""

    @model_validator(mode="after")
    def _ramps_fit(self) -> Self:
        if 2 * self.ramp > self.duration + 1e-12:
            raise SettingError("two ramps are longer than the duration. Shorten them.", "ramp")
        return self

    def waveform(self, time: Samples, rng: np.random.RandomState) -> Samples:
        """The ungated waveform at these times in seconds, with an RMS of 1."""
        raise NotImplementedError

    def band(self) -> tuple[float, float]:
        """The lowest and highest frequency in Hz."""
        raise NotImplementedError

    def files(self) -> list[Path]:
        """Files that the sound depends on. Their hashes are frozen with the protocol."""
        return []

    @property
    def total_duration(self) -> float:
        """Seconds that one interval lasts."""
        return self.duration

    def render(self, rate: int, rng: np.random.RandomState) -> Sound:
        length = to_samples(self.duration, rate)
        ears = np.array([self.ear in (ear, "both") for ear in EARS])
        carrier = np.outer(self.waveform(np.arange(length) / rate, rng), ears)
        envelope = _gate(length, min(to_samples(self.ramp, rate), length // 2))
        return Sound(rate, length, (Part(carrier * to_pascals(self.level), envelope, self.band()),))


def _gate(length: int, ramp: int) -> Samples:
    rise = np.sin(np.pi / 2 * np.arange(ramp) / max(ramp, 1)) ** 2
    return np.concatenate([rise, np.ones(length - 2 * ramp), rise[::-1]])[:, np.newaxis]
