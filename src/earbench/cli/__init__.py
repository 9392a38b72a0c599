"""The `earbench` command.

Each public module here is one command: a function `command` and the `PANEL` of the help that lists
it. A command imports its work inside that function, so that `--help` stays quick.
"""

import errno
import gc
import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated

import typer

from earbench.core.errors import EarbenchError
from earbench.core.version import __version__

_PANELS = ["Anyone", "Technician", "Researcher"]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"earbench {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Psychoacoustic experiments, from the calibrated sample to the posterior."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    names = [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    for name, module in sorted(modules.items(), key=lambda item: _PANELS.index(item[1].PANEL)):
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=name, rich_help_panel=module.PANEL)
        else:
            app.command(name, rich_help_panel=module.PANEL)(module.command)
    return app


def _explain(error: OSError) -> EarbenchError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "Free some disk space" if full else "Check the path and its permissions"
    return EarbenchError(
        error.strerror or str(error), file=error.filename, remedy=f"{remedy}, then try again."
    )


def main() -> None:
    # Our matrices are small: BLAS threads only add start-up time and fight other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Imports and logs make many objects and few cycles.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, or there is no console.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115, PTH123
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would not take Δ or accents.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper):  # Backspace can leave half of an accented letter.
        sys.stdin.reconfigure(errors="replace")
    try:
        build_app()(prog_name="earbench")
    except EarbenchError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {_explain(error)}")
