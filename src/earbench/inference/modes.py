"""Finding the modes of a density, and the mass around each."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from earbench.inference.density import Array, Density, Gaussian, matrix_power, squares

_MEMORY = 6
_ROUNDS = (12, 12, 25, 50, 100, 200)  # Iterations between two whitenings.
_FLAT = 0.01  # A squared whitened gradient: the point is a tenth of an SD from the top.
_DIFFERENCE = 0.1  # In SDs. It is wide so that single-precision densities work too.
_NEGLIGIBLE = 10.0  # Nats of mass below the heaviest mode.
_MOST_MODES = 4
_FAR = 12.0  # In SDs, given the other coordinates.
_SHOULDERS = 8


@dataclass(frozen=True)
class Mode:
    """A peak and Laplace's approximation of it."""

    gaussian: Gaussian
    log_mass: float


@np.errstate(all="ignore")
def find_modes(density: Density, starts: Array) -> list[Mode]:
    """Climb from every row of `starts`; return the modes that matter, the heaviest first.

    The starts' spread in each coordinate is the first guess of its scale, so they must differ.
    """
    frame = Gaussian(starts[0], np.diag(starts.std(axis=0) / 10))
    points = starts
    for iterations in _ROUNDS:
        points, heights, finished = _climb(density, points, frame, iterations)
        if not np.isfinite(heights.max()):
            raise FloatingPointError("the density is not finite at any start")
        frame = _laplace(density, points[heights.argmax()], frame)
        if finished and iterations > _ROUNDS[0]:
            break
    others, their_heights, _ = _climb(density, _shoulders(density, frame), frame, _ROUNDS[-2])
    points, heights = np.concatenate([points, others]), np.concatenate([heights, their_heights])

    modes: list[Mode] = []
    for index in np.argsort(-heights):
        point, height = np.asarray(points[index]), float(heights[index])
        # A lower peak can be wider, but hardly by this much.
        if height < heights.max() - _NEGLIGIBLE - np.sqrt(len(point)):
            break
        if all(squares(mode.gaussian.whiten(point)) > 4 for mode in modes):
            known = squares(frame.whiten(point)) < 0.25
            gaussian = frame if known else _laplace(density, point, frame)
            modes.append(Mode(gaussian, height + gaussian.log_normaliser))
    modes.sort(key=lambda mode: -mode.log_mass)
    return [m for m in modes[:_MOST_MODES] if m.log_mass > modes[0].log_mass - _NEGLIGIBLE]


def _shoulders(density: Density, peak: Gaussian) -> Array:
    """The highest of the points that lie far out along one coordinate.

    A mode that differs from the peak in only a few coordinates is easily missed by random starts.
    """
    steps = np.diag(_FAR / np.sqrt(peak.curvature))
    probes = np.concatenate([peak.mean + steps, peak.mean - steps])
    highest: Array = probes[np.argsort(-density(probes)[0])[:_SHOULDERS]]
    return highest


def _laplace(density: Density, point: Array, frame: Gaussian) -> Gaussian:
    """The Gaussian with the density's curvature at `point`, which is measured along `frame`."""
    gradients = density(np.vstack([point, point + _DIFFERENCE * frame.factor]))[1]
    hessian = np.nan_to_num(frame.whiten_gradient(gradients[0] - gradients[1:]), posinf=0, neginf=0)
    hessian = (hessian + hessian.T) / (2 * _DIFFERENCE)
    return Gaussian(point, matrix_power(hessian, -0.5, floor=0.01) @ frame.factor)


def _climb(
    density: Density, points: Array, frame: Gaussian, iterations: int
) -> tuple[Array, Array, bool]:
    """L-BFGS on all points in lockstep, so that an iteration is one call of the density.

    Returns the points, their log densities, and whether all have arrived.
    """

    def evaluate(at: Array) -> tuple[Array, Array]:
        height, gradient = density(at)
        slope = frame.whiten_gradient(gradient)
        usable = np.isfinite(height + squares(slope))
        return np.where(usable, height, -np.inf), np.where(usable[:, None], slope, 0.0)

    heights, slopes = evaluate(points)
    history: deque[tuple[Array, Array, Array]] = deque(maxlen=_MEMORY)
    scale = np.ones(len(points))
    reach = np.minimum(1.0, 10 / np.sqrt(squares(slopes)))
    for _ in range(iterations):
        direction = _direction(slopes, history, scale)
        if ((squares(slopes) < _FLAT) | (reach < 1e-6)).all():
            return points, heights, True
        step = reach[:, None] * direction
        tried = points + step @ frame.factor
        new_heights, new_slopes = evaluate(tried)
        better = new_heights > heights + 1e-4 * np.vecdot(step, slopes)
        change = slopes - new_slopes
        curvature = np.vecdot(step, change)
        informative = better & (curvature > 1e-10)
        history.append((step, change, np.where(informative, 1 / curvature, 0.0)))
        scale = np.where(informative, curvature / squares(change), scale)
        reach = np.where(informative, 1.0, np.where(better, 3 * reach, reach / 5))
        points = np.where(better[:, None], tried, points)
        slopes = np.where(better[:, None], new_slopes, slopes)
        heights = np.where(better, new_heights, heights)
    return points, heights, False


def _direction(slopes: Array, history: deque[tuple[Array, Array, Array]], scale: Array) -> Array:
    """The two-loop recursion (Nocedal 1980). A weight of zero skips a step that failed."""
    direction = slopes.copy()
    shares = []
    for step, change, weight in reversed(history):
        shares.append(weight * np.vecdot(step, direction))
        direction -= shares[-1][:, None] * change
    direction *= scale[:, None]
    for (step, change, weight), share in zip(history, reversed(shares), strict=True):
        direction += (share - weight * np.vecdot(change, direction))[:, None] * step
    return direction
