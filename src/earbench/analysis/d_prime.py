"""d′ with an interval for each listener, condition and Δ."""

import math
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from earbench import sdt
from earbench.analysis._answers import CELL, count_answers
from earbench.analysis._roving import DIFFERENCE, RoveCost, rove_costs
from earbench.analysis.result import MOST_SPOKEN, origin_of
from earbench.core.units import counted, with_unit
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.design.distances import rove_spread
from earbench.models.d_prime import DPrime, strategy_in
from earbench.procedures.adaptive import Adaptive
from earbench.sdt.conversions import dprime_in_rove
from earbench.sdt.estimates import proportion
from earbench.sdt.observers import NEEDS_STRATEGY, Observer
from earbench.store.tables import Table

# Listeners often favour one answer in these tasks, which would lower d′ from a count correct.
# The value says whether key 1 is the "yes" of a hit.
_FIRST_IS_YES = {"yes-no": True, "same-different": False, "two-interval": False}
_COMPARED = ("independent", "differencing")
_ENDS = ("", "_low", "_high")


@dataclass(frozen=True)
class DPrimeFit:
    experiment: Experiment
    origin: str
    strategy: str | None
    """The experiment's strategy, or None if no task in it needs one."""
    others: tuple[str, ...]
    """The strategies that are shown beside it."""
    cells: pd.DataFrame
    """A row for each `listener`, `condition` (a place in `experiment.conditions`) and `delta`.

    It has `trials` and `correct`; and `dprime`, `criterion` and each of `others`, with `_low` and
    `_high` columns for their 95% intervals.
    """
    rove_costs: list[RoveCost]
    notes: list[str]
    converged: bool = True

    def describe(self, condition: int) -> str:
        chosen = self.experiment.conditions[condition]
        return self.experiment.describe(chosen.levels) or chosen.paradigm.kind

    def means(self) -> pd.DataFrame:
        """Averages over listeners, for each condition and Δ."""
        groups = self.cells.assign(pc=self.cells.correct / self.cells.trials).groupby(CELL[1:])
        means = groups[["pc", "dprime", *self.others]].mean()
        return means.assign(listeners=groups.size()).reset_index()

    def summary(self) -> list[str]:
        trials, listeners = self.cells.trials.sum(), self.cells.listener.nunique()
        opening = f"d′ from {counted(trials, 'trial')} of {counted(listeners, 'listener')}"
        if self.strategy:
            opening += (
                f", under the {self.strategy} strategy. "
                f"The tables show {' and '.join(self.others)} beside it"
            )
        paragraphs = [f"{opening}. Intervals are 95% confidence intervals."]
        paragraphs += [_spoken(cost) for cost in self.rove_costs]
        paragraphs += self._ranges() + self._rove_cautions()
        if extreme := (np.isinf(self.cells.dprime_low) | np.isinf(self.cells.dprime_high)).sum():
            paragraphs.append(
                f"In {extreme} of {len(self.cells)} cells, a score of 0% or 100% was moved by "
                "up to half a trial, and the interval is open on that side."
            )
        return paragraphs + self.notes

    def tables(self) -> dict[str, pd.DataFrame]:
        cells, means = self.cells, self.means()
        main = f"d′ ({self.strategy})" if self.strategy else "d′"
        titles = {"dprime": main} | {other: f"d′ ({other})" for other in self.others}
        average = self._labelled(means).assign(
            listeners=means.listeners, correct=means.pc.map("{:.1%}".format)
        )
        for column, title in titles.items():
            average[title] = means[column].map("{:z.2f}".format)
        each = self._labelled(cells).assign(
            correct=cells.correct.astype(str) + "/" + cells.trials.astype(str)
        )
        each.insert(0, "listener", cells.listener)
        if cells.criterion.notna().any():
            titles["criterion"] = "criterion"
        for column, title in titles.items():
            ends = cells[[column + end for end in _ENDS]].itertuples(index=False)
            each[title] = [
                "" if math.isnan(value) else f"{value:z.2f} ({low:z.2f}, {high:z.2f})"
                for value, low, high in ends
            ]
        return {"Means over listeners": average, "Each listener": each}

    def as_json(self) -> dict[str, Any]:
        def interval(row: Any, column: str) -> dict[str, float | None] | None:
            ends = [getattr(row, column + end) for end in _ENDS]
            finite = [end if math.isfinite(end) else None for end in ends]
            return (
                None if finite[0] is None else dict(zip(sdt.Estimate._fields, finite, strict=True))
            )

        rows: Any = self.cells.itertuples()
        cells = [
            {
                "listener": row.listener,
                "levels": self.experiment.conditions[row.condition].levels,
                "delta": row.delta,
                "trials": row.trials,
                "correct": row.correct,
                "dprime": interval(row, "dprime"),
                "criterion": interval(row, "criterion"),
                "other_strategies": {other: interval(row, other) for other in self.others},
            }
            for row in rows
        ]
        costs = [asdict(cost) for cost in self.rove_costs]
        return {
            "strategy": self.strategy,
            "unit": self.experiment.unit,
            "cells": cells,
            "rove_costs": costs,
            "notes": self.notes,
        }

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = {i: self.describe(i) for i in rows.condition.unique()}
        deltas = {with_unit("Δ", self.experiment.unit): rows.delta.map("{:g}".format)}
        return pd.DataFrame({"condition": rows.condition.map(names), **deltas})

    def _ranges(self) -> list[str]:
        """Each condition's d′ at its lowest and highest Δ."""
        if any(isinstance(each.procedure, Adaptive) for each in self.experiment.conditions):
            return [
                "An adaptive track leaves few trials at each Δ, so each d′ is rough. "
                "The psychometric model gives thresholds from all of them."
            ]
        means, told = self.means(), []
        for i in np.unique(means.condition):
            own = means[means.condition == i]
            ends = zip(own.dprime.iloc[[0, -1]], own.delta.iloc[[0, -1]], strict=True)
            text = " and ".join(dict.fromkeys(f"{d:z.2f} at Δ = {delta:g}" for d, delta in ends))
            levels = f" ({self.describe(i)})" * bool(self.experiment.factors)
            told.append(f"{text} {self.experiment.unit}".rstrip() + levels)
        what = "The mean d′" if self.cells.listener.nunique() > 1 else "d′"
        return [f"{what} is {text}." for text in told if len(told) <= MOST_SPOKEN]

    def _rove_cautions(self) -> list[str]:
        misjudged = []
        for i in np.unique(self.cells.condition):
            condition = self.experiment.conditions[i]
            observer = _observer(condition, self.strategy)
            allows_rove = observer.ignores_rove or observer.strategy == "optimal"
            if self.strategy and rove_spread(condition) and not allows_rove:
                misjudged.append(self.describe(i))
        caution = (
            f"The {self.strategy} strategy assumes no rove, so it understates d′ where there is "
            f"one ({'; '.join(misjudged)})."
        )
        return [caution] if misjudged else []


