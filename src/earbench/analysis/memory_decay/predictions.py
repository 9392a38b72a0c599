"""What the posterior predicts for the trials, and how well."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earbench.analysis.memory_decay.reading import Trials
from earbench.inference.density import Array
from earbench.inference.importance import leave_one_out
from earbench.models.memory_decay import LINKS, PARAMETERS, probability_second
from earbench.models.memory_likelihood import Cells, Indexes

_CHUNK = 200_000  # Values worked on at once.
_BUDGET = 6_000_000  # Cells times draws.


def thinned(draws: Array, most: int) -> Array:
    return draws.take(np.linspace(0, len(draws) - 1, min(most, len(draws)), dtype=int), axis=0)


def natural_values(draws: Array, effects: Indexes, weights: Array) -> dict[str, Array]:
    """Each parameter, shaped (places, draws), for a design as in `Cells`."""
    columns = draws.T
    return {
        name: LINKS[name](np.einsum("ct,ctd->cd", weights[:, latent], columns[effects[:, latent]]))
        for latent, name in enumerate(PARAMETERS)
    }


def _probabilities(cells: Cells, draws: Array) -> Iterator[tuple[slice, Array]]:
    """The chance of "second", shaped (cells, draws), for a few cells at a time."""
    draws, step = np.asfortranarray(draws), _CHUNK // len(draws)
    for first in range(0, len(cells.soa), step):
        some = slice(first, first + step)
        values = natural_values(draws, cells.effects[some], cells.weights[some])
        p = probability_second(cells.delta[some, None], cells.soa[some, None], **values)
        yield some, p.clip(1e-15, 1 - 1e-15)


@dataclass(frozen=True)
class Checks:
    cells: pd.DataFrame
    """One row per listener, condition, isi and delta.

    `trials`, `second` and `observed` are the data. `fitted` is the posterior mean probability.
    `low` and `high` bound the central 95% of the proportions that the model predicts.
    """
    listeners: pd.DataFrame
    """For each listener: `cells`, `coverage` and `p_value`, as below."""
    r_squared: float
    """The median over draws of var(p) / (var(p) + var(observed − p)), across the cells."""
    coverage: float
    """The share of cells inside their band. Counts are discrete, so a good fit gives over 95%."""
    p_value: float
    """The chance that data from the model have a larger deviance than the real data do."""


def predictive_checks(trials: Trials, draws: Array, rng: np.random.Generator) -> Checks:
    from scipy.special import xlogy

    cells, effects = trials.cells, trials.effects
    draws = thinned(draws, int(np.clip(_BUDGET // len(cells.soa), 200, 4000)))
    counts = (cells.first + cells.second).astype(int)
    table = trials.places.assign(trials=counts, second=cells.second.astype(int))
    # Covariates split a cell of the figures into several of the model's.
    groups = table.groupby(["listener", "condition", "isi", "delta"], as_index=False)
    shown, place = groups[["trials", "second"]].sum(), groups.ngroup().to_numpy()
    fitted, replicated = np.zeros((2, len(shown), len(draws)), np.float32)
    for some, p in _probabilities(cells, draws):
        np.add.at(fitted, place[some], (counts[some, None] * p).astype(np.float32))
        np.add.at(replicated, place[some], rng.binomial(counts[some, None], p).astype(np.float32))
    total = shown.trials.to_numpy(np.float32)[:, None]
    observed = shown.second.to_numpy(np.float32)[:, None] / total
    fitted = (fitted / total).clip(1e-7, 1 - 1e-7)
    replicated /= total

    def deviance(share: Array) -> Array:
        parts = xlogy(share, share / fitted) + xlogy(1 - share, (1 - share) / (1 - fitted))
        by_listener = np.flatnonzero(np.diff(shown.listener, prepend=-1))
        sums: Array = np.add.reduceat(2 * total * parts, by_listener)
        return sums

    excess = deviance(replicated) - deviance(observed)
    band: Array = np.quantile(replicated, [0.025, 0.975], axis=1, method="nearest")
    low, high = band
    fewest, most = np.round(band * total.T)
    inside = (low <= observed[:, 0]) & (observed[:, 0] <= high)
    listeners = pd.DataFrame(
        {
            "listener": effects.listeners,
            "cells": np.bincount(shown.listener),
            "coverage": np.bincount(shown.listener, inside) / np.bincount(shown.listener),
            "p_value": (excess >= 0).mean(axis=1),
        }
    )
    explained, left = fitted.var(axis=0), (observed - fitted).var(axis=0)
    return Checks(
        cells=shown.assign(
            listener=np.array(effects.listeners)[shown.listener],
            condition=np.array(effects.conditions)[shown.condition],
            observed=shown.second / shown.trials,
            fitted=fitted.mean(axis=1, dtype=float),
            low=fewest / shown.trials,
            high=most / shown.trials,
        ),
        listeners=listeners,
        r_squared=float(np.median(explained / np.maximum(explained + left, 1e-30))),
        coverage=float(inside.mean()),
        p_value=float(np.mean(excess.sum(axis=0) >= 0)),
    )


@dataclass(frozen=True)
class LeaveOneOut:
    """PSIS-LOO with the trial as the unit, so that any two models of the same trials compare."""

    elpd: Array
    """Each trial's log predictive density when it is left out."""
    pareto_k: Array
    effective_parameters: float


def leave_one_trial_out(trials: Trials, draws: Array) -> LeaveOneOut:
    cells = trials.cells
    draws = thinned(draws, 4000 if len(cells.soa) < 3000 else 1500)
    elpd, within, k = np.zeros((3, 2, len(cells.soa)))
    for some, p in _probabilities(cells, draws):
        for answer, (count, chance) in enumerate([(cells.first, 1 - p), (cells.second, p)]):
            seen = np.flatnonzero(count[some])
            at = answer, some.start + seen
            elpd[at], k[at] = leave_one_out(np.log(chance[seen]))
            within[at] = np.log(chance[seen].mean(axis=1))
    each = trials.second.astype(int), trials.cell_of
    return LeaveOneOut(elpd[each], k[each], float((within - elpd)[each].sum()))
