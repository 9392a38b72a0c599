import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.stats import norm
from support import shared

from earbench.procedures.base import Procedure

WIDE = (-1e3, 1e3)


def staircase(**settings):
    return Procedure.model_validate({"kind": "staircase", **settings})


def follow(rule, answers, limits=WIDE):
    """The levels that these answers lead to, and the track."""
    track, levels = rule.track(0, 0.5), []
    for answer in answers:
        if not track.remaining:
            break
        levels.append(track.propose(limits))
        track.record(levels[-1], answer(levels[-1]) if callable(answer) else bool(answer), limits)
    return levels, track


def test_every_track_of_pychoacoustics_replays():
    trials = pd.read_csv(shared("data/pychoacoustics/tracks.csv"))
    stored = pd.read_csv(shared("data/pychoacoustics/expected.csv"))
    assert set(stored.track) == set(trials.track)
    for row in stored.itertuples():
        sizes = {"factors" if row.step_type == "factor" else "steps": [row.step_1, row.step_2]}
        rule = staircase(
            start=row.start_level,
            change_at=row.reversals_at_step_1,
            reversal_step="old",
            reversals=row.total_reversals,
            **sizes,
        )
        own = trials[trials.track == row.track]
        levels, track = follow(rule, own.correct)
        outcome = track.outcome()
        assert not track.remaining
        assert levels == pytest.approx(own.level.tolist(), rel=1e-9)
        two_decimals = list(map(float, row.reversal_levels.split()))
        assert [levels[i] for i in outcome.reversals] == pytest.approx(two_decimals, abs=0.00501)
        assert (outcome.threshold, outcome.sd) == pytest.approx((row.threshold, row.sd), abs=5e-4)


@pytest.mark.parametrize(("which", "after"), [("new", [38, 36]), ("old", [32, 30])])
def test_the_step_changes_with_the_move_away_from_its_reversal(which, after):
    rule = staircase(start=40, steps=[8, 2], change_at=2, reversal_step=which)
    levels, _ = follow(rule, [1, 1, 0, 1, 1, 1, 1, 1])
    assert levels == [40, 40, 32, 40, 40, after[0], after[0], after[1]]


# The proportions are those of Levitt (1971), Table I, and of Kaernbach (1991).
@pytest.mark.parametrize(
    ("settings", "proportion"),
    [({}, 0.707), ({"down": 3}, 0.794), ({"down": 1, "up_weight": 3}, 0.75)],
)
def test_tracks_settle_at_their_rule_s_proportion(settings, proportion):
    rng = np.random.default_rng(1)
    rule = staircase(start=12, steps=[2, 0.5], change_at=4, reversals=40, **settings)

    def chance(level):
        return 0.5 + 0.5 * norm.cdf(level, 5, 4)

    by_level = {level: chance(level) for level in np.arange(-200, 200, 0.5)}
    answers = [lambda level: rng.random() < by_level[level]] * 500
    thresholds = [follow(rule, answers)[1].outcome().threshold for _ in range(150)]
    assert chance(np.mean(thresholds)) == pytest.approx(proportion, abs=0.015)
    assert rule.target(0.5) == pytest.approx(proportion, abs=5e-4)


def test_a_rule_with_two_streaks_aims_where_its_moves_cancel():
    rule, rng = staircase(start=0, steps=1, down=3, up=2, trials=500), np.random.default_rng(2)
    drifts = [follow(rule, rng.random(500) < rule.target(0.5))[0][-1] for _ in range(60)]
    assert abs(np.mean(drifts)) < 3 * np.std(drifts) / np.sqrt(len(drifts)) < 5


@pytest.mark.parametrize(("answer", "limit", "level"), [(0, "upper", 65), (1, "lower", 50)])
def test_a_track_stays_at_a_limit_and_then_ends_without_a_threshold(answer, limit, level):
    levels, track = follow(staircase(start=60, steps=4), [answer] * 100, (50, 65))
    assert levels[-10:] == [level] * 10
    assert len(levels) < 30
    assert (track.outcome().limit, track.outcome().threshold) == (limit, None)


def test_a_limit_counts_only_among_the_averaged_reversals():
    rule, hears = staircase(start=60, steps=4, reversals=8), lambda level: level > 42
    assert follow(rule, [0] + [hears] * 99, (0, 60))[1].outcome().threshold == 42
    assert follow(rule, [lambda level: level > 58] * 99, (0, 60))[1].outcome().limit == "upper"


def test_stop_rules():
    hears = [lambda level: level > 42] * 200
    assert len(follow(staircase(start=60, steps=4, trials=77), hears)[0]) == 77
    cut_short = follow(staircase(start=60, steps=4, trials=12, reversals=20), hears)[1]
    assert (cut_short.remaining, cut_short.outcome().threshold) == (0, None)
    assert len(follow(staircase(start=60, steps=4), hears)[1].outcome().reversals) == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either `steps`"),
        ({"steps": 1, "factors": 2}, "either `steps`"),
        ({"steps": [4, 2]}, "need 1 reversal"),
        ({"steps": [4, 2, 1], "change_at": [4, 2]}, "do not rise"),
        ({"steps": [4, 2], "change_at": 11}, "Ask for 13 or more"),
        ({"factors": 2, "min": 0}, "above 0"),
        ({"steps": 2, "max": 5}, "min ≤ start ≤ max"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        staircase(start=10, **settings)
