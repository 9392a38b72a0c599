"""What each column of the trial table means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from earbench.analysis.trials import drawn_columns
from earbench.design import Experiment
from earbench.design.factors import Factor
from earbench.store.columns import COLUMNS


@dataclass(frozen=True)
class Entry:
    description: str
    unit: str = ""
    levels: dict[str, str] = field(default_factory=dict)
    """What each value stands for."""


def entries(versions: Sequence[Experiment]) -> dict[str, Entry]:
    """`versions` are the protocol's, oldest first."""
    experiment = versions[-1]
    conditions = [condition for version in versions for condition in version.conditions]

    def unit_of(parameters: Iterable[str]) -> str:
        known = (condition.stimulus.parameters() for condition in conditions)
        units = {own[name][1] for own in known for name in set(parameters) & own.keys()}
        return " or ".join(sorted(units))

    varied = sorted({condition.vary.parameter for condition in conditions})
    units = dict.fromkeys(("delta", "delta_min", "delta_max"), experiment.unit)
    units |= {"reference": unit_of(varied), "soa": "s", "rt": "s"}
    keys: dict[str, dict[str, None]] = {}
    for paradigm in (condition.paradigm for condition in conditions):
        for key in range(paradigm.answer_count):
            words = paradigm.answers[key] if paradigm.answers else f"Key {key + 1}"
            keys.setdefault(str(key + 1), {})[words] = None
    answers = {key: " or ".join(words) for key, words in keys.items()}
    levels = {"answer": answers, "response": answers, "correct": {"0": "Wrong", "1": "Right"}}
    remarks = dict.fromkeys(("delta", "reference"), f" The parameter is {' or '.join(varied)}.")
    found = {
        name: Entry(meaning + remarks.get(name, ""), units.get(name, ""), levels.get(name, {}))
        for name, meaning in COLUMNS.items()
    }
    found |= {name: _factor(factor) for name, factor in experiment.factors.items()}
    for name, (parameter, index) in drawn_columns(versions).items():
        description = f"The {parameter} of interval {index + 1}. Empty if not varied or roved."
        found[name] = Entry(description, unit_of([parameter]))
    return found


def dictionary(versions: Sequence[Experiment], columns: Iterable[str], origin: str) -> pd.DataFrame:
    """A row for each of the trial table's columns."""
    known = entries(versions)
    return pd.DataFrame(
        {
            "column": name,
            "description": known[name].description,
            "unit": known[name].unit,
            "values": "; ".join(f"{key} = {words}" for key, words in known[name].levels.items()),
            "origin": origin,
        }
        for name in columns
    )


def _factor(factor: Factor) -> Entry:
    if factor.sets is None:
        levels = {
            label: "Sets " + ", ".join(changed)
            if (changed := [".".join(map(str, keys)) for keys, _ in factor.changes(index)])
            else "Changes nothing"
            for index, label in enumerate(factor.labels)
        }
        return Entry("The level of this factor.", levels=levels)
    return Entry(f"The level of this factor, which sets {factor.sets}.", factor.unit)
