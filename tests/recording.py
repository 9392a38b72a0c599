"""Measures a booth recording. It shares nothing with the code that makes the sounds."""

import csv
from dataclasses import dataclass

import numpy as np
import soundfile
from scipy.optimize import least_squares


@dataclass
class Burst:
    first: int
    """The index of its first sample that is not zero."""
    samples: np.ndarray


@dataclass
class MeasuredTone:
    onset: float
    length: float
    rise: float
    fall: float
    frequency: float
    dbfs: np.ndarray
    worst_residual: float
    """In 24-bit steps."""


def bursts(path):
    """The stretches that 200 or more samples of digital zero separate, and the sample rate."""
    samples, rate = soundfile.read(path, dtype="float64")
    sounding = np.flatnonzero(samples.any(axis=1))
    groups = np.split(sounding, np.flatnonzero(np.diff(sounding) > 200) + 1)
    return [Burst(g[0], samples[g[0] : g[-1] + 1]) for g in groups if len(g)], rate


def measure_tone(burst, rate):
    """Fit a sine under raised-cosine ramps, with its onset, end and both ramps' lengths free."""
    samples = np.pad(burst.samples, ((20, 20), (0, 0)))
    n = np.arange(len(samples))
    spectrum = np.abs(np.fft.rfft(samples[:, 0], 2**20))

    def fit(guess):
        start, end, rise, fall, frequency = guess
        gate = (1 - np.cos(np.pi * np.clip((n - start) / rise, 0, 1))) / 2
        gate *= (1 - np.cos(np.pi * np.clip((end - n) / fall, 0, 1))) / 2
        phase = 2 * np.pi * frequency * n / rate
        basis = np.column_stack([gate * np.sin(phase), gate * np.cos(phase)])
        weights = np.linalg.lstsq(basis, samples, rcond=None)[0]
        return (basis @ weights - samples).ravel() * 2**23, np.hypot(*weights)

    guess = [15, len(n) - 15, len(n) / 6, len(n) / 6, spectrum.argmax() * rate / 2**20]
    start, end, rise, fall, frequency = best = least_squares(lambda x: fit(x)[0], guess).x
    residual, amplitudes = fit(best)
    return MeasuredTone(
        onset=burst.first - 20 + start,
        length=end - start + 1,
        rise=rise,
        fall=fall,
        frequency=frequency,
        dbfs=20 * np.log10(amplitudes),
        worst_residual=np.abs(residual).max(),
    )


def db_spl(tone, readings_path):
    """Each ear's level, by interpolating the meter's readings over log frequency."""
    with readings_path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    offsets = []
    for ear in ("left", "right"):
        own = [row for row in rows if row["ear"] == ear]
        places = [np.log(float(row["frequency_hz"])) for row in own]
        gains = [float(row["measured_db_spl"]) - float(row["played_dbfs"]) for row in own]
        offsets.append(np.interp(np.log(tone.frequency), places, gains))
    return tone.dbfs + offsets
