"""How well each listener did the task, from whatever columns a trial table has."""

from contextlib import suppress
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from earbench.analysis._columns import read_deltas, read_responses, without_practice
from earbench.core.errors import EarbenchError
from earbench.design import Experiment
from earbench.sdt.estimates import proportion
from earbench.store.tables import Table

EASIEST_SHARE = 0.1
POOR_ACCURACY = 0.75
_DIFFICULTY_BINS = 10
_FEWEST_FOR_DRIFT = 30  # trials


@dataclass(frozen=True)
class Quality:
    listeners: pd.DataFrame
    """By listener: `trials`, and each of these groups that the table allows.

    - `easiest` (a proportion correct), its 95% interval `easiest_low` and `easiest_high`, and
      `easiest_trials`.
    - `rt`, the median, and the quartiles `rt_low` and `rt_high`.
    - `drift` (in proportion correct per block) and its standard error `drift_se`.
    """
    blocks: pd.DataFrame
    """Listeners by blocks: proportion correct, less the listener's own on trials as hard."""

    def poor(self) -> list[str]:
        """Listeners who clearly missed many of the easiest trials."""
        if "easiest" not in self.listeners:
            return []
        return list(self.listeners.index[self.listeners.easiest_high < POOR_ACCURACY])

    def drifting(self) -> list[str]:
        """Listeners whose accuracy changed, at the 1% level for the whole study.

        It is so strict because adaptive tracks spread the drift about 15% wider than its error.
        """
        if "drift" not in self.listeners:
            return []
        limit = NormalDist().inv_cdf(1 - 0.005 / self.listeners.drift.count())
        clear = self.listeners.drift.abs() > limit * self.listeners.drift_se
        return list(self.listeners.index[clear])


def data_quality(table: Table, experiment: Experiment) -> Quality:
    trials = _trials(without_practice(table, []), experiment)
    listeners = trials.groupby("listener", sort=False).size().to_frame("trials")
    blocks = pd.DataFrame()
    if trials.rt.notna().any():
        for name, share in {"rt": 0.5, "rt_low": 0.25, "rt_high": 0.75}.items():
            listeners[name] = trials.groupby("listener").rt.quantile(share)
    scored = trials.dropna(subset=["correct", "ease"])
    if len(scored):
        listeners = listeners.join(_easiest(scored))
    if len(placed := scored.dropna(subset="block")):
        drift, blocks = _drift(placed)
        listeners = listeners.join(drift)
        blocks = blocks.reindex(listeners.index)
    return Quality(listeners.dropna(axis="columns", how="all"), blocks)


def _trials(table: Table, experiment: Experiment) -> pd.DataFrame:
    """The fit has checked the columns that it needs. Any other may be absent, or not ours."""

    def numbers(name: str, unit: str = "") -> Any:
        with suppress(EarbenchError):
            return table.numbers(name, unit=unit, empty=True)
        return np.full(len(table), np.nan)

    delta, correct = read_deltas(table, experiment), numbers("correct")
    if np.isnan(correct).all():
        answer, response = numbers("answer"), numbers("response")
        correct = np.where(np.isnan(answer + response), np.nan, answer == response)
    if all(condition.paradigm.signed for condition in experiment.conditions):
        if np.isnan(correct).all():
            with suppress(EarbenchError):
                correct = 1.0 * (read_responses(table, delta, []) == (delta > 0))
        correct[delta == 0] = np.nan
    if not np.isin(correct[~np.isnan(correct)], (0, 1)).all():
        correct[:] = np.nan
    factors = [table.text(name) for name in experiment.factors if table.has(name)]
    return pd.DataFrame(
        {
            "listener": table.text("listener"),
            "condition": pd.MultiIndex.from_arrays(factors).factorize()[0] if factors else 0,
            "ease": delta if experiment.conditions[0].vary.sets else np.abs(delta),
            "correct": correct,
            "block": numbers("block"),
            "rt": numbers("rt", "s"),
        }
    )


def _easiest(scored: pd.DataFrame) -> pd.DataFrame:
    ease = scored.groupby(["listener", "condition"]).ease
    harder = ease.rank(method="max") / ease.transform("size")
    counts = scored[harder > 1 - EASIEST_SHARE].groupby("listener").correct.agg(["sum", "size"])
    right, count = counts["sum"].to_numpy(float), counts["size"].to_numpy(float)
    _, low, high = proportion(right, count)
    columns = {"": right / count, "_low": low, "_high": high, "_trials": count}
    return pd.DataFrame(columns, index=counts.index).add_prefix("easiest")


def _drift(placed: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Like is compared with like, or the order of the conditions would pass for learning."""
    rank = placed.groupby(["listener", "condition"]).ease.rank(pct=True)
    alike = placed.groupby(["listener", "condition", np.ceil(rank * _DIFFICULTY_BINS)])
    excess = placed.correct - alike.correct.transform("mean")
    lateness = placed.block - alike.block.transform("mean")

    def total(values: Any) -> Any:
        return values.groupby(placed.listener).sum()

    spread = total(lateness**2).where(total(lateness != 0) >= _FEWEST_FOR_DRIFT)
    slope = total(lateness * excess) / spread
    # As in Mantel's test for trend: the spread if alike trials were shuffled among the blocks.
    error = total(lateness**2 * alike.correct.transform("var")) ** 0.5
    drift = pd.DataFrame({"drift": slope, "drift_se": error / spread})
    if slope.isna().all():
        return drift, pd.DataFrame()
    return drift, excess.groupby([placed.listener, placed.block]).mean().unstack()
