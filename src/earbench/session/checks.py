"""A rig's stored checks, and what they mean for a listener's session."""

from earbench.core.errors import EarbenchError
from earbench.design.rig import RigFile
from earbench.session.output import Output
from earbench.session.preflight import calibrated_output
from earbench.store.calibration import Calibration
from earbench.store.check import Check
from earbench.store.records import now

LOOPBACK = "loopback"
"""The first word of each test that needs the cable."""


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
