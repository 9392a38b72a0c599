"""Rigs and calibrations in memory or in the current folder, and the level of what they play."""

from pathlib import Path

import numpy as np

from earbench.design.rig import load_rig
from earbench.session.calibrating import new_calibration
from earbench.store.calibration import Reading

EARS = ("left", "right")


def write_rig(extra="", model="TDH-39", rate=44100):
    Path("rig.yaml").write_text(
        f"device: {{name: card, host_api: ASIO}}\nsample_rate: {rate} Hz\n"
        f"headphones: {{model: {model}}}\n{extra}",
        encoding="utf-8",
    )
    return load_rig("rig.yaml")


def calibration_of(rig, full_scale, frequencies=(250, 1000, 8000), **facts):
    """`full_scale(ear, frequency)` is the level of a full-scale sine, in dB SPL."""
    readings = [
        Reading(ear=ear, frequency_hz=f, played_dbfs=-30, measured_db_spl=full_scale(ear, f) - 30)
        for ear in EARS
        for f in frequencies
    ]
    return new_calibration(rig.rig, readings, facts)


def calibrate(rig, level=100.0, **options):
    calibration = calibration_of(rig, lambda ear, frequency: level, **options)
    calibration.save_dated(rig.records, "calibration")
    return calibration


def heard(codes, rate):
    """The ear, frequency and dBFS of a tone in one ear, from half a second of its plateau."""
    steady = codes[rate // 4 : 3 * rate // 4] / 2**23
    (side,) = np.flatnonzero(steady.any(axis=0))
    window = np.hanning(len(steady))
    frequency = np.abs(np.fft.rfft(steady[:, side] * window, rate)).argmax()
    return (
        EARS[side],
        frequency,
        10 * np.log10(2 * np.average(steady[:, side] ** 2, weights=window)),
    )
