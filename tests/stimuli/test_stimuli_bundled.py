"""The bundled threshold experiments, from the file to the report."""

import pytest
from support import ROOT

from earbench import load_experiment, simulate, write_report
from earbench.session.output import Output
from earbench.session.preflight import check_playable, track_limits
from earbench.store.calibration import Calibration
from earbench.store.events import Enrolled
from earbench.store.readings import read_readings

NAMES = [
    "frequency-discrimination",
    "intensity-discrimination",
    "notched-noise",
    "modulation-detection",
    "gap-detection",
    "itd-discrimination",
]


@pytest.mark.parametrize("name", NAMES)
def test_the_example_rig_plays_a_track_over_its_whole_range(name, folder):
    readings = read_readings(ROOT / "tests" / "examples" / "readings.csv", 44100)
    output = Output(Calibration(hardware={}, sample_rate=44100, readings=readings), 85)
    experiment = load_experiment(name)
    check_playable(experiment, output)
    for condition in experiment.conditions:
        assert track_limits(condition, output) == (condition.procedure.min, condition.procedure.max)


@pytest.mark.parametrize("name", NAMES)
def test_a_simulated_listeners_report_finds_their_thresholds(name, folder):
    (log,) = simulate(name, 1).logs()
    report = write_report(name, simulated=True)
    assert load_experiment(name).title in report.path.read_text(encoding="utf-8")
    assert report.fit.converged
    truths, groups = log.all(Enrolled)[0].truth.values(), report.fit.as_json()["groups"]
    for truth, group in zip(truths, groups, strict=True):
        found = group["threshold"]
        # A 95% interval's whole width is about four standard errors.
        assert abs(found["median"] - truth["threshold"]) < found["hdi_high"] - found["hdi_low"]
        assert group["bounded"]
