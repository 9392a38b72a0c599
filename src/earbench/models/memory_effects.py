"""The effects that add up to the memory-decay model's latents, and their priors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from earbench.inference.density import Array, Density
from earbench.inference.priors import LearnedSpreads, NormalPriors
from earbench.models.memory_decay import PARAMETERS, MemoryDecay
from earbench.models.memory_likelihood import Indexes

Role = Literal["condition", "listener", "interaction", "slope"]

_STARTS = 16


@dataclass(frozen=True)
class Term:
    """Consecutive effects on one latent that share a prior."""

    parameter: str
    role: Role
    indexes: Indexes
    mean: float
    sd: float
    """If `learned`, the scale of the SD's half-normal prior."""
    learned: bool = False
    covariate: str = ""


@dataclass(frozen=True)
class Effects:
    """latent = condition + listener + listener-by-condition + slopes · covariates.

    A listener's listener-by-condition effects sum to zero, since their mean would only repeat the
    listener effect. They are scaled so that their SD is that of a contrast between listeners.
    """

    model: MemoryDecay
    listeners: Sequence[str]
    conditions: Sequence[str]

    @cached_property
    def terms(self) -> list[Term]:
        terms: list[Term] = []

        def add(role: Role, count: int, sd: float | None, mean: float = 0, name: str = "") -> None:
            indexes = np.arange(count) + (terms[-1].indexes[-1] + 1 if terms else 0)
            scale = sd or prior.spread_scale
            terms.append(Term(parameter, role, indexes, mean, scale, sd is None, name))

        for parameter in PARAMETERS:
            prior = self.model.prior(parameter)
            add("condition", len(self.conditions), prior.condition_sd, prior.mean)
            add("listener", len(self.listeners), prior.listener_sd)
            if parameter in self.model.listener_by_condition and len(self.conditions) > 1:
                add("interaction", len(self.listeners) * (len(self.conditions) - 1), None)
            for covariate in self.model.covariates:
                for power in range(
                    1, covariate.degree + 1 if parameter in covariate.affects else 0
                ):
                    add("slope", 1, covariate.prior_sd, name=covariate.term(power))
        return terms

    @property
    def count(self) -> int:
        return int(self.terms[-1].indexes[-1]) + 1

    @property
    def learned(self) -> list[Term]:
        """The terms whose SD is learned, in the order in which those SDs follow the effects."""
        return [term for term in self.terms if term.learned]

    def with_role(self, role: Role) -> list[Term]:
        return [term for term in self.terms if term.role == role]

    @cached_property
    def contrast_basis(self) -> Array:
        """Helmert contrasts, shaped (conditions, conditions − 1), each of squared length ½."""
        count = len(self.conditions)
        basis = np.triu(-np.ones((count, count - 1))) + np.eye(count, count - 1, -1) * range(
            1, count
        )
        scaled: Array = basis / np.sqrt(2 * (basis**2).sum(axis=0))
        return scaled

    def design(
        self, listener: Indexes, condition: Indexes, covariates: Mapping[tuple[str, str], Array]
    ) -> tuple[Indexes, Array]:
        """The `effects` and `weights` of `Cells`. A covariate not given is at its centre."""
        ones = np.ones(len(listener))
        columns: dict[str, list[tuple[Indexes, Array]]] = {name: [] for name in PARAMETERS}
        for term in self.terms:
            own = columns[term.parameter]
            if term.role == "interaction":
                indexes = term.indexes.reshape(len(self.listeners), -1)[listener]
                own += zip(indexes.T, self.contrast_basis[condition].T, strict=True)
            elif term.role == "slope":
                values = covariates.get((term.parameter, term.covariate), 0 * ones)
                own.append((term.indexes[0 * listener], values))
            else:
                own.append((term.indexes[listener if term.role == "listener" else condition], ones))
        shape = (len(listener), len(PARAMETERS), max(map(len, columns.values())))
        effects, weights = np.zeros(shape, np.intp), np.zeros(shape)
        for latent, own in enumerate(columns.values()):
            for slot, (indexes, values) in enumerate(own):
                effects[:, latent, slot], weights[:, latent, slot] = indexes, values
        return effects, weights

    def posterior(
        self, likelihood: Density, delta: Array, soa: Array, rng: np.random.Generator
    ) -> tuple[NormalPriors, Array]:
        """The posterior density, and starts for its mode search that suit these Δ and SOAs."""
        sizes = [len(term.indexes) for term in self.terms]
        means = np.repeat([term.mean for term in self.terms], sizes).astype(float)
        sds = np.repeat([term.sd for term in self.terms], sizes)
        starts = self._starts(float(np.abs(delta).mean()) or 1.0, float(soa.mean()), rng)
        if not self.learned:
            return NormalPriors(likelihood, means, sds), starts
        groups = [term.indexes for term in self.learned]
        density = LearnedSpreads(likelihood, means, sds, groups, starts)
        return density, density.starts(starts, rng)

    def _starts(self, delta: float, soa: float, rng: np.random.Generator) -> Array:
        """The modes differ in whether sensory noise or decay explains a condition's errors."""
        log_noise = np.log(delta / 5)
        centres = {"a": 0, "b": 0, "d": 2 * log_noise - np.log(soa), "l": -2, "s": log_noise}
        widths = {"a": 0.7, "b": delta / 20, "d": 1.5, "l": 0.7, "s": 1}
        starts = rng.normal(size=(_STARTS, self.count))
        for term in self.terms:
            width = widths[term.parameter]
            if term.role == "condition":
                starts[:, term.indexes] = centres[term.parameter] + width * starts[:, term.indexes]
            else:
                starts[:, term.indexes] *= min(width, term.sd) / (10 if term.covariate else 2)
        return starts
