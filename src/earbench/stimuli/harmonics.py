"""A harmonic complex with equal amplitudes."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from earbench.core.settings import SettingError
from earbench.core.sound import Samples
from earbench.core.units import Hertz
from earbench.stimuli._periodic import Periodic
from earbench.stimuli.base import Level

_Number = Annotated[int, Field(ge=1, le=1000)]


class Harmonics(Periodic):
    kind = "harmonics"

    fundamental: Annotated[Hertz, Field(gt=0)]
    lowest: _Number = 1
    highest: _Number
    phases: Literal[
        "sine", "cosine", "alternating", "random", "schroeder-positive", "schroeder-negative"
    ] = "sine"
    level: Level | None = None  # type: ignore[assignment]
    component_level: Level | None = None

    @model_validator(mode="after")
    def _has_components(self) -> Self:
        self._require_one("level", "component_level")
        if self.highest < self.lowest:
            raise SettingError("the highest harmonic is below the lowest. Swap them.", "highest")
        return self

    def waveform(self, time: Samples, rng: np.random.RandomState) -> Samples:
        numbers = np.arange(self.lowest, self.highest + 1)
        angle = 2j * np.pi * self.fundamental * time
        # A polynomial in the fundamental's phasor: far quicker than a sine for each harmonic.
        partials = np.polyval(np.exp(1j * self._phases(numbers, rng))[::-1], np.exp(angle))
        wave: Samples = (partials * np.exp(self.lowest * angle)).imag
        return wave * math.sqrt(2 / len(numbers))

    def _phases(self, numbers: np.ndarray, rng: np.random.RandomState) -> Samples:
        """In radians, from sine phase."""
        if self.phases == "random":
            return rng.uniform(0, 2 * np.pi, len(numbers))
        schroeder = numbers * (numbers + 1) / len(numbers)
        half_turns = {
            "sine": 0.0 * numbers,
            "cosine": 0.0 * numbers + 0.5,
            "alternating": (numbers + 1) % 2 / 2,
            "schroeder-positive": schroeder,
            "schroeder-negative": -schroeder,
        }
        phases: Samples = np.pi * half_turns[self.phases]
        return phases

    def band(self) -> tuple[float, float]:
        return self._swept(self.lowest * self.fundamental, self.highest * self.fundamental)

    def swing(self) -> float:
        return 1.1  # Phases move the peaks, and hardly the running RMS.

    def overall_level(self) -> float:
        if self.component_level is None:
            return super().overall_level()
        return self.component_level + 10 * math.log10(self.highest - self.lowest + 1)
