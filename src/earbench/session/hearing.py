"""Tones in dB HL on a rig, and whether a listener's hearing meets an experiment's criterion."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Ear, Sound
from earbench.design.earphones import ENTER_INSTEAD, Retspl
from earbench.design.experiment import Experiment
from earbench.design.sections import Hearing
from earbench.session.audiometry import STEP, TONE, Reach
from earbench.session.output import FULL_SCALE, Output
from earbench.session.tones import tone
from earbench.store.hearing import HearingLevel, Screened
from earbench.store.log import Log

Outcome = Literal["passed", "failed", "unreliable", "incomplete", "none"]

RESEARCH_ONLY = "This is a research screen, not a clinical test or a diagnosis."

_OCTAVES = (250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0)
_LOWEST, _HIGHEST = -10.0, 90.0  # dB HL
# With a peak of 8 codes, rounding changes a tone's level by under 0.1 dB.
_FAINTEST = 20 * math.log10(8 / FULL_SCALE)  # dBFS
_LOUDEST = -0.1  # dBFS


def criterion(experiment: Experiment) -> Hearing:
    """The experiment's own, or else ASHA's for adults."""
    return experiment.hearing or Hearing(max_level=25, frequencies=(1000, 2000, 4000))


@dataclass(frozen=True)
class HearingScale:
    output: Output
    retspl: Retspl

    def sound(self, ear: Ear, frequency: float, level: float) -> Sound:
        return tone(ear, frequency, level + self.retspl.levels[frequency], TONE, self.output.rate)

    @cached_property
    def reach(self) -> Reach:
        """At each frequency that has a RETSPL and a calibration, and room for an audiogram."""
        calibration, reach = self.output.calibration, {}
        first, last = calibration.span
        for ear in EARS:
            for frequency, zero in self.retspl.levels.items():
                full_scale = calibration.full_scale_at(ear, frequency)
                lowest = max(_LOWEST, full_scale + _FAINTEST - zero)
                highest = min(_HIGHEST, min(self.output.ceiling, full_scale + _LOUDEST) - zero)
                if first <= frequency <= last and highest - lowest >= STEP:
                    reach[ear, frequency] = lowest, highest
        return reach

    def audiogram_frequencies(self, hearing: Hearing) -> list[float]:
        octaves = (f for f in _OCTAVES if all((ear, f) in self.reach for ear in EARS))
        return sorted({*hearing.frequencies, *octaves})

    def check(self, hearing: Hearing) -> None:
        """Refuse a criterion that this rig cannot test."""
        first, last = self.output.calibration.span
        for frequency in hearing.frequencies:
            if frequency not in self.retspl.levels:
                raise EarbenchError(
                    f"this table has no value for {frequency:g} Hz, and none is guessed",
                    file=self.retspl.file,
                    remedy=f"Add it from the earphone's data sheet. {ENTER_INSTEAD}",
                )
            if not first <= frequency <= last:
                raise EarbenchError(
                    f"the screen needs {frequency:g} Hz, and the rig is calibrated from "
                    f"{first:g} to {last:g} Hz",
                    remedy="Calibrate more frequencies.",
                )
            for ear in EARS:
                lowest, highest = self.reach.get((ear, frequency), (math.inf, 0))
                if not lowest <= hearing.max_level <= highest:
                    raise EarbenchError(
                        f"this rig cannot play {hearing.max_level:g} dB HL at {frequency:g} Hz",
                        remedy="Check max_level in the rig file, or change the amplifier's volume "
                        "and calibrate again.",
                    )


def last_screen(log: Log) -> Screened | None:
    return next((each for each in reversed(log.all(Screened)) if not each.stopped), None)


def judge(screen: Screened | None, hearing: Hearing) -> tuple[Outcome, str]:
    """The outcome under this criterion, which may be newer than the screen, and its reason."""
    if screen is None:
        return "none", "there is no hearing screen"
    if not screen.reliable:
        return "unreliable", (
            "the presses did not follow the tones, with "
            f"{screen.false_alarms} false alarms in {len(screen.tones)} gaps"
        )
    found = {(level.ear, level.frequency_hz): level for level in screen.levels}
    limit, missed, unknown = hearing.max_level, [], []
    for ear in EARS:
        for frequency in hearing.frequencies:
            place = f"{frequency:g} Hz {ear}"
            level = found.get((ear, frequency))
            if level and level.heard and level.level_db_hl <= limit:
                continue
            # A pass at a higher level does not say where the threshold lies, and an audiogram does.
            if level and (screen.method != "screen" if level.heard else level.level_db_hl >= limit):
                missed.append(place)
            else:
                unknown.append(place)
    if missed:
        return "failed", f"the threshold is above {limit:g} dB HL at {', '.join(missed)}"
    if unknown:
        return "incomplete", f"{limit:g} dB HL was not tested at {', '.join(unknown)}"
    return "passed", f"both ears hear {limit:g} dB HL at every frequency of the screen"


def require_hearing(experiment: Experiment, listener: str, log: Log | None) -> None:
    if experiment.hearing is None:
        return
    outcome, reason = judge(last_screen(log) if log else None, experiment.hearing)
    if outcome == "passed":
        return
    remedy = f"Run `earbench screen {experiment.name} {listener} --rig RIG`. {ENTER_INSTEAD}"
    if outcome == "failed":
        remedy = "If the fit of the headphones or noise was to blame, run `earbench screen` again."
    cause = f"{listener} has not passed the hearing screen that the experiment asks for: {reason}"
    raise EarbenchError(cause, remedy=remedy)


def describe_level(level: HearingLevel, method: str) -> str:
    if method == "screen":
        found = f"{level.level_db_hl:g} dB HL {'heard' if level.heard else 'NOT heard'}"
    else:
        found = f"{'' if level.heard else 'above '}{level.level_db_hl:g} dB HL"
    if level.midpoint_db_hl is not None:
        found += f" (heard half the time at about {level.midpoint_db_hl:z.0f})"
    return f"{level.ear:5} {level.frequency_hz:6g} Hz: {found}"


def describe_screen(listener: str, screen: Screened, hearing: Hearing) -> Iterator[str]:
    outcome, reason = judge(screen, hearing)
    if screen.method == "audiometer":  # So that a slip in typing shows.
        yield from (describe_level(level, screen.method) for level in screen.levels)
    yield f"{listener}: {outcome.upper()}: {reason}."
    if screen.method == "audiometer":
        return
    if screen.reliable:
        yield f"False alarms: {screen.false_alarms} in {len(screen.tones)} gaps."
    else:
        yield "Explain the task again, and repeat the screen."
    if any(level.level_db_hl >= 40 for level in screen.levels):
        yield "There is no masking, so from 40 dB HL up the other ear may be the one that hears."
    yield RESEARCH_ONLY
