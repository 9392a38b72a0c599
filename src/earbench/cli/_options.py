"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from earbench.core.errors import EarbenchError

_RIG_HELP = "A rig file, or the name of one in configs/."

ExperimentName = Annotated[
    str,
    typer.Argument(
        metavar="EXPERIMENT",
        help="An experiment file, or a name in experiments/, or a bundled name.",
    ),
]
ListenerId = Annotated[str, typer.Argument(metavar="LISTENER", help="The listener's ID.")]
RigName = Annotated[str, typer.Argument(metavar="RIG", help=_RIG_HELP)]
RigOption = Annotated[str, typer.Option("--rig", metavar="RIG", help=_RIG_HELP)]
Simulated = Annotated[
    bool, typer.Option("--simulated", help="Read the simulated study, not the real one.")
]
Withdrawn = Annotated[
    bool, typer.Option("--include-withdrawn", help="Keep listeners who have withdrawn.")
]
DataFile = Annotated[
    Path | None, typer.Option("--data", metavar="CSV", help="Read this table, not the logs.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=THEIRS", help="Read their column under our name."),
]
Where = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="COL=VALUE", help="Keep only the rows with this value."),
]


def pairs(written: list[str] | None, option: str) -> dict[str, str]:
    """The values of an option such as --column or --where."""
    found: dict[str, str] = {}
    for text in written or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise EarbenchError(f"{option} {text} is not a pair", remedy="Write it as NAME=VALUE.")
        if found.setdefault(name, value) != value:
            raise EarbenchError(f"{option} gives '{name}' two values", remedy="Keep one.")
    return found
