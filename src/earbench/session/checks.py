"""A rig check's tones and meter reading, and what stored checks mean for a listener's session."""

import math

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Ear
from earbench.design.rig import RigFile
from earbench.session.meter import Technician, meter_reading
from earbench.session.output import Codes, Output
from earbench.session.preflight import calibrated_output
from earbench.session.tones import TEST_LEVEL, sustained, tone
from earbench.store.calibration import Calibration
from earbench.store.check import Check, Finding
from earbench.store.records import now

LOOPBACK = "loopback"
"""The first word of each test that needs the cable."""
METER_TOLERANCE = 2.0  # dB, which leaves room for seating the earphone anew.

_METER = "{} meter reading"


def check_tone(output: Output, wanted: int = 1000) -> tuple[int, float]:
    """The frequency nearest to this one, and the level nearest to 70 dB SPL, that can play."""
    low, high = output.calibration.span
    frequency = min(max(wanted, math.ceil(low)), math.floor(high))
    full_scale = min(output.calibration.full_scale_at(ear, frequency) for ear in EARS)
    return frequency, min(TEST_LEVEL, output.ceiling, math.floor(full_scale - 0.1))


def side_tone(output: Output, ear: Ear) -> Codes:
    frequency, level = check_tone(output)
    return output.codes(tone(ear, frequency, level - 10, 0.6, output.rate))


def check_meter(output: Output, ear: Ear, technician: Technician) -> Finding | None:
    """None if there is no meter at hand. A reading that is off counts once it is typed again."""
    question = f"Put the {ear.upper()} earphone on the coupler and press Enter, or type `skip`"
    if technician.ask(question).casefold() == "skip":
        return None
    (frequency, level), doubted = check_tone(output), False
    codes = sustained(output, ear, frequency, level)
    while True:
        measured = meter_reading(technician.ask(f"{ear} {frequency} Hz. Reading in dB SPL", codes))
        if measured is None:
            technician.say("Type the meter's reading, such as 65.2.")
        elif (passed := abs(measured - level) <= METER_TOLERANCE) or doubted:
            return Finding(
                test=_METER.format(ear),
                passed=passed,
                detail=f"{measured:g} dB SPL, where {level:g} ± {METER_TOLERANCE:g} is due",
                remedy="Put the volume back where it was, or calibrate again.",
            )
        else:
            technician.say("That is not the calibrated level. Reseat the earphone, and read again.")
            doubted = True


def meter_ear(earlier: list[Check]) -> Ear:
    """An ear whose reading has failed, or else the one that was read longer ago."""
    latest = {f.test: (f.passed, n) for n, check in enumerate(earlier) for f in check.findings}
    return min(EARS, key=lambda ear: latest.get(_METER.format(ear), (True, -1)))


def reference_gain(earlier: list[Check]) -> dict[Ear, float]:
    """That of the first sound loopback. Mending a faulty one, such as by its gain, is no drift."""
    sound = (c for c in earlier if not any(f.test.startswith(LOOPBACK) for f in c.failures))
    return next((check.loopback_gain for check in sound if check.loopback_gain), {})


def checks_under(rig: RigFile, calibration: Calibration) -> list[Check]:
    """Oldest first."""
    history = Check.history(rig.records, "check")
    return [check for check in history if check.calibrated == calibration.time]


def checked_output(rig: RigFile) -> Output:
    """The output for a listener. A test that has failed bars it until that test passes."""
    output = calibrated_output(rig)
    checks = checks_under(rig, output.calibration)
    again = f"`earbench check {rig.path}`"
    latest = {finding.test: (check, finding) for check in checks for finding in check.findings}
    for test, (check, finding) in latest.items():
        if not finding.passed and (rig.rig.loopback or not test.startswith(LOOPBACK)):
            cause = f"the check of {check.time:%Y-%m-%d} failed ({test}: {finding.detail})"
            raise EarbenchError(cause, file=rig.path, remedy=f"{finding.remedy} Then run {again}.")
    today = (check for check in checks if check.time.astimezone().date() == now().date())
    if rig.rig.daily_check and not any(check.complete for check in today):
        cause = "this rig needs a check each day, and has not passed one today"
        raise EarbenchError(cause, file=rig.path, remedy=f"Run {again}.")
    return output
