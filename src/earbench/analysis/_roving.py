"""What roving costs in the 4IAX tasks, beside what it would cost an ideal observer."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import scipy

from earbench import sdt
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.design.distances import rove_spread
from earbench.sdt.conversions import proportion_correct_in_rove

TASKS = {"4iax": "standard 4IAX", "4iax-modified": "modified 4IAX"}
DIFFERENCE = "standard minus modified"


@dataclass(frozen=True)
class RoveCost:
    """The fall in proportion correct from a fixed to a roved condition, with a 95% interval."""

    task: str
    """One of the values of `TASKS`, or `DIFFERENCE`."""
    within: str
    """The levels that the compared conditions share, if the task alone does not tell."""
    listeners: int
    cost: float
    low: float
    high: float
    ideal: float
    """The cost to the optimal observer who scores as the listeners did without the rove."""


def rove_costs(cells: pd.DataFrame, experiment: Experiment) -> list[RoveCost]:
    """Compares each pair of 4IAX conditions that differ in one factor, which roves the sounds."""
    dual = [(i, c) for i, c in enumerate(experiment.conditions) if c.paradigm.kind in TASKS]
    spreads = {i: rove_spread(condition) for i, condition in dual}
    unroved = [(i, c) for i, c in dual if c.vary.parameter not in c.roves]
    compared = []
    for (i, fixed), (j, roved) in product(unroved, [(j, c) for j, c in dual if spreads[j]]):
        shared = {k: v for k, v in fixed.levels.items() if roved.levels[k] == v}
        if fixed.paradigm.kind == roved.paradigm.kind and len(shared) == len(fixed.levels) - 1:
            pair = cells[cells.condition == i].merge(
                cells[cells.condition == j], on=["listener", "delta"], suffixes=("", "_roved")
            )
            if len(pair := pair[pair.delta != 0]):
                labels = experiment.labels(fixed.levels)
                within = ", ".join(f"{name}: {labels[name]}" for name in shared)
                costs = _by_listener(pair, roved, spreads[j])
                compared.append((TASKS[fixed.paradigm.kind], within, costs))
    by_task = {task: costs for task, _, costs in compared}
    if len(compared) == len(by_task):
        compared = [(task, "", costs) for task, costs in by_task.items()]
    if len(compared) == len(by_task) == 2:
        standard, modified = (by_task[task] for task in TASKS.values())
        gap = (standard - modified).assign(variance=standard.variance + modified.variance).dropna()
        compared += [(DIFFERENCE, "", gap)] if len(gap) else []
    return [_over_listeners(*comparison) for comparison in compared]


def _by_listener(pair: pd.DataFrame, roved: Condition, spread: float) -> pd.DataFrame:
    kind = roved.paradigm.kind
    before, after = pair.correct / pair.trials, pair.correct_roved / pair.trials_roved
    d = sdt.from_correct(kind, pair.correct, pair.trials, strategy="optimal").value
    ideal = sdt.proportion_correct(kind, d, strategy="optimal")
    ideal -= proportion_correct_in_rove(kind, d, spread / pair.delta.abs())
    variance = _variance(pair.correct, pair.trials) + _variance(
        pair.correct_roved, pair.trials_roved
    )
    # Each Δ counts by its trials, so that a staircase's rare levels add little noise.
    weight = 1 / (1 / pair.trials + 1 / pair.trials_roved)
    weight /= weight.groupby(pair.listener).transform("sum")
    terms = {"cost": before - after, "ideal": ideal, "variance": variance * weight}
    return pd.DataFrame(terms).mul(weight, axis=0).groupby(pair.listener).sum()


def _variance(correct: "pd.Series[int]", trials: "pd.Series[int]") -> "pd.Series[float]":
    """Of a proportion, with one success and one failure added (Agresti and Caffo's interval)."""
    p = (correct + 1) / (trials + 2)
    return p * (1 - p) / (trials + 2)


def _over_listeners(task: str, within: str, costs: pd.DataFrame) -> RoveCost:
    count, mean = len(costs), float(costs.cost.mean())
    # A few listeners may agree by chance, so the interval is never narrower than the counts allow.
    reach = scipy.special.ndtri(0.975) * np.sqrt(costs.variance.sum()) / count
    if count > 1:
        reach = max(reach, scipy.special.stdtrit(count - 1, 0.975) * costs.cost.sem())
    low, high = max(mean - reach, -1), min(mean + reach, 1)
    return RoveCost(task, within, count, mean, float(low), float(high), float(costs.ideal.mean()))
