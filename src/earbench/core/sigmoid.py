"""The S-shaped curves of psychometric functions, and the axis that they lie on.

A curve's argument is (x − location) / width, where x is the level or its natural logarithm, and the
width is the distance from 5% to 95% of the rise. The location is halfway up, or at 63% for Weibull.
"""

from typing import Any, Literal

import numpy as np

Curve = Literal["normal", "logistic", "weibull"]
Scale = Literal["linear", "log"]

# The width in units of each curve's textbook argument.
_WIDTHS = {
    "normal": 2 * 1.6448536269514722,
    "logistic": 2 * np.log(19),
    "weibull": np.log(np.log(0.05) / np.log(0.95)),
}


def to_axis(level: Any, scale: Scale) -> Any:
    return np.log(level) if scale == "log" else level


def from_axis(x: Any, scale: Scale) -> Any:
    return np.exp(x) if scale == "log" else x


def rise(curve: Curve, z: Any) -> tuple[Any, Any]:
    """The curve, from 0 to 1, and its derivative."""
    width = _WIDTHS[curve]
    t = z * width
    if curve == "normal":
        from scipy.special import ndtr

        return ndtr(t), np.exp(-0.5 * t * t) * (width / np.sqrt(2 * np.pi))
    if curve == "logistic":
        height = 0.5 + 0.5 * np.tanh(t / 2)
        return height, width * height * (1 - height)
    power = np.exp(np.minimum(t, 6.0))
    left = np.exp(-power)
    return 1 - left, width * power * left


def inverse_rise(curve: Curve, height: Any) -> Any:
    """The argument at which the curve has this height. It is infinite from 0 down and from 1 up."""
    height = np.clip(height, 0.0, 1.0)
    with np.errstate(divide="ignore"):
        if curve == "normal":
            from scipy.special import ndtri

            t = ndtri(height)
        elif curve == "logistic":
            t = np.log(height) - np.log1p(-height)
        else:
            t = np.log(-np.log1p(-height))
    return t / _WIDTHS[curve]


def proportion_correct(curve: Curve, z: Any, guess: Any, lapse: Any) -> Any:
    """It runs from `guess` to 1 − `lapse`."""
    return guess + (1 - guess - lapse) * rise(curve, z)[0]


def argument_at(curve: Curve, proportion: float, guess: Any, lapse: Any) -> Any:
    """The inverse of `proportion_correct`."""
    return inverse_rise(curve, (proportion - guess) / (1 - guess - lapse))
