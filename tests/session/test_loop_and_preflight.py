"""The trial loop's options, and what is refused before the first sound."""

import json

import pytest
from booth import make_lab
from labs import RIG, Scripted, enrolled_log, run_scripted, variant
from support import earbench

from earbench import EarbenchError, load_experiment
from earbench.design.rig import load_rig
from earbench.session import loop
from earbench.session.demo import quiet_output, short_protocol
from earbench.session.preflight import calibrated_output, check_playable
from earbench.session.progress import Progress
from earbench.store.events import Answered


def test_practice_runs_to_its_criterion_apart_from_the_data(tmp_path):
    extra = "practice: {deltas: [3], correct: 7, out_of: 7, max_trials: 9}"
    experiment = load_experiment(variant(tmp_path, extra=extra))
    log = enrolled_log(experiment)
    assert loop.run_session(Progress([experiment], log), Scripted()) == loop.PRACTICE_FAILED
    assert (len(log.all(Answered)), len(log.trials)) == (9, 0)
    assert {event.delta for event in log.all(Answered)} == {-3, 3}
    loop.run_session(Progress([experiment], log), Scripted(right=True, stop_after=7))
    assert loop.run_session(Progress([experiment], log), Scripted()) == loop.FINISHED
    assert (len(log.all(Answered)), len(log.trials)) == (9 + 7 + 12, 12)


def test_a_visit_ends_at_a_block_boundary(tmp_path):
    experiment = load_experiment(variant(tmp_path, {"0.3 s}": "0.3 s, visit_length: 1 us}"}))
    log = enrolled_log(experiment)
    visits = [
        (loop.run_session(Progress([experiment], log), Scripted()), len(log.trials))
        for _ in range(4)
    ]
    assert visits == [*((loop.VISIT_OVER, done) for done in (3, 6, 9)), (loop.FINISHED, 12)]


@pytest.mark.parametrize(
    ("setting", "shown"),
    [("wrong", {"wrong"}), ("right", {"right"}), ("none", {None}), ("random", {"right", "wrong"})],
)
def test_feedback_without_a_right_answer(tmp_path, setting, shown):
    changes = {"no_difference: wrong": f"no_difference: {setting}", "repeats: 1": "repeats: 9"}
    trials = run_scripted(load_experiment(variant(tmp_path, changes)))
    assert {trial["feedback"] for trial in trials if trial["delta"] == 0} == shown
    assert {(t["delta"], t["feedback"]) for t in trials if t["delta"]} == {
        (-1, "right"),
        (1, "wrong"),
    }


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return make_lab(tmp_path_factory.mktemp("lab"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"70 dB": "85.2 dB"}, "85.2 dB SPL, above the rig's max_level of 85"),
        ({"70 dB SPL": "{uniform: [60 dB SPL, 90 dB SPL]}"}, "90.0 dB SPL"),
        ({"400 Hz": "260 Hz"}, "245.407 Hz, and the left ear is calibrated from 250 to 8000 Hz"),
        ({"3200 Hz": "7800 Hz"}, "8263.81 Hz"),
        ({"seed: 1": "sample_rate: 48 kHz"}, "asks for 48000 Hz"),
        ({"seed: 1": "practice: {deltas: [12]}"}, "200 Hz"),
    ],
)
def test_an_unsafe_or_unknown_sound_is_refused_before_anything_starts(lab, changes, cause):
    variant(lab, changes)
    result = earbench("run", "study.yaml", "P01", *RIG, "--new", cwd=lab, ok=False)
    assert cause in result.stderr
    assert not (lab / "results").exists()


def test_clipping_is_found_between_a_roves_ends(lab):
    """The left ear reaches 98 dB SPL at 2 kHz, and 99 or more at the ends of this rove."""
    rig = lab / "loud.yaml"
    rig.write_text((lab / "virtual-rig.yaml").read_text("utf-8").replace("85", "110"), "utf-8")
    earbench("calibrate", rig, "--readings", "readings.csv", cwd=lab)
    output = calibrated_output(load_rig(rig))
    check_playable(load_experiment(variant(lab, {"70 dB": "97.9 dB"})), output)
    with pytest.raises(EarbenchError, match=r"clip, by 0\.5 dB"):
        check_playable(load_experiment(variant(lab, {"70 dB": "98.5 dB"})), output)


def test_a_study_needs_a_valid_calibration(tmp_path):
    rig = make_lab(tmp_path) / "virtual-rig.yaml"
    text = rig.read_text("utf-8")
    rig.write_text(text.replace("none (virtual booth)", "HD 600"), "utf-8")
    with pytest.raises(EarbenchError, match="the rig has 'HD 600'"):
        calibrated_output(load_rig(rig))
    rig.write_text(text, "utf-8")
    (stored,) = tmp_path.glob("*.records/calibration-*.json")
    old = json.loads(stored.read_bytes()) | {"time": "2020-03-01T12:00:00Z"}
    stored.write_text(json.dumps(old), "utf-8")
    with pytest.raises(EarbenchError, match="expired on 2021-03-01"):
        calibrated_output(load_rig(rig))
    stored.unlink()
    with pytest.raises(EarbenchError, match="no calibration"):
        calibrated_output(load_rig(rig))


@pytest.mark.parametrize(("gain", "ceiling"), [(0, 85), (35, 85), (35, 50), (0, 40)])
def test_the_demo_stays_below_a_calibrated_rigs_ceiling(tmp_path, monkeypatch, gain, ceiling):
    monkeypatch.chdir(make_lab(tmp_path))
    rig, readings = tmp_path / "virtual-rig.yaml", tmp_path / "readings.csv"
    rig.write_text(rig.read_text("utf-8").replace("85", str(ceiling)), "utf-8")
    readings.write_text(readings.read_text("utf-8").replace("-20", str(-20 - gain)), "utf-8")
    earbench("calibrate", rig, "--readings", readings, cwd=tmp_path)
    experiment = short_protocol()
    trial = enrolled_progress(experiment).block.next_trial()
    sound = experiment.condition(trial.levels).render(trial, 44100).sound
    peak = abs(quiet_output(experiment, 44100).codes(sound)).max() / 2**23
    assert 0 < peak <= 1.001 * 10 ** (min(-36, ceiling - 103 - gain) / 20)


def enrolled_progress(experiment):
    return Progress([experiment], enrolled_log(experiment))


def test_time_left_in_a_visit_runs_to_the_end_of_a_block(tmp_path):
    progress = enrolled_progress(load_experiment(variant(tmp_path, {"[0.3 s, 0.5 s]": "[0.8 s]"})))
    # Three trials of 1 s of sound, 0.7 s to answer and 0.3 s to wait; the next block has a break.
    assert progress.seconds_left(5) == pytest.approx(6)
    assert progress.seconds_left(7) == progress.seconds_left() == pytest.approx(6 + 30 + 6)
