"""Known effects are recovered, and the right model wins."""

import json

import numpy as np
import pytest
from memory_studies import (
    TYPICAL,
    answered,
    calibration_ranks,
    design,
    typical_latents,
    typical_study,
    with_model,
)
from scipy.stats import kstest
from support import earbench

from earbench import EarbenchError, compare, fit

WIDE = (
    "priors: {d: {mean: -5, condition_sd: 3}, l: {mean: -3, condition_sd: 2}, "
    "s: {mean: -2, condition_sd: 2}}"
)


def assert_recovered(contrast, truth):
    assert abs(contrast.mean - truth) < 3 * contrast.sd, contrast.name


def test_true_values_rank_uniformly():
    results = [calibration_ranks(fit, 1, 4, seed) for seed in range(40)]
    ranks, converged = map(np.array, zip(*results, strict=True))
    assert converged.all()
    assert kstest(ranks, "uniform").pvalue.min() > 0.05 / ranks.shape[1]
    assert kstest(ranks[:, 5:-1].ravel(), "uniform").pvalue > 0.01


def test_three_conditions_with_stated_priors(tmp_path):
    rng, trials = np.random.default_rng(0), design(4, 40, ("fixed", "roved", "wide"))
    truth = np.column_stack([TYPICAL, TYPICAL[:, 1] + [0, 0.1, 0, 0, 0]])
    trials = answered(trials, typical_latents(trials, rng, truth), rng)
    result = fit(with_model(tmp_path, WIDE, wide=True), trials)
    tested = result.hypotheses
    assert result.converged and len(tested) == 15
    for name, (fixed, roved, wide) in zip("abdls", truth, strict=True):
        assert_recovered(tested[f"{name}:roved-fixed"], roved - fixed)
        assert_recovered(tested[f"{name}:wide-roved"], wide - roved)
    assert tested["b:wide-roved"].bayes_factor > 100 > 1 / 3 > tested["d:wide-roved"].bayes_factor
    assert tested["d:wide-fixed"].prior_sd == pytest.approx(3 * np.sqrt(2))


def test_covariates_on_all_five_parameters(tmp_path):
    rng, trials = np.random.default_rng(0), design(6, 120)
    octaves = rng.choice([-1, 0, 1], len(trials))
    slopes = np.array([0.8, -0.04, 0.5, -0.6, 0.3])
    latents = typical_latents(trials, rng) + slopes[:, None] * octaves
    latents[2] += 0.5 * octaves**2
    trials = answered(trials, latents, rng).assign(Pitch=1000 * 2.0**octaves)
    pitch = "column: pitch, log2: yes, centre: 1000"
    covariates = f"[{{{pitch}, affects: [a, b, l, s]}}, {{{pitch}, affects: d, degree: 2}}]"
    result = fit(with_model(tmp_path, f"{WIDE}, covariates: {covariates}"), trials)
    assert result.converged
    truths = dict(zip([f"{name}:pitch" for name in "abdls"], slopes, strict=True))
    for name, truth in (truths | {"d:pitch^2": 0.5}).items():
        assert_recovered(result.hypotheses[name], truth)
        assert result.hypotheses[name].sd < abs(truth) / 4
    assert "semitones lower for each doubling of pitch" in repr(result)
    assert len(result.checks.cells) == 6 * 54 and result.checks.coverage > 0.94
    assert 0.01 < result.checks.p_value < 0.99


def test_learned_spreads(tmp_path):
    rng, trials = np.random.default_rng(0), design(16, 40)
    latents = typical_latents(trials, rng)
    biases, own = np.unique(latents[1]), rng.normal(size=16)
    latents[2:4] += (own / own.std())[trials.who] * (trials.which.to_numpy() - 0.5)
    settings = WIDE.replace("{d:", "{b: {listener_sd: learned}, d:")
    experiment = with_model(tmp_path, f"{settings}, listener_by_condition: [b, d, l]")
    trials = answered(trials, latents, rng)
    result = fit(experiment, trials)
    assert result.converged
    spreads = result.spreads.set_index(["parameter", "of"])
    for name in "dl":
        assert (
            0.3 < spreads.hdi_low[name, "interaction"] < 1 < spreads.hdi_high[name, "interaction"]
        )
    assert spreads.hdi_low["b", "listener"] < 0.06 < spreads.hdi_high["b", "listener"]
    assert spreads["mean"]["b", "listener"] == pytest.approx(biases.std(), rel=0.25)
    assert spreads.hdi_high["b", "interaction"] < 0.04
    d = result.listeners.set_index(["condition", "listener"]).d
    assert np.corrcoef(np.log(d["roved"] / d["fixed"]), own)[0, 1] > 0.7

    plain = fit(with_model(tmp_path, WIDE, "plain"), trials)
    ranking = compare({"plain": plain, "spreads": result})
    assert list(ranking.index) == ["spreads", "plain"] and ranking.unreliable.sum() == 0
    assert ranking.difference["plain"] < -2 * ranking.difference_se["plain"]
    assert 40 < ranking.effective_parameters["plain"] < 85  # It has 85 that the data could fix.


def test_the_compare_command_finds_a_covariate(tmp_path):
    rng, trials = np.random.default_rng(0), design(2, 40)
    latents = typical_latents(trials, rng)
    latents[1] += 0.15 * (trials.repeat < 20)
    trials = answered(trials, latents, rng)
    trials = trials.assign(ear=np.where(trials.repeat < 20, "Left", "right"), origin="simulated")
    trials.to_csv(tmp_path / "trials.csv", index=False)
    with_model(tmp_path, "covariates: [{column: ear, equals: left, affects: b}]", "ear")
    command = ["compare", "perceptual-anchors", "ear.yaml", "--data", "trials.csv"]
    printed = earbench(*command, cwd=tmp_path).stdout
    assert "ear.yaml predicts better than perceptual-anchors" in printed and "SIMULATED" in printed
    best, other = json.loads(earbench(*command, "--json", cwd=tmp_path).stdout)["models"]
    assert best["model"] == "ear.yaml"
    assert other["difference"] == pytest.approx(other["elpd"] - best["elpd"])


def test_fits_of_different_trials_are_not_compared():
    fits = {str(seed): fit("perceptual-anchors", typical_study(1, 2, seed)) for seed in (0, 1)}
    with pytest.raises(EarbenchError, match="different trials"):
        compare(fits)
