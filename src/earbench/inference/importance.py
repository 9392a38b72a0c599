"""What reweighting the draws tells: leave-one-out prediction, and the priors' influence.

ArviZ takes half a second to import, so only the functions that need it do.
"""

import numpy as np

from earbench.inference.density import Array

_POWER = 1.01


def leave_one_out(log_likelihood: Array) -> tuple[Array, Array]:
    """PSIS-LOO (Vehtari, Gelman and Gabry 2017) for an array shaped (observations, draws).

    Returns each observation's log predictive density when it is left out, and its Pareto k.
    """
    from arviz_stats.base import array_stats
    from scipy.special import logsumexp

    predictive, k = log_likelihood.mean(axis=1), np.zeros(len(log_likelihood))
    # An outcome that is certain in every draw has no tail to fit.
    varies = np.quantile(log_likelihood, 0.02, axis=1) - log_likelihood.min(axis=1) > 1e-9
    if varies.any():
        weights, k[varies] = array_stats.psislw(log_likelihood[varies])
        predictive[varies] = logsumexp(weights + log_likelihood[varies], axis=1)
    return predictive, k


def power_sensitivity(values: Array, log_factor: Array) -> float:
    """How much draws of a quantity depend on one factor of the posterior, such as the prior.

    This is the power-scaling diagnostic of Kallioinen, Paananen, Bürkner and Vehtari (2024).
    """
    from arviz_stats.base import array_stats

    centred = log_factor - log_factor.mean()
    weights = [np.exp((power - 1) * centred)[None] for power in (1 / _POWER, _POWER)]
    weights = [each / each.sum() for each in weights]
    return float(array_stats.power_scale_sense(values[None], *weights, 1 / _POWER, _POWER))


def power_shift(values: Array, log_factor: Array) -> float:
    """The rate at which the mean moves, in SDs for each doubling of that factor's power."""
    return float(np.log(2) * np.cov(values, log_factor)[0, 1] / values.std())
