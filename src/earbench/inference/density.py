"""What a model gives to the sampler, and the Gaussians that approximate it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

# Points (n, dimensions) -> log densities (n,) and their gradients (n, dimensions). Coordinates are
# unbounded. Far from the mass, NaN and infinities are taken as zero density.
Density = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Gaussian:
    """The distribution of `mean + white @ factor` for standard normal rows `white`."""

    mean: Array
    factor: Array

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self.factor).astype(np.float32)

    @cached_property
    def _single(self) -> Array:
        """Products take half the time in single precision, and are off by a millionth of an SD."""
        return self.factor.astype(np.float32)

    @cached_property
    def log_normaliser(self) -> float:
        """The log of the integral of exp(-|white|² / 2)."""
        return float(np.linalg.slogdet(self.factor)[1] + len(self.mean) * np.log(2 * np.pi) / 2)

    @property
    def curvature(self) -> Array:
        """Each coordinate's precision, given the others."""
        return squares(self._inverse.astype(float))

    def colour(self, white: Array) -> Array:
        points: Array = self.mean + white.astype(np.float32) @ self._single
        return points

    def whiten(self, points: Array) -> Array:
        white: Array = (points - self.mean).astype(np.float32) @ self._inverse
        return white.astype(float)

    def whiten_gradient(self, gradient: Array) -> Array:
        white: Array = gradient.astype(np.float32) @ self._single.T
        return white.astype(float)

    def log_density(self, points: Array) -> Array:
        return -squares(self.whiten(points)) / 2 - self.log_normaliser


def squares(rows: Array) -> Array:
    """Each row's squared length."""
    lengths: Array = np.vecdot(rows, rows)
    return lengths


def matrix_power(symmetric: Array, power: float, floor: float = 1e-12) -> Array:
    """A power of a symmetric matrix, whose eigenvalues count by their size and at least `floor`."""
    values, vectors = np.linalg.eigh(symmetric)
    result: Array = (vectors * np.maximum(np.abs(values), floor) ** power) @ vectors.T
    return result
