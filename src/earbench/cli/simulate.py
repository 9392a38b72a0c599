from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, Seed

PANEL = "Researcher"


def command(
    experiment: ExperimentName,
    listeners: Annotated[int, typer.Option(min=1, help="How many listeners.")] = 10,
    seed: Seed = 0,
) -> None:
    """Run simulated listeners through the experiment, into a folder of their own."""
    from earbench.simulation.study import simulate

    study = simulate(experiment, listeners, seed=seed)
    print(f"SIMULATED data of {listeners} listener(s) are in {study.folder}.")
    print(f"Analyse them with `earbench fit {experiment} --simulated`.")
