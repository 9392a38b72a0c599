"""From a table of trials, ours or anyone's, to the counts that the model sees."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earbench.analysis._columns import (
    WRONG_UNIT,
    level_numbers,
    read_deltas,
    read_listeners,
    read_responses,
    without_practice,
)
from earbench.core.errors import suggest
from earbench.design import Experiment
from earbench.inference.density import Array
from earbench.models.memory_decay import Covariate, MemoryDecay
from earbench.models.memory_effects import Effects
from earbench.models.memory_likelihood import Cells, Indexes
from earbench.store.tables import Table

MOST_PARAMETERS = 2000
MOST_CELLS = 500_000
_FARTHEST_COVARIATE = 30  # In units of its scale.


@dataclass(frozen=True)
class Trials:
    effects: Effects
    cells: Cells
    places: pd.DataFrame
    """For each cell: listener and condition (as places in `effects`), isi, soa and delta."""
    cell_of: Indexes
    """For each trial, its cell."""
    second: NDArray[np.bool_]
    """For each trial, whether the answer was "second"."""
    steps: dict[tuple[str, str], str]
    """For each parameter and covariate term, a step of 1 in words: "for each doubling of f"."""
    notes: list[str]
    """How the table was read, in sentences."""


def read_trials(table: Table, experiment: Experiment) -> Trials:
    model = experiment.model
    assert isinstance(model, MemoryDecay)
    notes: list[str] = []
    table = without_practice(table, notes)
    listeners, listener = read_listeners(table)
    factor = experiment.factors[model.by]
    level = level_numbers(table, model.by, factor)
    present, condition = np.unique(level, return_inverse=True)
    conditions = [factor.labels[place] for place in present]
    if absent := [label for label in factor.labels if label not in conditions]:
        notes.append(f"There are no trials of {' or '.join(absent)}, so no contrast involves that.")
    effects = Effects(model, listeners, conditions)
    if effects.count > MOST_PARAMETERS:
        cause = f"{len(listeners):,} listeners give this model over {MOST_PARAMETERS:,} parameters"
        raise table.error(None, "listener", cause, "Check the column, or fit fewer at a time.")

    delta = read_deltas(table, experiment)
    second = read_responses(table, delta, notes)
    isi, soa = _timing(table, experiment, model.by, level)
    covariates: dict[tuple[str, str], Array] = {}
    steps: dict[tuple[str, str], str] = {}
    for covariate in model.covariates:
        values, step = _covariate(table, covariate, notes)
        for power in range(1, covariate.degree + 1):
            for parameter in covariate.affects:
                key = parameter, covariate.term(power)
                covariates[key] = values**power
                steps[key] = step if power == 1 else f"for each unit of the scaled {key[1]}"

    keys = {"listener": listener, "condition": condition, "isi": isi, "soa": soa, "delta": delta}
    frame = pd.DataFrame(keys | {str(key): values for key, values in covariates.items()})
    cell_of = np.asarray(frame.groupby(list(frame)).ngroup(), np.intp)
    _, leader, counts = np.unique(cell_of, return_index=True, return_counts=True)
    if len(leader) > MOST_CELLS:
        cause = f"there are over {MOST_CELLS:,} different kinds of trial"
        raise table.error(None, "", cause, "Round Δ and the covariates, or fit fewer listeners.")
    seconds = np.bincount(cell_of, second).astype(float)
    own = {key: values[leader] for key, values in covariates.items()}
    design = effects.design(listener[leader], condition[leader], own)
    cells = Cells(delta[leader], soa[leader], counts - seconds, seconds, *design)
    places = frame[list(keys)].iloc[leader].reset_index(drop=True)
    return Trials(effects, cells, places, cell_of, second, steps, list(dict.fromkeys(notes)))


def _timing(table: Table, experiment: Experiment, by: str, level: Indexes) -> tuple[Array, Array]:
    """Each trial's ISI and SOA, from whichever the table has and the sound's duration."""
    groups = [
        [each for each in experiment.conditions if each.levels[by] == value]
        for value in experiment.factors[by].values
    ]
    durations = [{round(each.soa - each.timing.isi, 9) for each in group} for group in groups]
    duration = np.array([np.mean(list(own)) for own in durations])[level]
    if table.has("soa"):
        column = "soa"
        soa = table.numbers(column, unit="s")
    elif any(len(own) > 1 for own in durations):
        cause = "there is no column 'soa', and the sounds' duration varies"
        raise table.error(None, "", cause, "Add the seconds from onset to onset.")
    elif table.has("isi") or any(len({each.soa for each in group}) > 1 for group in groups):
        column = "isi"
        soa = table.numbers(column, unit="s") + duration
    else:
        column, soa = "", np.array([group[0].soa for group in groups])[level]
    longest = max(each.soa for each in experiment.conditions)
    shortest = duration if column == "isi" else 1e-6
    if (wrong := (soa < shortest) | (soa > max(WRONG_UNIT * longest, 60))).any():
        row = int(wrong.argmax())
        cause = f"{table.text(column)[row][:60]} is no likely time for this experiment"
        raise table.error(
            row, column, cause, "Give it in seconds, or name its unit in the heading."
        )
    soa = soa.round(6)
    isi = (soa - duration).round(6)
    if any(len(own) > 1 for own in durations):
        for each in experiment.conditions:
            isi[soa == round(each.soa, 6)] = each.timing.isi
    return isi, soa


def _covariate(table: Table, covariate: Covariate, notes: list[str]) -> tuple[Array, str]:
    """Each trial's x, and what a step of 1 in it is."""
    column, name = covariate.column, covariate.term(1)
    if covariate.equals is not None:
        cells = table.text(column)
        values = np.array([cell.casefold() == covariate.equals.casefold() for cell in cells], float)
        if not values.any():
            remedy = suggest(covariate.equals, list(dict.fromkeys(cells))[:20])
            raise table.error(None, column, f"no row has '{covariate.equals}'", remedy)
        centre, scale = covariate.centre or 0.0, covariate.scale or 1.0
    else:
        values = table.numbers(column)
        if covariate.log2:
            if values.min() <= 0:
                cause = f"{values.min():g} has no logarithm"
                raise table.error(int(values.argmin()), column, cause, "Remove `log2`.")
            values = np.log2(values)
        centre = float(values.mean())
        if covariate.centre is not None:
            centre = np.log2(covariate.centre) if covariate.log2 else covariate.centre
        scale = covariate.scale or (1.0 if covariate.log2 else float(values.std()))
    if np.ptp(values) == 0:
        cause = "this covariate is the same on every trial"
        raise table.error(None, column, cause, "Remove it from the model.")
    x: Array = (values - centre) / scale
    row = int(np.abs(x).argmax())
    if abs(x[row]) > _FARTHEST_COVARIATE:
        cause = f"this value is {abs(x[row]):.3g} times `scale` away from `centre`"
        raise table.error(row, column, cause, "Correct it, or change those two in the model.")
    centred = f"log₂({name} / {2**centre:.6g})" if covariate.log2 else f"({name} − {centre:.6g})"
    if (centre, scale) != (0, 1) or covariate.log2:
        divided = centred if scale == 1 else f"{centred} / {scale:.4g}"
        notes.append(f"Slopes of {', '.join(covariate.affects)} are per unit of {divided}.")
    if covariate.equals is not None and scale == 1:
        return x, f"where {column} is {covariate.equals}"
    if covariate.log2:
        return x, f"for each {'doubling' if scale == 1 else f'{scale:.4g} doublings'} of {name}"
    return x, f"for each step of {scale:.4g} in {name}"
