"""Files of format version 1, written in the virtual booth with scripted keys. Never edit them."""

import json
import shutil

import pytest
from booth import logged
from labs import Scripted
from support import ROOT

import earbench as api
from earbench.design.frozen import check_unchanged
from earbench.session.loop import FINISHED, run_session
from earbench.session.progress import Progress
from earbench.store.calibration import Calibration
from earbench.store.check import Check
from earbench.store.log import LogFile
from earbench.store.study import FrozenProtocol, Study

LOG = "results/study/P01.jsonl"


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "stored", tmp_path / "lab"))
    return tmp_path / "lab"


def test_every_stored_value_is_read(lab):
    for path in lab.rglob("*.jsonl"):
        read = [event.model_dump(mode="json", exclude_unset=True) for event in LogFile(path).events]
        assert read == logged(path)
    for record, name in (
        (Calibration, "calibration"),
        (Check, "check"),
        (FrozenProtocol, "protocol"),
    ):
        (path,) = lab.rglob(f"{name}*.json")
        read = record.load(path).model_dump(mode="json", exclude_unset=True)
        assert read == json.loads(path.read_bytes())


def test_each_trial_exports_and_renders_as_it_was_played():
    trials, table = logged(LOG, "trial"), api.trials("study")
    for column in ("block", "trial", "delta", "response", "rt", "protocol"):
        assert table[column].tolist() == [trial[column] for trial in trials]
    assert set(table.protocol) == {1, 2}
    for trial in trials:
        assert api.render("study", "P01", block=trial["block"], trial=trial["trial"]).as_played


def test_the_study_resumes(lab):
    versions = check_unchanged(Study("study"), api.load_experiment("study"))
    assert run_session(Progress(versions, LogFile(lab / LOG)), Scripted()) == FINISHED
    assert api.trials("study").groupby("block").delta.apply(sorted).tolist() == [[-1, 0, 1]] * 2
