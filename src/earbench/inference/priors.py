"""Normal priors on a likelihood's effects, some with an SD that is learned."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earbench.inference.density import Array, Density, squares
from earbench.inference.modes import find_modes


class NormalPriors:
    """The posterior density of a likelihood under independent normal priors."""

    def __init__(self, likelihood: Density, means: Array, sds: Array) -> None:
        self.likelihood, self._means, self._sds = likelihood, means, sds

    def __call__(self, points: Array) -> tuple[Array, Array]:
        height, slope = self.likelihood(points)
        standard = (points - self._means) / self._sds
        return height - squares(standard) / 2, slope - standard / self._sds

    def parameters(self, points: Array) -> Array:
        """What the sampler's coordinates stand for."""
        return points

    def stated_log_prior(self, parameters: Array) -> Array:
        """The log density of the priors that have no learned part, up to a constant."""
        return -squares((parameters - self._means) / self._sds) / 2


class LearnedSpreads(NormalPriors):
    """The effects in each of `groups` have mean zero and share an unknown SD, τ.

    Their entry in `sds` is the scale of τ's half-normal prior. The parameters are the effects and
    then each τ. Two changes of coordinates keep the posterior close to a Gaussian:

    - τ is the quantile of its prior that matches a standard normal coordinate, which has no long
      tail towards zero as log τ does.
    - An effect is its coordinate times τ / √(1 + τ²·information), which is its SD given τ. Whether
      its data are weak or strong, the coordinate then keeps one width, and no funnel forms.
    """

    def __init__(
        self,
        likelihood: Density,
        means: Array,
        sds: Array,
        groups: Sequence[NDArray[np.intp]],
        starts: Array,
    ) -> None:
        """`starts` are rows of effects, from which the information is measured."""
        super().__init__(likelihood, means, sds)
        self._members = np.concatenate(groups)
        self._owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._membership = np.eye(len(groups))[self._owners]
        self._scales = sds[[group[0] for group in groups]]
        peak = find_modes(NormalPriors(likelihood, means, sds), starts)[0].gaussian
        self._information = np.maximum(peak.curvature - sds**-2, 0)[self._members]

    def __call__(self, points: Array) -> tuple[Array, Array]:
        count, members = len(self._means), self._members
        normal, own = points[:, count:], points[:, members]
        tau, shrink, width = self._spreads(normal)
        effects = points[:, :count].copy()
        effects[:, members] = own * width
        height, slope = self.likelihood(effects)
        standard = (effects - self._means) / self._sds
        gradient = slope - standard / self._sds
        standard[:, members] = own * np.sqrt(shrink)
        height = height + (np.log(shrink).sum(axis=1) - squares(standard) - squares(normal)) / 2

        pull = slope[:, members] * width
        gradient[:, members] = pull - own * shrink
        by_log_tau = pull * own * shrink + (own**2 * shrink - 1) * (1 - shrink)
        rate = self._scales / 2 * np.exp(((tau / self._scales) ** 2 - normal**2) / 2)
        by_normal = by_log_tau @ self._membership * rate / tau - normal
        return height, np.concatenate([gradient, by_normal], axis=1)

    def parameters(self, points: Array) -> Array:
        values, count = points.copy(), len(self._means)
        values[:, count:], _, width = self._spreads(points[:, count:])
        values[:, self._members] *= width
        return values

    def starts(self, effects: Array, rng: np.random.Generator) -> Array:
        """Points with these effects, and middling spreads."""
        normal = rng.normal(0, 0.5, (len(effects), len(self._scales)))
        points = np.concatenate([effects, normal], axis=1)
        points[:, self._members] /= self._spreads(normal)[2]
        return points

    def stated_log_prior(self, parameters: Array) -> Array:
        effects, tau = np.split(parameters.copy(), [len(self._means)], axis=1)
        effects[:, self._members] = 0
        return super().stated_log_prior(effects) - squares(tau / self._scales) / 2

    def _spreads(self, normal: Array) -> tuple[Array, Array, Array]:
        """Each τ; and for each member, 1 / (1 + τ²·information) and its SD given τ."""
        from scipy.special import ndtr, ndtri

        tau = -self._scales * ndtri(ndtr(-normal) / 2)
        own = tau[:, self._owners]
        shrink = 1 / (1 + own**2 * self._information)
        return tau, shrink, own * np.sqrt(shrink)
