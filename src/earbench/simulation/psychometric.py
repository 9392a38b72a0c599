"""A listener whose chance of a right answer follows the model's curve."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from earbench.core.errors import suggest
from earbench.core.settings import Settings
from earbench.core.sigmoid import argument_at, from_axis, proportion_correct, to_axis
from earbench.core.trial import Span, Trial
from earbench.core.units import Number
from earbench.design import Experiment
from earbench.design.condition import Condition
from earbench.design.thresholds import Definition, define_threshold
from earbench.procedures.adaptive import Adaptive
from earbench.procedures.staircase import Staircase
from earbench.simulation.base import SimulatedListener

_CONDITION_SHARE = 0.3  # Of the spread: the part that differs between one listener's conditions.


class _Typical(Settings):
    """The median listener. On a log scale, `width` and `spread` are factors."""

    threshold: Number | None = None
    width: Annotated[Number, Field(gt=0)] | None = None
    lapse: Annotated[Number, Field(ge=0, lt=0.5)] = 0.02
    spread: Annotated[Number, Field(ge=0)] | None = None
    """The SD of the listeners' thresholds."""


class _Section(_Typical):
    factors: dict[str, dict[str, _Typical]] = Field(default_factory=dict)


@dataclass(frozen=True)
class _Ability:
    definition: Definition
    threshold: float
    """On the axis, as is the width."""
    width: float
    lapse: float

    def chance_right(self, delta: float) -> float:
        own = self.definition
        level = abs(delta) if own.unsigned else delta
        if level == 0 and own.scale == "log":
            return own.guess
        z = (to_axis(level, own.scale) - self.threshold) / self.width
        z += argument_at(own.curve, own.at, own.guess, self.lapse)
        return float(proportion_correct(own.curve, z, own.guess, self.lapse))

    def truth(self) -> dict[str, float]:
        threshold, width = from_axis(np.array([self.threshold, self.width]), self.definition.scale)
        return {"threshold": float(threshold), "width": float(width), "lapse": self.lapse}


class _Listener(SimulatedListener):
    def __init__(
        self, experiment: Experiment, abilities: list[_Ability], rng: np.random.Generator
    ) -> None:
        pairs = list(zip(experiment.conditions, abilities, strict=True))
        super().__init__({experiment.describe(c.levels): own.truth() for c, own in pairs}, rng)
        self._abilities = {frozenset(c.levels.items()): own for c, own in pairs}

    def choose(self, trial: Trial, condition: Condition) -> int:
        ability = self._abilities[frozenset(trial.levels.items())]
        if trial.answer and self.rng.random() < ability.chance_right(trial.delta):
            return trial.answer
        keys = range(1, condition.paradigm.answer_count + 1)
        others = [key for key in keys if key != trial.answer]
        return others[self.rng.integers(len(others))]


def make_listener(experiment: Experiment, rng: np.random.Generator) -> SimulatedListener:
    section = experiment.simulation_settings(_Section)
    _check_names(experiment, section)
    own = rng.normal() * math.sqrt(1 - _CONDITION_SHARE**2)
    abilities = [
        _ability(experiment, condition, section, own + _CONDITION_SHARE * rng.normal())
        for condition in experiment.conditions
    ]
    return _Listener(experiment, abilities, rng)


def _check_names(experiment: Experiment, section: _Section) -> None:
    for name, levels in section.factors.items():
        at = ("simulate", "factors", name)
        if name not in experiment.factors:
            cause = f"there is no such factor. {suggest(name, experiment.factors)}"
            raise experiment.document.error(at, cause)
        labels = experiment.factors[name].labels
        for label in levels.keys() - set(labels):
            cause = f"{name} has no such level. {suggest(label, labels)}"
            raise experiment.document.error((*at, label), cause)


def _ability(
    experiment: Experiment, condition: Condition, section: _Section, deviate: float
) -> _Ability:
    definition, labels = (
        define_threshold(experiment, condition),
        experiment.labels(condition.levels),
    )
    stated = dict(section)
    for name, levels in section.factors.items():
        stated |= levels.get(labels[name], _Typical()).model_dump(exclude_unset=True)

    def on_axis(key: str, default: float) -> float:
        if (value := stated[key]) is None:
            return default
        floor = 0 if key == "threshold" else 1
        if definition.scale == "log" and value <= floor and (key, value) != ("spread", 1):
            what = "" if key == "threshold" else ", where this is a factor"
            cause = f"the curve lies on a log scale{what}. Give a value above {floor}."
            raise experiment.document.error(("simulate", key), cause)
        return float(to_axis(value, definition.scale))

    if stated["lapse"] >= 1 - definition.at:
        cause = f"this listener would never get {definition.at:.0%} right. Lower it."
        raise experiment.document.error(("simulate", "lapse"), cause)
    low, high = to_axis(np.array(_likely_levels(condition, definition)), definition.scale)
    width = on_axis("width", (high - low) / 2 or 1.0)
    threshold = on_axis("threshold", (low + high) / 2) + deviate * on_axis("spread", width / 6)
    return _Ability(definition, threshold, width, stated["lapse"])


def _likely_levels(condition: Condition, definition: Definition) -> Span:
    """The range in whose middle the procedure's author expects the threshold."""
    procedure = condition.procedure
    low, high = procedure.reach() if isinstance(procedure, Adaptive) else procedure.span()
    if isinstance(procedure, Staircase):
        high, first = max(procedure.start), procedure.sizes[0]
        low = high / first**6 if procedure.factors else high - 6 * first
        low = max(low, (condition.reach or procedure.reach())[0])
    elif definition.unsigned:
        low, high = 0 if low * high < 0 else min(abs(low), abs(high)), max(abs(low), abs(high))
    if definition.scale == "log" and low <= 0:
        high = high or 1.0
        low = high / 10
    return low, high
