from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, ListenerId

PANEL = "Technician"


def command(
    experiment: ExperimentName,
    listener: ListenerId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The note, in quotes.")],
) -> None:
    """Add a note to a listener's log, even during a session."""
    from earbench.design.frozen import find_study
    from earbench.session.listeners import add_note

    print(f"The note is saved in {add_note(find_study(experiment), listener, text).path}.")