def fit(table: Table, experiment: Experiment, *, seed: int = 0) -> DPrimeFit:
    """Nothing here is random, so `seed` has no effect."""
    assert isinstance(experiment.model, DPrime)
    counts, notes = count_answers(table, experiment)
    named, tasks = experiment.model.strategy, {c.paradigm.kind for c in experiment.conditions}
    matters = bool(NEEDS_STRATEGY & tasks) or (named == "product" and "4iax-modified" in tasks)
    others = tuple(other for other in _COMPARED if matters and other != named)
    strategies: dict[str, str | None] = {"dprime": named, **{other: other for other in others}}
    parts = []
    for i in np.unique(counts.condition):
        rows, condition = counts[counts.condition == i], experiment.conditions[i]
        columns: dict[str, Any] = {}
        for name, strategy in strategies.items():
            dprime, criterion = _estimate(rows, condition, _observer(condition, strategy))
            columns |= {name + end: values for end, values in zip(_ENDS, dprime, strict=True)}
        columns |= {f"criterion{end}": values for end, values in zip(_ENDS, criterion, strict=True)}
        parts.append(rows[[*CELL, "trials", "correct"]].assign(**columns))
    cells = pd.concat(parts).sort_index()
    strategy = named if matters else None
    costs = rove_costs(cells, experiment)
    return DPrimeFit(experiment, origin_of(table), strategy, others, cells, costs, notes)


def _observer(condition: Condition, named: str | None) -> Observer:
    task = condition.paradigm
    return Observer.named(task.kind, strategy_in(task.kind, named), task.answer_count)


def _estimate(rows: pd.DataFrame, condition: Condition, observer: Observer) -> tuple[Any, Any]:
    """d′ and the criterion, each as an array of values, lower ends and upper ends."""
    right, trials = rows.correct.to_numpy(float), rows.trials.to_numpy(float)
    if (observer.paradigm, observer.strategy) == ("4iax", "optimal"):
        size = rows.delta.abs().to_numpy()
        ratio = np.divide(rove_spread(condition), size, out=np.zeros(len(rows)), where=size > 0)
        dprime = dprime_in_rove(observer.paradigm, proportion(right, trials), ratio)
    else:
        task, strategy, m = astuple(observer)
        dprime = np.array(sdt.from_correct(task, right, trials, strategy=strategy, m=m))
    criterion = np.full_like(dprime, np.nan)
    both = ((rows["first"] > 0) & (rows["first"] < trials)).to_numpy()
    if observer.paradigm in _FIRST_IS_YES and both.any():
        first = rows.loc[both, ["first_correct", "first"]].to_numpy().T
        second = rows.loc[both, ["correct", "trials"]].to_numpy().T - first
        yes, no = (first, second) if _FIRST_IS_YES[observer.paradigm] else (second, first)
        dprime[:, both], criterion[:, both] = sdt.from_hits(
            observer.paradigm,
            hits=yes[0],
            misses=yes[1] - yes[0],
            false_alarms=no[1] - no[0],
            correct_rejections=no[0],
            strategy=observer.strategy,
        )
    return dprime, criterion


def _spoken(cost: RoveCost) -> str:
    figures = (
        f"{100 * cost.cost:.1f} percentage points ({100 * cost.low:.1f} to {100 * cost.high:.1f}); "
        f"an ideal observer would give {100 * cost.ideal:.1f}."
    )
    if cost.task == DIFFERENCE:
        verdict = (
            "Roving hurt the standard task more than the modified one, as Micheyl and Messing "
            "(2006) predict"
            if cost.low > 0
            else "Roving hurt the modified task more, against Micheyl and Messing's prediction"
            if cost.high < 0
            else "These data do not show that roving affects the two tasks differently"
        )
        return f"{verdict}. The costs differ by {figures}"
    verdict = "hurt" if cost.low > 0 else "helped" if cost.high < 0 else "had no clear effect on"
    within = f" ({cost.within})" if cost.within else ""
    return f"Roving {verdict} {cost.task}{within}. It cost {figures}"
