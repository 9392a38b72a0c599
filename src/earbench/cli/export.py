import sys
from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, Simulated, Withdrawn

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    simulated: Simulated = False,
    withdrawn: Withdrawn = False,
    practice: Annotated[bool, typer.Option("--practice", help="The practice trials.")] = False,
) -> None:
    """Write the trial table, one row per answered trial."""
    from earbench.analysis.trials import trials
    from earbench.core.files import check_replaceable, write_whole
    from earbench.store.tables import write_csv

    text = write_csv(
        trials(experiment, simulated=simulated, withdrawn=withdrawn, practice=practice)
    )
    if output:
        check_replaceable(output, text.partition("\n")[0].encode())
        write_whole(output, text.encode("utf-8-sig"))
    else:
        sys.stdout.write(text)
