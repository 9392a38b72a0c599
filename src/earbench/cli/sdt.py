"""`earbench sdt`: a calculator for d′ and proportion correct."""

import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earbench.cli._options import AsJson

if TYPE_CHECKING:
    from earbench.sdt import Estimate

PANEL = "Researcher"
command = typer.Typer(
    help="Convert between d′ and performance in forced-choice tasks.", no_args_is_help=True
)

Paradigm = Annotated[
    str,
    typer.Argument(
        metavar="PARADIGM",
        help="yes-no, two-interval, m-afc, same-different, abx, oddity, 4iax or 4iax-modified.",
    ),
]
Strategy = Annotated[
    str | None,
    typer.Option(
        help="independent or differencing; in 4IAX also product or optimal. "
        "Needed for same-different, abx, oddity and 4iax."
    ),
]
Alternatives = Annotated[int | None, typer.Option("--m", help="The alternatives of m-afc.")]
Rove = Annotated[
    float, typer.Option(help="σR: the rove's standard deviation in units of the internal noise.")
]
Confidence = Annotated[float, typer.Option(help="The coverage of the interval.")]


@command.command()
def pc(
    paradigm: Paradigm,
    dprime: Annotated[float, typer.Option(help="The sounds' distance in units of the noise.")],
    strategy: Strategy = None,
    m: Alternatives = None,
    rove: Rove = 0.0,
) -> None:
    """Print the proportion correct of an unbiased observer."""
    from earbench import sdt

    print(f"{sdt.proportion_correct(paradigm, dprime, strategy=strategy, m=m, rove=rove):.8g}")


@command.command()
def dprime(
    paradigm: Paradigm,
    pc: Annotated[float, typer.Option(help="The proportion correct, from 0 to 1.")],
    strategy: Strategy = None,
    m: Alternatives = None,
    rove: Rove = 0.0,
) -> None:
    """Print the d′ that gives a proportion correct."""
    from earbench import sdt

    found = sdt.dprime(paradigm, pc, strategy=strategy, m=m, rove=rove)
    print(f"{found:.8g}")
    chance = sdt.proportion_correct(paradigm, 0, strategy=strategy, m=m)
    if math.isinf(found):
        _note("No finite d′ gives this score. `earbench sdt counts` gives an estimate and a bound.")
    elif pc < chance - 1e-12:
        outcome = "d′ is negative" if found else "no d′ gives it, and 0 is the nearest"
        _note(f"{pc:g} is below chance ({chance:.3g}), so {outcome}.")


@command.command()
def counts(
    paradigm: Paradigm,
    correct: Annotated[int, typer.Option(help="Trials answered correctly.")],
    total: Annotated[int, typer.Option(help="All trials.")],
    strategy: Strategy = None,
    m: Alternatives = None,
    rove: Rove = 0.0,
    confidence: Confidence = 0.95,
    as_json: AsJson = False,
) -> None:
    """Estimate d′, with an interval, from a count correct."""
    from earbench import sdt

    found = sdt.from_correct(
        paradigm, correct, total, strategy=strategy, m=m, rove=rove, confidence=confidence
    )
    _show({"dprime": found}, confidence, as_json, extreme=correct in (0, total))


@command.command()
def hits(
    paradigm: Paradigm,
    hits: Annotated[int, typer.Option(help="'Yes' (or 'different'), and right.")],
    misses: Annotated[int, typer.Option(help="'No' (or 'same'), and wrong.")],
    false_alarms: Annotated[int, typer.Option(help="'Yes', and wrong.")],
    correct_rejections: Annotated[int, typer.Option(help="'No', and right.")],
    strategy: Strategy = None,
    confidence: Confidence = 0.95,
    as_json: AsJson = False,
) -> None:
    """Estimate d′ and the criterion, with intervals, from hits and false alarms."""
    from earbench import sdt

    found = sdt.from_hits(
        paradigm,
        hits=hits,
        misses=misses,
        false_alarms=false_alarms,
        correct_rejections=correct_rejections,
        strategy=strategy,
        confidence=confidence,
    )
    extreme = 0 in (hits, misses, false_alarms, correct_rejections)
    _show(found._asdict(), confidence, as_json, extreme=extreme)


@command.command()
def paper(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the figures.")
    ] = Path("results/micheyl-messing-2006"),
) -> None:
    """Draw Figures 1 and 2 of Micheyl and Messing (2006), and print their Table 1."""
    from earbench.report.sdt_figures import save, table_1

    saved = save(output)
    print(table_1())
    for path in saved:
        _note(f"Wrote {path}")


def _show(found: dict[str, "Estimate"], confidence: float, as_json: bool, *, extreme: bool) -> None:
    if as_json:
        numbers = {
            name: {key: float(x) if math.isfinite(x) else None for key, x in one._asdict().items()}
            for name, one in found.items()
        }
        print(json.dumps({**numbers, "confidence": confidence}))
    else:
        for name, (value, low, high) in found.items():
            label = "d′" if name == "dprime" else name
            print(f"{label} {value:.3f} ({100 * confidence:g}% interval {low:.3f} to {high:.3f})")
    if extreme:
        _note(
            "A score of 0% or 100% was moved by up to half a trial. It bounds d′ on one side only."
        )


def _note(text: str) -> None:
    print(text, file=sys.stderr)
