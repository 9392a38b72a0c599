"""Adaptive tracks, replayed from a table of trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earbench.analysis._columns import condition_numbers, read_listeners
from earbench.core.sigmoid import Scale
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.inference.density import Array
from earbench.procedures.adaptive import Adaptive, Outcome
from earbench.store.tables import Table

_NEEDED = ("block", "trial", "track", "correct", "delta_min", "delta_max")


@dataclass(frozen=True)
class ReplayedTrack:
    by: dict[str, str]
    """The listener and the factors' levels."""
    block: int
    number: int
    scale: Scale
    levels: Array
    correct: NDArray[np.bool_]
    limits: Array
    """Shaped (trials, 2)."""
    outcome: Outcome
    problem: str
    """Why there is no threshold."""

    def facts(self) -> dict[str, Any]:
        return {
            "block": self.block,
            "track": self.number,
            "trials": len(self.levels),
            "reversals": len(self.outcome.reversals),
            "threshold": self.outcome.threshold,
            "sd": self.outcome.sd,
            "problem": self.problem,
        }


def replay_tracks(table: Table, experiment: Experiment) -> list[ReplayedTrack]:
    """None, unless the table has the columns that `earbench export` gives to tracks."""
    versions = [*experiment.earlier, experiment]
    procedures = (each.procedure for version in versions for each in version.conditions)
    if not any(isinstance(each, Adaptive) for each in procedures) or not all(
        map(table.has, _NEEDED)
    ):
        return []
    trials = pd.DataFrame({name: table.numbers(name, empty=True) for name in (*_NEEDED, "delta")})
    names, listeners = read_listeners(table)
    trials = trials.assign(listener=listeners, condition=condition_numbers(table, experiment))
    trials["protocol"] = table.numbers("protocol") if experiment.earlier else 1
    trials = trials[trials.block > 0].sort_values("trial", kind="stable")
    # A block keeps the procedure with which it began.
    trials["protocol"] = trials.groupby(["listener", "block"]).protocol.transform("min")
    tracks: Any = trials.groupby(["listener", "condition", "block", "track", "protocol"])
    replayed = []
    for (listener, place, block, number, protocol), rows in tracks:
        levels = experiment.conditions[place].levels
        condition = versions[int(protocol) - 1].condition(levels)
        if isinstance(condition.procedure, Adaptive):
            by = {"listener": names[listener], **experiment.labels(levels)}
            replayed.append(_replay(condition, by, block, number, rows))
    return replayed


def _replay(
    condition: Condition, by: dict[str, str], block: int, number: int, rows: pd.DataFrame
) -> ReplayedTrack:
    procedure = condition.procedure
    assert isinstance(procedure, Adaptive)
    levels = np.array([condition.paradigm.size(delta) for delta in rows.delta])
    correct, limits = rows.correct.to_numpy() == 1, rows[["delta_min", "delta_max"]].to_numpy()
    track = procedure.track(int(number) - 1, condition.paradigm.chance)
    for level, right, (low, high) in zip(levels.tolist(), correct, limits.tolist(), strict=True):
        if not track.remaining or not track.allows(level, (low, high)):
            outcome, problem = Outcome(), "does not follow the protocol's present procedure"
            break
        track.record(level, bool(right), (low, high))
    else:
        outcome, problem = track.outcome(), ""
        if outcome.limit:
            problem = (
                f"held at the {outcome.limit} limit, {high if outcome.limit == 'upper' else low:g}"
            )
        elif outcome.threshold is None:
            problem = "unfinished" if track.remaining else "too few reversals"
    return ReplayedTrack(
        by, int(block), int(number), procedure.axis, levels, correct, limits, outcome, problem
    )
