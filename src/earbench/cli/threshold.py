from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from earbench.cli._options import AsJson, Columns, Seed, Where, pairs
from earbench.cli._output import print_fit, working
from earbench.core.errors import EarbenchError

PANEL = "Researcher"


def _column(text: str) -> Any:
    return typer.Option(metavar="COL", help=text)


def command(
    data: Annotated[Path, typer.Argument(metavar="CSV", help="A table of trials or of counts.")],
    level: Annotated[str, _column("The stimulus level. Higher is easier.")],
    correct: Annotated[str, _column("1 or 0 for a trial, or the count of right answers.")],
    guess: Annotated[
        str,
        typer.Option(metavar="G", help="The proportion correct by chance, as 0.5 or 1/3, or free."),
    ],
    total: Annotated[str | None, _column("The count of trials.")] = None,
    incorrect: Annotated[str | None, _column("The count of errors, in place of --total.")] = None,
    by: Annotated[list[str] | None, _column("Fit a curve for each value. Repeatable.")] = None,
    pool: Annotated[
        str | None, _column("Fit a curve for each value, all from one population.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(
            metavar="P", help="The proportion correct at threshold.", show_default="halfway up"
        ),
    ] = None,
    curve: Annotated[
        Literal["normal", "logistic", "weibull"], typer.Option(case_sensitive=False)
    ] = "normal",
    scale: Annotated[
        Literal["linear", "log"] | None,
        typer.Option(
            case_sensitive=False, help="The curve's axis.", show_default="log for weibull only"
        ),
    ] = None,
    lapse: Annotated[
        float | None,
        typer.Option(metavar="L", help="The error rate at the top.", show_default="estimated"),
    ] = None,
    unsigned: Annotated[bool, typer.Option("--unsigned", help="Ignore the level's sign.")] = False,
    column: Columns = None,
    where: Where = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Fit psychometric functions to any table, and give their thresholds."""
    from earbench.analysis.psychometric_table import threshold

    with working("Fitting"):
        result = threshold(
            data,
            level=level,
            correct=correct,
            guess=_guess(guess),
            total=total,
            incorrect=incorrect,
            by=by or (),
            pool=pool,
            at=at,
            curve=curve,
            scale=scale,
            lapse=lapse,
            unsigned=unsigned,
            seed=seed,
            columns=pairs(column, "--column"),
            where=pairs(where, "--where"),
        )
    print_fit(result, as_json=as_json)


def _guess(text: str) -> float | Literal["free"]:
    if text.casefold() == "free":
        return "free"
    above, _, below = text.partition("/")
    try:
        return float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        remedy = "Write it like 0.5 or 1/3, or write free to estimate it."
        raise EarbenchError(f"--guess {text} is not a proportion", remedy=remedy) from None
