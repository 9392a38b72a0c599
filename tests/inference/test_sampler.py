import numpy as np
import pytest
from scipy import stats

from earbench.inference import hmc, sampler
from earbench.inference.density import Gaussian
from earbench.inference.modes import find_modes
from earbench.inference.sampler import sample

MIXING = np.random.default_rng(0).normal(size=(6, 6)) * np.logspace(-2, 2, 6)
SHAPES = np.array([1.5, 2, 3, 5, 10, 30])


def normal(points):
    white = (points - 7) @ np.linalg.inv(MIXING)
    return -(white**2).sum(axis=1) / 2, -white @ np.linalg.inv(MIXING).T


def log_gamma(points):
    return (SHAPES * points - np.exp(points)).sum(axis=1), SHAPES - np.exp(points)


def two_peaks(points):
    """Four fifths of the mass lie in a wide, low peak. The narrow one is higher, and skewed."""
    wide = np.log(0.8) + stats.norm.logpdf(points, 12, 2).sum(axis=1)
    narrow = np.log(0.2) + stats.loggamma.logpdf(points, 3, -6).sum(axis=1)
    total = np.logaddexp(wide, narrow)
    share = np.exp(wide - total)[:, None]
    return total, share * (12 - points) / 4 + (1 - share) * (3 - np.exp(np.minimum(points + 6, 9)))


def run(density, dimensions, seed=0, spread=1.0, **options):
    rng = np.random.default_rng(seed)
    return sample(density, rng.normal(0, spread, (16, dimensions)), rng, **options)


def test_a_badly_scaled_normal_gives_its_mean_and_covariance():
    posterior = run(normal, 6)
    white = (posterior.flat - 7) @ np.linalg.inv(MIXING)
    assert posterior.converged and posterior.diagnostics.divergences == 0
    np.testing.assert_allclose(white.mean(axis=0), 0, atol=0.05)
    np.testing.assert_allclose(np.cov(white.T), np.eye(6), atol=0.06)
    assert posterior.diagnostics.bfmi == pytest.approx(1, abs=0.2)


def test_skewed_densities_give_their_quantiles():
    posterior = run(log_gamma, 6, ess=10_000)
    assert min(posterior.diagnostics.ess_bulk, posterior.diagnostics.ess_tail) > 10_000
    for level in (0.01, 0.25, 0.5, 0.95):
        shares = (posterior.flat < stats.loggamma.ppf(level, SHAPES)).mean(axis=0)
        np.testing.assert_allclose(shares, level, atol=4 * np.sqrt(level * (1 - level) / 10_000))


def test_modes_are_weighed_by_mass_and_not_by_height():
    starts = np.random.default_rng(0).normal(0, 1, (16, 3)) + np.linspace(-8, 14, 16)[:, None]
    heavy, light = find_modes(two_peaks, starts)
    np.testing.assert_allclose(heavy.gaussian.mean, 12, atol=0.3)
    assert heavy.log_mass - light.log_mass == pytest.approx(np.log(4), abs=0.2)
    posterior = sample(two_peaks, starts, np.random.default_rng(1))
    assert posterior.converged
    assert np.mean(posterior.flat[:, 0] > 0) == pytest.approx(0.8, abs=0.02)


def test_the_seed_decides_the_draws():
    first, again, other = (run(log_gamma, 6, seed).draws for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:, :9], other[:, :9])


def _start(density, gaussian):
    rng = np.random.default_rng(0)
    points = gaussian.colour(rng.normal(size=(5, 6)))
    state = hmc.State(points, *density(points), np.zeros(5, int))
    return hmc.Mixture([gaussian], np.zeros(1)), state, rng.normal(size=(5, 6))


def test_trajectories_are_reversible():
    mixture, state, momentum = _start(log_gamma, Gaussian(np.log(SHAPES), np.diag(SHAPES**-0.5)))
    size = np.full((5, 1), 0.3)
    there, arriving = hmc.integrate(log_gamma, mixture, state, momentum, size, 7)
    back, returning = hmc.integrate(log_gamma, mixture, there, -arriving, size, 7)
    assert np.abs(there.points - state.points).max() > 0.5
    np.testing.assert_allclose(back.points, state.points, atol=1e-4)
    np.testing.assert_allclose(returning, -momentum, atol=1e-4)


def test_a_gaussian_keeps_its_energy_at_any_step_size():
    mixture, state, momentum = _start(normal, Gaussian(np.full(6, 7.0), MIXING))
    there, arriving = hmc.integrate(normal, mixture, state, momentum, np.full((5, 1), 1.5), 3)
    before = (momentum**2).sum(axis=1) / 2 - state.log_density
    np.testing.assert_allclose((arriving**2).sum(axis=1) / 2 - there.log_density, before, atol=1e-3)


def test_divergences_are_counted_and_deny_convergence(monkeypatch):
    def cliff(points):
        return np.where(points[:, 0] < 1, -(points**2).sum(axis=1) / 2, np.nan), -points

    monkeypatch.setattr(sampler, "_ATTEMPTS", 1)
    posterior = run(cliff, 2, spread=0.3)
    assert posterior.flat[:, 0].max() < 1
    assert posterior.diagnostics.divergences > 100 and not posterior.converged


def test_a_run_that_is_cut_short_has_not_converged(monkeypatch):
    monkeypatch.setattr(sampler, "_ATTEMPTS", 2)
    assert not run(log_gamma, 6, ess=1e7).converged
