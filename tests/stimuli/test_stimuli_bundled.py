"""The bundled threshold experiments, from the file to the report."""

import numpy as np
import pytest
from support import ROOT

from earbench import load_experiment
from earbench.session.output import Output
from earbench.session.preflight import check_playable, track_limits
from earbench.store.calibration import Calibration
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
