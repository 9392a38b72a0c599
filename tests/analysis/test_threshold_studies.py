"""The psychometric model, from a simulated study to its report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import earbench

from earbench import EarbenchError, fit, load_experiment, simulate, trials, write_report
from earbench.analysis.psychometric_result import spoken
from earbench.design.frozen import amend
from earbench.store.study import Study

TONE = "stimulus: {kind: tone, frequency: 1 kHz, duration: 20 ms, ramp: 5 ms, level: 60 dB SPL}\n"
AUDIOGRAM = f"""{TONE}
vary: {{parameter: level, unit: dB SPL}}
paradigm: {{kind: m-afc, m: 3}}
procedure: {{kind: staircase, start: 60, steps: [8, 2], change_at: 4, reversals: 24, tracks: 2}}
factors:
  ear: {{sets: stimulus.ear, levels: [left, right]}}
simulate: {{threshold: 30, width: 10, spread: 5, factors: {{ear: {{right: {{threshold: 110}}}}}}}}
"""
PITCH = TONE + "vary: {parameter: frequency, unit: Hz}\n"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def simulated(text, listeners):
        Path("study.yaml").write_text(text, encoding="utf-8")
        return {
            log.listener: log.enrolment.truth
            for log in simulate("study.yaml", listeners, seed=1).logs()
        }

    return simulated


def test_a_deaf_ear_is_reported_at_the_ceiling_and_never_as_a_threshold(study):
    truths = study(AUDIOGRAM, 3)
    result = json.loads(earbench("fit", "study.yaml", "--simulated", "--json").stdout)
    assert (len(result["groups"]), len(result["tracks"])) == (6, 12)
    for group in result["groups"]:
        if group["by"]["ear"] == "left":
            truth = truths[group["by"]["listener"]]["ear: left"]["threshold"]
            assert group["threshold"]["median"] == pytest.approx(truth, abs=2)
        else:
            assert group["threshold"]["median"] is None
            assert group["problem"] == "2 of 2 tracks were held at the upper limit, 85"
    for track in result["tracks"]:
        assert (
            (track["limit"] == "upper")
            == (track["threshold"] is None)
            == (track["by"]["ear"] == "right")
        )
    assert [average["threshold"] is None for average in result["averages"]] == [False, True]

    report = write_report("study.yaml", simulated=True)
    assert "6 of 12 tracks were held at a limit" in report.path.read_text(encoding="utf-8")
    for name in ("thresholds", "tracks"):
        saved = pd.read_csv(next(report.folder.glob(f"table-*-{name}.csv")))
        assert saved.threshold.isna().tolist() == (saved.ear == "right").tolist()
        assert any(report.folder.glob(f"figure-*-{name}.pdf"))


def test_an_exported_table_gives_the_fit_of_the_logs(study):
    study(AUDIOGRAM, 1)
    trials("study.yaml", simulated=True).sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    assert fit("study.yaml", "t.csv").summary() == fit("study.yaml", simulated=True).summary()


def test_a_track_that_was_stopped_has_no_estimate_of_its_own(study):
    study(AUDIOGRAM, 1)
    table = trials("study.yaml", simulated=True).query("ear == 'left' and trial < 100")
    result = fit("study.yaml", table)
    assert [track.problem for track in result.tracks] == ["unfinished"] * 2
    assert result.thresholds.threshold.notna().all()


@pytest.mark.parametrize(
    ("paradigm", "procedure"),
    [
        ("two-interval", "constant, deltas: [-16, -8, -4, -2, 0, 2, 4, 8, 16], repeats: 40"),
        ("two-interval", "staircase, start: 30, factors: 1.3, down: 3, trials: 300"),
        ("yes-no", "constant, deltas: [1, 2, 4, 8, 16], repeats: 80"),
        (
            "same-different",
            "staircase, start: 30, factors: 1.2, down: 1, up_weight: 3, trials: 300",
        ),
        ("oddity", "quest-plus, min: 0.5, max: 50, scale: log, trials: 200"),
        ("abx", "quest-plus, min: 0.5, max: 50, scale: log, trials: 200"),
    ],
)
def test_each_task_and_procedure_recovers_the_threshold(study, paradigm, procedure):
    truths = study(
        f"{PITCH}paradigm: {{kind: {paradigm}}}\nprocedure: {{kind: {procedure}}}\n"
        "model: {kind: psychometric, curve: weibull, pool: yes}\n"
        "simulate: {threshold: 5, width: 5, spread: 1.5}",
        3,
    )
    result = fit("study.yaml", simulated=True)
    truth = [own[""]["threshold"] for own in truths.values()]
    assert result.converged
    assert np.log(result.thresholds.threshold / truth).abs().max() < 0.25
    assert len(result.populations) == 1


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("model: {kind: psychometric, at: 0.4}", "runs from 0.5 to 1"),
        ("simulate: {width: 0.5}", "this is a factor"),
        ("simulate: {factors: {ear: {left: {threshold: 3}}}}", "no such factor"),
    ],
)
def test_settings_that_do_not_suit_the_design_are_refused(study, extra, message):
    design = "paradigm: {kind: two-interval}\nprocedure: {kind: staircase, start: 9, factors: 2}\n"
    with pytest.raises(EarbenchError, match=message):
        study(PITCH + design + extra, 1)


def test_a_small_lower_end_does_not_read_as_zero():
    assert spoken((12.2, 0.0413, 3583.4)) == "12 (0.041 to 3583)"
    assert spoken((-0.01, -3.04, 2.96)) == "0.0 (-3.0 to 3.0)"


def test_levels_are_found_however_their_text_is_stored(study):
    # macOS stores an accent apart from its letter, as in a name that is pasted from a file's.
    levels = ["e\u0301", " b ", "'=x"]
    text = PITCH + "paradigm: {kind: m-afc, m: 2}\nmodel: {kind: d-prime}\n"
    text += "procedure: {kind: quest-plus, min: 0, max: 200, trials: 2}\n"
    text += "factors: {word: {sets: text.block, levels: LEVELS}}\nsimulate: {spread: 0}"
    truths = study(text.replace("LEVELS", json.dumps(levels)), 1)
    assert truths["S01"]["threshold"] == 100  # Half the largest Δ.
    assert set(fit("study.yaml", simulated=True).cells.condition) == {0, 1, 2}
    with pytest.raises(EarbenchError, match="differ only in letter case"):
        study(text.replace("LEVELS", "[a, A]"), 1)


def test_tracks_from_before_an_amendment_keep_their_results(study):
    study(AUDIOGRAM.replace("reversals: 24", "reversals: 8"), 1)
    before = fit("study.yaml", simulated=True).track_table()
    text = Path("study.yaml").read_text(encoding="utf-8")
    Path("study.yaml").write_text(text.replace("[8, 2]", "[5, 1]"), encoding="utf-8")
    amend(Study("study", "simulated"), load_experiment("study.yaml"), "finer steps")
    after = fit("study.yaml", simulated=True).track_table()
    assert after.threshold.count() == after.problem.str.contains("upper limit").sum() == 2
    pd.testing.assert_frame_equal(after, before)


def test_too_many_curves_are_refused_before_any_is_fitted():
    rows = pd.DataFrame({"listener": range(5001), "delta": 2, "correct": 1})
    with pytest.raises(EarbenchError, match="5,001 curves"):
        fit("gap-detection", rows)
