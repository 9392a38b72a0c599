"""The one place where pascals become 24-bit codes, behind the level ceiling."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Samples, Sound
from earbench.core.units import REFERENCE_PASCALS
from earbench.store.calibration import Calibration

Codes = NDArray[np.int32]
"""24-bit samples, shaped (frames, 2)."""

FULL_SCALE = 2**23
LEVEL_TOLERANCE = 0.05  # dB. Measuring a tone that sits right at the ceiling is this uncertain.


class Unplayable(EarbenchError):
    """A sound that would be too loud, clip, or have an unknown level."""


def check_level(sound: Sound, ceiling: float) -> None:
    if (level := sound.level()) > ceiling + LEVEL_TOLERANCE:
        raise Unplayable(
            f"a sound would reach {level:.1f} dB SPL, above the rig's max_level of {ceiling:g}",
            remedy="Lower the level, or narrow the range of Δ or of the rove.",
        )


@dataclass(frozen=True)
class Output:
    calibration: Calibration
    ceiling: float
    """In dB SPL."""

    @property
    def rate(self) -> int:
        return self.calibration.sample_rate

    def codes(self, sound: Sound) -> Codes:
        """Never rescaled or clipped: a sound that does not fit is refused."""
        assert sound.rate == self.rate
        self._check_frequencies(sound)
        check_level(sound, self.ceiling)
        codes = np.rint(sound.samples(self._codes_per_pascal))
        peak = max(codes.max(initial=0), -codes.min(initial=0))
        if not peak < FULL_SCALE:
            excess = 20 * np.log10(peak / FULL_SCALE)
            raise Unplayable(
                f"a sound would clip, by {excess:.1f} dB",
                remedy="Lower the level, or turn the amplifier up and calibrate again.",
            )
        return codes.astype(np.int32)

    def _codes_per_pascal(self, frequencies: Samples) -> Samples:
        rms = REFERENCE_PASCALS * 10 ** (self.calibration.full_scale(frequencies) / 20)
        gain: Samples = FULL_SCALE / (np.sqrt(2) * rms)
        return gain

    def _check_frequencies(self, sound: Sound) -> None:
        for part in sound.parts:
            low, high = part.band
            if high >= self.rate / 2:
                cause = f"a sound would reach {high:.6g} Hz, half the sample rate or more"
                raise Unplayable(cause, remedy="Lower the frequency.")
            for ear, used in zip(EARS, part.carrier.any(axis=0), strict=True):
                first, *_, last = [*self.calibration.curves[ear]] * 2
                if used and not first * (1 - 1e-9) <= low <= high <= last * (1 + 1e-9):
                    raise Unplayable(
                        f"a sound would reach {low if low < first else high:.6g} Hz, and the "
                        f"{ear} ear is calibrated from {first:g} to {last:g} Hz",
                        remedy="Calibrate more frequencies, or narrow the range.",
                    )


def checksum(codes: Codes) -> int:
    return zlib.crc32(np.ascontiguousarray(codes, dtype="<i4").data)
