"""Where a trial's sounds lie on the scale of Δ, as a listener meets them."""

import math

import numpy as np

from earbench.core.trial import Trial
from earbench.design.condition import Condition


def rove_offsets(condition: Condition, trial: Trial, offsets: tuple[float, ...]) -> list[float]:
    """How far the rove moved each interval, in the unit of Δ. `offsets` are its pattern's."""
    vary = condition.vary
    if vary.sets or vary.parameter not in condition.roves:
        return [0.0] * len(offsets)
    centre, unit = condition.stimulus.parameters()[vary.parameter]
    size = condition.paradigm.size(trial.delta)
    return [
        _distance(condition, unit, vary.apply(centre, offset * size, unit), values[vary.parameter])
        for offset, values in zip(offsets, trial.intervals, strict=True)
    ]


def rove_spread(condition: Condition) -> float:
    """The SD, in the unit of Δ, of a rove that moves all the sounds of a trial together."""
    vary = condition.vary
    rove = condition.roves.get(vary.parameter)
    if vary.sets or rove is None or rove.per_interval:
        return 0.0
    centre, unit = condition.stimulus.parameters()[vary.parameter]
    values = (rove.at((i + 0.5) / 100) for i in range(100))
    return float(np.std([_distance(condition, unit, centre, value) for value in values]))


def _distance(condition: Condition, parameter_unit: str, start: float, end: float) -> float:
    base, size = condition.vary.scale
    if base == parameter_unit or parameter_unit.startswith("dB"):
        return (end - start) / size
    if start * end <= 0:  # A ratio is not defined from zero, and no Δ changes a zero either.
        return 0.0
    per_log = {"%": 100, "semitones": 12 / math.log(2), "dB": 20 / math.log(10)}[base]
    return per_log * math.log(end / start) / size
