"""The samples that a stimulus is drawn on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earbench.core.sound import Samples
from earbench.core.units import to_samples

OVERHANG = 0.05  # s. The inner half is at full height, and the outer half fades.


def rise(position: Samples, length: float) -> Samples:
    """A raised-cosine step, from 0 at position 0 to 1 at `length`."""
    return np.sin(np.pi / 2 * np.clip(position, 0, length) / length) ** 2


@dataclass(frozen=True)
class Frame:
    """A sound's own samples, with an overhang at each end in which filters and delays settle."""

    rate: int
    length: int
    ramp: int

    @property
    def overhang(self) -> int:
        return to_samples(OVERHANG, self.rate)

    @property
    def inside(self) -> slice:
        return slice(self.overhang, self.overhang + self.length)

    @cached_property
    def time(self) -> Samples:
        """Seconds from the onset, overhang included."""
        return np.arange(-self.overhang, self.length + self.overhang) / self.rate

    def gate(self, position: Samples) -> Samples:
        """The ramps' gain at these positions, which may lie between samples."""
        from_end = np.minimum(position, self.length - 1 - position)
        return rise(from_end, self.ramp) if self.ramp else rise(from_end + 1, 1)

    def rms(self, carrier: Samples) -> float:
        """The louder column's RMS, with each sample weighted as the ramps let it through."""
        weighted = np.einsum("i,ij->j", self._weights, carrier[self.inside] ** 2)
        return float(np.sqrt(weighted.max() / self._weights.sum()))

    def extended(self, wave: Samples) -> Samples:
        """A carrier from columns that end with the sound, continued without a step or a kink."""
        overhang = ((self.overhang, self.overhang), (0, 0))
        return np.pad(wave, overhang, mode="reflect", reflect_type="odd")

    def faded(self, carrier: Samples) -> Samples:
        half = self.overhang // 2
        fade = rise(np.arange(half, dtype=float), half)
        window: Samples = np.concatenate([fade, np.ones(len(carrier) - 2 * half), fade[::-1]])
        return carrier * window[:, np.newaxis]

    @cached_property
    def _weights(self) -> Samples:
        return self.gate(np.arange(self.length, dtype=float)) ** 2
