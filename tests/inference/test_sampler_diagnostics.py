import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats

from earbench.inference.diagnostics import bfmi, convergence, hdi
from earbench.inference.importance import leave_one_out, power_sensitivity, power_shift


def test_ess_and_rhat_agree_with_arviz():
    noise = np.random.default_rng(0).normal(size=(6, 8, 400))
    series = [
        signal.lfilter([1], [1, -rho], own)
        for rho, own in zip((0, 0.5, 0.9, -0.4, 0.3, 0.3), noise, strict=True)
    ]
    series[1] = np.exp(3 * series[1])
    series[4][0] += 1  # One chain is elsewhere,
    series[5][0] *= 3  # or is too wide.
    ours, series = convergence(np.stack(series, axis=2)), np.array(series)
    np.testing.assert_allclose(ours.rhat, array_stats.rhat(series), atol=1e-4)
    np.testing.assert_allclose(ours.ess_bulk, array_stats.ess(series), rtol=0.02)
    tail = array_stats.ess(series, method="tail", prob=(0.05, 0.95))
    np.testing.assert_allclose(ours.ess_tail, tail, rtol=0.02)
    assert ours.rhat[4:].min() > 1.03


@pytest.mark.parametrize("shape", [1, 2, 8, 1000])
def test_the_hdi_is_the_narrowest_interval_of_a_gamma_density(shape):
    gamma, lower = stats.gamma(shape), np.linspace(0, 0.05, 5001)
    ends = gamma.ppf([lower, lower + 0.95])
    exact = ends[:, np.argmin(ends[1] - ends[0])]
    misses = (np.transpose(hdi(gamma.rvs((10_000, 40), random_state=0))) - exact) / gamma.std()
    assert np.abs(misses.mean(axis=0)).max() < 0.04 and np.abs(misses).max() < 0.13


def test_bfmi_agrees_with_arviz():
    energy = signal.lfilter([1], [1, -0.6], np.random.default_rng(0).gamma(2, size=(4, 5000)))
    assert bfmi(energy) == pytest.approx(array_stats.bfmi(energy).mean(), rel=0.01)


def test_leave_one_out_matches_refitting_a_normal_mean():
    rng = np.random.default_rng(0)
    data = rng.normal(size=8)
    means = rng.normal(data.mean(), 8**-0.5, 20_000)
    predictive, k = leave_one_out(stats.norm.logpdf(data[:, None], means))
    exact = stats.norm.logpdf(data, (data.sum() - data) / 7, np.sqrt(1 + 1 / 7))
    np.testing.assert_allclose(predictive, exact, atol=0.015)
    assert k.max() < 0.7


def test_power_scaling_tells_a_strong_prior_from_a_weak_one():
    rng = np.random.default_rng(0)
    diagnostics = []
    for precision in (0.01, 1):  # Of a prior at 0. The likelihood is at 3, with precision 1.
        draws = rng.normal(3 / (1 + precision), (1 + precision) ** -0.5, 50_000)
        log_prior = -precision * draws**2 / 2
        exact = -3 * precision / (1 + precision) ** 1.5 * np.log(2)
        assert power_shift(draws, log_prior) == pytest.approx(exact, rel=0.03)
        diagnostics.append(power_sensitivity(draws, log_prior))
    assert diagnostics[0] < 0.05 < diagnostics[1]
