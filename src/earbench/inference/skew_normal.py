"""A skew-normal density fitted to draws by maximum likelihood."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from earbench.inference.density import Array, Density
from earbench.inference.modes import find_modes

_POINTS = 150  # The draws are pooled into so many, which moves the fit by far less than its error.
_FAR = -35.0


@dataclass(frozen=True)
class SkewNormal:
    location: float
    scale: float
    shape: float

    @classmethod
    def fit(cls, draws: Array) -> Self:
        mean, sd = draws.mean(), draws.std()
        ordered = (np.sort(draws, axis=None) - mean) / sd
        # The pools shrink towards the ends, where single draws decide the shape.
        edges = np.unique(np.round(np.sin(np.linspace(0, np.pi / 2, _POINTS)) ** 2 * draws.size))
        counts = np.diff(edges)
        values = np.add.reduceat(ordered, edges[:-1].astype(int)) / counts
        likelihood = pooled_likelihood(values, counts)

        # Starts with mean 0 and SD 1, either side of shape 0, where the likelihood is flat.
        shapes = np.array([-3.0, -0.8, 0.8, 3.0])
        shifts = shapes * np.sqrt(2 / np.pi / (1 + shapes**2))
        scales = (1 - shifts**2) ** -0.5
        modes = find_modes(likelihood, np.column_stack([-shifts * scales, np.log(scales), shapes]))
        peaks = np.array([mode.gaussian.mean for mode in modes])
        location, log_scale, shape = peaks[likelihood(peaks)[0].argmax()]
        return cls(float(mean + sd * location), float(sd * np.exp(log_scale)), float(shape))

    def log_density(self, values: Array | float) -> Array:
        z = (np.asarray(values) - self.location) / self.scale
        log: Array = _log_cdf(self.shape * z) - z**2 / 2 - np.log(self.scale * np.sqrt(np.pi / 2))
        return log


def pooled_likelihood(values: Array, counts: Array) -> Density:
    """Of the location, log scale and shape."""

    def likelihood(points: Array) -> tuple[Array, Array]:
        location, log_scale, shape = points.T[..., None]
        z = (values - location) * np.exp(-log_scale)
        log_tail = _log_cdf(shape * z)
        hazard = np.exp(-((shape * z) ** 2) / 2 - log_tail) / np.sqrt(2 * np.pi)
        pull = z - shape * hazard
        slopes = np.stack([pull * np.exp(-log_scale), pull * z - 1, hazard * z], axis=1)
        return (log_tail - z**2 / 2 - log_scale) @ counts, slopes @ counts

    return likelihood


def _log_cdf(z: Array) -> Array:
    """The normal's. Importing SciPy for it would add a tenth to the time of `earbench fit`."""
    near = np.vectorize(math.erfc, otypes=[float])(-np.maximum(z, _FAR) / np.sqrt(2)) / 2
    far = np.minimum(z, _FAR)  # Where erfc underflows, the tail falls as exp(-z² / 2) / z.
    log: Array = np.log(near) - (far**2 - _FAR**2) / 2 - np.log(far / _FAR)
    return log
