"""The one place where pascals become 24-bit codes, behind the level ceiling."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Part, Samples, Sound, fast_length
from earbench.core.units import REFERENCE_PASCALS
from earbench.store.calibration import Calibration

Codes = NDArray[np.int32]
"""24-bit samples, shaped (frames, 2)."""

FULL_SCALE = 2**23
LEVEL_TOLERANCE = 0.05  # dB. Measuring a tone that sits right at the ceiling is this uncertain.
_MOST_UNCALIBRATED = 0.25  # of the power of a sound without band edges
_PEAK_SWING = 10 ** (4 / 20)  # From draw to draw, peaks vary this much more than the running RMS.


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
        for part in sound.parts:
            self._check_frequencies(part)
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

    def check_other_draws(self, sound: Sound) -> None:
        """Refuse a random sound unless all but the rarest of its other draws would play."""
        if not any(part.swing for part in sound.parts):
            return
        try:
            check_level(sound.unlucky(), self.ceiling)
            replace(self, ceiling=np.inf).codes(sound.unlucky(_PEAK_SWING))
        except Unplayable as error:
            error.cause = f"with an unlucky draw of noise or phases, {error.cause}"
            raise

    def _codes_per_pascal(self, frequencies: Samples) -> Samples:
        rms = REFERENCE_PASCALS * 10 ** (self.calibration.full_scale(frequencies) / 20)
        gain: Samples = FULL_SCALE / (np.sqrt(2) * rms)
        return gain

    def _check_frequencies(self, part: Part) -> None:
        if part.band and (highest := part.band[1] + part.sidebands) >= self.rate / 2:
            cause = f"a sound would reach {highest:.6g} Hz, half the sample rate or more"
            raise Unplayable(cause, remedy="Lower the frequency.")
        for side, ear in enumerate(EARS):
            if not part.carrier[:, side].any():
                continue
            first, *_, last = [*self.calibration.curves[ear]] * 2
            calibrated = f"the {ear} ear is calibrated from {first:g} to {last:g} Hz"
            if part.band is None:
                share = _share_outside(part.samples(self.rate)[:, side], self.rate, first, last)
                if share > _MOST_UNCALIBRATED:
                    raise Unplayable(
                        f"{calibrated}, and {share:.0%} of a sound's power lies outside that",
                        remedy="Calibrate more frequencies, or filter the sound. "
                        f"Up to {_MOST_UNCALIBRATED:.0%} may lie outside.",
                    )
            elif not first * (1 - 1e-9) <= part.band[0] <= part.band[1] <= last * (1 + 1e-9):
                low, high = part.band
                raise Unplayable(
                    f"a sound would reach {low if low < first else high:.6g} Hz, and {calibrated}",
                    remedy="Calibrate more frequencies, or narrow the range.",
                )


def _share_outside(samples: Samples, rate: int, low: float, high: float) -> float:
    """Past a semitone from the range, since a recorded tone at its very end has skirts."""
    size = fast_length(len(samples))
    power, frequencies = np.abs(np.fft.rfft(samples, size)) ** 2, np.fft.rfftfreq(size, 1 / rate)
    outside = (frequencies < low / 2 ** (1 / 12)) | (frequencies > high * 2 ** (1 / 12))
    return float(power[outside].sum() / (power.sum() or 1))


def checksum(codes: Codes) -> int:
    return zlib.crc32(np.ascontiguousarray(codes, dtype="<i4").data)
