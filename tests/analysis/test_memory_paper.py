"""The authors' data give the paper's numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from memory_studies import TABLE_III, with_model
from support import earbench, shared

from earbench import fit


@pytest.fixture(scope="module")
def trials():
    return pd.read_csv(shared("data/anchors/trials.csv"))


@pytest.fixture(scope="module")
def result(trials):
    return fit("perceptual-anchors", trials)


def test_the_command_gives_table_iii(tmp_path, result):
    data = shared("data/anchors/trials.csv")
    run = earbench("fit", "perceptual-anchors", "--data", data, "--json", cwd=tmp_path)
    printed = json.loads(run.stdout)
    for name, (mean, low, high, sd, factor) in TABLE_III.items():
        found = printed["contrasts"][name]
        assert found["mean"] == pytest.approx(mean, abs=0.1 * sd)
        assert found["sd"] == pytest.approx(sd, rel=0.05)
        assert [found["hdi_low"], found["hdi_high"]] == pytest.approx([low, high], abs=0.25 * sd)
        assert found["bayes_factor"] == pytest.approx(factor, rel=0.15)
        assert 0 < found["bayes_factor_error"] < 0.06
        assert found["mean"] == result.hypotheses[name].mean
    paper = [printed["contrasts"][name]["bayes_factor_paper"] for name in "abd"]
    assert paper[:2] == pytest.approx([1.23, 0.0112], rel=0.1) and paper[2] > 1e20
    worst = printed["diagnostics"]
    assert worst["rhat"] < 1.01 and min(worst["ess_bulk"], worst["ess_tail"]) > 2000
    assert worst["bfmi"] == pytest.approx(1.02, abs=0.1)
    assert (printed["origin"], printed["converged"], worst["divergences"]) == ("real", True, 0)


def test_the_evidence_labels_are_the_papers(result):
    grades = [contrast.grade for contrast in result.hypotheses.values()]
    assert grades == ["anecdotal", "very strong", "extreme", "very strong", "extreme"]
    assert "decay rate (d) is higher in roved than in fixed, by a factor of 20" in repr(result)
    assert "bias (b) is the same" in repr(result)


def test_table_ii(result):
    means = result.group_means
    published = {"a": (0.672, 0.579), "d": (0.00139, 0.0281), "l": (0.0543, 0.0829)}
    for name, values in (published | {"s": (0.109, 0.056)}).items():
        np.testing.assert_allclose(means[name], values, rtol=0.03)
    np.testing.assert_allclose(means.b, (-0.00189, -0.00783), atol=0.001)


def test_cells_bands_and_noise_agree_with_the_published_fit(result):
    published = pd.read_csv(shared("data/anchors/published_cells.csv"))
    cells = result.checks.cells.merge(published, on=["listener", "condition", "isi", "delta"])
    assert len(cells) == 540 and (cells.second == cells.num).all()
    assert result.checks.r_squared == pytest.approx(0.978, abs=0.002)
    apart = 40 * np.abs([cells.low - cells.ppc_lo, cells.high - cells.ppc_hi])
    assert apart.max() < 1.01 and np.mean(apart < 0.01) > 0.9
    both = cells.merge(result.listeners, on=["listener", "condition"], suffixes=("", "_ours"))
    for name in "adls":
        np.testing.assert_allclose(both[f"{name}_ours"], both[name], rtol=0.04)
    curves = result.curves.round({"delta": 9}).merge(cells, on=list(cells)[:4])
    assert len(curves) == 540 and np.abs(curves.fitted_x - curves.fitted_y).max() < 0.01
    noise = result.noise.merge(published, on=["listener", "condition", "isi"])
    # The published values are links of mean latents, which lie a little below the mean variances.
    ratio = noise.total / (2 * noise.s**2 + noise.d * (noise.isi + 0.1))
    assert 0.99 < ratio.min() < ratio.median() < 1.04 and ratio.max() < 1.15


def test_the_priors_are_seen_to_pull_on_d_but_not_on_a(result):
    assert result.sensitivity.diagnosis[["a", "d"]].tolist() == ["the data decide", "both matter"]
    assert "priors pull on d: twice their weight would move it down" in result.summary()[-1]


def test_the_draws_come_as_a_frame_and_for_arviz(result):
    draws, tree = result.draws, result.to_arviz()
    difference = draws["d_condition[roved]"] - draws["d_condition[fixed]"]
    np.testing.assert_allclose(draws.d_contrast, difference)
    own = tree.posterior.s_listener.sel(listener="L6")
    assert own.dims == ("chain", "draw")
    assert np.array_equal(own[3], draws.loc[3, "s_listener[L6]"])
    assert tree.sample_stats.energy.shape == own.shape
    least = array_stats.ess(result.posterior.draws, chain_axis=0, draw_axis=1).min()
    assert result.diagnostics.ess_bulk == pytest.approx(least, rel=0.05)


def test_twenty_seeds_find_the_main_mode(trials):
    for seed in range(1, 21):
        found = fit("perceptual-anchors", trials, seed=seed).hypotheses
        for name, (mean, low, high, sd, _) in TABLE_III.items():
            assert found[name].mean == pytest.approx(mean, abs=0.1 * sd)
            assert found[name].hdi == pytest.approx((low, high), abs=0.25 * sd)


def test_without_zero_deltas_a_second_mode_gets_its_weight(trials):
    result = fit("perceptual-anchors", trials[trials.delta != 0])
    assert result.converged and result.diagnostics.modes == 2
    sensory = result.draws["s_condition[fixed]"] + result.draws["s_listener[L8]"]
    # 300,000 draws of nutpie gave 0.054, with a standard error of 0.004.
    assert np.mean(sensory < -3) == pytest.approx(0.054, abs=0.012)


def test_listener_by_condition_effects_converge(tmp_path, trials):
    assert fit(with_model(tmp_path, "listener_by_condition: all"), trials).converged
