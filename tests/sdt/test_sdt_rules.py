import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from earbench import EarbenchError, sdt
from earbench.paradigms.base import Paradigm
from earbench.sdt.observers import STRATEGIES

observations = st.lists(st.floats(-8, 8), min_size=4, max_size=4).map(np.array)
distances, roves = st.floats(0, 6), st.floats(0, 20)
MEANS = {"A": 0.5, "B": -0.5, "C": 0}


def gaussian_log_ratio(y, d, rove, first, second):
    """Eqs. 1 to 3, as written."""
    precision = np.linalg.inv(np.eye(4) + rove**2)

    def log_density(names):
        gaps = [y - d * np.array([MEANS[letter] for letter in name]) for name in names.split()]
        return special.logsumexp([-gap @ precision @ gap / 2 for gap in gaps])

    return log_density(first) - log_density(second)


@given(observations, distances, roves)
def test_equation_5_is_the_ratio_of_the_gaussian_densities(y, d, rove):
    expected = gaussian_log_ratio(y, d, rove, "ABAA BAAA ABBB BABB", "AAAB AABA BBAB BBBA")
    assert sdt.log_likelihood_ratio(y, d, rove=rove) == pytest.approx(expected, abs=1e-8)


@given(observations, distances, roves)
def test_the_modified_task_has_one_ratio_at_every_rove(y, d, rove):
    expected = gaussian_log_ratio(y, d, rove, "ABCC BACC", "CCAB CCBA")
    assert sdt.log_likelihood_ratio(y, d, modified=True) == pytest.approx(expected, abs=1e-8)


@given(observations, distances)
def test_equation_5_reaches_equations_6_and_14(y, d):
    e1, e2, e3, e4 = np.exp(d * y)
    equation_6 = (e1 + e2) / (e3 + e4) * (1 + e3 * e4) / (1 + e1 * e2)
    equation_14 = np.cosh(d * (y[0] - y[1]) / 2) / np.cosh(d * (y[2] - y[3]) / 2)
    assert sdt.log_likelihood_ratio(y, d, rove=[0, 1e6, np.inf]) == pytest.approx(
        np.log([equation_6, equation_14, equation_14]), abs=1e-8
    )


def test_the_ratio_survives_large_arguments():
    # ABAA against its nearest rivals, AAAB and AABA: two distances of d√2, and a factor of 2.
    found = sdt.log_likelihood_ratio([500, -500, 500, 500], 1000)
    assert found == pytest.approx(1000**2 - 2 * np.log(2), abs=1e-6)


def simulated_score(paradigm, strategy, d, rove):
    task = Paradigm.named(paradigm)(**({"m": 4} if paradigm == "m-afc" else {}))
    rng = np.random.default_rng(4)
    patterns, each = task.patterns(), 160_000 // len(task.patterns())
    means = d * np.array([pattern.offsets for pattern in patterns])
    y = rng.normal(means, size=(each, *means.shape)) + rng.normal(0, rove, (each, len(means), 1))
    keys = sdt.decide(paradigm, y, d, strategy=strategy, rove=rove)
    return np.mean(keys == [pattern.answer for pattern in patterns])


@pytest.mark.parametrize(
    ("paradigm", "strategy"), [(p, s) for p, strategies in STRATEGIES.items() for s in strategies]
)
def test_each_rule_scores_what_its_integral_says(paradigm, strategy):
    rove, m = (1 if strategy in ("optimal", "differencing") else 0), {"m-afc": 4}.get(paradigm)
    expected = sdt.proportion_correct(paradigm, 1.8, strategy=strategy, m=m, rove=rove)
    assert simulated_score(paradigm, strategy, 1.8, rove) == pytest.approx(expected, abs=0.004)


def test_under_a_rove_the_other_rules_fall_below_the_optimal_one():
    scores = {rule: simulated_score("4iax", rule, 2, 1) for rule in STRATEGIES["4iax"]}
    assert scores.pop("optimal") > max(scores.values()) + 0.01


def test_a_trial_of_the_wrong_length_is_refused():
    with pytest.raises(EarbenchError, match="has 3 observations, not 4"):
        sdt.decide("abx", [0, 1, 0, 1], 1, strategy="differencing")
    with pytest.raises(EarbenchError, match="four observations"):
        sdt.log_likelihood_ratio([0, 1], 1)
