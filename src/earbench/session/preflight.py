"""Checks before the first sound: is the rig calibrated, and can it play every possible trial?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np

from earbench.core.errors import EarbenchError
from earbench.core.sound import Sound
from earbench.core.trial import Span
from earbench.design.condition import Condition
from earbench.design.experiment import Experiment
from earbench.design.limits import widest
from earbench.design.rig import RigFile
from earbench.session.output import LEVEL_TOLERANCE, Output, Unplayable
from earbench.store.calibration import Calibration
from earbench.store.records import now


def calibrations(rig: RigFile) -> list[Calibration]:
    """Oldest first."""
    return Calibration.history(rig.records, "calibration")


def calibrated_output(rig: RigFile) -> Output:
    """The rig's output under its newest calibration, which has to be valid still."""
    remedy = f"Run `earbench calibrate {rig.path}`."
    if not (history := calibrations(rig)):
        raise EarbenchError("this rig has no calibration", file=rig.path, remedy=remedy)
    calibration = history[-1]
    if other := calibration.mismatch(rig.rig.hardware()):
        raise EarbenchError(f"the calibration was made with {other}", file=rig.path, remedy=remedy)
    expiry = calibration.time + timedelta(days=rig.rig.calibration_valid_for)
    if now() > expiry:
        cause = f"the calibration of {calibration.time:%Y-%m-%d} expired on {expiry:%Y-%m-%d}"
        raise EarbenchError(cause, file=rig.path, remedy=remedy)
    return Output(calibration, rig.rig.max_level)


def extreme_sounds(
    condition: Condition, rate: int, span: Span | None = None, frequencies: Iterable[float] = ()
) -> Iterator[Sound]:
    """One interval at each extreme of Δ and the roves. Intervals never overlap, so that is all."""
    for values in condition.extremes(span, list(frequencies)):
        yield condition.stimulus.with_values(values).render(rate, np.random.RandomState(0))


def check_condition(condition: Condition, output: Output, span: Span | None = None) -> None:
    # Between calibrated frequencies the gain is monotonic, so its peaks lie on them.
    measured = {reading.frequency_hz for reading in output.calibration.readings}
    for sound in extreme_sounds(condition, output.rate, span, measured):
        output.codes(sound)
        output.check_other_draws(sound)


def track_limits(condition: Condition, output: Output | None) -> Span | None:
    """The range of Δ that a track keeps within on this output. None without tracks."""
    if output is None or condition.reach is None:
        return condition.usual_limits
    # The guard's tolerance is for measuring, and a track must not use it up.
    careful = replace(output, ceiling=output.ceiling - LEVEL_TOLERANCE / 2)

    def is_playable(delta: float) -> bool:
        try:
            check_condition(condition, careful, (condition.procedure.span()[0], delta))
        except Unplayable:
            return False
        return True

    return widest(condition.procedure.span(), condition.reach, is_playable)


def check_playable(experiment: Experiment, output: Output) -> None:
    """Refuse a protocol that could exceed the ceiling, clip or leave the calibrated range."""
    if experiment.sample_rate not in (None, output.rate):
        raise experiment.document.error(
            ("sample_rate",),
            f"the protocol asks for {experiment.sample_rate} Hz, and the rig runs at "
            f"{output.rate} Hz. Use another rig, or change one of them.",
        )
    for condition in experiment.conditions:
        try:
            check_condition(condition, output, condition.with_practice())
        except Unplayable as error:
            error.file = experiment.document.file
            error.place = experiment.describe(condition.levels)
            raise
