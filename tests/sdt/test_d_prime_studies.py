"""Simulated listeners through the real loop and log, and the fit of what they leave."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri
from support import earbench, shared

from earbench import EarbenchError, load_experiment, sdt
from earbench.analysis.fitting import fit
from earbench.analysis.trials import trials
from earbench.sdt.observers import STRATEGIES
from earbench.simulation.study import simulate

ROVED = "{log_uniform: [500 Hz, 2000 Hz]}"
TEMPLATE = """
stimulus: {{kind: tone, frequency: {frequency}, duration: 50 ms, ramp: 5 ms, level: {level}}}
vary: {vary}
paradigm: {{kind: {paradigm}}}
procedure: {{kind: constant, deltas: {deltas}, repeats: {repeats}}}
timing: {{isi: 100 ms, between_pairs: 300 ms}}
model: {{kind: d-prime{strategy}}}
simulate: {{threshold: {threshold}, spread: 0}}
"""


@pytest.fixture(autouse=True)
def _in_a_lab_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def experiment(paradigm, strategy=None, **changes):
    settings = {
        "frequency": "1000 Hz",
        "level": "60 dB SPL",
        "vary": "{parameter: frequency, unit: cents}",
        "paradigm": "m-afc, m: 4" if paradigm == "m-afc" else paradigm,
        "deltas": [-20, 20] if paradigm == "two-interval" else [20],
        "repeats": 2400,
        "strategy": f", strategy: {strategy}" if strategy else "",
        "threshold": 10,
    }
    Path("study.yaml").write_text(TEMPLATE.format(**settings | changes), encoding="utf-8")
    return load_experiment("study.yaml")


def simulated_cell(*arguments, **changes):
    study = experiment(*arguments, **changes)
    simulate(study, 1, seed=3)
    ((_, cell),) = fit(study, simulated=True).cells.iterrows()
    return cell


def assert_scores(cell, expected):
    error = np.sqrt(expected * (1 - expected) / cell.trials)
    assert cell.correct / cell.trials == pytest.approx(expected, abs=3 * error)


@pytest.mark.parametrize(
    ("paradigm", "strategy"), [(p, s) for p, strategies in STRATEGIES.items() for s in strategies]
)
def test_each_observer_scores_what_theory_predicts_and_the_fit_finds_it(paradigm, strategy):
    cell = simulated_cell(paradigm, strategy)
    m = {"m-afc": 4}.get(paradigm)
    assert_scores(cell, sdt.proportion_correct(paradigm, 2, strategy=strategy, m=m))
    # One and a half times the 95% interval is three standard errors.
    assert cell.dprime == pytest.approx(2, abs=0.75 * (cell.dprime_high - cell.dprime_low))
    assert cell.dprime_high - cell.dprime_low < 0.45


@pytest.mark.parametrize(
    ("paradigm", "strategy", "frequency", "expected"),
    [
        ("4iax", "optimal", ROVED, 0.7330),
        ("4iax-modified", "independent", ROVED, 0.7330),
        ("abx", "differencing", ROVED, 0.7468),
        ("yes-no", None, ROVED, 0.5),
        # Uniform over ±17.3 cents has an SD of 10 cents, so σR = 1.
        ("4iax", "optimal", "{log_uniform: [990.05 Hz, 1010.05 Hz]}", 0.7608),
        # The same rove in each interval doubles the variance: 2AFC at d′ = √2.
        ("two-interval", None, "{log_uniform: [990.05 Hz, 1010.05 Hz], per: interval}", 0.8413),
    ],
)
def test_the_real_rove_enters_the_observations(paradigm, strategy, frequency, expected):
    cell = simulated_cell(paradigm, strategy, frequency=frequency, repeats=4800)
    assert_scores(cell, expected)
    if strategy == "optimal":
        assert cell.dprime == pytest.approx(2, abs=0.15)
        assert cell.independent < cell.dprime <= cell.differencing


@pytest.mark.parametrize(
    "changes",
    [
        {"deltas": [-20]},
        {"vary": "{parameter: frequency, unit: '%'}", "frequency": ROVED},
        {"vary": "{parameter: level, unit: dB SPL}", "level": "off", "deltas": [13.0103]},
    ],
    ids=["falling", "percent", "detection"],
)
def test_other_ways_to_vary_give_the_same_d_prime(changes):
    assert_scores(simulated_cell("m-afc", **changes), 0.8228)


@pytest.mark.parametrize(
    ("paradigm", "names"),
    [
        ("4iax", ["ABAA BAAA ABBB BABB", "AAAB AABA BBAB BBBA"]),
        ("4iax-modified", ["ABCC BACC", "CCAB CCBA"]),
    ],
)
def test_a_dual_pair_block_is_balanced_and_one_rove_moves_each_trial(paradigm, names):
    study = experiment(paradigm, "optimal", frequency=ROVED, repeats=16)
    simulate(study, 1)
    table = trials("study.yaml", simulated=True)
    answers = {name: key for key, some in enumerate(names, 1) for name in some.split()}
    assert Counter(zip(table.pattern, table.answer, strict=True)) == {
        pair: 16 // len(answers) for pair in answers.items()
    }
    assert table.reference.nunique() == 16
    cents = 1200 * np.log2(table.filter(like="frequency_").div(table.reference, axis=0))
    wanted = [[{"A": 10, "B": -10, "C": 0}[letter] for letter in name] for name in table.pattern]
    assert cents.to_numpy() == pytest.approx(np.array(wanted), abs=1e-6)
    assert study.conditions[0].gaps == [0.1, 0.3, 0.1]


def test_the_dual_pair_study_shows_the_prediction():
    simulate("dual-pair", 10)
    result = fit("dual-pair", simulated=True)
    standard, modified, difference = result.rove_costs
    assert 0 < standard.low < standard.ideal < standard.high
    assert modified.low < modified.ideal == 0 < modified.high
    assert difference.low > 0
    assert "Roving hurt the standard task more" in " ".join(result.summary())
    assert np.ptp(result.cells.groupby("condition").dprime.mean()) < 0.2
    assert len(json.loads(json.dumps(result.as_json(), allow_nan=False))["cells"]) == 10 * 4 * 3


def test_the_report_of_a_simulated_study_states_the_prediction():
    earbench("simulate", "dual-pair", "--listeners", 5)
    earbench("report", "dual-pair", "--simulated", "-o", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    for words in ("hurt the standard task more", "d′ (differencing)", "Wilson", "SIMULATED"):
        assert words in page


def test_listeners_who_only_take_differences_do_not_show_it():
    text = load_experiment("dual-pair").document.file.read_text(encoding="utf-8")
    changed = text.replace("{threshold: 8}", "{threshold: 8, strategy: differencing}")
    Path("study.yaml").write_text(changed, encoding="utf-8")
    simulate("study.yaml", 4)
    standard, _, difference = fit("study.yaml", simulated=True).rove_costs
    assert standard.low < 0 < standard.high < standard.ideal
    assert difference.low < 0 < difference.high


def answers(counts):
    rows = [(answer, response) for (answer, response), n in counts.items() for _ in range(n)]
    return pd.DataFrame(rows, columns=["answer", "response"]).assign(listener="Zoë", delta=20)


def test_a_bias_does_not_lower_d_prime_in_yes_no():
    table = answers({(1, 1): 30, (1, 2): 20, (2, 1): 1, (2, 2): 49})
    scored = table.assign(correct=table.answer == table.response).drop(columns="answer")
    for data in (table, scored):
        ((_, cell),) = fit(experiment("yes-no"), data).cells.iterrows()
        assert cell.dprime == pytest.approx(ndtri(0.6) - ndtri(0.02))
        assert cell.criterion == pytest.approx(-(ndtri(0.6) + ndtri(0.02)) / 2)


def test_same_different_counts_different_as_yes():
    # "Different" when |y₁ − y₂| > 3, at d′ = 2.
    hits, alarms = (round(1e4 * p) for p in (ndtr(-(0.5**0.5)), 2 * ndtr(-3 * 0.5**0.5)))
    table = answers({(2, 2): hits, (2, 1): 10_000 - hits, (1, 2): alarms, (1, 1): 10_000 - alarms})
    result = fit(experiment("same-different", "differencing"), table)
    assert result.cells.dprime.item() == pytest.approx(2, abs=0.005)
    assert list(result.tables()["Each listener"])[-3:-1] == [
        "d′ (differencing)",
        "d′ (independent)",
    ]


def test_the_table_of_mathias_et_al_reads_as_it_is():
    path = shared("data/anchors/trials.csv")
    text = load_experiment("perceptual-anchors").document.file.read_text(encoding="utf-8")
    Path("study.yaml").write_text(text.split("model:")[0] + "model: {kind: d-prime}", "utf-8")
    result = fit("study.yaml", path)
    own = pd.read_csv(path).query("listener == 'L0' and condition == 'roved' and isi == 10")
    hit, alarm = own.groupby("delta").response.mean()[[0.25, -0.25]]
    cell = result.cells.query("listener == 'L0' and condition == 5 and delta == 0.25")
    assert cell.dprime.item() == pytest.approx((ndtri(hit) - ndtri(alarm)) / np.sqrt(2))
    assert "2,400 trials at Δ = 0" in " ".join(result.summary())


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("response", 3, "3 is not an answer"),
        ("listener", "", "the cell is empty"),
        ("task", "modifed", "Did you mean 'modified'"),
    ],
)
def test_a_wrong_cell_is_named(column, value, message):
    table = answers({(1, 1): 2}).assign(task="Standard", frequency="fixed")
    table.loc[1, column] = value
    with pytest.raises(EarbenchError, match=f"row 2, column '{column}'.*{message}"):
        fit("dual-pair", table)


@pytest.mark.parametrize(
    ("strategy", "message"), [(None, "needs a strategy"), ("product", "has no product strategy")]
)
def test_the_experiment_has_to_name_a_strategy_of_its_task(strategy, message):
    with pytest.raises(EarbenchError, match=f"oddity {message}"):
        experiment("oddity", strategy)


def test_a_level_that_a_staircase_comes_back_to_is_one_cell():
    deltas = [44.4444444444, 44.4444444445, 44.4445]
    table = pd.DataFrame({"listener": "A", "delta": deltas, "correct": 1})
    assert list(fit(experiment("m-afc"), table).cells.trials) == [2, 1]


@pytest.mark.parametrize("keys", [(1, 2), ("first", "second")])
def test_two_interval_trials_without_signs_are_scored_by_their_column(keys):
    # Nine hits in ten, and three false alarms in ten.
    response = np.repeat([*keys[::-1], *keys[::-1]], [9, 1, 3, 7])
    correct = np.repeat([1, 0, 0, 1], [9, 1, 3, 7])
    table = pd.DataFrame({"listener": "A", "delta": 20, "response": response, "correct": correct})
    result = fit(experiment("two-interval"), table)
    assert result.cells.dprime.item() == pytest.approx((ndtri(0.9) - ndtri(0.3)) / 2**0.5)
    assert "d′ is 1.28 at Δ = 20 cents." in result.summary()


def test_a_plain_number_has_no_unit():
    experiment("yes-no", repeats=4)
    text = Path("study.yaml").read_text(encoding="utf-8")
    text = text.replace("tone, frequency: 1000 Hz", "harmonics, fundamental: 100 Hz, highest: 5")
    text = text.replace("frequency, unit: cents", "highest, unit: None")
    Path("study.yaml").write_text(text, encoding="utf-8")
    simulate(study := load_experiment("study.yaml"), 1)
    assert "Δ" in fit(study, trials(study, simulated=True)).tables()["Each listener"]


def test_the_json_tells_of_trials_that_are_left_out():
    table = pd.DataFrame({"listener": "A", "delta": [-20, 0, 20], "response": [1, 1, 2]})
    assert "at Δ = 0" in fit(experiment("two-interval"), table).as_json()["notes"][0]
