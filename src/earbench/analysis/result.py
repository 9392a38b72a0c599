"""What the fit of any kind of model gives to the command line and the report."""

from typing import Any, Protocol

import pandas as pd

from earbench.store.tables import Table

NOT_CONVERGED = "THE FIT DID NOT CONVERGE, so its numbers must not be reported"
MOST_SPOKEN = 12  # A summary leaves more results than this to the tables.
_ORIGINS = ("real", "simulated", "demo")


class Fit(Protocol):
    """The module of a model kind in this package has `fit(table, experiment, *, seed)`.

    It takes a `Table` of trials and returns one of these.
    """

    @property
    def origin(self) -> str:
        """Real, simulated or demo: see `origin_of`."""

    @property
    def converged(self) -> bool:
        """False makes `earbench fit` say so and exit with an error."""

    def summary(self) -> list[str]:
        """The result in plain words, one paragraph an item."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables to print, by title. Their indexes are not shown."""

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints, to which the command adds `origin` and `converged`."""


def origin_of(table: Table) -> str:
    """The mark that an exported table carries. A table from elsewhere counts as real."""
    if not table.has("origin"):
        return "real"
    # A foreign table may use this name for something else.
    marks = {str(text).casefold() for text in set(table.text("origin"))} & set(_ORIGINS)
    if len(marks) > 1:
        cause = f"the table mixes {' and '.join(sorted(marks))} trials"
        remedy = f"Analyse one kind at a time, as with --where origin={min(marks)}."
        raise table.error(None, "origin", cause, remedy)
    return marks.pop() if marks else "real"
