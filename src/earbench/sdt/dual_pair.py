"""The likelihood ratio and the ideal observer of the 4IAX task (Micheyl and Messing, 2006)."""

import numpy as np
from numpy.typing import ArrayLike

from earbench.core.errors import EarbenchError
from earbench.sdt._numerics import Floats, cdf, checked, density, log_cosh, together


def log_likelihood_ratio(
    observations: ArrayLike, dprime: ArrayLike, *, rove: ArrayLike = 0.0, modified: bool = False
) -> Floats:
    """The log odds that the first pair, not the second, held the different sounds (Eq. 5).

    The last axis of `observations` has the four intervals, measured from the reference in units
    of the internal noise. `rove` is σR in those units: 0 gives Eq. 6 and infinity Eq. 14. The
    modified task has Eq. 18, whatever the rove.

    >>> round(float(log_likelihood_ratio([1, -1, 1, 1], 2.0)), 3)
    2.65
    """
    y = checked(observations, "an observation")
    if y.shape[-1:] != (4,):
        raise EarbenchError(
            "a 4IAX trial has four observations", remedy="Put them on the last axis."
        )
    y1, y2, y3, y4, d, spread = together(
        *np.moveaxis(y, -1, 0), checked(dprime, "d′"), checked_rove(rove)
    )
    within_pairs = log_cosh(d * (y1 - y2) / 2) - log_cosh(d * (y3 - y4) / 2)
    if modified:
        return within_pairs
    level = _trust(spread) * (y1 + y2 + y3 + y4)
    step = y3 + y4 - y1 - y2
    return within_pairs + log_cosh(d * (level + step) / 4) - log_cosh(d * (level - step) / 4)


def checked_rove(rove: ArrayLike) -> Floats:
    return checked(rove, "the rove", 0, remedy="Give its standard deviation, which is 0 or more.")


def _trust(rove: Floats) -> Floats:
    """The share of the variance of the observations' sum that is not due to the rove."""
    return np.asarray(np.hypot(1, 2 * np.minimum(rove, 1e100)) ** -2)


def optimal_error(d: Floats, rove: Floats) -> Floats:
    """The ideal observer's error rate, for one-dimensional arrays of d′ > 0 and σR.

    Eq. 5 exceeds 1 when tanh x tanh z + tanh p tanh q > 0, where x, z, p and q are independent
    contrasts of the observations. Each is normal with a variance equal to its mean: d²/4, times
    the trust for p. Each product is the posterior advantage that its two contrasts give to one
    answer, so the observer follows the larger and errs at the rate E[1 − max(U, V)] / 2, where U
    and V are the products' sizes. That is half the integral of their two distribution functions.
    """
    errors = []
    for mean, trust in zip(d * d / 4, _trust(rove), strict=True):
        logs, step = np.linspace(np.log(min(mean, 1)) - 14, np.log(80), 150, retstep=True)
        w = np.exp(logs)
        both = _product_below(w, mean, mean) * _product_below(w, mean * trust, mean)
        errors.append(step * np.sum(both * w / np.cosh(w) ** 2) / 2)
    return np.array(errors)


def _product_below(w: Floats, mean_p: float, mean_q: float) -> Floats:
    """P(|tanh p tanh q| < tanh w), by the trapezoid rule on nodes that crowd towards p = w."""
    sd, step = np.sqrt(mean_p), 0.5
    t = np.arange(-30, 22, step)
    excess = sd * np.logaddexp(0, t)
    p = w[:, None] + excess
    # The q at which the product is tanh w, in a form that survives tanh rounding to 1.
    q = w[:, None] + (np.log(-np.expm1(-2 * (p + w[:, None]))) - np.log(-np.expm1(-2 * excess))) / 2
    weights = density((p - mean_p) / sd) * (1 + np.exp(-2 * p)) * step / (1 + np.exp(-t))
    return np.asarray(_size_below(w, mean_p) + np.sum(weights * _size_below(q, mean_q), axis=1))


def _size_below(limit: Floats, mean: float) -> Floats:
    return cdf((limit - mean) / np.sqrt(mean)) - cdf((-limit - mean) / np.sqrt(mean))
