"""Matching a table's column to the levels of a factor."""

from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earbench.core.errors import suggest
from earbench.core.units import parse_quantity
from earbench.design.factors import Factor
from earbench.store.tables import Table


def level_numbers(table: Table, name: str, factor: Factor) -> NDArray[np.int64]:
    """Each row's place in `factor.values`."""
    cells: list[str | float]
    known: list[str | float]
    if isinstance(factor.values[0], str):
        cells = [cell.casefold() for cell in table.text(name)]
        known = [str(value).casefold() for value in factor.values]
    else:
        unit = ""
        with suppress(ValueError):
            unit = parse_quantity(factor.labels[0])[1]
        cells, known = table.numbers(name, unit=unit).tolist(), factor.values
    places = pd.Index(known).get_indexer(pd.Index(cells))
    if (places < 0).any():
        row = int(places.argmin())
        cell = table.text(name)[row]
        cause = f"the experiment has no level '{cell}'"
        raise table.error(row, name, cause, suggest(cell, factor.labels))
    return places
