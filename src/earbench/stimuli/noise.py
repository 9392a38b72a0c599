"""Gaussian noise between two edges: white or pink, with or without a notch."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from earbench.core.settings import SettingError, Settings
from earbench.core.sound import Samples, fast_length, filtered
from earbench.core.units import Hertz
from earbench.stimuli._frame import Frame
from earbench.stimuli.base import Level, Stimulus

_PINK_REFERENCE = 1000.0  # Hz, where pink noise has its stated spectrum level
_NARROWEST = 2.0  # Hz. Noise is cut from a second or more of it, so this holds a component.

_Frequency = Annotated[Hertz, Field(gt=0)]


class Notch(Settings):
    centre: _Frequency
    width: Annotated[Hertz, Field(ge=0)]


class Noise(Stimulus):
    kind = "noise"

    low: _Frequency | None = None
    high: _Frequency | None = None
    centre: _Frequency | None = None
    bandwidth: _Frequency | None = None
    spectrum: Literal["white", "pink"] = "white"
    notch: Notch | None = None
    level: Level | None = None  # type: ignore[assignment]
    spectrum_level: Level | None = None
    """The level in a band 1 Hz wide."""
    filter_after_am: bool = False
    """Whether the band and the notch cut off the sidebands, which would be a spectral cue."""
    frozen: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None

    @model_validator(mode="after")
    def _is_a_noise(self) -> Self:
        self._require_one("level", "spectrum_level")
        low, high = self.band()
        if low <= 0:
            raise SettingError("the band reaches 0 Hz. Narrow it.", "bandwidth")
        if high - low < _NARROWEST:
            cause = f"the band runs from {low:g} to {high:g} Hz"
            raise SettingError(f"{cause}. Put its upper edge {_NARROWEST:g} Hz or more higher.")
        if self.notch and not low < self.notch.centre < high:
            raise SettingError("the notch lies outside the band. Move it.", "notch", "centre")
        if not self._passbands():
            raise SettingError("the notch leaves no noise. Narrow it.", "notch", "width")
        if self.seed is not None and not self.frozen:
            raise SettingError("only frozen noise has a seed. Add `frozen: yes`.", "seed")
        twins = isinstance(self.masker, Noise) and self.masker.frozen and self.masker.seed is None
        if twins and self.frozen and self.seed is None:
            raise SettingError("the masker would be the very same noise. Give each a seed.", "seed")
        return self

    def band(self) -> tuple[float, float]:
        if self.low and self.high and not (self.centre or self.bandwidth):
            return self.low, self.high
        if self.centre and self.bandwidth and not (self.low or self.high):
            return self.centre - self.bandwidth / 2, self.centre + self.bandwidth / 2
        raise SettingError("a noise needs its band. Give low and high, or centre and bandwidth.")

    def carrier(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        source = np.random.RandomState(self.seed or 0) if self.frozen else rng
        # Filtered from white samples, so that frozen noise keeps its shape if its band, notch or
        # duration is varied.
        white = source.standard_normal(fast_length(max(len(frame.time), frame.rate)))
        if self.am and self.filter_after_am:
            white[: len(frame.time)] *= self.am.factor(frame.time)
        noise = filtered(white, frame.rate, self._amplitudes)[: len(frame.time), np.newaxis]
        return noise / (frame.rms(noise) or 1)

    def _modulated(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        return self.carrier(frame, rng) if self.filter_after_am else super()._modulated(frame, rng)

    def overall_level(self) -> float:
        if self.spectrum_level is None:
            return super().overall_level()
        return self.spectrum_level + 10 * math.log10(self._integral(1))

    def swing(self) -> float:
        # The ceiling averages over about 75 ms, and fewer independent samples fluctuate more.
        independent = 1 + 0.075 * self._integral(1) ** 2 / self._integral(2)
        return 1 + 2.5 / math.sqrt(independent)

    def _passbands(self) -> list[tuple[float, float]]:
        low, high = self.band()
        if not self.notch or not self.notch.width:
            return [(low, high)]
        centre, half = self.notch.centre, self.notch.width / 2
        sides = (low, centre - half), (centre + half, high)
        return [(start, end) for start, end in sides if end - start >= _NARROWEST]

    def _amplitudes(self, frequencies: Samples) -> Samples:
        amplitudes = np.zeros_like(frequencies)
        for low, high in self._passbands():
            amplitudes[(low <= frequencies) & (frequencies <= high)] = 1
        if self.spectrum == "pink":
            amplitudes[1:] /= np.sqrt(frequencies[1:])
        return amplitudes

    def _integral(self, power: Literal[1, 2]) -> float:
        """Of the spectral density or its square, in Hz, with the stated spectrum level as 1."""
        if self.spectrum == "white":
            return sum(high - low for low, high in self._passbands())
        if power == 1:
            return _PINK_REFERENCE * sum(math.log(high / low) for low, high in self._passbands())
        return _PINK_REFERENCE**2 * sum(1 / low - 1 / high for low, high in self._passbands())
