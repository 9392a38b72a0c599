"""Fitting the memory-decay model."""

import numpy as np

from earbench.analysis.memory_decay.reading import read_trials
from earbench.analysis.memory_decay.result import MemoryFit
from earbench.analysis.result import origin_of
from earbench.design import Experiment
from earbench.inference.sampler import sample
from earbench.models.memory_likelihood import Likelihood
from earbench.store.tables import Table

__all__ = ["MemoryFit", "fit"]


def fit(table: Table, experiment: Experiment, *, seed: int) -> MemoryFit:
    origin = origin_of(table)
    trials = read_trials(table, experiment)
    cells, rng = trials.cells, np.random.default_rng(seed)
    density, starts = trials.effects.posterior(Likelihood(cells), cells.delta, cells.soa, rng)
    return MemoryFit(
        experiment, origin, trials, density, starts, sample(density, starts, rng), seed
    )
