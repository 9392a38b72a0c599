"""The frame of the report, which every kind of model shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from earbench.analysis.fitting import Data, load_data
from earbench.analysis.quality import data_quality
from earbench.analysis.result import Fit
from earbench.core.errors import EarbenchError
from earbench.core.files import check_replaceable, write_whole
from earbench.core.version import __version__
from earbench.design import Experiment
from earbench.report import data_quality as quality_section
from earbench.report.logbook import read_logbook
from earbench.report.methods import methods_paragraph
from earbench.report.page import SIGNATURE, Page
from earbench.report.parts import Heading
from earbench.report.wording import joined
from earbench.store.bundle import Bundle
from earbench.store.records import now

_NOT_CONVERGED = "The fit did not converge, so none of its numbers can be trusted."
_WITHOUT_LOGS = (
    "The data came as a table, without logs. The paragraph below describes the experiment file, "
    "so check that the data were collected that way, and add the apparatus."
)


@dataclass(frozen=True)
class Report:
    path: Path
    folder: Path
    """Where the figures and tables are."""
    fit: Fit
    warnings: list[str]
    """What the top of the page warns of, such as an unfinished study."""


def write_report(
    experiment: Experiment | str | Path,
    data: pd.DataFrame | str | Path | None = None,
    *,
    output: str | Path | None = None,
    seed: int = 0,
    simulated: bool = False,
    withdrawn: bool = False,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
) -> Report:
    """Fit as `fit` does, and write one HTML file, with a folder of figures and tables beside it.

    >>> write_report("perceptual-anchors", simulated=True).path.name
    'report.html'
    """
    loaded = load_data(
        experiment, data, simulated=simulated, withdrawn=withdrawn, columns=columns, where=where
    )
    file = None if data is None or isinstance(data, pd.DataFrame) else Path(data)
    path = Path(output) if output else _usual_path(loaded, file)
    if path.suffix.casefold() not in (".html", ".htm"):
        cause = "a report is an HTML file"
        raise EarbenchError(cause, file=path, remedy="Give a name that ends in .html.")
    check_replaceable(path, SIGNATURE)
    bundle = Bundle(path.with_name(f"{path.stem}-files"), "report")
    if file and bundle.folder.resolve() in file.resolve().parents:
        cause = "this table is in the folder that the report would replace"
        raise EarbenchError(cause, file=file, remedy="Choose another name with -o.")

    fit = loaded.fit(seed)
    source = loaded.study.folder.as_posix() if loaded.study else file.name if file else "a table"
    if where:
        source += f", where {joined(f'{name} is {value}' for name, value in where.items())}"
    facts = (
        f"Data from {source}. Written on {now():%Y-%m-%d} by earbench {__version__}, with seed "
        f"{seed}. Figures and tables are saved in {bundle.folder.name}/."
    )
    page = _compose(fit, loaded)
    bundle.write(page.files)
    write_whole(path, page.html(loaded.experiment.title, facts))
    return Report(path, bundle.folder, fit, page.warnings)


def _usual_path(data: Data, file: Path | None) -> Path:
    """A table's report stays out of the study's folder, where it would pass for the study's."""
    if data.study:
        return data.study.folder / "report.html"
    return Path("results", f"{data.experiment.name}-{file.stem if file else 'table'}.html")


def _compose(fit: Fit, data: Data) -> Page:
    experiment = data.experiment
    model = experiment.model.counterpart("earbench.report")
    quality = data_quality(data.table, experiment)
    listeners = set(quality.listeners.index)
    book = read_logbook(data.study, listeners) if data.study else None
    warnings = [_NOT_CONVERGED] * (not fit.converged) + [*quality_section.warnings(quality, book)]
    page = Page(fit.origin, warnings)
    page.add([Heading("Result"), *fit.summary()])
    page.add(model.contents(fit))
    page.add(quality_section.contents(quality, book, experiment))
    page.add([Heading("Methods"), *[_WITHOUT_LOGS] * (book is None)])
    analysis = model.methods(fit)
    page.add([methods_paragraph(experiment, book, fit.origin, len(listeners), analysis)])
    return page
