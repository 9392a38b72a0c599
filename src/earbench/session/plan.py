"""What an experiment asks of a listener and of a rig, in words."""

import math
from collections.abc import Iterator

from earbench.core.units import counted, spoken_duration
from earbench.design import Experiment
from earbench.design.rig import DEFAULT_CEILING, USUAL_RATE, RigFile
from earbench.session.dose import check_dose, spoken_dose, visit_dose
from earbench.session.preflight import (
    calibrated_output,
    check_playable,
    extreme_sounds,
    track_limits,
)


def describe_plan(experiment: Experiment, rig: RigFile | None = None) -> Iterator[str]:
    order = experiment.block_order("", slot=1)
    seconds = sum(map(experiment.expected_seconds, order))
    yield experiment.title
    yield ""
    yield "Block  Trials  Time          Condition"
    for number, levels in enumerate(order, 1):
        trials = experiment.condition(levels).procedure.expected_trials
        time = spoken_duration(experiment.expected_seconds(levels))
        yield f"{number:5}  {trials:6}  {time:12}  {experiment.describe(levels)}"
    yield "This order is an example: each listener has their own."
    yield ""
    yield f"Per listener: {counted(len(order), 'block')}, {experiment.expected_trials:,} trials."
    yield f"Expected duration: {spoken_duration(seconds)}, with short breaks."
    if length := experiment.conditions[0].timing.visit_length:
        visits = math.ceil(seconds / length)
        yield f"Visits: about {visits}, each ending with the block at {spoken_duration(length)}."
    rate = rig.rig.sample_rate if rig else experiment.sample_rate or USUAL_RATE
    output = calibrated_output(rig) if rig else None
    limits = [track_limits(each, output) for each in experiment.conditions]
    unit = f" {experiment.unit}".rstrip()
    for low, high in dict.fromkeys(filter(None, limits)):
        yield f"Tracks keep Δ within {low:g} to {high:g}{unit}."
    sounds = (
        sound
        for each, own in zip(experiment.conditions, limits, strict=True)
        for sound in extreme_sounds(each, rate, each.with_practice(own))
    )
    levels_and_bands = [(sound.level(), [part.band for part in sound.parts]) for sound in sounds]
    level = max(level for level, _ in levels_and_bands)
    edges = [edge for _, bands in levels_and_bands for band in bands for edge in band or ()]
    yield f"Highest level: {level:.1f} dB SPL."
    dose = visit_dose(experiment, rate)
    yield f"Sound dose of the loudest visit: {spoken_dose(dose)} of NIOSH's daily limit."
    if dose > 1:
        yield "`earbench run` will refuse that. Lower the level, or set timing.visit_length."
    if hearing := experiment.hearing:
        listed = ", ".join(f"{frequency:g}" for frequency in sorted(hearing.frequencies))
        yield f"Hearing screen: at most {hearing.max_level:g} dB HL at {listed} Hz."
    if edges:
        yield f"To be calibrated: {math.floor(min(edges))} to {math.ceil(max(edges))} Hz."
    if rig and output:
        check_playable(experiment, output)
        check_dose(experiment, rate)
        yield f"The rig {rig.path.stem} can play every trial."
    elif round(level, 1) > DEFAULT_CEILING:
        yield f"A rig with the default max_level of {DEFAULT_CEILING:g} dB SPL will refuse this."
