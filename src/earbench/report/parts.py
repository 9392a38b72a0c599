"""What a report is made of."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plot:
    name: str
    """A word or two for the PDF file's name."""
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Listing:
    """A table. Its index is not shown, and the page rounds floats to three significant digits."""

    name: str
    """A word or two for the CSV file's name."""
    caption: str
    shown: pd.DataFrame | None
    """None for a table that is too long to read, and is only saved."""
    saved: pd.DataFrame | None = None
    """The numbers for the CSV file, if `shown` has them as text."""


Part = Heading | Plot | Listing | str
