"""Printing results. Users' text is never read as markup or as a terminal's control codes."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Real
from typing import TYPE_CHECKING, Any

from earbench.core.errors import EarbenchError, printable

if TYPE_CHECKING:
    import pandas as pd

    from earbench.analysis.result import Fit


def print_json(result: Mapping[str, Any]) -> None:
    """One object on standard output. NaN and infinities, which JSON lacks, become null."""
    plain = json.loads(json.dumps(result), parse_constant=lambda _: None)
    print(json.dumps(plain, indent=2, ensure_ascii=False))


def print_table(title: str, frame: "pd.DataFrame") -> None:
    """Without its index, and with floats to three significant figures."""
    print_rows(title, list(frame.columns), list(frame.itertuples(index=False)))


def print_rows(title: str, headings: Iterable[object], rows: Sequence[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(headings):
        numbers = all(isinstance(row[index], Real) for row in rows if index < len(row))
        table.add_column(_text(name), justify="right" if numbers else "left")
    for row in rows:
        table.add_row(*map(_text, row))
    # Wide, because a line that the terminal wraps is better than a number that is cut short.
    console = Console(markup=False, emoji=False, highlight=False, width=10_000)
    console.print(_text(title), style="bold")
    console.print(table)
    console.print()


def print_paragraph(text: str) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    console.print(_text(text), soft_wrap=not console.is_terminal)


def working(message: str) -> AbstractContextManager[object]:
    """A spinner on a terminal, for work that can take minutes."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(message)


def print_origin(origin: str, *, as_json: bool = False) -> None:
    if origin != "real":
        mark = f"{origin.upper()} data, not those of a real study.\n"
        print(mark, file=sys.stderr if as_json else sys.stdout)


def print_fit(fit: "Fit", *, as_json: bool = False) -> None:
    """Print a fit, and then raise an error if it did not converge."""
    with working("Summarising"):  # Bayes factors are computed only now.
        result = fit.as_json() if as_json else fit.tables()
    print_origin(fit.origin, as_json=as_json)
    if as_json:
        print_json({"origin": fit.origin, "converged": fit.converged, **result})
    else:
        for title, frame in result.items():
            print_table(title, frame)
        for paragraph in fit.summary():
            print_paragraph(paragraph)
    if not fit.converged:
        raise not_converged()


def not_converged(model: str | None = None) -> EarbenchError:
    from earbench.analysis.result import NOT_CONVERGED

    return EarbenchError(
        NOT_CONVERGED,
        file=model,
        remedy="Try another --seed, a simpler model or narrower priors.",
    )


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) > 999 else f"{value:.3g}"
    return re.sub(r"[\t\n]", " ", printable(str(value)))
