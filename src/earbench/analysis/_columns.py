"""Reading the columns of a trial table that all models share."""

import re

import numpy as np
from numpy.typing import NDArray

from earbench.core.errors import suggest
from earbench.design import Experiment
from earbench.design.factors import Factor, level_key
from earbench.inference.density import Array
from earbench.store.tables import Table

WRONG_UNIT = 30  # Times the protocol's largest value.
_SAME_DELTA = 1e-9  # Relative.
_RECODE = "Write each response as the word first or second."


def without_practice(table: Table, notes: list[str]) -> Table:
    """In our tables, block 0 is practice. Another program's may count its blocks from 0."""
    if _is_export(table) and (practice := table.numbers("block") == 0).any():
        notes.append(f"{practice.sum():,} practice trials are left out.")
        table = table.where(~practice)
    if not len(table):
        raise table.error(None, "", "there are no trials to analyse", "Run some first.")
    return table


def _is_export(table: Table) -> bool:
    return all(map(table.has, ("origin", "pattern", "block", "soa")))


def read_listeners(table: Table) -> tuple[list[str], NDArray[np.intp]]:
    """The IDs in natural order, so that the order of the rows does not matter."""
    cells = table.text("listener")
    if "" in cells:
        raise table.error(cells.index(""), "listener", "the cell is empty", "Fill it in.")
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(cells):
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            cause = f"'{name}' and '{other}' differ only in letter case"
            raise table.error(cells.index(name), "listener", cause, "Spell each ID one way.")
    names = sorted(spellings.values(), key=_natural)
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places[cell] for cell in cells])


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def read_deltas(table: Table, experiment: Experiment) -> Array:
    delta = table.numbers("delta", unit=experiment.unit)
    largest = max(abs(end) for condition in experiment.conditions for end in condition.span)
    row = int(np.abs(delta).argmax())
    if abs(delta[row]) > WRONG_UNIT * largest > 0:
        cause = f"{delta[row]:g} is far beyond the experiment's largest Δ, {largest:g}"
        raise table.error(row, "delta", cause, f"Give Δ in {experiment.unit or 'plain numbers'}.")
    # A staircase that comes back to a level, or a spreadsheet, changes its last digits.
    values, place = np.unique(delta, return_inverse=True)
    new = np.append(True, np.diff(values) > _SAME_DELTA * np.abs(values[1:]))
    merged: Array = values[new][np.cumsum(new) - 1]
    return merged[place]


def read_responses(table: Table, delta: Array, notes: list[str]) -> NDArray[np.bool_]:
    """Whether each answer was "second". Numbers that might mean something else are refused."""
    cells = table.text("response")
    if cells[0].casefold() in ("first", "second"):
        words = np.array([cell.casefold() for cell in cells])
        if (wrong := ~np.isin(words, ("first", "second"))).any():
            row = int(wrong.argmax())
            raise table.error(row, "response", f"'{cells[row][:60]}' is no response", _RECODE)
        return np.array(words == "second")
    codes = table.numbers("response")
    first = 0 if np.sum(codes == 0) > np.sum(codes == 2) and not _is_export(table) else 1
    if (wrong := (codes != first) & (codes != first + 1)).any():
        row = int(wrong.argmax())
        cause = f"{codes[row]:g} is no response where {first} is first and {first + 1} is second"
        raise table.error(row, "response", cause, "Correct it, or remove the row.")
    second: NDArray[np.bool_] = codes > first
    if _is_export(table):
        return second
    coding = f"{first} = first and {first + 1} = second"
    if (codes == 1).all():
        raise table.error(None, "response", "every response is 1, which could mean either", _RECODE)
    if doubt := _doubt(second, delta):
        cause = f"read as {coding}, {doubt}"
        raise table.error(
            None, "response", cause, f"Δ is the second sound minus the first. {_RECODE}"
        )
    notes.append(f"Responses were read as {coding}.")
    return second


def _doubt(second: NDArray[np.bool_], delta: Array) -> str:
    """A sign that the column is reversed, or holds right and wrong in place of the answers."""
    if not (delta < 0).any() and (delta > 0).any():
        return "they could as well be scores, because Δ is never negative"
    for side, name in ((-1, "negative"), (1, "positive")):
        sizes = side * delta[side * delta > 0]
        if len(sizes):
            wrong = second[side * delta >= np.median(sizes)] == (side < 0)
            if wrong.mean() > max(0.6, 0.5 + 1.5 / np.sqrt(len(wrong))):
                return f"{wrong.mean():.0%} of the answers to the most {name} Δ would be wrong"
    return ""


def condition_numbers(table: Table, experiment: Experiment) -> NDArray[np.int64]:
    """Each row's place in `experiment.conditions`."""
    condition = np.zeros(len(table), dtype=np.int64)
    for name, factor in experiment.factors.items():
        condition = condition * len(factor.values) + level_numbers(table, name, factor)
    return condition


def level_numbers(table: Table, name: str, factor: Factor) -> NDArray[np.int64]:
    """Each row's place in `factor.values`."""
    cells: list[str] | list[float]
    if isinstance(factor.values[0], str):
        cells = table.text(name)
    else:
        cells = table.numbers(name, unit=factor.unit).tolist()
    known = {level_key(value): place for place, value in enumerate(factor.values)}
    found = {cell: known.get(level_key(cell), -1) for cell in dict.fromkeys(cells)}
    places = np.array([found[cell] for cell in cells], dtype=np.int64)
    if (places < 0).any():
        row = int(places.argmin())
        cell = table.text(name)[row]
        cause = f"the experiment has no level '{cell}'"
        raise table.error(row, name, cause, suggest(cell, factor.labels))
    return places
