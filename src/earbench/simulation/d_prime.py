"""A listener who makes one noisy observation of each sound and applies a decision rule."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from earbench.core.settings import Settings
from earbench.core.trial import Trial
from earbench.core.units import Number
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.design.distances import rove_offsets, rove_spread
from earbench.models.d_prime import DPrime, Strategy, strategy_in
from earbench.procedures.quest_plus import QuestPlus
from earbench.sdt import decide
from earbench.simulation.base import SimulatedListener


class _Typical(Settings):
    threshold: Annotated[Number, Field(ge=-1e9, le=1e9)] | None = None
    """The Δ at which the median listener has d′ = 1. Without it, one that suits the Δs."""
    spread: Annotated[Number, Field(ge=0, le=3)] = 0.2
    """The SD of log d′ between listeners."""
    strategy: Strategy | None = None
    """Without it, the model's."""


class _Listener(SimulatedListener):
    """It knows each trial's Δ and how wide the rove is, but not where the rove put the sounds."""

    def __init__(
        self,
        experiment: Experiment,
        threshold: float,
        strategy: str | None,
        rng: np.random.Generator,
    ) -> None:
        super().__init__({"threshold": threshold, "strategy": strategy}, rng)
        self._spreads = {
            experiment.describe(c.levels): rove_spread(c) for c in experiment.conditions
        }
        self._describe = experiment.describe

    def choose(self, trial: Trial, condition: Condition) -> int:
        task, threshold = condition.paradigm, self.truth["threshold"]
        offsets = next(each.offsets for each in task.patterns() if each.name == trial.pattern)
        if _in_decibels(condition):  # Near the threshold of detection, d′ grows as intensity.
            dprime, per_unit = 10 ** min((trial.delta - threshold) / 10, 3), 0.0
        else:
            # A listener who is asked for a fall turns the axis round.
            per_unit = math.copysign(1 / threshold, task.size(trial.delta))
            dprime = abs(trial.delta) / threshold
        means = np.multiply(offsets, dprime)
        means += np.multiply(rove_offsets(condition, trial, offsets), per_unit)
        return int(
            decide(
                task.kind,
                self.rng.normal(means),
                dprime,
                strategy=strategy_in(task.kind, self.truth["strategy"]),
                rove=self._spreads[self._describe(trial.levels)] * abs(per_unit),
            )
        )


def make_listener(experiment: Experiment, rng: np.random.Generator) -> SimulatedListener:
    assert isinstance(experiment.model, DPrime)
    typical, first = experiment.simulation_settings(_Typical), experiment.conditions[0]
    strategy = typical.strategy or experiment.model.strategy
    try:
        for condition in experiment.conditions:
            strategy_in(condition.paradigm.kind, strategy)
    except ValueError as error:
        raise experiment.document.error(("simulate", "strategy"), str(error)) from None
    procedure = first.procedure
    low, high = procedure.reach() if isinstance(procedure, QuestPlus) else procedure.span()
    own, threshold = rng.normal(0, typical.spread), typical.threshold
    if _in_decibels(first):
        threshold = (low + high) / 2 if threshold is None else threshold
        return _Listener(experiment, threshold + own * 10 / math.log(10), strategy, rng)
    if threshold is None:
        threshold = max(abs(low), abs(high)) / 2 or 1.0
    if threshold <= 0:
        raise experiment.document.error(("simulate", "threshold"), "give a Δ above 0.")
    return _Listener(experiment, threshold * math.exp(own), strategy, rng)


def _in_decibels(condition: Condition) -> bool:
    return condition.vary.sets and condition.vary.scale[0].startswith("dB")
