from earbench.cli._options import (
    AsJson,
    Columns,
    DataFile,
    ExperimentName,
    Seed,
    Simulated,
    Where,
    Withdrawn,
    pairs,
)
from earbench.cli._output import print_fit, working

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    data: DataFile = None,
    column: Columns = None,
    where: Where = None,
    simulated: Simulated = False,
    withdrawn: Withdrawn = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit the experiment's model to its logs, or to a table of trials."""
    from earbench.analysis.fitting import load_data

    trials = load_data(
        experiment,
        data,
        simulated=simulated,
        withdrawn=withdrawn,
        columns=pairs(column, "--column"),
        where=pairs(where, "--where"),
    )
    with working("Fitting"):
        result = trials.fit(seed)
    print_fit(result, as_json=as_json)
