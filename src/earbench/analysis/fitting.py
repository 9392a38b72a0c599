"""Fitting the model that an experiment file names, to its logs or to a table."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from earbench.analysis.result import NOT_CONVERGED, Fit
from earbench.core.errors import EarbenchError
from earbench.design import Experiment, load_experiment
from earbench.store.study import Study
from earbench.store.tables import Table, read_table


@dataclass(frozen=True)
class Data:
    """Trials that are ready to be fitted."""

    experiment: Experiment
    """With a study, its frozen protocol and the model that the experiment file names now."""
    table: Table
    study: Study | None
    """Where the logs are, unless the trials came as a table."""

    def fit(self, seed: int) -> Fit:
        analysis = self.experiment.model.counterpart("earbench.analysis")
        result: Fit = analysis.fit(self.table, self.experiment, seed=seed)
        return result


def fit(
    experiment: Experiment | str | Path,
    data: pd.DataFrame | str | Path | None = None,
    *,
    seed: int = 0,
    simulated: bool = False,
    withdrawn: bool = False,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
) -> Fit:
    """Fit the experiment's model to `data`, a DataFrame or a CSV file, or else to its logs.

    `columns` maps our column names to the table's, and `where` keeps the rows with those values.

    >>> result = fit("perceptual-anchors", simulated=True)
    >>> result.contrasts.loc["d", ["mean", "bayes_factor"]]
    """
    result = load_data(
        experiment, data, simulated=simulated, withdrawn=withdrawn, columns=columns, where=where
    ).fit(seed)
    if not result.converged:
        warnings.warn(NOT_CONVERGED, RuntimeWarning, stacklevel=2)
    return result


def load_data(
    experiment: Experiment | str | Path,
    data: pd.DataFrame | str | Path | None,
    *,
    simulated: bool = False,
    withdrawn: bool = False,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, str] | None = None,
) -> Data:
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    if data is not None and (simulated or withdrawn):
        raise EarbenchError(
            "--simulated and --include-withdrawn choose among logs, but a table is read whole",
            remedy="Leave them out, or leave out --data.",
        )
    study = None
    if data is None:
        from earbench.analysis.trials import load_trials

        logged = load_trials(experiment, simulated=simulated, withdrawn=withdrawn)
        experiment, data, study = logged.experiment, logged.table, logged.study
    if isinstance(data, pd.DataFrame):
        table = Table.from_frame(data).rename(columns or {})
    else:
        expect = ["listener", *experiment.factors, "delta", "response", "correct"]
        table = read_table(Path(data), expect=expect, columns=columns or {})
    return Data(experiment, table.where(where or {}), study)
