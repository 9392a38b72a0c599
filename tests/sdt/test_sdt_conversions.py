import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special
from support import shared

from earbench import EarbenchError, sdt
from earbench.sdt.conversions import dprime_in_rove
from earbench.sdt.observers import SIGNED, STRATEGIES

OBSERVERS = [
    {"paradigm": paradigm, "strategy": strategy, "m": 4 if paradigm == "m-afc" else None}
    | ({"rove": 0.7} if strategy == "optimal" else {})
    for paradigm, strategies in STRATEGIES.items()
    for strategy in strategies
]
each_observer = pytest.mark.parametrize(
    "observer", OBSERVERS, ids=lambda o: f"{o['paradigm']}-{o['strategy']}"
)
# Table 1 of Micheyl and Messing (2006): percent correct for d′ from 0 to 5 in steps of 0.1.
TABLE_1 = """50 50 50 51 52 53 54 56 57 59 61 63 65 67 69 71 73 76 78 80 81 83 85 87 88 89
91 92 93 94 95 95 96 97 97 98 98 98 99 99 99 99 99 99 100 100 100 100 100 100 100"""


def test_matches_pysdt_sensr_and_palamedes():
    rows = list(csv.DictReader(shared("data/sdt_reference.csv").read_text().splitlines()))
    assert len(rows) == 108
    for row in rows:
        options = {"strategy": row["strategy"] or None, "m": int(row["m"]) if row["m"] else None}
        d, pc = float(row["dprime"]), float(row["pc"])
        assert sdt.proportion_correct(row["paradigm"], d, **options) == pytest.approx(pc, abs=1e-6)
        # The file rounds to six decimals, so d′ lies between the inverses of the two ends.
        low, high = sdt.dprime(row["paradigm"], [pc - 6e-7, pc + 6e-7], **options)
        assert low < d < high


def test_matches_table_1():
    ours = sdt.proportion_correct("4iax", np.arange(51) / 10, strategy="product")
    assert ours == pytest.approx(np.array(TABLE_1.split(), dtype=float) / 100, abs=0.01)


@pytest.mark.parametrize(
    ("strategy", "rove", "d", "simulated"),
    [
        ("optimal", 0, [0.5, 1, 1.5, 2, 2.5, 3, 4], [5304, 6109, 7158, 8176, 8975, 9496, 9918]),
        ("independent", 0, [1, 2, 3], [6109, 8176, 9496]),
        ("product", 0, [0.5, 1, 1.5, 2, 2.5, 3, 4], [5304, 6108, 7153, 8161, 8952, 9473, 9907]),
        ("optimal", 0.5, [1, 2, 3], [5969, 7882, 9273]),
        ("optimal", 1, [1, 2, 3], [5856, 7608, 9027]),
        ("optimal", 2, [1, 2, 3], [5781, 7430, 8849]),
        ("differencing", 0, [0.5, 1, 1.5, 2, 2.5, 4], [5195, 5733, 6495, 7330, 8110, 9555]),
    ],
)
def test_matches_two_million_simulated_trials(strategy, rove, d, simulated):
    ours = sdt.proportion_correct("4iax", d, strategy=strategy, rove=rove)
    assert ours == pytest.approx(np.array(simulated) / 10_000, abs=0.001)


def test_closed_form_of_the_product_rule_equals_equation_24():
    d = 1.7
    nodes, weights = np.polynomial.legendre.leggauss(100)
    # Each axis is split at zero, where the integrand has a kink.
    y = np.concatenate([-((1.5 * (nodes + 1)) ** 2), (1.5 * (nodes + 1)) ** 2])
    w = np.tile(weights * 4.5 * (nodes + 1), 2)
    high, low = (
        w * np.exp(-((y - mean) ** 2) / 2) / math.sqrt(2 * np.pi) for mean in (d / 2, -d / 2)
    )
    inner = [special.ndtr(np.sign(y3) * (d / 2 - np.outer(y, y) / y3)) @ low @ high for y3 in y]
    assert sdt.proportion_correct("4iax", d, strategy="product") == pytest.approx(
        inner @ high, abs=1e-6
    )


