"""From d′ to proportion correct, and back."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from earbench.core.errors import EarbenchError
from earbench.sdt._numerics import TOP, Curve, Floats, cdf, checked, probit, solve, together
from earbench.sdt.curves import curve
from earbench.sdt.dual_pair import checked_rove
from earbench.sdt.observers import Observer

MAX_ROVES = 1000
Conversion = Callable[[Curve, Floats], Floats]


def proportion_correct(
    paradigm: str,
    dprime: ArrayLike,
    *,
    strategy: str | None = None,
    m: int | None = None,
    rove: ArrayLike = 0.0,
) -> Floats:
    """An unbiased observer's proportion correct. `rove` is σR, in units of the internal noise.

    >>> proportion_correct("4iax", [1, 2], strategy="optimal", rove=1).round(3).tolist()
    [0.585, 0.761]
    """
    observer = Observer.named(paradigm, strategy, m)
    d = np.clip(checked(dprime, "d′"), -TOP, TOP)
    d = d if observer.signed else np.abs(d)
    return _for_each_rove(observer, d, rove, lambda rising, part: cdf(rising(part)))


def dprime(
    paradigm: str,
    pc: ArrayLike,
    *,
    strategy: str | None = None,
    m: int | None = None,
    rove: ArrayLike = 0.0,
) -> Floats:
    """The d′ at which an unbiased observer reaches the proportion correct `pc`.

    A `pc` of 1 gives infinity. Below chance, d′ is negative in yes-no, two-interval and m-afc. No
    d′ takes the other tasks below chance, so they give the nearest: 0.

    >>> dprime("same-different", [0.4, 0.9], strategy="differencing").round(3).tolist()
    [0.0, 4.132]
    """
    observer = Observer.named(paradigm, strategy, m)
    remedy = "Give it from 0 to 1, such as 0.75 for 75%."
    proportions = checked(pc, "a proportion correct", 0, 1, remedy)
    return _for_each_rove(observer, proportions, rove, partial(_invert, observer))


def proportion_correct_in_rove(paradigm: str, dprime: ArrayLike, ratio: ArrayLike) -> Floats:
    """The optimal 4IAX observer's score when the rove's SD is `ratio` times Δ.

    An experimenter knows that ratio and not σR, which is `ratio` × d′.
    """
    observer = Observer.named(paradigm, "optimal")
    return _for_each_ratio(observer, dprime, ratio, lambda rising, part: cdf(rising(part)))


def dprime_in_rove(paradigm: str, pc: ArrayLike, ratio: ArrayLike) -> Floats:
    """The inverse of `proportion_correct_in_rove`."""
    observer = Observer.named(paradigm, "optimal")
    return _for_each_ratio(observer, pc, ratio, partial(_invert, observer))


def _invert(observer: Observer, rising: Curve, pc: Floats) -> Floats:
    d = solve(rising, probit(pc), -TOP if observer.signed else 0.0)
    floor = -np.inf if observer.signed else 0.0
    at_chance = pc == observer.chance if observer.signed else pc <= observer.chance
    return np.select([pc == 1, pc == 0, at_chance], [np.inf, floor, 0.0], d)


def _for_each_rove(
    observer: Observer, values: Floats, rove: ArrayLike, convert: Conversion
) -> Floats:
    values, roves = together(values, checked_rove(rove))
    if observer.ignores_rove:
        roves = np.zeros_like(roves)
    elif observer.strategy != "optimal" and roves.any():
        cause = f"the {observer.strategy} strategy in {observer.paradigm} assumes no rove"
        allowed = {"yes-no": "", "4iax": ", or use the optimal or differencing strategy"}
        others = allowed.get(observer.paradigm, ", or use the differencing strategy")
        raise EarbenchError(cause, remedy=f"Leave out `rove`{others}.")
    if len(np.unique(roves)) > MAX_ROVES:
        cause = f"one call takes at most {MAX_ROVES} different roves, since each is integrated anew"
        raise EarbenchError(cause, remedy="Round them to fewer values.")
    return _in_groups(values, roves, partial(curve, observer), convert)


def _for_each_ratio(
    observer: Observer, values: ArrayLike, ratio: ArrayLike, convert: Conversion
) -> Floats:
    numbers, ratios = together(checked(values, "a value"), checked_rove(ratio))
    # An adaptive track has many Δs. Steps of 2% bound the integrations, and move d′ by under 0.1%.
    steps = np.round(np.log(np.clip(ratios, 1e-3, 1e3)) / 0.02)
    ratios = np.where(ratios > 0, np.exp(0.02 * steps), 0)
    return _in_groups(numbers, ratios, partial(curve, observer, 0.0), convert)


def _in_groups(
    values: Floats, keys: Floats, curve_at: Callable[[float], Curve], convert: Conversion
) -> Floats:
    result: Floats = np.empty(values.shape)
    for key in np.unique(keys):
        result[keys == key] = convert(curve_at(float(key)), values[keys == key])
    return result[()]  # A single value comes back as a float.
