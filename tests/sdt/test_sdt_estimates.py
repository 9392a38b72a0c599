import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from earbench import EarbenchError, sdt

WITH_TWO_ANSWERS = [
    ("yes-no", None),
    ("two-interval", None),
    ("same-different", "differencing"),
    ("same-different", "independent"),
    ("abx", "differencing"),
    ("4iax", "independent"),
]


def from_hits(paradigm, strategy, hits, signals, alarms, blanks):
    return sdt.from_hits(
        paradigm,
        strategy=strategy,
        hits=hits,
        misses=signals - hits,
        false_alarms=alarms,
        correct_rejections=blanks - alarms,
    )


def test_the_interval_of_a_count_is_wilsons():
    from scipy.stats import binomtest

    wilson = binomtest(81, 100).proportion_ci(0.9, method="wilson")
    found = sdt.from_correct("m-afc", 81, 100, m=2, confidence=0.9)
    assert found == pytest.approx(np.sqrt(2) * ndtri([0.81, wilson.low, wilson.high]))


def test_a_perfect_score_moves_by_half_a_trial_and_has_no_upper_bound():
    value, low, high = sdt.from_correct("yes-no", 20, 20)
    assert value == pytest.approx(2 * ndtri(19.5 / 20))
    assert 0 < low < value < high == np.inf


@pytest.mark.parametrize(
    ("paradigm", "strategy", "hit_rate", "alarm_rate", "criterion"),
    [
        ("yes-no", None, ndtr(2 - 1.4), ndtr(-1.4), 0.4),
        ("two-interval", None, ndtr(2**0.5 - 0.3), ndtr(-(2**0.5) - 0.3), 0.3),
        # "Different" when |y₁ − y₂| > 3.
        ("same-different", "differencing", ndtr(-(0.5**0.5)) + ndtr(-5 * 0.5**0.5),
         2 * ndtr(-3 * 0.5**0.5), None),
    ],
)  # fmt: skip
def test_a_biased_listener_is_recovered(paradigm, strategy, hit_rate, alarm_rate, criterion):
    n = 10**9
    found = from_hits(paradigm, strategy, round(hit_rate * n), n, round(alarm_rate * n), n)
    assert found.dprime.value == pytest.approx(2, abs=1e-6)
    assert criterion is None or found.criterion.value == pytest.approx(criterion, abs=1e-6)

    rng = np.random.default_rng(1)
    hits, alarms = rng.binomial(120, [[hit_rate], [alarm_rate]], (2, 4000))
    _, low, high = from_hits(paradigm, strategy, hits, 120, alarms, 120).dprime
    assert np.mean((low < 2) & (high > 2)) == pytest.approx(0.95, abs=0.015)


@given(st.sampled_from(WITH_TWO_ANSWERS), st.integers(1, 30), st.integers(1, 30))
def test_every_estimate_is_finite_and_inside_its_interval(observer, signals, blanks):
    hits, alarms = np.meshgrid([0, 1, signals // 2, signals], [0, 1, blanks // 2, blanks])
    by_count = sdt.from_correct(observer[0], hits, signals, strategy=observer[1])
    for value, low, high in (by_count, *from_hits(*observer, hits, signals, alarms, blanks)):
        assert np.all(np.isfinite(value) & (low <= value) & (value <= high))


@pytest.mark.parametrize(
    ("correct", "total", "message"),
    [(11, 10, "more than"), (0, 0, "one trial"), (0.8, 10, "whole number"), (-1, 10, "be -1")],
)
def test_impossible_counts_are_refused(correct, total, message):
    with pytest.raises(EarbenchError, match=message):
        sdt.from_correct("yes-no", correct, total)


@pytest.mark.parametrize("m", [2, 3, 9])
def test_a_few_trials_that_are_all_right_or_all_wrong_stay_on_their_side_of_chance(m):
    total = np.arange(1, 12)
    assert (sdt.from_correct("m-afc", total, total, m=m).value > 0).all()
    assert (sdt.from_correct("m-afc", 0, total, m=m).value < 0).all()
    assert from_hits("yes-no", None, 1, 1, 0, 1).dprime.value == pytest.approx(2 * ndtri(0.75))
