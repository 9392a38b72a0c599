from typing import Annotated

import typer

from earbench.cli._options import (
    AsJson,
    Columns,
    DataFile,
    Seed,
    Simulated,
    Where,
    Withdrawn,
    pairs,
)
from earbench.cli._output import (
    not_converged,
    print_json,
    print_origin,
    print_paragraph,
    print_table,
    working,
)
from earbench.core.errors import EarbenchError

PANEL = "Researcher"


def command(
    experiments: Annotated[
        list[str],
        typer.Argument(
            metavar="EXPERIMENT OTHER...",
            help="The study's experiment, then copies of it with other `model` sections.",
        ),
    ],
    data: DataFile = None,
    column: Columns = None,
    where: Where = None,
    simulated: Simulated = False,
    withdrawn: Withdrawn = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit several models to the same trials, and rank them by PSIS-LOO."""
    from dataclasses import replace

    from earbench.analysis.comparison import compare, verdicts
    from earbench.analysis.fitting import load_data
    from earbench.design import load_experiment
    from earbench.design.frozen import with_model_of

    loaded = {name: load_experiment(name) for name in experiments}
    if len(loaded) < 2:
        raise EarbenchError(
            "there is only one model",
            remedy="Copy the experiment file, change its `model` section, and name both.",
        )
    trials = load_data(
        loaded[experiments[0]],
        data,
        simulated=simulated,
        withdrawn=withdrawn,
        columns=pairs(column, "--column"),
        where=pairs(where, "--where"),
    )
    variants = {name: with_model_of(trials.experiment, each) for name, each in loaded.items()}
    with working("Fitting"):
        fits = {name: replace(trials, experiment=each).fit(seed) for name, each in variants.items()}
        ranking, origin = compare(fits), fits[experiments[0]].origin
    print_origin(origin, as_json=as_json)
    if as_json:
        print_json({"origin": origin, "models": ranking.reset_index().to_dict("records")})
    else:
        shown = ranking.drop(columns="converged").rename(columns=lambda n: n.replace("_", " "))
        print_table("Prediction of left-out trials, in nats", shown.reset_index())
        for sentence in verdicts(ranking):
            print_paragraph(sentence)
    if failed := [name for name, fit in fits.items() if not fit.converged]:
        raise not_converged(failed[0])
