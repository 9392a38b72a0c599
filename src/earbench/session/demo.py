"""The demo's protocol and level, and its folder."""

from glob import escape
from pathlib import Path

from earbench.design import Experiment, load_experiment
from earbench.design.document import Document, with_value
from earbench.design.experiment import build_experiment
from earbench.design.folders import BUNDLED
from earbench.design.frozen import freeze
from earbench.design.rig import DEFAULT_CEILING, load_rig
from earbench.session.output import Output
from earbench.session.preflight import calibrations
from earbench.session.replay import UNCALIBRATED_FULL_SCALE
from earbench.store.calibration import Calibration
from earbench.store.study import Study

_SHORTENED = {
    "title": "earbench demo (uncalibrated level)",
    "sample_rate": None,
    "hearing": None,
    "procedure.deltas": ["-1", "-0.25", "0.25", "1"],
    "procedure.repeats": "2",
    "timing": {"after_response": "1 s"},
    "factors.isi.levels": ["1.5 s"],
    "blocks_per_cell": "1",
}


def full_protocol() -> Experiment:
    """The bundled file, whatever a lab has made of its own copy."""
    return load_experiment(BUNDLED / "experiments" / "perceptual-anchors.yaml")


def short_protocol() -> Experiment:
    """Sixteen trials, which take about a minute."""
    full = full_protocol()
    tree = full.document.tree
    for key, value in _SHORTENED.items():
        tree = with_value(tree, tuple(key.split(".")), value)
    return build_experiment(full.name, Document(full.document.file, tree))


def fresh_study(experiment: Experiment) -> Study:
    study = Study(experiment.name, "demo")
    with study.lock:
        study.clear()
        freeze(study, experiment)
    return study


def quiet_output(experiment: Experiment, rate: int) -> Output:
    """The default output may be a booth's card, so stay below what any rig here allows."""
    level = max(condition.stimulus.level for condition in experiment.conditions)
    full_scale = UNCALIBRATED_FULL_SCALE
    for records in (*Path("configs").glob("*.records"), *Path().glob("*.records")):
        rig = load_rig(next(records.parent.glob(f"{escape(records.stem)}.y*ml"), records.stem))
        for calibration in calibrations(rig)[-1:]:
            loudest = max(reading.full_scale for reading in calibration.readings)
            full_scale = max(full_scale, loudest + max(0.0, level - rig.rig.max_level))
    return Output(Calibration.assumed(full_scale, rate), DEFAULT_CEILING)
