"""Counting a trial table's answers for each listener, condition and Δ."""

from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earbench.core.errors import suggest
from earbench.core.units import parse_quantity
from earbench.design import Experiment
from earbench.design.factors import Factor
from earbench.store.tables import Table

Mask = NDArray[np.bool_]
CELL = ["listener", "condition", "delta"]


def count_answers(table: Table, experiment: Experiment) -> tuple[pd.DataFrame, list[str]]:
    """One row per cell, and a sentence for each kind of trial that does not count.

    `condition` is a place in `experiment.conditions`. `first` and `first_correct` count the trials
    on which key 1 was right. A signed Δ is counted by its size.
    """
    notes = []
    if table.has("block") and (practice := np.array(table.text("block")) == "0").any():
        notes.append(f"{practice.sum():,} practice trials are left out.")
        table = table.where(~practice)
    listeners = table.text("listener")
    if "" in listeners:
        raise table.error(listeners.index(""), "listener", "the cell is empty", "Fill it in.")
    condition = np.zeros(len(table), dtype=int)
    for name, factor in experiment.factors.items():
        condition = condition * len(factor.values) + level_numbers(table, name, factor)
    signed = np.array([each.paradigm.signed for each in experiment.conditions])[condition]
    keys = np.array([each.paradigm.answer_count for each in experiment.conditions])[condition]
    delta = table.numbers("delta")
    counted = ~(signed & (delta == 0))
    if not counted.all():
        notes.append(f"{np.sum(~counted):,} trials at Δ = 0 have no right answer and are left out.")
    if not counted.any():
        raise table.error(None, "", "there are no trials to analyse", "Run some first.")
    first, correct = _score(table.where(counted), keys[counted], signed[counted], delta[counted])
    trials = pd.DataFrame(
        {
            "listener": listeners,
            "condition": condition,
            "delta": np.where(signed, abs(delta), delta),
        }
    )[counted].assign(trials=1, correct=correct, first=first, first_correct=first & correct)
    return trials.groupby(CELL, as_index=False).sum(), notes


def level_numbers(table: Table, name: str, factor: Factor) -> NDArray[np.int64]:
    cells: list[str | float]
    known: list[str | float]
    if isinstance(factor.values[0], str):
        cells = [cell.casefold() for cell in table.text(name)]
        known = [str(value).casefold() for value in factor.values]
    else:
        unit = ""
        with suppress(ValueError):
            unit = parse_quantity(factor.labels[0])[1]
        cells, known = table.numbers(name, unit=unit).tolist(), factor.values
    places = pd.Index(known).get_indexer(pd.Index(cells))
    if (places < 0).any():
        row = int(places.argmin())
        cell = table.text(name)[row]
        cause = f"the experiment has no level '{cell}'"
        raise table.error(row, name, cause, suggest(cell, factor.labels))
    return places


def _score(
    table: Table, keys: NDArray[np.int64], signed: Mask, delta: NDArray[np.float64]
) -> tuple[Mask, Mask]:
    """Whether key 1 was the right answer, and whether the listener gave the right answer."""
    if table.has("response") and (table.has("answer") or signed.all()):
        answer = _keys(table, "answer", keys) if table.has("answer") else np.where(delta > 0, 2, 1)
        if not table.has("answer") and set(table.numbers("response")) == {0, 1}:
            # As in the table of Mathias et al. (2020), where 1 means the second sound.
            return answer == 1, table.numbers("response") + 1 == answer
        return answer == 1, _keys(table, "response", keys) == answer
    correct = table.numbers("correct")
    if (wrong := ~np.isin(correct, (0, 1))).any():
        row = int(wrong.argmax())
        raise table.error(row, "correct", f"{correct[row]:g} is not a score", "Write 0 or 1.")
    if not table.has("response"):
        return signed & (delta < 0), correct == 1
    return (_keys(table, "response", keys) == 1) == (correct == 1), correct == 1


def _keys(table: Table, column: str, count: NDArray[np.int64]) -> NDArray[np.float64]:
    keys = table.numbers(column)
    if (wrong := (keys < 1) | (keys > count) | (keys % 1 != 0)).any():
        row = int(wrong.argmax())
        cause = f"{keys[row]:g} is not an answer in this task"
        raise table.error(row, column, cause, f"Number the answers from 1 to {count[row]}.")
    return keys
