"""Thresholds from any table of trials or counts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from earbench.analysis.psychometric_curves import FALLS, Group, estimate_all
from earbench.analysis.psychometric_posterior import Counts, Recipe
from earbench.analysis.psychometric_result import Thresholds
from earbench.analysis.result import origin_of
from earbench.core.errors import EarbenchError, suggest
from earbench.core.sigmoid import Curve, Scale
from earbench.inference.density import Array
from earbench.store._cells import comparable
from earbench.store.tables import Table, read_table

_LARGEST_COUNT = 1e9
_LARGEST_LEVEL = 1e100


def threshold(
    data: pd.DataFrame | str | Path,
    *,
    level: str,
    correct: str,
    guess: float | Literal["free"],
    total: str | None = None,
    incorrect: str | None = None,
    by: str | Sequence[str] = (),
    pool: str | None = None,
    at: float | None = None,
    curve: Curve = "normal",
    scale: Scale | None = None,
    lapse: float | None = None,
    unsigned: bool = False,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
) -> Thresholds:
    """Fit a psychometric function to each group of a DataFrame or a CSV file.

    The arguments are the options of `earbench threshold`.

    >>> counts = pd.DataFrame({"dB": [0, 4, 8, 12], "right": [26, 31, 44, 50], "n": 50})
    >>> result = threshold(counts, level="dB", correct="right", total="n", guess=0.5, at=0.75)
    >>> result.thresholds.threshold.round().item()
    6.0
    """
    recipe = _recipe(curve, scale, None if guess == "free" else guess, lapse, at)
    if total and incorrect:
        raise EarbenchError("--total and --incorrect say the same", remedy="Keep one.")
    names = list(dict.fromkeys([*([by] if isinstance(by, str) else by), *filter(None, [pool])]))
    if isinstance(data, pd.DataFrame):
        table = Table.from_frame(data).rename(columns or {})
    else:
        expect = filter(None, [level, correct, total, incorrect, *names])
        table = read_table(data, expect=expect, columns=columns)
    table, notes = _scored_rows(table.where(where or {}), level, correct)
    levels = _levels(table, level, recipe.scale, unsigned)
    right, trials = _counts(table, correct, total, incorrect)
    groups = [
        Group(key, Counts.of(levels[rows], right[rows], trials[rows]), recipe)
        for key, rows in _grouped(table.where(trials > 0), names, np.flatnonzero(trials), notes)
    ]
    groups, populations = estimate_all(groups, pool, seed)
    if any(group.problem == FALLS for group in groups):
        notes.append(
            "The curve has to rise. If the level has a sign, add --unsigned. If higher levels are "
            "harder, give their negatives. Check too that --correct counts the right answers."
        )
    return Thresholds(origin_of(table), groups, populations, notes + _loops(table))


def _recipe(
    curve: Curve, scale: Scale | None, guess: float | None, lapse: float | None, at: float | None
) -> Recipe:
    scale = scale or ("log" if curve == "weibull" else "linear")
    for name, word, words in ("curve", curve, get_args(Curve)), ("scale", scale, get_args(Scale)):
        if word not in words:
            raise EarbenchError(f"there is no {name} '{word}'", remedy=suggest(word, words))
    floor, top = guess or 0.0, 1 - (lapse or 0.0)
    if not 0 <= floor < top <= 1:
        raise EarbenchError(
            "--guess and --lapse are proportions, and together less than 1",
            remedy="Write them like --guess 0.5 --lapse 0.02.",
        )
    at = (1 + floor) / 2 if at is None else at
    if not floor < at < top:
        raise EarbenchError(
            f"the curve runs from {floor:g} to {top:g}, so it never passes {at:g}",
            remedy="Give --at as a proportion correct between them.",
        )
    return Recipe(curve, scale, guess, lapse, at)


def _scored_rows(table: Table, level: str, correct: str) -> tuple[Table, list[str]]:
    """PsychoPy gives instruction screens a row, and some trials have no right answer."""
    table.text(level)  # A missing column is named before any cell is.
    unscored = np.isnan(table.numbers(correct, empty=True))
    if unscored.all():
        raise table.error(None, correct, "no row has a score", "Name another column.")
    if not unscored.any():
        return table, []
    first = f"{'line' if table.file else 'row'} {table.lines[unscored][0]}"
    note = f"{unscored.sum():,} row(s) with nothing in '{correct}' are left out, first {first}."
    return table.where(~unscored), [note]


def _levels(table: Table, name: str, scale: Scale, unsigned: bool) -> Array:
    levels = np.abs(table.numbers(name)) if unsigned else table.numbers(name)
    _refuse(table, name, abs(levels) > _LARGEST_LEVEL, "is too large", "Check the column.")
    if scale == "log":
        remedy = "Add --scale linear if the levels are logarithms already, as decibels are."
        _refuse(table, name, levels < 0, "has no logarithm", remedy)
    return levels


def _counts(
    table: Table, correct: str, total: str | None, incorrect: str | None
) -> tuple[Array, Array]:
    right = table.numbers(correct)
    if not (other := total or incorrect):
        remedy = "For a table of counts, add --total or --incorrect."
        _refuse(table, correct, ~np.isin(right, (0, 1)), "is neither 0 nor 1", remedy)
        return right, np.ones(len(right))
    counted = table.numbers(other)
    for name, values in (correct, right), (other, counted):
        wrong = (values < 0) | (values > _LARGEST_COUNT) | (values % 1 != 0)
        _refuse(table, name, wrong, "is not a count", "Give numbers of trials, not proportions.")
    trials = counted if total else right + counted
    remedy = "If that column counts errors, name it with --incorrect."
    _refuse(table, correct, right > trials, f"is more than the total in '{other}'", remedy)
    if not trials.any():
        raise table.error(None, other, "there are no trials", "Name another column.")
    return right, trials


def _refuse(table: Table, name: str, wrong: np.ndarray, cause: str, remedy: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise table.error(row, name, f"{table.text(name)[row]} {cause}", remedy)


def _grouped(
    table: Table, names: Sequence[str], places: np.ndarray, notes: list[str]
) -> list[tuple[dict[str, str], list[int]]]:
    """Each group's values and rows. Spellings that `--where` takes as one value are one group."""
    spelled = []
    for name in names:
        cells = table.text(name)
        if "" in cells:
            remedy = f'Fill it in, or leave such rows out with --where "{name}=*".'
            raise table.error(cells.index(""), name, "the cell is empty", remedy)
        first: dict[object, str] = {}
        usual = {cell: first.setdefault(comparable(cell), cell) for cell in dict.fromkeys(cells)}
        if other := next((cell for cell in usual if usual[cell] != cell), None):
            notes.append(
                f"In '{name}', spellings such as {usual[other]} and {other} are one group."
            )
        spelled.append([usual[cell] for cell in cells])
    rows: dict[tuple[str, ...], list[int]] = {}
    for place, *key in zip(places.tolist(), *spelled, strict=True):
        rows.setdefault(tuple(key), []).append(place)
    return [(dict(zip(names, key, strict=True)), own) for key, own in rows.items()]


def _loops(table: Table) -> list[str]:
    """PsychoPy's practice and main trials share their columns. Only the loops' counters differ."""
    counters = (name for name in table.names if name.endswith(".thisN"))
    partial = [name for name in counters if any(table.text(name)) and not all(table.text(name))]
    if not partial:
        return []
    return [
        f"The rows come from several PsychoPy loops ({', '.join(partial)}), and all of them count. "
        f'To keep one loop and leave out practice, add --where "{partial[-1]}=*".'
    ]
