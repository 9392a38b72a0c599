import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, Simulated, Withdrawn
from earbench.core.errors import EarbenchError

PANEL = "Researcher"
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".tsv")


class Format(StrEnum):
    CSV = "csv"
    BIDS = "bids"


def command(
    experiment: ExperimentName,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="One table, or a BIDS folder.")
    ] = Format.CSV,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write here. A CSV file gets a data dictionary too."),
    ] = None,
    simulated: Simulated = False,
    withdrawn: Withdrawn = False,
    practice: Annotated[bool, typer.Option("--practice", help="The practice trials.")] = False,
) -> None:
    """Write the trial table, one row per answered trial, to standard output or to files."""
    from earbench.analysis.bids import bids_files
    from earbench.analysis.dictionary import dictionary
    from earbench.analysis.trials import kept_logs, trial_table
    from earbench.core.files import check_replaceable, write_whole
    from earbench.design.frozen import find_study, frozen_versions
    from earbench.store.bundle import Bundle
    from earbench.store.tables import write_csv

    if form is Format.CSV and output and output.suffix.casefold() in _OTHER_FORMATS:
        cause = "the table is comma-separated text, which this name would hide"
        raise EarbenchError(cause, file=output, remedy="Give a name that ends in .csv.")
    study = find_study(experiment, simulated=simulated)
    versions = frozen_versions(study)
    table = trial_table(versions, kept_logs(study, withdrawn=withdrawn), practice=practice)
    if form is Format.BIDS:
        folder = output or study.results / f"{study.folder.name}{'.practice' * practice}.bids"
        Bundle(folder, "BIDS export").write(bids_files(study, versions, table, practice=practice))
        written = [folder]
    elif output:
        beside = output.parent / f"{output.stem}.dictionary.csv"
        texts = {
            output: write_csv(table),
            beside: write_csv(dictionary(versions, table.columns, study.origin)),
        }
        for path, text in texts.items():
            check_replaceable(path, text.partition("\n")[0].encode())
        for path, text in texts.items():
            write_whole(path, text.encode("utf-8-sig"))
        written = list(texts)
    else:
        sys.stdout.write(write_csv(table))
        return
    what = f"{len(table):,}{' SIMULATED' * simulated} trials"
    print(f"Wrote {what}: {' and '.join(map(str, written))}", file=sys.stderr)
