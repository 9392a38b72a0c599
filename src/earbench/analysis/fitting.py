"""Fitting the model that an experiment file names, to its logs or to a table."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from earbench.analysis.result import Fit
from earbench.core.errors import EarbenchError
from earbench.design import Experiment, load_experiment
from earbench.store.tables import Table, read_table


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
    """Fit the experiment's model to `data`, a DataFrame or a CSV file, or else to its logs."""
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    if experiment.model is None:
        raise EarbenchError("the experiment names no model", remedy="Add a `model` section.")
    if data is None:
        from earbench.analysis.trials import load_trials

        study = load_trials(experiment, simulated=simulated, withdrawn=withdrawn)
        experiment, data = study.experiment, study.table
    analysis = experiment.model.counterpart("earbench.analysis")
    if isinstance(data, pd.DataFrame):
        table = Table.from_frame(data).rename(columns or {})
    else:
        expect = analysis.expected_columns(experiment)
        table = read_table(Path(data), expect=expect, columns=columns or {})
    result: Fit = analysis.fit(table.where(where or {}), experiment, seed=seed)
    return result
