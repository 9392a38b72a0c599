"""Hamiltonian Monte Carlo for many chains in lockstep.

In coordinates whitened by a Gaussian approximation, that Gaussian's own dynamics are a rotation,
which is followed exactly. Only the remainder of the density kicks (split HMC: Shahbaba, Lan,
Johnson and Neal 2014), so a near-Gaussian density takes few steps a draw.

With several modes, each chain also carries the label of the Gaussian that it uses. The pair has
the density p(point) · P(label | point), so the points alone follow p whatever the weights are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earbench.inference.density import Array, Density, Gaussian, squares

Labels = NDArray[np.intp]

_DIVERGENCE = 1000.0  # The energy error at which Stan calls a trajectory divergent.


@dataclass(frozen=True)
class Mixture:
    """One Gaussian for each mode."""

    parts: Sequence[Gaussian]
    log_weights: Array

    def apply(
        self, method: Callable[[Gaussian, Array], Array], rows: Array, labels: Labels
    ) -> Array:
        """Pass each row to a method of the Gaussian that its label names."""
        result = method(self.parts[0], rows)
        for label, part in enumerate(self.parts[1:], start=1):
            own = labels == label
            result[own] = method(part, rows[own])
        return result

    def log_terms(self, points: Array) -> Array:
        """Each part's weighted log density, shaped (points, parts)."""
        terms: Array = np.stack([part.log_density(points) for part in self.parts], 1)
        return terms + self.log_weights

    def log_density(self, points: Array) -> Array:
        return np.asarray(np.logaddexp.reduce(self.log_terms(points), axis=1))

    def log_share(self, points: Array, labels: Labels) -> Array | float:
        """log P(label | point)."""
        if len(self.parts) == 1:
            return 0.0
        terms = self.log_terms(points)
        share: Array = terms[np.arange(len(points)), labels] - np.logaddexp.reduce(terms, axis=1)
        return share


class State(NamedTuple):
    """Where the chains are. Each field has one row a chain."""

    points: Array
    log_density: Array
    gradient: Array
    labels: Labels

    def updated(self, other: "State", chosen: NDArray[np.bool_]) -> "State":
        return State(
            np.where(chosen[:, None], other.points, self.points),
            np.where(chosen, other.log_density, self.log_density),
            np.where(chosen[:, None], other.gradient, self.gradient),
            np.where(chosen, other.labels, self.labels),
        )


class Transition(NamedTuple):
    state: State
    acceptance: Array
    divergent: NDArray[np.bool_]
    energy: Array


def integrate(
    density: Density, mixture: Mixture, state: State, momentum: Array, size: Array, steps: int
) -> tuple[State, Array]:
    """Follow the dynamics for `steps` steps of each chain's own `size`, shaped (chains, 1)."""
    points, log_density, gradient, labels = state
    cosine, sine = np.cos(size), np.sin(size)
    white = mixture.apply(Gaussian.whiten, points, labels)
    kick = size / 2 * (mixture.apply(Gaussian.whiten_gradient, gradient, labels) + white)
    for _ in range(steps):
        momentum = momentum + kick
        white, momentum = cosine * white + sine * momentum, cosine * momentum - sine * white
        points = mixture.apply(Gaussian.colour, white, labels)
        log_density, gradient = density(points)
        kick = size / 2 * (mixture.apply(Gaussian.whiten_gradient, gradient, labels) + white)
        momentum += kick
    return State(points, log_density, gradient, labels), momentum


def transition(
    density: Density,
    mixture: Mixture,
    state: State,
    size: Array,
    steps: int,
    rng: np.random.Generator,
) -> Transition:
    """One draw for every chain."""
    momentum = rng.standard_normal(state.points.shape)
    proposal, final = integrate(density, mixture, state, momentum, size, steps)
    energy = squares(momentum) / 2 - state.log_density
    error = squares(final) / 2 - proposal.log_density - energy
    error = np.where(np.isfinite(error), error, np.inf)
    stay = mixture.log_share(proposal.points, state.labels) - mixture.log_share(
        state.points, state.labels
    )
    accepted = rng.standard_exponential(len(error)) > error - stay
    return Transition(
        state.updated(proposal, accepted),
        acceptance=np.exp(-np.maximum(error, 0)),
        divergent=error > _DIVERGENCE,
        energy=np.where(accepted, energy + error, energy),
    )


def relabel(mixture: Mixture, state: State, rng: np.random.Generator) -> State:
    """Draw each chain's label afresh, which lets it walk between modes that touch."""
    terms = mixture.log_terms(state.points)
    return state._replace(labels=(terms + rng.gumbel(size=terms.shape)).argmax(axis=1))


def jump(density: Density, mixture: Mixture, state: State, rng: np.random.Generator) -> State:
    """Offer each chain the matching point of another mode. This gives each mode its weight."""
    count, chains = len(mixture.parts), len(state.labels)
    labels = (state.labels + rng.integers(1, count, chains)) % count
    white = mixture.apply(Gaussian.whiten, state.points, state.labels)
    points = mixture.apply(Gaussian.colour, white, labels)
    proposal = State(points, *density(points), labels)
    volumes = np.array([part.log_normaliser for part in mixture.parts])

    def log_mass(at: State) -> Array:
        mass: Array = at.log_density + mixture.log_share(at.points, at.labels) + volumes[at.labels]
        return mass

    accepted = rng.standard_exponential(chains) > log_mass(state) - log_mass(proposal)
    return state.updated(proposal, accepted)
