"""A stereo sound in pascals, kept as parts so that each can be equalised before it is gated."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from earbench.core.units import to_db_spl

Samples = NDArray[np.float64]
Ear = Literal["left", "right"]
EARS: tuple[Ear, Ear] = ("left", "right")
Gain = Callable[[Samples], Samples]
"""Frequencies in Hz -> a linear gain per frequency and ear."""

_LEVEL_WINDOW = 0.05  # s. Applied twice, it ripples by under 0.02 dB from 50 Hz up.
_PEAK_ALLOWANCE = 15.0  # dB. Noise peaks stay within it; an impulse cannot hide in an average.


@dataclass(frozen=True, eq=False)
class Part:
    """A steady carrier under an envelope.

    Filtering the carrier alone leaves the ramps exact and the silence around them at zero.
    """

    carrier: Samples
    """Pascals, shaped (samples, 2)."""
    envelope: Samples
    """Shaped (samples, 1), or (samples, 2) if the ears differ."""
    band: tuple[float, float]
    """The frequencies that must be calibrated. Equal ends mean a single frequency."""
    onset: int = 0

    def samples(self, rate: int, gain: Gain | None = None) -> Samples:
        carrier = self.carrier
        if gain and self.band[0] == self.band[1]:
            carrier = carrier * gain(np.array(self.band[:1]))
        elif gain:
            gains = gain(np.fft.rfftfreq(len(carrier), 1 / rate))
            carrier = np.fft.irfft(np.fft.rfft(carrier, axis=0) * gains, len(carrier), axis=0)
        return carrier * self.envelope


@dataclass(frozen=True, eq=False)
class Sound:
    rate: int
    length: int
    parts: tuple[Part, ...] = ()

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def delayed(self, samples: int) -> "Sound":
        parts = tuple(replace(part, onset=part.onset + samples) for part in self.parts)
        return Sound(self.rate, self.length + samples, parts)

    def __add__(self, other: "Sound") -> "Sound":
        """Both sounds at once."""
        if other.rate != self.rate:
            raise ValueError("sounds at different sample rates cannot be mixed")
        return Sound(self.rate, max(self.length, other.length), self.parts + other.parts)

    def samples(self, gain: Gain | None = None) -> Samples:
        """The waveform, shaped (length, 2): in pascals, unless `gain` converts it."""
        mixed = np.zeros((self.length, 2))
        for part in self.parts:
            mixed[part.onset : part.onset + len(part.carrier)] += part.samples(self.rate, gain)
        return mixed

    def level(self) -> float:
        """The level in dB SPL that a ceiling applies to, in the louder ear.

        It is the highest of any part's plateau, the mix's running RMS, and its peak less 15 dB.
        """
        if not self.parts:
            return -math.inf
        powers = [
            np.max(np.mean(part.carrier**2, axis=0) * np.max(part.envelope**2, axis=0))
            for part in self.parts
        ]
        power = self._without_silence().samples().T ** 2
        powers.append(power.max() / 2 * 10 ** (-_PEAK_ALLOWANCE / 10))
        window = round(_LEVEL_WINDOW * self.rate)
        for _ in range(2):
            total = np.cumsum(np.pad(power, ((0, 0), (window, window))), axis=1)
            power = (total[:, window:] - total[:, :-window]) / window
        highest = float(np.max([*powers, power.max()]))
        return math.inf if math.isnan(highest) else to_db_spl(math.sqrt(highest))

    def exposure(self) -> float:
        """A-weighted sound exposure in Pa²·s, in the ear that gets more."""
        pressure = self._without_silence().samples(_a_weighting)
        return float(np.max(np.sum(pressure**2, axis=0))) / self.rate

    def _without_silence(self) -> "Sound":
        """Long gaps cut to what a level measurement can see, which makes a 10 s trial cheap."""
        longest_gap = round(2 * _LEVEL_WINDOW * self.rate)
        parts, end, cut = [], 0, 0
        for part in sorted(self.parts, key=lambda part: part.onset):
            cut += max(0, part.onset - end - longest_gap)
            end = max(end, part.onset + len(part.carrier))
            parts.append(replace(part, onset=part.onset - cut))
        return Sound(self.rate, end - cut, tuple(parts))


def _a_weighting(frequencies: Samples) -> Samples:
    """The curve of IEC 61672-1, which is 0 dB at 1 kHz."""
    f2 = frequencies[:, np.newaxis] ** 2
    poles = (f2 + 20.6**2) * np.sqrt((f2 + 107.7**2) * (f2 + 737.9**2)) * (f2 + 12194.0**2)
    gain: Samples = 10 ** (2.0 / 20) * 12194.0**2 * f2**2 / poles
    return gain
