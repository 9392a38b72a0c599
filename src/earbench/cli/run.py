from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, ListenerId, RigOption

PANEL = "Technician"


def command(
    experiment: ExperimentName,
    listener: ListenerId,
    rig: RigOption,
    new: Annotated[bool, typer.Option("--new", help="Enrol this ID as a new listener.")] = False,
) -> None:
    """Run a session in the booth, or resume one where it stopped."""
    from earbench.design import load_experiment
    from earbench.design.rig import load_rig
    from earbench.lab.visit import run_visit

    run_visit(load_experiment(experiment), listener, load_rig(rig), new=new)
