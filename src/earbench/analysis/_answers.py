"""Counting a trial table's answers for each listener, condition and Δ."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earbench.analysis._columns import (
    condition_numbers,
    read_deltas,
    read_listeners,
    read_responses,
    without_practice,
)
from earbench.design import Experiment
from earbench.store.tables import Table

Mask = NDArray[np.bool_]
CELL = ["listener", "condition", "delta"]
_ORDINALS = {"first": 1, "second": 2}


def count_answers(table: Table, experiment: Experiment) -> tuple[pd.DataFrame, list[str]]:
    """One row per cell, and a sentence for each kind of trial that does not count.

    `condition` is a place in `experiment.conditions`. `first` and `first_correct` count the trials
    on which key 1 was right. A signed Δ is counted by its size.
    """
    notes: list[str] = []
    table = without_practice(table, notes)
    names, listener = read_listeners(table)
    condition = condition_numbers(table, experiment)
    signed = np.array([each.paradigm.signed for each in experiment.conditions])[condition]
    keys = np.array([each.paradigm.answer_count for each in experiment.conditions])[condition]
    delta = read_deltas(table, experiment)
    counted = ~(signed & (delta == 0))
    if not counted.all():
        notes.append(f"{np.sum(~counted):,} trials at Δ = 0 have no right answer and are left out.")
    if not counted.any():
        raise table.error(None, "delta", "every Δ is 0", "The fit needs trials with a difference.")
    rows = table.where(counted)
    # Where Δ has lost its sign, a response alone does not tell right from wrong.
    sizes_only = table.has("correct") and not (delta < 0).any()
    if signed.all() and table.has("response") and not table.has("answer") and not sizes_only:
        first = delta[counted] < 0
        correct = read_responses(rows, delta[counted], notes) != first
    else:
        first, correct = _score(rows, keys[counted], signed[counted] & (delta[counted] < 0))
    trials = pd.DataFrame(
        {
            "listener": listener,
            "condition": condition,
            "delta": np.where(signed, abs(delta), delta),
        }
    )[counted].assign(trials=1, correct=correct, first=first, first_correct=first & correct)
    cells = trials.groupby(CELL, as_index=False).sum()
    return cells.assign(listener=[names[place] for place in cells.listener]), notes


def _score(table: Table, keys: NDArray[np.int64], falls: Mask) -> tuple[Mask, Mask]:
    """Whether key 1 was the right answer, and whether the listener gave the right answer."""
    if table.has("response") and table.has("answer"):
        answer = _keys(table, "answer", keys)
        return answer == 1, _keys(table, "response", keys) == answer
    correct = table.numbers("correct")
    if (wrong := ~np.isin(correct, (0, 1))).any():
        row = int(wrong.argmax())
        raise table.error(row, "correct", f"{correct[row]:g} is not a score", "Write 0 or 1.")
    if not table.has("response"):
        return falls, correct == 1
    return (_keys(table, "response", keys) == 1) == (correct == 1), correct == 1


def _keys(table: Table, column: str, count: NDArray[np.int64]) -> NDArray[np.float64]:
    words = [_ORDINALS.get(cell.casefold(), 0) for cell in table.text(column)]
    keys = np.array(words, float) if all(words) else table.numbers(column)
    if (wrong := (keys < 1) | (keys > count) | (keys % 1 != 0)).any():
        row = int(wrong.argmax())
        cause = f"{keys[row]:g} is not an answer in this task"
        raise table.error(row, column, cause, f"Number the answers from 1 to {count[row]}.")
    return keys
