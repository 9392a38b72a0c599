from pathlib import Path
from typing import Annotated

import typer

PANEL = "Anyone"


def command(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to make it.")] = Path(),
) -> None:
    """Make a lab folder with the bundled experiments and a rig file to fill in."""
    from earbench.design.folders import make_lab

    added = make_lab(folder)
    print(f"{folder.resolve()} is a lab folder. {added} files were added, and none was changed.")
    print("Next, in that folder: run `earbench devices`, and fill in configs/booth.yaml.")
