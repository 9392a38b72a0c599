from typing import Annotated

import typer

from earbench.cli._options import ExperimentName
from earbench.cli._output import print_paragraph

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    reason: Annotated[str, typer.Option(help="Why. It is stored, and shown in the report.")],
) -> None:
    """Record a deliberate change to the protocol of a study that has begun."""
    from earbench.design import load_experiment
    from earbench.design.frozen import amend
    from earbench.store.study import Study

    protocol = load_experiment(experiment)
    version, changes = amend(Study(protocol.name), protocol, reason)
    print(f"The protocol is now at version {version}:")
    for change in changes:
        print_paragraph(f"  {change}")
    print("It applies from each listener's next session. Every trial keeps its version.")
