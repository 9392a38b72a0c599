"""Normal priors on a likelihood's effects, some with an SD that is learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earbench.inference.density import Array, Density, squares
from earbench.inference.modes import find_modes


@dataclass(frozen=True)
class NormalPriors:
    """The posterior density of a likelihood under independent normal priors.

    The effects in each of `groups` have mean zero and share an unknown SD, τ. Their entry in `sds`
    is the scale of τ's half-normal prior. A point is the effects' coordinates, then each log τ.

    Such an effect is its coordinate times τ / √(1 + τ²·information), which is its SD given τ.
    Whether its data are weak or strong, the coordinate then keeps one width, and no funnel forms.
    """

    likelihood: Density
    means: Array
    sds: Array
    groups: Sequence[NDArray[np.intp]] = ()
    information: Array | None = None
    """The likelihood's curvature in each effect, which `tuned` measures."""

    def tuned(self, starts: Array) -> Self:
        """The same posterior in better coordinates. `starts` are effects, as for `sample`."""
        if not self.groups:
            return self
        factor = find_modes(replace(self, groups=()), starts)[0].gaussian.factor
        curvature = squares(np.linalg.inv(factor))
        return replace(self, information=np.maximum(curvature - self.sds**-2, 0))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        count = len(self.means)
        effects = self.parameters(points)[:, :count] if self.groups else points
        height, slope = self.likelihood(effects)
        standard = (effects - self.means) / self.sds
        gradient = slope - standard / self.sds
        if self.groups:
            gradient = np.hstack([gradient, points[:, count:]])
        for place, group in enumerate(self.groups, start=count):
            tau, shrink = self._spread(points[:, place], group)
            own, root, relative = points[:, group], np.sqrt(shrink), tau[:, 0] / self.sds[group[0]]
            standard[:, group] = own * root
            height = height + np.log(root).sum(axis=1) - relative**2 / 2 + points[:, place]
            gradient[:, group] = slope[:, group] * tau * root - own * shrink
            pull = slope[:, group] * effects[:, group] * shrink
            pull += (own**2 * shrink - 1) * (1 - shrink)
            gradient[:, place] = pull.sum(axis=1) - relative**2 + 1
        return height - squares(standard) / 2, gradient

    def parameters(self, points: Array) -> Array:
        """The effects and then each τ, along the last axis."""
        values = points.copy()
        for place, group in enumerate(self.groups, start=len(self.means)):
            tau, shrink = self._spread(points[..., place], group)
            values[..., group] *= tau * np.sqrt(shrink)
            values[..., place] = tau[..., 0]
        return values

    def points(self, effects: Array, spreads: Array) -> Array:
        """The inverse of `parameters`, for effects (n, effects) and τ (n, groups)."""
        points = np.hstack([effects, np.log(spreads)])
        for place, group in enumerate(self.groups, start=len(self.means)):
            tau, shrink = self._spread(points[:, place], group)
            points[:, group] /= tau * np.sqrt(shrink)
        return points

    def stated_log_prior(self, parameters: Array) -> Array:
        """The log density of the priors that have no learned part, up to a constant."""
        standard = (parameters[..., : len(self.means)] - self.means) / self.sds
        for group in self.groups:
            standard[..., group] = 0
        spreads = parameters[..., len(self.means) :] / self.sds[[g[0] for g in self.groups]]
        return -(squares(standard) + squares(spreads)) / 2

    def _spread(self, log_tau: Array, group: NDArray[np.intp]) -> tuple[Array, Array]:
        tau = np.exp(log_tau)[..., None]
        information = np.zeros(len(group)) if self.information is None else self.information[group]
        return tau, 1 / (1 + tau**2 * information)
