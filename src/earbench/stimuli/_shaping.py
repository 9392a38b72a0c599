"""The sections that shape a stimulus in time: modulation and a gap."""

from typing import Annotated

import numpy as np
from pydantic import Field

from earbench.core.settings import Settings
from earbench.core.sound import Samples
from earbench.core.units import Degrees, Hertz, Percent, Seconds
from earbench.stimuli._frame import Frame, rise


class Modulation(Settings):
    """The amplitude or the frequency is multiplied by 1 + depth · sin(2π · rate · t + phase)."""

    rate: Annotated[Hertz, Field(ge=0.01, le=20_000)]
    depth: Annotated[Percent, Field(ge=0, le=100)]
    phase: Degrees = 0.0

    def factor(self, time: Samples) -> Samples:
        return 1 + self.depth / 100 * np.sin(self._angle(time))

    def of_amplitude(self, carrier: Samples, frame: Frame) -> Samples:
        """With the energy that the carrier had, even over a fraction of a cycle."""
        modulated: Samples = carrier * self.factor(frame.time)[:, np.newaxis]
        return modulated * (frame.rms(carrier) / (frame.rms(modulated) or 1))

    def of_frequency(self, time: Samples) -> Samples:
        """A clock that runs fast and slow, and so modulates every partial alike."""
        swept = np.cos(np.radians(self.phase)) - np.cos(self._angle(time))
        warped: Samples = time + self.depth / 100 * swept / (2 * np.pi * self.rate)
        return warped

    def _angle(self, time: Samples) -> Samples:
        angle: Samples = 2 * np.pi * self.rate * time + np.radians(self.phase)
        return angle


class Gap(Settings):
    duration: Annotated[Seconds, Field(ge=0)]
    """Between the half-amplitude points, so that a gap of 0 leaves no dip to hear."""
    ramp: Annotated[Seconds, Field(ge=0)]
    at: Seconds | None = None
    """From the sound's onset to the gap's middle. The default is the sound's middle."""

    def middle(self, sound_duration: float) -> float:
        return sound_duration / 2 if self.at is None else self.at

    def envelope(self, position: Samples, frame: Frame) -> Samples:
        ramp = max(self.ramp * frame.rate, 1.0)
        middle = self.middle(frame.length / frame.rate) * frame.rate - 0.5
        half = self.duration * frame.rate / 2
        closing, opening = (rise(position - middle + at + ramp / 2, ramp) for at in (half, -half))
        return 1 - (closing - opening)
