"""What every stimulus has: a level, ramps, ears, modulation, a gap and a masker."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from earbench.core.errors import suggest
from earbench.core.settings import Kind, SettingError, plain_key
from earbench.core.sound import EARS, Part, Samples, Sound, filtered
from earbench.core.units import DbSpl, Decibels, Seconds, to_pascals, to_samples
from earbench.stimuli._folder import folder
from earbench.stimuli._frame import Frame
from earbench.stimuli._own_kinds import is_own, load_kind, own_files
from earbench.stimuli._shaping import Gap, Modulation

LONGEST_TRIAL = 120.0  # s

Level = Annotated[DbSpl, Field(le=140)]
Duration = Annotated[Seconds, Field(ge=0.001, le=LONGEST_TRIAL)]
Ramp = Annotated[Seconds, Field(ge=0)]


class Stimulus(Kind):
    """A kind sets `kind`, lists its own keys, and gives `waveform`.

    >>> class Square(Stimulus):
    ...     kind = "square"
    ...     def waveform(self, time, rng):
    ...         return np.sign(np.sin(2 * np.pi * 500 * time))
    >>> square = Square(duration="100 ms", ramp="10 ms", level="60 dB SPL")
    >>> round(square.render(44100, np.random.RandomState(0)).level())
    60
    """

    model_config = ConfigDict(validate_default=True)  # A lab's default may be 500 or "500 Hz".

    duration: Duration
    """Including both ramps."""
    ramp: Ramp
    level: Level
    """On the plateau."""
    ear: Literal["both", "left", "right"] = "both"
    itd: Annotated[Seconds, Field(ge=-0.02, le=0.02)] = 0.0
    """How far the right ear leads."""
    itd_type: Literal["whole", "ongoing"] = "whole"
    """An ongoing ITD leaves the ramps and the gap simultaneous."""
    ild: Annotated[Decibels, Field(ge=-100, le=100)] = 0.0
    """How much louder the right ear is. Each ear takes half."""
    am: Modulation | None = None
    gap: Gap | None = None
    masker: "Stimulus | None" = None
    after_masker: Annotated[Seconds, Field(ge=-LONGEST_TRIAL, le=LONGEST_TRIAL)] | None = None
    """From the masker's end to this sound's start. Without it, the two share their middle."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if 2 * self.ramp > self.duration + 1e-12:
            raise SettingError("two ramps are longer than the duration. Shorten them.", "ramp")
        if self.ear != "both" and (self.itd or self.ild):
            raise SettingError("an ITD or an ILD needs both ears. Remove one of the keys.", "ear")
        if self.after_masker is not None and not self.masker:
            raise SettingError("there is no masker. Add one, or remove this key.", "after_masker")
        if self.gap:
            middle, half = self.gap.middle(self.duration), (self.gap.duration + self.gap.ramp) / 2
            if min(middle, self.duration - middle) < half + self.ramp - 1e-12:
                cause = "the gap does not fit between the sound's ramps. Shorten or move it."
                raise SettingError(cause, "gap")
        return self

    def _require_one(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            remedy = "Keep one" if given else "Add one"
            raise SettingError(f"this needs either {' or '.join(keys)}. {remedy}.", keys[0])

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        # A lab's kinds are looked up in the current folder each time, never remembered.
        return {kind: member for kind, member in super().kinds().items() if not is_own(member)}

    @classmethod
    def named(cls, name: str) -> type[Self]:
        built_in, own = {plain_key(k): member for k, member in cls.kinds().items()}, own_files()
        key = plain_key(name)
        if key in own and key in built_in:
            cause = f"both {own[key]} and earbench have this kind. Rename the file."
            raise SettingError(cause, "kind")
        if key in own:
            return load_kind(own[key], cls)
        if key in built_in:
            return built_in[key]
        known = sorted([*cls.kinds(), *(file.stem for file in own.values())])
        raise SettingError(
            f"there is no kind '{name}', in earbench or as {folder() / name}.py. "
            + suggest(name, known),
            "kind",
        )

    def waveform(self, time: Samples, rng: np.random.RandomState) -> Samples:
        """The ungated waveform at these times in seconds: one column, or one for each ear."""
        raise NotImplementedError

    def carrier(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        """One or two columns over the whole frame, scaled so that 1 is the stated level."""
        wave = self.waveform(frame.time[frame.inside], rng)
        carrier = frame.extended(wave.reshape(frame.length, -1))
        return carrier / (frame.rms(carrier) or 1)

    def band(self) -> tuple[float, float] | None:
        """The lowest and highest frequency in Hz, if the spectrum has edges."""
        return None

    def sidebands(self) -> float:
        """How far modulation spreads the spectrum past the band, in Hz."""
        return self.am.rate if self.am else 0.0

    def swing(self) -> float:
        """If `rng` is used, the factor by which the running RMS can differ between draws."""
        return 1.5

    def overall_level(self) -> float:
        return self.level

    def files(self) -> list[Path]:
        """Files that the sound depends on. Their hashes are frozen with the protocol."""
        return self.masker.files() if self.masker else []

    @property
    def total_duration(self) -> float:
        """Seconds that one interval lasts."""
        own = self.duration + (abs(self.itd) if self.itd_type == "whole" else 0.0)
        if not self.masker:
            return own
        onset = self._onset_in(self.masker)
        return max(onset + own, self.masker.total_duration) - min(onset, 0.0)

    def render(self, rate: int, rng: np.random.RandomState) -> Sound:
        part = self._part(rate, rng)
        sound = Sound(rate, part.end, (part,))
        if not self.masker:
            return sound
        onset = to_samples(self._onset_in(self.masker), rate)
        return sound.delayed(max(onset, 0)) + self.masker.render(rate, rng).delayed(max(-onset, 0))

    def _onset_in(self, masker: "Stimulus") -> float:
        if self.after_masker is None:
            return (masker.total_duration - self.duration) / 2
        return masker.total_duration + self.after_masker

    def _modulated(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        carrier = self.carrier(frame, rng)
        return self.am.of_amplitude(carrier, frame) if self.am else carrier

    def _part(self, rate: int, rng: np.random.RandomState) -> Part:
        length = to_samples(self.duration, rate)
        frame = Frame(rate, length, min(to_samples(self.ramp, rate), length // 2))
        undrawn = _place(rng)
        carrier = self._modulated(frame, rng)
        left, right = (
            to_pascals(self.overall_level() + side * self.ild / 2) * (self.ear in (ear, "both"))
            for side, ear in zip((-1, 1), EARS, strict=True)
        )
        carrier = frame.faded(carrier) * [left, right]
        position = np.arange(length, dtype=float)[:, np.newaxis]
        if self.itd:
            lagging, lag = int(self.itd < 0), abs(self.itd) * rate
            if self.itd_type == "whole":
                longer = math.ceil(lag - 1e-9)
                carrier = np.pad(carrier, ((0, longer), (0, 0)))
                position = np.tile(np.arange(length + longer, dtype=float)[:, np.newaxis], 2)
                position[:, lagging] -= lag
            carrier[:, lagging] = filtered(
                carrier[:, lagging], rate, lambda hertz: np.exp(-2j * np.pi * hertz * lag / rate)
            )
        return Part(
            carrier,
            frame.gate(position) * (self.gap.envelope(position, frame) if self.gap else 1),
            self.band(),
            sidebands=self.sidebands(),
            stated=(left, right),
            swing=None if _place(rng) == undrawn else self.swing(),
        )


def _place(rng: np.random.RandomState) -> object:
    """Something that changes whenever a number is drawn."""
    state = rng.get_state(legacy=False)
    return state["state"]["pos"], int(state["state"]["key"][0]), state["has_gauss"]
