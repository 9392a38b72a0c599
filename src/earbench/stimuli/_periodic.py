"""What tones and harmonic complexes share."""

import numpy as np

from earbench.core.sound import Samples
from earbench.stimuli._frame import Frame
from earbench.stimuli._shaping import Modulation
from earbench.stimuli.base import Stimulus


class Periodic(Stimulus):
    """Its `waveform` holds at any time and has an RMS of 1, so a short sound needs no scaling."""

    fm: Modulation | None = None

    def carrier(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        time = self.fm.of_frequency(frame.time) if self.fm else frame.time
        return self.waveform(time, rng)[:, np.newaxis]

    def sidebands(self) -> float:
        return super().sidebands() + (3 * self.fm.rate if self.fm else 0.0)

    def _swept(self, low: float, high: float) -> tuple[float, float]:
        depth = self.fm.depth / 100 if self.fm else 0.0
        return low * (1 - depth), high * (1 + depth)