@pytest.mark.parametrize(("m", "d"), [(3, -2.0), (26, 1.3), (1000, 3.0)])
def test_m_afc_equals_its_integral(m, d):
    def integrand(x):
        return math.exp(-((x - d) ** 2) / 2) / math.sqrt(2 * math.pi) * special.ndtr(x) ** (m - 1)

    expected = integrate.quad(integrand, -12, 12)[0]
    assert sdt.proportion_correct("m-afc", d, m=m) == pytest.approx(expected, abs=1e-6)


@each_observer
def test_the_inverse_returns_dprime_in_the_shape_given(observer):
    d = np.geomspace(0.01, 8, 60).reshape(3, 20)
    pc = sdt.proportion_correct(dprime=d, **observer)
    assert np.all(np.diff(pc.ravel()) > 0)
    assert sdt.dprime(pc=pc, **observer) == pytest.approx(d, abs=1e-6)


@each_observer
def test_chance_and_the_ends_have_clear_answers(observer):
    chance = {"m-afc": 1 / 4, "oddity": 1 / 3}.get(observer["paradigm"], 1 / 2)
    assert sdt.proportion_correct(dprime=[0, 1e9, np.inf], **observer) == pytest.approx(
        [chance, 1, 1]
    )
    none, below, at, full = sdt.dprime(pc=[0, chance - 0.1, chance, 1], **observer)
    assert (at, full) == (0, np.inf)
    if observer["paradigm"] in SIGNED:
        assert none == -np.inf
        assert sdt.proportion_correct(dprime=below, **observer) == pytest.approx(chance - 0.1)
    else:
        assert none == below == 0


@given(st.floats(0.01, 9), st.sampled_from([0.0, 0.05, 0.5, 1.0, 4.0, 50.0]))
def test_no_rule_beats_the_optimal_one_and_rove_only_hurts(d, rove):
    def score(strategy, rove=0):
        return sdt.proportion_correct("4iax", d, strategy=strategy, rove=rove)

    assert score("differencing") <= score("optimal", 2 * rove) <= score("optimal", rove)
    assert score("differencing") < score("product") < score("optimal")


@pytest.mark.parametrize("ratio", [0.1, 1, 30, 900])
def test_a_rove_given_in_units_of_delta_is_that_multiple_of_dprime(ratio):
    d = np.array([0.3, 1.5, 4])
    pc = sdt.proportion_correct("4iax", d, strategy="optimal", rove=ratio * d)
    assert dprime_in_rove("4iax", pc, ratio) == pytest.approx(d, rel=1e-3)


def test_a_wide_rove_leaves_only_differences_and_the_modified_task_ignores_it():
    d, roves = np.array([[0.5], [2], [5]]), [1e5, 1e300, np.inf]
    equation_20 = np.tile(special.ndtr(d / 2) ** 2 + special.ndtr(-d / 2) ** 2, 3)
    standard = sdt.proportion_correct("4iax", d, strategy="optimal", rove=roves)
    assert standard == pytest.approx(equation_20, abs=1e-8)
    assert sdt.proportion_correct("4iax-modified", d, rove=[0, 1, 9]) == pytest.approx(equation_20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"paradigm": "abx"}, "depends on the listener's strategy"),
        ({"paradigm": "odity"}, "Did you mean 'oddity'"),
        ({"paradigm": "abx", "strategy": "product"}, "abx has no strategy 'product'"),
        ({"paradigm": "m-afc"}, "number of alternatives"),
        ({"paradigm": "m-afc", "m": 2.5}, "whole number"),
        ({"paradigm": "oddity", "strategy": "independent", "m": 4}, "3 alternatives, not 4"),
        ({"paradigm": "4iax", "strategy": "product", "rove": 1}, "assumes no rove"),
        ({"paradigm": "4iax", "strategy": "optimal", "rove": -1}, "rove cannot be -1"),
        ({"paradigm": "yes-no", "pc": 75}, "0.75 for 75%"),
        ({"paradigm": "yes-no", "pc": [0.6, np.nan]}, "cannot be nan"),
        ({"paradigm": "yes-no", "pc": "high"}, "must be a number"),
        ({"paradigm": "4iax-modified", "pc": [0.6, 0.7], "rove": [1, 2, 3]}, "do not go together"),
    ],
)
def test_a_call_that_has_no_answer_is_refused(arguments, message):
    with pytest.raises(EarbenchError, match=message):
        sdt.dprime(**{"pc": 0.7, **arguments})
