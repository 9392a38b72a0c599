from typing import Annotated

import typer

from earbench.cli._options import ExperimentName
from earbench.core.errors import printable

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    rig: Annotated[
        str | None,
        typer.Option("--rig", metavar="RIG", help="Check that this rig can play every trial."),
    ] = None,
) -> None:
    """Show the blocks, trials, duration and highest level, without sound."""
    from earbench.design import load_experiment
    from earbench.design.rig import load_rig
    from earbench.session.plan import describe_plan

    lines = describe_plan(load_experiment(experiment), load_rig(rig) if rig else None)
    print(printable("\n".join(lines)))
