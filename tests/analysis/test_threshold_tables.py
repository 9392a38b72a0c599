"""`earbench threshold` and `earbench.threshold`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from support import earbench, shared

from earbench import EarbenchError, threshold
from earbench.models._psychometric_likelihood import Likelihood, Shape

COUNTS = {"level": "level", "correct": "n_correct", "total": "n_total"}
OPTIONS = [word for name, column in COUNTS.items() for word in (f"--{name}", column)]
LEVELS = np.linspace(0, 20, 9)


def counts(proportions, trials=40, seed=0, levels=LEVELS):
    right = np.random.default_rng(seed).binomial(trials, proportions * np.ones(len(levels)))
    return pd.DataFrame({"level": levels, "n_correct": right, "n_total": trials})


def rising(middle=10, sd=3):
    return 0.5 + 0.48 * stats.norm.cdf(LEVELS, middle, sd)


def only(result):
    (group,) = result.groups
    return group


@pytest.mark.parametrize("case", ["2afc_norm", "2afc_logistic", "yesno_norm", "yesno_logistic"])
def test_thresholds_lie_in_psignifit_s_intervals(case):
    stated = pd.read_csv(shared("data/psignifit/expected.csv"), index_col="case").loc[case]
    curve = {"norm": "normal"}.get(stated.sigmoid, stated.sigmoid)
    for guess in [0.5] if case.startswith("2afc") else [0, "free"]:
        ours = only(
            threshold(shared(f"data/psignifit/{case}.csv"), **COUNTS, guess=guess, curve=curve)
        )
        assert stated.threshold_ci95_low < ours.threshold.median < stated.threshold_ci95_high
        assert ours.threshold.hdi_low < stated.threshold < ours.threshold.hdi_high
        assert stated.width_ci95_low < ours.width.median < stated.width_ci95_high


def test_psignifit_s_demo_through_the_command():
    file = shared("data/psignifit/demo.csv")
    stated = pd.read_csv(shared("data/psignifit/expected.csv"), index_col="case")
    for at, value in (0.75, stated.threshold["demo"]), (0.9, stated["level_at_pc_0.9"].max()):
        printed = earbench("threshold", file, *OPTIONS, "--guess", "1/2", "--at", at, "--json")
        (group,) = json.loads(printed.stdout)["groups"]
        assert group["by"] == {}
        assert group["threshold"]["hdi_low"] < value < group["threshold"]["hdi_high"]
        assert group["threshold"]["median"] == pytest.approx(value, rel=0.03)


def test_the_hard_staircase_gets_a_cause_and_no_number():
    file = shared("data/psignifit/staircase_3down1up.csv")
    (group,) = json.loads(earbench("threshold", file, *OPTIONS, "--guess", 0, "--json").stdout)[
        "groups"
    ]
    assert "below the lowest level tested, 1.179" in group["problem"]
    assert set(group["threshold"].values()) == {None}


def most_likely(levels, right, trials, curve, start):
    """Plain maximum likelihood, for a function of levels and two parameters."""
    return optimize.minimize(
        lambda two: -stats.binom.logpmf(right, trials, curve(levels, *two)).sum(),
        start,
        method="Nelder-Mead",
    ).x


def test_a_quest_run_without_a_header():
    file = shared("data/psignifit/pooling_example_data.csv")
    ours = only(threshold(file, level="1", correct="2", guess=0.5, lapse=0.02, at=0.8)).threshold
    level, right = np.loadtxt(file, delimiter=",", usecols=(0, 1)).T
    mean, sd = most_likely(level, right, 1, lambda *x: 0.5 + 0.48 * stats.norm.cdf(*x), [1, 0.3])
    assert ours.median == pytest.approx(stats.norm.ppf(0.3 / 0.48, mean, sd), rel=0.02)


def test_weibull_curves_of_letter_contrast():
    result = threshold(
        shared("data/ecc2.csv"),
        level="contr",
        correct="Correct",
        incorrect="Incorrect",
        by=["task", "Size"],
        guess=0.25,
        lapse=0.01,
        curve="weibull",
    )
    table = pd.read_csv(shared("data/ecc2.csv"))
    assert len(result.groups) == 8
    for group in result.groups:
        own = table[(table.task == group.by["task"]) & (table.Size == float(group.by["Size"]))]
        scale, shape = most_likely(
            own.Contr,
            own.Correct,
            own.Correct + own.Incorrect,
            lambda x, scale, shape: 0.25 + 0.74 * stats.weibull_min.cdf(x, shape, scale=scale),
            [own.Contr.median(), 2],
        )
        expected = stats.weibull_min.ppf(0.375 / 0.74, shape, scale=scale)
        assert group.threshold.median == pytest.approx(expected, rel=0.02)


def test_a_psychopy_file_is_read_and_its_practice_loop_is_named():
    (file,) = shared("data/psychopy_builder").glob("_lab10*.csv")
    stated = pd.read_csv(file.with_name("expected.csv"))
    for rows, where in ("all", {}), ("main", {"trials.thisN": "*"}):
        result = threshold(file, level="flash_n", correct="key_resp.corr", guess=1 / 3, where=where)
        assert only(result).counts.right.tolist() == stated.n_correct[stated.rows == rows].tolist()
        assert "do not bound" in " ".join(result.summary())
        assert ('--where "trials.thisN=*"' in " ".join(result.summary())) == (rows == "all")


def test_the_posterior_agrees_with_integration_on_a_grid():
    """The priors are those of docs/thresholds.md."""
    table = counts(rising(), trials=15)
    grid = np.meshgrid(
        np.linspace(2, 18, 161), np.linspace(-0.5, 4.5, 61), np.linspace(-8, 0.5, 35)
    )
    location, log_width, logit = (part.ravel() for part in grid)
    sd, lapse = np.exp(log_width) / 3.2897, special.expit(logit) / 2
    p = 0.5 + (0.5 - lapse) * special.ndtr((LEVELS[:, None] - location) / sd)
    log_mass = table.n_correct.to_numpy() @ np.log(p) + (
        15 - table.n_correct.to_numpy()
    ) @ np.log1p(-p)
    log_mass -= (
        ((location - 10) / 12) ** 2 + (log_width - np.log(10)) ** 2 + ((logit + 3.2) / 1.2) ** 2
    ) / 2
    values = location + sd * special.ndtri(np.minimum(0.25 / (0.5 - lapse), 1))
    mass = special.softmax(log_mass)
    ours = only(threshold(table, **COUNTS, guess=0.5)).threshold
    assert mass[values < ours.median].sum() == pytest.approx(0.5, abs=0.03)
    assert mass[(ours.hdi_low < values) & (values < ours.hdi_high)].sum() == pytest.approx(
        0.95, abs=0.015
    )


@pytest.mark.parametrize("curve", ["normal", "logistic", "weibull"])
@pytest.mark.parametrize(("guess", "lapse"), [(0.5, None), (None, None), (None, 0.03), (0.25, 0.0)])
def test_the_gradient_is_that_of_the_likelihood(curve, guess, lapse):
    rng, shape = np.random.default_rng(4), Shape(curve, guess, lapse)
    data = [
        (rng.uniform(-0.3, 0.3, n), rng.integers(0, 9, n) * 1.0, np.full(n, 8.0)) for n in (4, 6)
    ]
    likelihood, point = Likelihood(shape, data), rng.normal(0, 0.1, 2 * shape.size)
    numeric = optimize.approx_fprime(point, lambda x: likelihood(x[None])[0][0])
    assert likelihood(point[None])[1][0] == pytest.approx(numeric, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("table", "at", "cause"),
    [
        (counts(0.5), 0.75, "above the highest level tested, 20"),
        (counts(1.0), 0.75, "below the lowest level tested, 0"),
        (counts(0.75, trials=400), 0.75, "level off below 75.0%"),
        (counts(rising()[::-1]), 0.75, "falls as the level rises"),
        (counts(rising(), trials=8), 0.97, "above the highest level"),
        (counts(0.8, levels=[3]), 0.75, "two different levels"),
    ],
)
def test_data_that_do_not_bound_the_threshold_give_the_cause(table, at, cause):
    (row,) = threshold(table, **COUNTS, guess=0.5, at=at).thresholds.itertuples()
    assert cause in row.problem
    assert np.isnan([row.threshold, row.threshold_low, row.threshold_high]).all()


def test_a_signed_level_needs_unsigned():
    both = pd.concat([counts(rising()), counts(rising(), seed=1, levels=-LEVELS)])
    assert "--unsigned" in threshold(both, **COUNTS, guess=0.5).summary()[-1]
    ours = only(threshold(both, **COUNTS, guess=0.5, unsigned=True)).threshold
    assert ours.median == pytest.approx(10, abs=1)


def test_counts_that_no_curve_fits_get_a_caution():
    bumpy = np.array([0.5, 0.5, 0.9, 0.5, 0.6, 0.98, 0.7, 0.98, 0.98])
    assert only(threshold(counts(bumpy, trials=100), **COUNTS, guess=0.5)).cautions
    assert not only(threshold(counts(rising(), trials=100), **COUNTS, guess=0.5)).cautions


def test_trials_in_a_spreadsheet_s_file_give_the_result_of_their_counts(tmp_path):
    table = counts(rising(), trials=12)
    lines = ["Pilot study", "", "ID;Level (dB);Correct", "Zoë;;"]
    for row in table.itertuples():
        for trial in range(12):
            name = "Zoë" if trial else "ZOË" if row.Index else "Zoë"
            lines.append(f"{name};{row.level};{trial < row.n_correct}".replace(".", ","))
    (tmp_path / "t.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    result = threshold(tmp_path / "t.csv", level="level", correct="correct", by="id", guess=0.5)
    assert only(result).by == {"id": "Zoë"}
    assert only(result).threshold == only(threshold(table, **COUNTS, guess=0.5)).threshold
    assert "1 row(s) with nothing in 'correct' are left out, first line 4." in result.summary()


def test_many_distinct_levels_and_a_level_of_zero_on_a_log_axis():
    rng = np.random.default_rng(5)
    levels = np.append(rng.lognormal(0, 1, 20_000), np.zeros(500))
    table = counts(0.5 + 0.49 * stats.weibull_min.cdf(levels, 3), trials=1, levels=levels)
    ours = only(threshold(table, **COUNTS, guess=0.5, curve="weibull")).threshold
    assert ours.median == pytest.approx(stats.weibull_min.ppf(0.25 / 0.49, 3), rel=0.025)


def test_pooling_recovers_the_population_and_lessens_the_errors():
    truths = np.random.default_rng(6).normal(10, 1, 14)
    table = pd.concat(
        counts(rising(truth), trials=10, seed=who).assign(who=who)
        for who, truth in enumerate(truths)
    )
    alone = threshold(table, **COUNTS, guess=0.5, at=0.74, by="who").thresholds
    pooled = threshold(table, **COUNTS, guess=0.5, at=0.74, pool="who")
    assert pooled.converged
    assert np.std(pooled.thresholds.threshold - truths) < 0.8 * np.nanstd(alone.threshold - truths)
    (population,) = pooled.populations
    assert population.threshold.hdi_low < truths.mean() < population.threshold.hdi_high


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"level": "levle"}, "Did you mean 'level'"),
        ({"total": None}, "row 1, column 'n_correct'.* neither 0 nor 1.*--total"),
        ({"correct": "n_total", "total": "n_correct"}, "more than the total.*--incorrect"),
        ({"total": "level"}, "2.5 is not a count"),
        ({"at": 75}, "never passes 75"),
        ({"at": 0.5}, "never passes 0.5"),
        ({"guess": 50}, "are proportions"),
        ({"level": "dB", "curve": "weibull"}, "no logarithm.*--scale linear"),
        ({"by": "empty"}, "the cell is empty"),
    ],
)
def test_bad_input_is_named(changes, message):
    table = counts(rising()).assign(dB=LEVELS - 20, empty="")
    with pytest.raises(EarbenchError, match=message):
        threshold(table, **{**COUNTS, "guess": 0.5, **changes})


def test_ids_with_leading_zeros_stay_apart_and_merged_spellings_are_told():
    rows = pd.DataFrame({"id": ["007", "7", "1.1", "1.10"], "level": 1, "correct": 1})
    result = threshold(rows, level="level", correct="correct", guess=0.5, by="id")
    assert list(result.thresholds.id) == ["007", "7", "1.1"]
    assert "1.1 and 1.10 are one group" in result.notes[0]
