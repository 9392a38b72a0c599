"""What a threshold means in one condition of an experiment."""

from dataclasses import dataclass

from earbench.core.sigmoid import Curve, Scale
from earbench.design.condition import Condition
from earbench.design.experiment import Experiment
from earbench.models.psychometric import Psychometric
from earbench.procedures.adaptive import Adaptive


@dataclass(frozen=True)
class Definition:
    curve: Curve
    scale: Scale
    guess: float
    at: float
    """The proportion correct at threshold."""
    unsigned: bool
    """Δ shifts the parameter, so its size is what makes a trial easy."""


def define_threshold(experiment: Experiment, condition: Condition) -> Definition:
    model, procedure, guess = experiment.model, condition.procedure, condition.paradigm.chance
    assert isinstance(model, Psychometric)
    scale: Scale = "linear"
    at = (1 + guess) / 2
    if isinstance(procedure, Adaptive):
        scale, at = procedure.axis, procedure.target(guess)
    in_decibels = condition.vary.scale[0].startswith("dB")
    if model.curve == "weibull" and not in_decibels:
        scale = "log"
    scale, at = model.scale or scale, model.at or at
    if not guess < at < 1 - (model.lapse or 0):
        cause = f"the curve runs from {guess:.3g} to {1 - (model.lapse or 0):g}. Stay between them."
        raise experiment.document.error(("model", "at"), cause)
    unsigned = not condition.vary.sets
    if scale == "log" and not unsigned and (condition.reach or procedure.span())[0] < 0:
        cause = "Δ can be negative, so it has no logarithm. Write `scale: linear`."
        raise experiment.document.error(("model", "scale"), cause)
    return Definition(model.curve, scale, guess, at, unsigned)
