"""Checked arrays, and the interpolation and inversion of rising curves."""

import math
from collections.abc import Callable

import numpy as np
import scipy  # Loads `scipy.special` on first use, so loading an experiment does not pay for it.
from numpy.typing import ArrayLike, NDArray

from earbench.core.errors import EarbenchError

Floats = NDArray[np.float64]
Curve = Callable[[Floats], Floats]

TOP = 24.0  # At this d′ every task's proportion correct is 1 in double precision.


def cdf(z: ArrayLike) -> Floats:
    return np.asarray(scipy.special.ndtr(z))


def probit(p: ArrayLike) -> Floats:
    return np.asarray(scipy.special.ndtri(p))


def density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def log_cosh(x: Floats) -> Floats:
    return np.asarray(np.logaddexp(x, -x) - math.log(2))


def checked(
    values: ArrayLike, name: str, low: float = -math.inf, high: float = math.inf, remedy: str = ""
) -> Floats:
    """Numbers from `low` to `high`, none of them NaN."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise EarbenchError(f"{name} must be a number, or an array of numbers") from None
    wrong = array[~((array >= low) & (array <= high))]
    if wrong.size:
        raise EarbenchError(f"{name} cannot be {wrong[0]:g}", remedy=remedy or "Give a number.")
    return array


def together(*arrays: Floats) -> tuple[Floats, ...]:
    try:
        return tuple(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = " and ".join(str(array.shape) for array in arrays if array.ndim)
        raise EarbenchError(f"arrays of shapes {shapes} do not go together") from None


def interpolated(
    exact: Curve, chance: float, *, signed: bool = False, detail: float = 1.0
) -> Curve:
    """A quick stand-in for a costly curve from d′ to the probit of proportion correct.

    The curve leaves chance as d′ (`signed`) or as its square. Dividing that out keeps chance exact.
    `detail` is the smallest d′ over which its shape changes.
    """
    origin, power, end = probit(chance), 1 if signed else 2, math.asinh(TOP / detail)

    def slope(x: Floats) -> Floats:
        d = detail * np.sinh(x)
        return np.asarray((exact(d) - origin) / d**power)

    # An even series in x suits a task that cannot tell d′ from −d′, and halves the work.
    count = 8 * math.ceil(end)
    nodes = end * np.cos(np.pi * (np.arange(2 * count) + 0.5) / (2 * count))
    half = slope(nodes[:count])
    values = np.concatenate([half, slope(nodes[count:]) if signed else half[::-1]])
    series = np.polynomial.Chebyshev.fit(nodes, values, 2 * count - 1, domain=[-end, end])

    def fitted(d: Floats) -> Floats:
        # In steps, because mypy takes minutes over NumPy's overloads when they are nested.
        x: Floats = np.arcsinh(d / detail)
        slopes = series(x)
        z = origin + d**power * slopes
        return np.asarray(z, dtype=float)

    return fitted


def solve(rising: Curve, target: Floats, low: float) -> Floats:
    """Where a rising curve meets each target, by bisection; the nearer end if it does not."""
    lower: Floats = np.full(target.shape, low)
    width = TOP - low
    for _ in range(48):
        width /= 2
        lower += width * (rising(lower + width) < target)
    return lower
