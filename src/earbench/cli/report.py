from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import (
    Columns,
    DataFile,
    ExperimentName,
    Seed,
    Simulated,
    Where,
    Withdrawn,
    pairs,
)
from earbench.cli._output import not_converged, print_origin, print_paragraph, working

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    data: DataFile = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="HTML", help="Write here, not in results/."),
    ] = None,
    column: Columns = None,
    where: Where = None,
    simulated: Simulated = False,
    withdrawn: Withdrawn = False,
    seed: Seed = 0,
) -> None:
    """Write the whole analysis as one HTML file, with figures as PDF and tables as CSV."""
    from earbench.report.write import write_report

    with working("Writing the report"):
        report = write_report(
            experiment,
            data,
            output=output,
            seed=seed,
            simulated=simulated,
            withdrawn=withdrawn,
            columns=pairs(column, "--column"),
            where=pairs(where, "--where"),
        )
    print_origin(report.fit.origin)
    for paragraph in [*report.warnings, *report.fit.summary()]:
        print_paragraph(paragraph)
    print(f"\nThe report is {report.path}\nIts figures and tables are in {report.folder}")
    if not report.fit.converged:
        raise not_converged()
