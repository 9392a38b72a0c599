from typing import Annotated

import typer

from earbench.cli._options import RigName
from earbench.core.errors import EarbenchError

PANEL = "Technician"


def command(
    rig: RigName,
    loopback: Annotated[
        bool, typer.Option("--loopback", help="Only the loopback cable's tests, which need nobody.")
    ] = False,
    seconds: Annotated[
        int, typer.Option(min=1, max=60, help="How long the loopback listens for dropouts.")
    ] = 10,
) -> None:
    """Check the keys, left and right, one level, and whatever a loopback cable shows."""
    from earbench.design.rig import load_rig
    from earbench.lab.check import run_check
    from earbench.session.checks import checked_output

    file = load_rig(rig)
    if failures := run_check(file, loopback_only=loopback, seconds=seconds).failures:
        raise EarbenchError(
            f"the check failed ({', '.join(finding.test for finding in failures)}), and no "
            "listener can be run until it passes",
            file=file.path,
            remedy=" ".join(finding.remedy for finding in failures),
        )
    if not loopback:
        checked_output(file)  # A meter reading that failed earlier may have been skipped now.
    print("The loopback's tests passed." if loopback else "The check passed.")
