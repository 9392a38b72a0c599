"""Chains that tune their own Gaussians and step size."""

from collections.abc import Sequence

import numpy as np

from earbench.inference import hmc
from earbench.inference.density import Array, Density, Gaussian, matrix_power
from earbench.inference.modes import Mode

CHAINS = 32
WINDOWS = (8, 12, 20)
_MOST_STEPS = 48


class Chains:
    """Lockstep chains, spread over the modes so that R-hat tells if they fail to mix."""

    def __init__(self, density: Density, modes: Sequence[Mode], rng: np.random.Generator) -> None:
        self._density, self._rng = density, rng
        masses = np.array([mode.log_mass for mode in modes])
        self.mixture = hmc.Mixture(
            [mode.gaussian for mode in modes], masses - np.logaddexp.reduce(masses)
        )
        labels = np.arange(CHAINS) % len(modes)
        white = rng.standard_normal((CHAINS, len(modes[0].gaussian.mean)))
        peaks = self.mixture.apply(Gaussian.colour, 0 * white, labels)
        points = self.mixture.apply(Gaussian.colour, white, labels)
        self._state = hmc.State(peaks, *density(peaks), labels)
        spread = hmc.State(points, *density(points), labels)
        # A chain that began on a cliff, far below any real draw, could never leave it.
        plausible = spread.log_density > self._state.log_density - white.shape[1] - 5
        self._state = self._state.updated(spread, plausible)
        self._step = 0.4
        self._acceptance = 0.85
        self._duration = 1.8  # A quarter turn, π/2, suits a Gaussian; other shapes like more.

    def warm_up(self, windows: Sequence[int] = WINDOWS) -> None:
        """Tune the step size throughout, and refine the Gaussians after each window of draws."""
        for draws in windows:
            self.refine([self._advance(adapt=True) for _ in range(draws)])
        self.run(8, adapt=True)

    def run(self, draws: int, *, adapt: bool = False) -> list[hmc.Transition]:
        kept = []
        for _ in range(draws):
            if len(self.mixture.parts) > 1:
                self._state = hmc.relabel(self.mixture, self._state, self._rng)
                self._state = hmc.jump(self._density, self.mixture, self._state, self._rng)
            kept.append(self._advance(adapt=adapt))
        return kept

    def take_more_care(self) -> None:
        """Take smaller steps and longer trajectories from the next warm-up on."""
        self._acceptance = 1 - (1 - self._acceptance) / 2.5
        self._step *= 0.65
        self._duration *= 1.3

    def refine(self, kept: Sequence[hmc.Transition]) -> None:
        states = zip(*(transition.state for transition in kept), strict=True)
        points, _, gradients, labels = map(np.concatenate, states)
        parts = [
            _refined(part, points[labels == label], gradients[labels == label])
            for label, part in enumerate(self.mixture.parts)
        ]
        self.mixture = hmc.Mixture(parts, self.mixture.log_weights)

    def _advance(self, *, adapt: bool) -> hmc.Transition:
        # Jitter breaks up resonances, and a short step frees a chain from a tight spot.
        steps = min(int(self._duration / self._step + self._rng.random()), _MOST_STEPS)
        size = self._step * self._rng.uniform(0.7, 1.3, (CHAINS, 1))
        moved = hmc.transition(self._density, self.mixture, self._state, size, steps, self._rng)
        self._state = moved.state
        if adapt:
            self._step *= float(np.exp(moved.acceptance.mean() - self._acceptance))
            self._step = min(self._step, self._duration / 2)
        return moved


def _refined(old: Gaussian, points: Array, gradients: Array) -> Gaussian:
    """The Gaussian that best matches both the points and their gradients.

    Its covariance is the geometric mean of the points' covariance and the inverse of the
    gradients'. Where the density is Gaussian their sampling errors cancel, so few points do.
    """
    count, size = points.shape
    if count < 20:
        return old
    white, slopes = old.whiten(points), old.whiten_gradient(gradients)
    centre, pull = white.mean(axis=0), slopes.mean(axis=0)
    white, slopes = white - centre, slopes - pull
    prior = (5 + size / 4) * np.eye(size)
    spread, stiffness = white.T @ white + prior, slopes.T @ slopes + prior
    root = np.linalg.cholesky(spread)
    covariance = root @ matrix_power(root.T @ stiffness @ root, -0.5) @ root.T
    mean = old.colour(centre + pull @ covariance)
    return Gaussian(mean, matrix_power(covariance, 0.5) @ old.factor)
