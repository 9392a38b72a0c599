"""Each unbiased observer's performance, as the probit of proportion correct against d′.

Probits and error rates keep their precision where proportion correct rounds to 1.
"""

import math
from functools import lru_cache

import numpy as np
import scipy

from earbench.sdt._numerics import Curve, Floats, cdf, density, interpolated, probit
from earbench.sdt.dual_pair import optimal_error
from earbench.sdt.observers import Observer

ROOT2, ROOT6 = math.sqrt(2), math.sqrt(6)


@lru_cache(maxsize=1024)
def curve(observer: Observer, rove: float = 0.0, rove_per_dprime: float = 0.0) -> Curve:
    """The optimal 4IAX observer's σR is `rove` + `rove_per_dprime` × d′; others ignore both."""
    match observer.paradigm, observer.strategy:
        case "yes-no", _:
            return lambda d: d / 2
        case (("two-interval" | "m-afc"), _) if observer.alternatives == 2:
            return lambda d: d / ROOT2
        case "m-afc", _:
            m = observer.alternatives
            return interpolated(lambda d: _m_afc(d, m), observer.chance, signed=True)
        case "same-different", "differencing":
            return lambda d: -probit(_same_different_error(d))
        case "abx", "independent":
            return lambda d: _signs_agree(d / ROOT2, d / 2)
        case "abx", "differencing":
            return lambda d: _signs_agree(d / ROOT2, d / ROOT6)
        case "oddity", "independent":
            return interpolated(lambda d: -probit(_oddity_error(d)), observer.chance)
        case "oddity", "differencing":
            return lambda d: -probit(4 * scipy.special.owens_t(d / ROOT6, math.sqrt(3)))
        # Eq. 24 in closed form. y₁y₂ < y₃y₄ compares a central and a noncentral χ² with two degrees
        # of freedom each. The noncentrality is d², or half of that in the modified task.
        case "4iax", "product":
            return lambda d: -probit(np.exp(-d * d / 4) / 2)
        case "4iax-modified", "product":
            return lambda d: -probit(np.exp(-d * d / 8) / 2)
        case "4iax", ("independent" | "optimal") if rove < math.inf:
            return interpolated(
                lambda d: -probit(optimal_error(d, rove + rove_per_dprime * d)),
                observer.chance,
                detail=1 / max(1, 2 * rove_per_dprime),
            )
        case _:  # Eq. 20, which is also the independent observer's in same-different.
            return lambda d: _signs_agree(d / 2, d / 2)


def _signs_agree(first: Floats, second: Floats) -> Floats:
    """The answer is right if two unit normals with these means have the same sign."""
    return -probit(cdf(first) * cdf(-second) + cdf(-first) * cdf(second))


def same_different_criterion(d: Floats) -> Floats:
    """The |y₁ − y₂| above which "different" is the likelier answer: (2/d) acosh(exp(d²/4))."""
    d = np.maximum(np.abs(d), 1e-100)
    return np.asarray(d / 2 + 2 / d * np.log1p(np.sqrt(-np.expm1(-d * d / 2))))


def same_different_misses(d: Floats, criterion: Floats) -> Floats:
    return cdf((criterion - d) / ROOT2) - cdf((-criterion - d) / ROOT2)


def _same_different_error(d: Floats) -> Floats:
    criterion = same_different_criterion(d)
    return cdf(-criterion / ROOT2) + same_different_misses(d, criterion) / 2


def _m_afc(d: Floats, m: int) -> Floats:
    """Integrates over the largest of the m − 1 observations without the signal."""
    x, step = np.linspace(-30, 30, 1201, retstep=True)
    largest = (m - 1) * density(x) * cdf(x) ** (m - 2) * step
    right, wrong = cdf(d[:, None] - x) @ largest, cdf(x - d[:, None]) @ largest
    return np.where(right < wrong, probit(right), -probit(wrong))


def _oddity_error(d: Floats) -> Floats:
    """The observer picks the highest if the middle observation is negative, else the lowest.

    With the odd sound at +d/2, x is the distance from zero of the middle observation.
    """
    nodes, weights = np.polynomial.legendre.leggauss(80)
    x, half = 6 * (nodes + 1), d[:, None] / 2
    odd_is_not_highest = density(half - x) * cdf(half - x) * cdf(-x - half)
    odd_is_lowest = density(x + half) * cdf(-x - half) * cdf(x - half)
    another_is_positive = cdf(-d / 2) * (1 + cdf(d / 2))
    return np.asarray(another_is_positive + 12 * (odd_is_not_highest - odd_is_lowest) @ weights)
