import numpy as np
import pytest
from gradients import assert_gradient
from scipy import integrate, special, stats

from earbench.inference import evidence, skew_normal
from earbench.inference.evidence import Evidence
from earbench.inference.priors import LearnedSpreads, NormalPriors
from earbench.inference.sampler import sample
from earbench.inference.skew_normal import SkewNormal

# The eight schools of Rubin (1981).
SCORES = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


def log_gammas(shapes):
    return lambda points: ((shapes * points - np.exp(points)).sum(axis=1), shapes - np.exp(points))


@pytest.mark.parametrize("first", [6, 15, 150], ids=["centre", "tail", "far tail"])
def test_the_density_at_zero_is_right_and_so_is_its_error(first):
    density, rng = log_gammas(np.array([first, 5, 3, 3, 8, 8])), np.random.default_rng(first)
    starts = rng.normal(size=(16, 6))
    tested = Evidence(density, starts, sample(density, starts, rng), seed=0)
    estimate = tested.density_at_zero(np.array([-2.0, 2, 0, 0, 0, 0]))
    # The difference of two log-gamma variables is the logit of a beta variable.
    exact = -(first + 5) * np.log(2) - special.betaln(first, 5) - np.log(2)
    assert abs(estimate.log - exact) < 4 * estimate.error < 0.12


def test_the_gradient_of_a_tied_model():
    tied = evidence.tied(log_gammas(np.arange(2, 6)), np.array([1.0, -2, 0, 0.5]))
    assert_gradient(tied, np.random.default_rng(0).normal(size=(3, 3)))


@pytest.mark.parametrize("shape", [-4, 1.5])
def test_the_skew_normal_fit_agrees_with_scipy(shape):
    draws = stats.skewnorm.rvs(shape, 3, 0.2, 5000, random_state=1)
    ours = SkewNormal.fit(draws)
    at = np.quantile(draws, [0.001, 0.5, 0.999])
    theirs = stats.skewnorm.logpdf(at, *stats.skewnorm.fit(draws))
    np.testing.assert_allclose(ours.log_density(at), theirs, atol=0.05)
    far = np.array([-20.0, 0, 25])
    exact = stats.skewnorm.logpdf(far, ours.shape, ours.location, ours.scale)
    np.testing.assert_allclose(ours.log_density(far), exact, rtol=1e-5)


def test_the_gradient_of_the_skew_normal_likelihood():
    rng = np.random.default_rng(0)
    likelihood = skew_normal.pooled_likelihood(rng.normal(size=9), np.arange(9.0))
    assert_gradient(likelihood, rng.normal(size=(3, 3)))


def schools(errors):
    def likelihood(effects):
        pull = (SCORES - effects[:, :1] - effects[:, 1:]) / errors**2
        return -((pull * errors) ** 2).sum(axis=1) / 2, np.column_stack([pull.sum(axis=1), pull])

    return likelihood


@pytest.mark.parametrize("errors", [ERRORS, ERRORS / 20], ids=["weak data", "strong data"])
def test_a_learned_spread_matches_quadrature(errors):
    rng = np.random.default_rng(0)
    effects = rng.normal(0, 5, (16, 9))
    means, sds = np.append(2.0, np.zeros(8)), np.append(5.0, np.full(8, 10))
    density = LearnedSpreads(schools(errors), means, sds, [np.arange(1, 9)], effects)
    posterior = sample(density, density.starts(effects, rng), rng)
    assert posterior.converged

    taus = np.linspace(0, 50, 1001)
    marginal = stats.halfnorm.pdf(taus, scale=10) * [
        stats.multivariate_normal.pdf(SCORES, np.full(8, 2), 25 + np.diag(errors**2 + tau**2))
        for tau in taus
    ]
    below = integrate.cumulative_trapezoid(marginal, initial=0)
    levels = [0.05, 0.5, 0.95]
    found = np.quantile(density.parameters(posterior.flat)[:, -1], levels)
    np.testing.assert_allclose(np.interp(found, taus, below / below[-1]), levels, atol=0.02)


def test_the_gradients_of_the_priors():
    rng = np.random.default_rng(0)
    likelihood, sds = schools(ERRORS / 5), np.repeat([5.0, 10, 2], [1, 4, 4])
    means, groups = np.append(2.0, np.zeros(8)), [np.arange(1, 5), np.arange(5, 9)]
    assert_gradient(NormalPriors(likelihood, means, sds), rng.normal(size=(3, 9)))
    learned = LearnedSpreads(likelihood, means, sds, groups, rng.normal(size=(16, 9)))
    assert_gradient(learned, rng.normal(size=(3, 11)))
