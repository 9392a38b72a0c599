"""A pure tone."""

from typing import Annotated

import numpy as np
from pydantic import Field

from earbench.core.sound import Samples
from earbench.core.units import Degrees, Hertz
from earbench.stimuli._periodic import Periodic


class Tone(Periodic):
    kind = "tone"

    frequency: Annotated[Hertz, Field(gt=0)]
    phase: Degrees = 0.0

    def waveform(self, time: Samples, rng: np.random.RandomState) -> Samples:
        wave: Samples = np.sin(2 * np.pi * self.frequency * time + np.radians(self.phase))
        return wave * 2**0.5

    def band(self) -> tuple[float, float]:
        return self._swept(self.frequency, self.frequency)
