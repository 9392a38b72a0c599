"""Posterior draws of psychometric functions, each alone or pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from earbench.core.sigmoid import Curve, Scale, argument_at, proportion_correct, to_axis
from earbench.inference.density import Array
from earbench.inference.priors import LearnedSpreads, NormalPriors
from earbench.inference.sampler import Posterior, sample
from earbench.models._psychometric_likelihood import Likelihood, Shape, Unfunnelled

# Means and SDs of the normal priors. The unit is the range of the levels, and zero is its middle.
_LOCATION = (0.0, 0.6)
_LOG_WIDTH = (np.log(0.5), 1.0)
_LOGIT_RATE = (-3.2, 1.2)
_LOGIT_BIASED_LAPSE = (-2.0, 1.2)
_SPREADS = (0.4, 0.6)  # Scales of the half-normal priors on listeners' SDs of the first two.

_ESS = 1000
_STARTS = 16
_MOST_LEVELS = 80
_FAR_BELOW = -1e4  # Where a level of 0 stands on a log axis.


@dataclass(frozen=True)
class Recipe:
    """How to fit, and what to call the threshold."""

    curve: Curve
    scale: Scale
    guess: float | None
    lapse: float | None
    at: float
    biased: bool = False
    """Listeners set a criterion, so false alarms keep them from 100% as lapses would."""

    @property
    def shape(self) -> Shape:
        return Shape(self.curve, self.guess, self.lapse)


@dataclass(frozen=True)
class Counts:
    """Right answers and trials at each level, with the levels rising."""

    levels: Array
    right: Array
    trials: Array

    @classmethod
    def of(cls, levels: Array, right: Array, trials: Array) -> Self:
        distinct, places = np.unique(levels, return_inverse=True)
        return cls(distinct, _totals(places, right), _totals(places, trials))

    def axis(self, scale: Scale) -> Array:
        with np.errstate(divide="ignore"):
            x: Array = to_axis(self.levels, scale)
        return x

    def ends(self, scale: Scale) -> tuple[float, float]:
        """The lowest and highest level on the axis, where a log axis has no place for 0."""
        x = self.axis(scale)
        return float(x[min(int(np.isinf(x[0])), len(x) - 1)]), float(x[-1])

    def merged(self, scale: Scale, most: int) -> "Counts":
        """At most about this many levels. Neighbours merge, least where the trials are dense."""
        if len(self.levels) <= most:
            return self
        low, high = self.ends(scale)
        place = np.cumsum(self.trials) / self.trials.sum() + (self.axis(scale) - low) / (high - low)
        bins = np.unique(np.floor(place * most / 2), return_inverse=True)[1]
        trials = _totals(bins, self.trials)
        levels = _totals(bins, self.levels * self.trials) / trials
        return Counts(levels, _totals(bins, self.right), trials)


def _totals(places: Any, values: Array) -> Array:
    return np.bincount(places, values).astype(float)


@dataclass(frozen=True)
class Curves:
    """Posterior draws of one curve. Locations and widths are on the axis."""

    recipe: Recipe
    location: Array
    width: Array
    guess: Array
    lapse: Array
    converged: bool

    def thresholds(self) -> Array:
        """On the axis. A curve that never passes the proportion has an infinite one."""
        z = argument_at(self.recipe.curve, self.recipe.at, self.guess, self.lapse)
        thresholds: Array = self.location + self.width * z
        return thresholds

    def thinned(self, draws: int) -> "Curves":
        some = np.arange(draws) * len(self.location) // draws
        location, width = self.location[some], self.width[some]
        return Curves(
            self.recipe, location, width, self.guess[some], self.lapse[some], self.converged
        )

    def predict(self, x: Array) -> Array:
        """Proportions correct, shaped (draws, places on the axis)."""
        z = (x[:, None] - self.location) / self.width
        p: Array = proportion_correct(self.recipe.curve, z, self.guess, self.lapse).T
        return p


def fit_alone(counts: Counts, recipe: Recipe, rng: np.random.Generator) -> Curves:
    frame = _Frame([counts], recipe)
    means, sds = _priors(recipe)
    density = NormalPriors(frame.likelihood, means, sds)
    tried = rng.normal(means, sds, (500, len(means)))
    unfunnelled = Unfunnelled(density, pivot=tried[density(tried)[0].argmax(), 0])
    posterior = sample(unfunnelled, _starts(means, sds, rng), rng, ess=_ESS)
    return frame.curves(unfunnelled.coordinates(posterior.flat).T, posterior)


def fit_pooled(
    members: Sequence[Counts], recipe: Recipe, rng: np.random.Generator
) -> tuple[list[Curves], Curves]:
    """Each member's curve and the population's typical one.

    Locations and log widths are normal over members. Each member has their own rates.
    """
    frame, count = _Frame(members, recipe), len(members)
    means, sds = _priors(recipe)

    # The effects are the two population means, and then each member's coordinates less those.
    def coordinates(effects: Array) -> Array:
        own = effects[:, 2:].copy()
        own[:, : 2 * count] += np.repeat(effects[:, :2], count, axis=1)
        return own

    def likelihood(effects: Array) -> tuple[Array, Array]:
        height, slope = frame.likelihood(coordinates(effects))
        shared = slope[:, : 2 * count].reshape(-1, 2, count).sum(axis=2)
        return height, np.hstack([shared, slope])

    means = np.concatenate([means[:2], np.repeat([0, 0, *means[2:]], count)])
    sds = np.concatenate([sds[:2], np.repeat([*_SPREADS, *sds[2:]], count)])
    groups = list(2 + np.arange(2 * count).reshape(2, count))
    effects = _starts(means, sds / 2, rng)
    density = LearnedSpreads(likelihood, means, sds, groups, effects)
    posterior = sample(density, density.starts(effects, rng), rng, ess=_ESS)
    effects = density.parameters(posterior.flat)[:, :-2]
    each = coordinates(effects).T.reshape(recipe.shape.size, count, -1)
    typical = np.concatenate([effects.T[:2], each[2:].mean(axis=1)])
    curves = [frame.curves(each[:, member], posterior) for member in range(count)]
    return curves, frame.curves(typical, posterior)


class _Frame:
    """The axis, moved and scaled so that the levels run from −0.5 to 0.5."""

    def __init__(self, members: Sequence[Counts], recipe: Recipe) -> None:
        ends = np.array([counts.ends(recipe.scale) for counts in members])
        self._recipe = recipe
        self._middle, self._range = (ends.min() + ends.max()) / 2, np.ptp(ends)
        merged = (counts.merged(recipe.scale, _MOST_LEVELS) for counts in members)
        data = [(self._scaled(counts), counts.right, counts.trials) for counts in merged]
        self.likelihood = Likelihood(recipe.shape, data)

    def _scaled(self, counts: Counts) -> Any:
        return np.maximum(
            (counts.axis(self._recipe.scale) - self._middle) / self._range, _FAR_BELOW
        )

    def curves(self, coordinates: Array, posterior: Posterior) -> Curves:
        location = self._middle + self._range * coordinates[0]
        guess, lapse, _ = np.broadcast_arrays(*self._recipe.shape.rates(coordinates), location)
        width = self._range * np.exp(coordinates[1])
        return Curves(self._recipe, location, width, guess, lapse, posterior.converged)


def _priors(recipe: Recipe) -> Array:
    rows = [_LOCATION, _LOG_WIDTH]
    if recipe.lapse is None:
        rows.append(_LOGIT_BIASED_LAPSE if recipe.biased else _LOGIT_RATE)
    if recipe.guess is None:
        rows.append(_LOGIT_BIASED_LAPSE)
    return np.array(rows).T


def _starts(means: Array, sds: Array, rng: np.random.Generator) -> Array:
    return rng.normal(means, sds / 2, (_STARTS, len(means)))
