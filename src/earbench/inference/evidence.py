"""Bayes factors against a linear contrast being zero.

Such a Bayes factor is the contrast's prior density at zero over its posterior density there (Savage
and Dickey). The work is to get that posterior density right where no draw has ever been.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earbench.inference.chains import WINDOWS, Chains
from earbench.inference.density import Array, Density, Gaussian, squares
from earbench.inference.hmc import Mixture, Transition
from earbench.inference.modes import find_modes
from earbench.inference.sampler import Posterior

_PRECISION = 0.03  # Of a log Bayes factor: about 3% of the factor.
_DECISIVE = 5.0  # Beyond this log, a Bayes factor needs ever less precision.
_NEAR = 4.0  # SDs between the mean and zero. Further out, another mode may hold the null's mass.
_SHORT_WINDOWS = (12,)
_FIRST_DRAWS = 48  # For each chain, as is the next.
_MOST_DRAWS = 384


@dataclass(frozen=True)
class Estimate:
    """A natural logarithm and its Monte Carlo standard error."""

    log: float
    error: float


class Evidence:
    """Posterior densities at zero, for the contrasts of one fit."""

    def __init__(self, density: Density, starts: Array, posterior: Posterior, seed: int) -> None:
        self._density, self._starts, self._posterior, self._seed = density, starts, posterior, seed

    @np.errstate(all="ignore")
    def density_at_zero(self, contrast: Array) -> Estimate:
        """The posterior density of `parameters @ contrast` at zero."""
        values = self._posterior.draws @ contrast
        if abs(values.mean()) > _NEAR * values.std():
            return self._by_bridging(contrast)
        quick = self._by_sliding(contrast, values)
        if quick.error < _PRECISION:
            return quick
        # Sliding understates its error when a few draws carry the sum, so it must win clearly.
        bridged = self._by_bridging(contrast)
        return quick if 2 * quick.error < bridged.error else bridged

    def _by_sliding(self, contrast: Array, values: Array) -> Estimate:
        """Slide each draw to zero along the contrast's regression line (Chen 1994)."""
        posterior = self._posterior
        factor = posterior.approximation.parts[0].factor
        white = factor @ contrast
        direction = white @ factor / squares(white)
        some = _about(80, posterior)
        slid = posterior.draws[some] - values[some][..., None] * direction
        # A narrow weight function is safer than a wide one, whose ratios can be unbounded.
        sd = 0.9 * min(float(values.std()), float(np.sqrt(squares(white))))
        weight = -(((values[some] - values.mean()) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        return _log_mean(_heights(self._density, slid) - posterior.log_density[some] + weight)

    def _by_bridging(self, contrast: Array) -> Estimate:
        """Sample the model in which the contrast is zero, and compare normalising constants."""
        pivot = int(np.abs(contrast).argmax())
        density = tied(self._density, contrast)
        # A stream of its own, so that the result does not depend on what was asked before.
        rng = np.random.default_rng([self._seed, 2, *np.flatnonzero(contrast)])
        modes = find_modes(density, np.delete(self._starts, pivot, axis=1))
        chains, offset = Chains(density, modes, rng), self._whole.log + np.log(abs(contrast[pivot]))
        rough = _precision(modes[0].log_mass - offset) > 5 * _PRECISION
        chains.warm_up(_SHORT_WINDOWS if rough else WINDOWS)
        kept: list[Transition] = []
        while len(kept) < _MOST_DRAWS:
            kept += chains.run(len(kept) or _FIRST_DRAWS // (2 if rough else 1))
            null = log_normaliser(density, *_draws(kept), chains.mixture, rng)
            log = null.log - offset
            if null.error < _precision(log):
                break
        return Estimate(float(log), float(np.hypot(null.error, self._whole.error)))

    @cached_property
    def _whole(self) -> Estimate:
        posterior, rng = self._posterior, np.random.default_rng([self._seed, 1])
        some = _about(128, posterior)
        draws, heights = posterior.draws[some], posterior.log_density[some]
        return log_normaliser(self._density, draws, heights, posterior.approximation, rng)


def tied(density: Density, contrast: Array) -> Density:
    """The density where the contrast is zero, without the coordinate that it weighs most."""
    pivot = int(np.abs(contrast).argmax())
    others = np.delete(contrast, pivot) / contrast[pivot]

    def restricted(points: Array) -> tuple[Array, Array]:
        fixed = -(points @ others)[:, None]
        height, gradient = density(np.hstack([points[:, :pivot], fixed, points[:, pivot:]]))
        rest = np.hstack([gradient[:, :pivot], gradient[:, pivot + 1 :]])
        return height, rest - gradient[:, pivot, None] * others

    return restricted


def _precision(log: float) -> float:
    return _PRECISION * max(1, (log / _DECISIVE) ** 2)


def _about(count: int, posterior: Posterior) -> tuple[slice, slice]:
    """An index that thins each chain to no fewer than `count` draws."""
    return np.s_[:, :: max(1, posterior.draws.shape[1] // count)]


def _draws(kept: Sequence[Transition]) -> tuple[Array, Array]:
    states = [transition.state for transition in kept]
    return np.stack([s.points for s in states], 1), np.stack([s.log_density for s in states], 1)


def log_normaliser(
    density: Density, draws: Array, log_density: Array, proposal: Mixture, rng: np.random.Generator
) -> Estimate:
    """The density's integral, by bridge sampling (Meng and Wong 1996).

    `draws` is shaped (chains, draws, parameters), and `proposal` must not have been fitted to it.
    """
    points, shape = draws.reshape(-1, draws.shape[2]), log_density.shape
    labels = rng.choice(len(proposal.parts), len(points), p=np.exp(proposal.log_weights))
    proposed = proposal.apply(Gaussian.colour, rng.standard_normal(points.shape), labels)
    from_draws = log_density - proposal.log_density(points).reshape(shape)
    from_proposal = (_heights(density, proposed) - proposal.log_density(proposed)).reshape(shape)
    log = float(np.median(from_draws))
    for _ in range(200):
        above = _log_mean(-np.logaddexp(0, log - from_proposal))
        below = _log_mean(-np.logaddexp(0, from_draws - log))
        # Half steps, since whole ones swing to and fro when the two samples hardly overlap.
        log += (above.log - below.log) / 2
        if abs(above.log - below.log) < 1e-4:
            break
    return Estimate(log, float(np.hypot(above.error, below.error)))


def _heights(density: Density, points: Array) -> Array:
    heights = density(points.reshape(-1, points.shape[-1]))[0].reshape(points.shape[:-1])
    return np.where(np.isfinite(heights), heights, -np.inf)


def _log_mean(logs: Array) -> Estimate:
    """Of an array shaped (chains, draws). The chains are independent, so they give the error."""
    top = logs.max()
    means = np.exp(logs - top).mean(axis=1)
    error = means.std(ddof=1) / np.sqrt(len(means)) / means.mean()
    return Estimate(float(top + np.log(means.mean())), float(error))
