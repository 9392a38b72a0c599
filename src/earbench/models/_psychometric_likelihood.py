"""The binomial likelihood of psychometric functions, with its gradient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from earbench.core.sigmoid import Curve, rise
from earbench.inference.density import Array, Density

_TINY = 1e-12
_LEAST_REACH = 0.2  # Of the range of levels. Even a step could lie anywhere between two levels.


@dataclass(frozen=True)
class Shape:
    """What is fixed about a curve. A rate of None is estimated."""

    curve: Curve
    guess: float | None
    lapse: float | None

    @property
    def size(self) -> int:
        """A curve's coordinates: location, log width, and a logit for each estimated rate."""
        return 2 + (self.lapse is None) + (self.guess is None)

    def rates(self, coordinates: Array) -> tuple[Any, Any]:
        """The guess and lapse rates. Each takes a share of what is left, so they cannot cross."""
        shares = 1 / (1 + np.exp(-coordinates[2:]))
        guess = shares[-1] * (1 - (self.lapse or 0)) if self.guess is None else self.guess
        return guess, (1 - guess) * shares[0] if self.lapse is None else self.lapse


class Likelihood:
    """Of several curves at once. Each has its own levels, right answers and trials."""

    def __init__(self, shape: Shape, data: Sequence[tuple[Array, Array, Array]]) -> None:
        self._shape = shape
        self._x, self._right, trials = map(np.concatenate, zip(*data, strict=True))
        self._wrong = trials - self._right
        self._lengths = np.array([len(x) for x, _, _ in data])
        self._firsts = np.cumsum(self._lengths) - self._lengths

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """A point has every curve's first coordinate, then every curve's second, and so on."""
        shape = self._shape
        coordinates = points.reshape(len(points), shape.size, -1).swapaxes(0, 1)
        steepness = np.exp(-coordinates[1])
        guess, lapse = shape.rates(coordinates)
        extent = 1 - guess - lapse
        z = (self._x - self._each_level(coordinates[0])) * self._each_level(steepness)
        height, slope = rise(shape.curve, z)
        p = self._each_level(guess + _TINY) + self._each_level(extent - 2 * _TINY) * height
        q = 1 - p
        pull = self._right / p - self._wrong / q  # The derivative by p.
        slope *= pull
        gradient = [-extent * steepness * self._sums(slope), -extent * self._sums(slope * z)]
        by_lapse = -self._sums(pull * height)
        if shape.lapse is None:
            gradient.append(by_lapse * lapse * extent / (1 - guess))
        if shape.guess is None:
            by_guess, room = self._sums(pull) + by_lapse, 1 - (shape.lapse or 0)
            if shape.lapse is None:
                by_guess -= by_lapse * lapse / (1 - guess)
            gradient.append(by_guess * guess * (1 - guess / room))
        return np.log(p) @ self._right + np.log(q) @ self._wrong, np.concatenate(gradient, axis=1)

    def _each_level(self, values: Any) -> Any:
        if len(self._lengths) == 1 or isinstance(values, float):
            return values
        return np.repeat(values, self._lengths, axis=1)

    def _sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self._firsts, axis=1)


@dataclass(frozen=True)
class Unfunnelled:
    """One curve's density, with its location counted in widths from a likely one.

    A wider curve has a less certain location. That funnel would double the work for a short track.
    """

    density: Density
    pivot: float

    def coordinates(self, points: Array) -> Array:
        plain = points.copy()
        plain[:, 0] = self.pivot + points[:, 0] * (np.exp(points[:, 1]) + _LEAST_REACH)
        return plain

    def __call__(self, points: Array) -> tuple[Array, Array]:
        height, slope = self.density(self.coordinates(points))
        width = np.exp(points[:, 1])
        reach = width + _LEAST_REACH
        slope[:, 1] += width * (slope[:, 0] * points[:, 0] + 1 / reach)
        slope[:, 0] *= reach
        return height + np.log(reach), slope
