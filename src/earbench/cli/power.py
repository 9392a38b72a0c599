import re
from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import AsJson, ExperimentName, Seed
from earbench.cli._output import print_json, print_origin, print_paragraph, print_table
from earbench.core.errors import EarbenchError

PANEL = "Researcher"
_USUAL_SIZES = "4,8,12,16"


def command(
    experiment: ExperimentName,
    listeners: Annotated[
        list[str] | None,
        typer.Option(metavar="N,N,...", help="The numbers to try.", show_default=_USUAL_SIZES),
    ] = None,
    studies: Annotated[int, typer.Option(min=1, help="Simulated studies of each size.")] = 20,
    decisive: Annotated[float, typer.Option(help="The Bayes factor that decides.")] = 10,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Write here, not in results/."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Processes.", show_default="all cores")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the chance of a decisive Bayes factor, and the HDI width, for several study sizes."""
    sizes = _sizes(",".join(listeners or [_USUAL_SIZES]))
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from earbench.design import load_experiment
    from earbench.report import power as figures
    from earbench.simulation.power import local_pool, power
    from earbench.store.bundle import Bundle

    loaded = load_experiment(experiment)
    bundle = Bundle(output or Path("results", f"{loaded.name}.power"), "power analysis")
    console, total = Console(stderr=True), len(sizes) * studies
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Simulating and fitting", total=total)

    def advance() -> None:
        bar.advance(task)
        done = int(bar.tasks[0].completed)
        if bar.disable and done % -(-total // 10) == 0:  # A cluster's log has no moving bar.
            console.print(f"Fitted {done} of {total} simulated studies.")

    with local_pool(workers) as pool, bar:
        result = power(
            loaded,
            sizes,
            studies=studies,
            decisive=decisive,
            seed=seed,
            executor=pool,
            progress=advance,
        )
    table = result.table
    bundle.write(figures.files(table, result.studies))
    print_origin("simulated", as_json=as_json)
    if as_json:
        rows = table.to_dict("records")
        print_json({"origin": "simulated", "folder": str(bundle.folder), "power": rows})
        return
    title = f"Studies with a Bayes factor beyond {decisive:g}, of {studies} (95% interval)"
    print_table(title, figures.printed(table))
    if failed := total - table.groupby("listeners").converged.first().sum():
        print_paragraph(f"{failed} of {total} fits did not converge, and count as undecided.")
    print_paragraph(
        "Effects are on the latent scale, and come from the experiment's `simulate` section. "
        f"The plot and the tables are in {bundle.folder}"
    )


def _sizes(written: str) -> set[int]:
    if not re.fullmatch(r"[,; ]*(\d{1,9}\b[,; ]*)+", written):
        cause = f"--listeners {written} is not a list of whole numbers"
        raise EarbenchError(cause, remedy=f"Write it like {_USUAL_SIZES}.")
    return set(map(int, re.findall(r"\d+", written)))
