"""A stereo sound in pascals, kept as parts so that each can be equalised before it is gated."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal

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


def fast_length(samples: int) -> int:
    """At least this many samples, and quick to transform. Stored studies' noise depends on it."""
    return min(odd << (-(-samples // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15))


def filtered(samples: Samples, rate: int, response: Callable[[Samples], NDArray[Any]]) -> Samples:
    """Each column through a frequency response. The two ends should be silent, or expendable."""
    size = fast_length(len(samples))
    spectrum = np.fft.rfft(samples, size, axis=0) * response(np.arange(size // 2 + 1) * rate / size)
    return np.fft.irfft(spectrum, size, axis=0)[: len(samples)]


@dataclass(frozen=True, eq=False)
class Part:
    """A steady carrier under an envelope.

    Filtering the carrier alone leaves the ramps exact and the silence around them at zero.
    """

    carrier: Samples
    """Pascals, shaped (samples, 2). It overhangs the envelope equally at both ends, so that a
    filter has settled where the sound starts."""
    envelope: Samples
    """Shaped (samples, 1), or (samples, 2) if the ears differ."""
    band: tuple[float, float] | None
    """The frequencies that must be calibrated. A click or a recording has no such edges."""
    onset: int = 0
    sidebands: float = 0.0
    """How far modulation spreads the spectrum past the band, in Hz."""
    stated: tuple[float, float] = (0.0, 0.0)
    """Each ear's level as the experiment states it, in pascals. An average would hide a click's."""
    swing: float | None = None
    """For a random carrier, the factor by which another draw's running RMS may be higher."""

    @property
    def end(self) -> int:
        return self.onset + len(self.envelope)

    def samples(self, rate: int, gain: Gain | None = None) -> Samples:
        if gain is None:
            return self._within(self.carrier) * self.envelope
        if self.band and self.band[0] == self.band[1] and not self.sidebands:
            return self._within(self.carrier) * gain(np.array(self.band[:1])) * self.envelope
        return self._within(filtered(self.carrier, rate, gain)) * self.envelope

    @cached_property
    def plateau(self) -> Samples:
        """Each ear's mean square pressure, as it would be without ramps and gaps."""
        gate = self.envelope**2
        energy = np.einsum("ij,ij->j", self._within(self.carrier) ** 2, gate)
        power = energy * gate.max() / (np.einsum("ij->j", gate) + 1e-300)
        plateau: Samples = np.maximum(power, np.square(self.stated))
        return plateau

    def coherence(self, other: "Part") -> Samples:
        """The power that each ear gains over the sum of two plateaus, by being in phase."""
        start, end = max(self.onset, other.onset), min(self.end, other.end)
        if self.swing or other.swing:  # Then it is chance, which the running RMS sees.
            return np.zeros(2)
        mine, theirs = (
            part._within(part.carrier)[start - part.onset : end - part.onset]
            for part in (self, other)
        )
        gained: Samples = np.maximum(2 * np.mean(mine * theirs, axis=0), 0.0)
        return gained

    def _within(self, carrier: Samples) -> Samples:
        overhang = (len(carrier) - len(self.envelope)) // 2
        return carrier[overhang : overhang + len(self.envelope)]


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

    def unlucky(self, margin: float = 1.0) -> "Sound":
        """With each random part as loud as another draw of it may be, times `margin`."""
        parts = (
            replace(part, carrier=part.carrier * part.swing * margin) if part.swing else part
            for part in self.parts
        )
        return replace(self, parts=tuple(parts))

    def samples(self, gain: Gain | None = None) -> Samples:
        """The waveform, shaped (length, 2): in pascals, unless `gain` converts it."""
        mixed = np.zeros((self.length, 2))
        for part in self.parts:
            mixed[part.onset : part.end] += part.samples(self.rate, gain)
        return mixed

    def level(self) -> float:
        """The level in dB SPL that a ceiling applies to, in the louder ear.

        It is the highest of the plateau of the parts that sound together, however briefly, the
        mix's running RMS, and its peak less 15 dB.
        """
        if not self.parts:
            return -math.inf
        powers = [self._plateau_at(part.onset) for part in self.parts]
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

    def _plateau_at(self, sample: int) -> float:
        sounding = [part for part in self.parts if part.onset <= sample < part.end]
        powers = [part.plateau for part in sounding]
        powers += [one.coherence(other) for one, other in combinations(sounding, 2)]
        return float(np.max(np.sum(powers, axis=0)))

    def _without_silence(self) -> "Sound":
        """Long gaps cut to what a level measurement can see, which makes a 10 s trial cheap."""
        longest_gap = round(2 * _LEVEL_WINDOW * self.rate)
        parts, end, cut = [], 0, 0
        for part in sorted(self.parts, key=lambda part: part.onset):
            cut += max(0, part.onset - end - longest_gap)
            end = max(end, part.end)
            parts.append(replace(part, onset=part.onset - cut))
        return Sound(self.rate, end - cut, tuple(parts))


def _a_weighting(frequencies: Samples) -> Samples:
    """The curve of IEC 61672-1, which is 0 dB at 1 kHz."""
    f2 = frequencies[:, np.newaxis] ** 2
    poles = (f2 + 20.6**2) * np.sqrt((f2 + 107.7**2) * (f2 + 737.9**2)) * (f2 + 12194.0**2)
    gain: Samples = 10 ** (2.0 / 20) * 12194.0**2 * f2**2 / poles
    return gain
