"""The loopback's measurements, on recordings with known faults and a real input's noise and hum."""

import numpy as np
import pytest

from earbench.session.loopback import Loopback
from earbench.session.output import Output
from earbench.store.calibration import Calibration

RATE = 48000
MIDDLE = 2 * RATE  # In the long tone.


@pytest.fixture(scope="module")
def loopback():
    return Loopback(Output(Calibration.assumed(100, RATE), 85), 1)


def measure(loopback, fault, dropout=False):
    """The input is 6 dB down, inverted and late."""
    back = np.pad(-0.5 * fault(loopback.codes / 2**23), ((3217, 9000), (0, 0)))
    hum = 1e-4 * np.sin(2 * np.pi * 50 * np.arange(len(back)) / RATE)[:, np.newaxis]
    back += hum + 1e-3 + np.random.default_rng(1).normal(0, 3e-5, back.shape)
    found = loopback.measure(back.astype(np.float32), dropout, {"left": -6.02, "right": -6.02})
    return {f.test.removeprefix("loopback "): f.detail for f in found.findings if not f.passed}


def test_a_good_card_passes(loopback):
    assert measure(loopback, lambda x: x * [1.02, 0.98]) == {}


@pytest.mark.parametrize(
    ("fault", "test", "detail"),
    [
        (lambda x: x[:, ::-1], "channels", "swapped"),
        (lambda x: 0 * x, "channels", "no tone comes back"),
        (lambda x: x * [1, 0], "channels", "the right channel does not come back"),
        (lambda x: x * [1, 10 ** (-1 / 20)], "level drift", "right -1.00 dB"),
        (lambda x: x + 0.02 * x[:, ::-1], "crosstalk", "-34 dB"),
        # A square term a·x² gives a second harmonic of a·A/2, and A is −30 dBFS.
        (lambda x: x + 0.06 / 10**-1.5 * x**2, "distortion", "3.0"),
        (lambda x: np.insert(x, MIDDLE, np.zeros((480, 2)), axis=0), "dropouts", "interrupted"),
        (lambda x: np.delete(x, MIDDLE, axis=0), "dropouts", "interrupted"),
        (lambda x: np.delete(x, range(MIDDLE, MIDDLE + 480), axis=0), "dropouts", "interrupted"),
        (lambda x: x * (abs(np.arange(len(x)) - MIDDLE) > 16)[:, None], "dropouts", "interrupted"),
        (lambda x: np.insert(x, 135_000, np.zeros((48, 2)), axis=0), "timing", "1.00 ms"),
    ],
)
def test_each_fault_is_named_alone(loopback, fault, test, detail):
    failed = measure(loopback, fault)
    assert list(failed) == [test]
    assert detail in failed[test]


def test_a_dropout_that_the_card_reports_counts(loopback):
    assert list(measure(loopback, lambda x: x, dropout=True)) == ["dropouts"]
