"""A made-up earphone and a meter, written apart from the code that they measure."""

from pathlib import Path

import numpy as np
from scipy import signal

from earbench import load_experiment
from earbench.core.draws import Draws
from earbench.procedures.base import Step
from earbench.session.output import Output
from earbench.stimuli import Stimulus
from earbench.store.calibration import Calibration, Reading

RATE = 44100
FREQUENCIES = [125, 250, 500, 1000, 2000, 4000, 8000, 12000]
FULL_SCALE = {  # dB SPL. Far from flat, and different in each ear.
    "left": [104, 108, 110, 107, 101, 112, 99, 103],
    "right": [110, 109, 105, 111, 106, 102, 108, 100],
}


def output(ceiling=100, rate=RATE):
    readings = [
        Reading(ear=ear, frequency_hz=hertz, played_dbfs=-20, measured_db_spl=level - 20)
        for ear, levels in FULL_SCALE.items()
        for hertz, level in zip(FREQUENCIES, levels, strict=True)
    ]
    return Output(Calibration(hardware={}, sample_rate=rate, readings=readings), ceiling)


def stimulus(kind, **keys):
    usual = {"duration": "500 ms", "ramp": "20 ms", "level": "70 dB SPL"}
    keys = {key: value for key, value in (usual | keys).items() if value is not None}
    return Stimulus.model_validate({"kind": kind, **keys})


def render(kind, draw=0, sample_rate=RATE, **keys):
    return stimulus(kind, **keys).render(sample_rate, np.random.RandomState(draw))


def through_earphone(codes, rate=RATE):
    """The pressure in pascals that these codes make in each ear."""
    size = 2 * len(codes) + 8192
    spectrum = np.fft.rfft(codes / 2**23, size, axis=0)
    position = np.log(np.fft.rfftfreq(size, 1 / rate) + 1e-6)
    for side, levels in enumerate(FULL_SCALE.values()):
        level = np.interp(position, np.log(FREQUENCIES), levels)
        spectrum[:, side] *= 20e-6 * np.sqrt(2) * 10 ** (level / 20)
    return np.fft.irfft(spectrum, size, axis=0)[: len(codes)]


def heard(kind, **keys):
    return through_earphone(output().codes(render(kind, **keys)))


def between(pressure, start, end):
    return pressure[round(start * RATE) : round(end * RATE)]


def spl(pressure):
    return 10 * np.log10(np.mean(pressure**2, axis=0) / 20e-6**2)


def partial(pressure, frequency):
    """A sinusoid's RMS pressure and phase, as a complex number per ear. Sine phase is 0."""
    window = signal.get_window("blackmanharris", len(pressure))
    probe = window * np.exp(-2j * np.pi * frequency * np.arange(len(pressure)) / RATE)
    return 1j * np.sqrt(2) * probe @ pressure / window.sum()


def partial_level(pressure, frequency):
    return 20 * np.log10(np.abs(partial(pressure, frequency)) / 20e-6)


def spectrum_level(pressure, low, high):
    """The mean level per hertz between two frequencies."""
    hertz, density = signal.periodogram(pressure, RATE, ("tukey", 0.02), axis=0)
    return 10 * np.log10(density[(low <= hertz) & (hertz <= high)].mean(axis=0) / 20e-6**2)


def right_ear_lead(pressure, low, high):
    """Seconds, from the slope of the interaural phase."""
    left, right = np.fft.rfft(pressure, axis=0).T
    hertz = np.fft.rfftfreq(len(pressure), 1 / RATE)
    band = (low <= hertz) & (hertz <= high)
    cross, angular = (right * left.conj())[band], 2 * np.pi * hertz[band]
    weights = np.abs(cross) * angular
    return np.sum(weights * np.angle(cross)) / np.sum(weights * angular)


def experiment(stimulus, vary="{parameter: level, unit: dB}", deltas="[1, 2]"):
    """A two-interval experiment, saved in the current folder."""
    Path("study.yaml").write_text(
        f"stimulus: {stimulus}\nvary: {vary}\nparadigm: {{kind: m-afc, m: 2}}\n"
        f"procedure: {{kind: constant, deltas: {deltas}, repeats: 2}}\n"
        "model: {kind: psychometric}\n",
        encoding="utf-8",
    )
    return load_experiment("study.yaml")


def trial_with_target_second(condition, delta, number=1):
    step = Step(number, delta, condition.paradigm.patterns()[1])
    return condition.trial(1, step, Draws(0))
