"""How loud a tone may be while a rig's levels are still being measured."""

from earbench.core.sound import Ear
from earbench.design.rig import Rig
from earbench.session.output import Codes, Output
from earbench.session.tones import sustained
from earbench.store.calibration import Calibration, Reading

START = -60.0  # dBFS, which gives 30 to 70 dB SPL in usual earphones.
BLIND_CAP = -30.0  # dBFS, where no reading says what the level will be.

_HEADROOM = 0.1  # dB
_RESONANCE = 10.0  # dB by which a new frequency may be louder than those measured so far


class CalibrationTones:
    def __init__(self, rig: Rig, earlier: Calibration | None) -> None:
        """`earlier` is the last calibration of this very hardware and volume, however old."""
        self.readings: dict[tuple[Ear, int], Reading] = {}
        self.earlier = earlier
        self._rig = rig

    def expected(self, ear: Ear, frequency: int) -> float | None:
        """The full-scale level by the earlier calibration, if that reached this frequency."""
        if self.earlier and self.earlier.span[0] <= frequency <= self.earlier.span[1]:
            return self.earlier.full_scale_at(ear, frequency)
        return None

    def cap(self, ear: Ear, frequency: int) -> float:
        """The highest level in dBFS. A mistyped reading cannot lift an earlier calibration's."""
        ceiling, caps = self._rig.max_level, [-_HEADROOM]
        if self.earlier:
            caps.append(ceiling - self.earlier.full_scale_at(ear, frequency))
        if own := self.readings.get((ear, frequency)):
            return min(*caps, ceiling - own.full_scale)
        if self.expected(ear, frequency) is None:
            caps.append(BLIND_CAP)
        return min(caps + [ceiling - _RESONANCE - r.full_scale for r in self.readings.values()])

    def codes(self, ear: Ear, frequency: int, dbfs: float) -> Codes:
        """Through the usual guard, on a rig so sensitive that the cap is its ceiling."""
        ceiling = self._rig.max_level
        full_scale = ceiling - self.cap(ear, frequency)
        output = Output(Calibration.assumed(full_scale, self._rig.sample_rate), ceiling)
        return sustained(output, ear, frequency, full_scale + dbfs)
