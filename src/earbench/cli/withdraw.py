from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, ListenerId

PANEL = "Technician"


def command(
    experiment: ExperimentName,
    listener: ListenerId,
    reason: Annotated[str, typer.Option(help="Why. It is stored in the listener's log.")],
) -> None:
    """Withdraw a listener for good: keep their data, leave it out of analyses, free their slot."""
    from earbench.design.frozen import find_study
    from earbench.session.listeners import withdraw

    log = withdraw(find_study(experiment), listener, reason)
    print(f"{log.listener} has withdrawn. Their {len(log.trials):,} trials stay in {log.path}.")
    if log.enrolment:
        print(f"Analyses leave them out, and slot {log.enrolment.slot} is free for a new listener.")
