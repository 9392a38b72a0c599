"""Tracks in the real trial loop: their limits, interleaving and resuming."""

import math

import pytest

from earbench import EarbenchError, load_experiment
from earbench.core.draws import Draws
from earbench.core.trial import Response, Spoilt
from earbench.session.enrolment import enrol_in_slot
from earbench.session.loop import Listener, Stopped, run_session
from earbench.session.output import Output
from earbench.session.preflight import check_playable
from earbench.session.progress import Progress
from earbench.store.calibration import Calibration
from earbench.store.events import Header, Presented
from earbench.store.log import Log, LogFile

TONE = "stimulus: {kind: tone, frequency: 1 kHz, duration: 20 ms, ramp: 5 ms, level: 60 dB SPL}\n"
LEVEL = TONE + "vary: {parameter: level, unit: dB SPL}\nparadigm: {kind: m-afc, m: 3}\n"
PITCH = TONE + "vary: {parameter: frequency, unit: Hz}\nparadigm: {kind: two-interval}\n"
RAMP = TONE + "vary: {parameter: ramp, unit: ms}\nparadigm: {kind: m-afc, m: 2}\n"
STAIRCASE = "procedure: {kind: staircase, start: [60, 40], steps: [8, 2], change_at: 2}"
QUEST = "procedure: {kind: quest-plus, min: 0, max: 100, trials: 30, tracks: 2}"


class Scripted(Listener):
    """Right above `threshold`, but for every seventh trial. It stops after `most` presentations."""

    def __init__(self, log, threshold, most=math.inf):
        self.log, self.threshold, self.most = log, threshold, most

    def respond(self, trial, condition):
        self.most -= 1
        if self.most < 0:
            raise Stopped("stopped")
        if len(self.log.all(Presented)) % 11 == 5:
            return Spoilt("a dropout")
        right = abs(trial.delta) > self.threshold and trial.trial % 7
        return Response((trial.answer or 1) if right else (trial.answer or 1) % 2 + 1, rt=0.5)


@pytest.fixture
def build(tmp_path):
    def built(text):
        (tmp_path / "tracks.yaml").write_text(text, encoding="utf-8")
        return load_experiment(tmp_path / "tracks.yaml")

    return built


def enrolled(experiment):
    log = Log([Header(listener="A", origin="simulated")])
    enrol_in_slot(experiment, log, 1)
    return log


def sit(experiment, log, threshold, output=None, most=math.inf):
    run_session(Progress([experiment], log, output), Scripted(log, threshold, most))
    return [(e.event, e.trial, e.track, e.delta, e.pattern) for e in log.all(Presented)]


def rig(ceiling, full_scale=110):
    return Output(Calibration.assumed(full_scale, 48000), ceiling)


@pytest.mark.parametrize("task", [LEVEL, PITCH])
@pytest.mark.parametrize("procedure", [STAIRCASE, QUEST])
def test_resuming_from_disk_gives_the_same_tracks(build, tmp_path, task, procedure):
    experiment = build(task + procedure)
    whole = sit(experiment, enrolled(experiment), 30)
    log, path = enrolled(experiment), tmp_path / "A.jsonl"
    while Progress([experiment], log).block:
        pieces = sit(experiment, log, 30, most=3)
        path.write_bytes(log.encoded())
        log = Log(LogFile(path).events)
    assert pieces == whole
    tracks = "".join(str(track) for _, _, track, _, _ in whole)
    assert all(pair in tracks for pair in ("11", "12", "21", "22"))
    assert len({pattern for *_, pattern in whole}) == (3 if task == LEVEL else 2)


@pytest.mark.parametrize(
    ("output", "top"), [(None, 85), (rig(72), 72), (rig(95), 95), (rig(95, full_scale=80.05), 80)]
)
def test_a_track_stays_at_what_the_rig_can_play(build, output, top):
    experiment = build(LEVEL + STAIRCASE)
    log = enrolled(experiment)
    sit(experiment, log, math.inf, output)
    assert [trial.delta for trial in log.trials[-5:]] == [top] * 5
    assert {trial.delta_max for trial in log.trials} == {top}
    if output:
        check_playable(experiment, output)
        output.codes(experiment.conditions[0].render(log.trials[-1], 48000).sound)


@pytest.mark.parametrize("procedure", [STAIRCASE, QUEST])
def test_a_block_resumes_on_a_rig_with_a_lower_ceiling(build, procedure):
    experiment = build(LEVEL + procedure)
    log = enrolled(experiment)
    before = len(sit(experiment, log, math.inf, rig(90), most=14))
    deltas = [delta for _, _, _, delta, _ in sit(experiment, log, math.inf, rig(70))]
    assert max(deltas[:before]) > 80
    assert max(deltas[before:]) == 70
    assert Progress([experiment], log).block is None


def test_a_track_stays_at_the_stimulus_s_own_bound(build):
    experiment = build(RAMP + "procedure: {kind: staircase, start: 2, factors: 2}")
    log = enrolled(experiment)
    sit(experiment, log, math.inf)
    assert log.trials[-1].intervals[log.trials[-1].answer - 1]["ramp"] == pytest.approx(0.01)


def test_a_shift_never_passes_through_zero(build):
    experiment = build(RAMP + "procedure: {kind: staircase, start: 4, steps: 1.5}")
    assert min(delta for _, _, _, delta, _ in sit(experiment, enrolled(experiment), -1)) == 0


def test_a_start_that_the_rig_cannot_play_is_refused(build):
    with pytest.raises(EarbenchError, match="max_level of 55"):
        check_playable(build(LEVEL + STAIRCASE), rig(55))


def test_a_log_that_left_the_track_is_refused(build):
    experiment = build(LEVEL + STAIRCASE)
    log = enrolled(experiment)
    sit(experiment, log, 30, most=4)
    log.events[-2] = log.events[-2].model_copy(update={"delta": 1.0})
    with pytest.raises(EarbenchError, match="block 1, trial 4"):
        Progress([experiment], log)


def test_a_spoilt_trial_keeps_its_level_and_draws_its_pattern_anew(build):
    condition = build(LEVEL + STAIRCASE).conditions[0]
    run, steps = condition.procedure.begin(condition.paradigm, Draws(1)), []
    for _ in range(12):
        steps.append(run.next())
        run.void()
    assert len({(step.number, step.track, step.delta) for step in steps}) == 1
    assert len({step.pattern for step in steps}) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PITCH + "procedure: {kind: staircase, start: 9, steps: 2, down: 1}", "never settle"),
        (RAMP + "procedure: {kind: staircase, start: -2, steps: 1}", "size of a shift"),
        (LEVEL + "procedure: {kind: quest-plus, min: 0, max: 9, scale: log, trials: 9}", "above 0"),
    ],
)
def test_tracks_that_cannot_work_are_refused(build, text, message):
    with pytest.raises(EarbenchError, match=message):
        build(text)
