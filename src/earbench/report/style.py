"""The look that all figures share."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import matplotlib as mpl
from cycler import cycler
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure

from earbench.core.version import __version__

Item = TypeVar("Item")

WIDTH = 7.0  # inches: the text of an A4 or Letter page.
# From Okabe and Ito's palette for colour-blind readers, without its faint yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#767676"
MARK_COLOUR = "#A3200F"

# Matplotlib's own font has no East Asian or Indic letters, which a listener's ID may have.
_WIDER_FONTS = (
    "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Noto Sans CJK JP",
)  # fmt: skip
_STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8.5,
    "font.size": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "earbench",
    "text.parse_math": False,  # A $ in a user's text stays a $.
    "xtick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.width": 0.6,
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made and saved inside this, which also shuts out the user's own matplotlibrc."""
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]
    with mpl.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        mpl.rcdefaults()
        mpl.rcParams.update({**_STYLE, "font.family": fonts})
        yield


def panels(
    rows: int = 1, columns: int = 1, *, height: float, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """A figure of this size in inches, and its axes as a 2-D array. `options` go to `subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def grid(count: int, *, across: int, row_height: float) -> tuple[Figure, list[Any]]:
    """A figure with this many panels, in reading order."""
    rows = -(-count // across)
    figure, axes = panels(rows, min(count, across), height=1.1 + row_height * rows)
    for unused in axes.flat[count:]:
        unused.set_axis_off()
    return figure, list(axes.flat[:count])


def series(index: int) -> dict[str, Any]:
    """A colour and a marker, so that series differ in black and white too."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def pages(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Runs of at most this many items, so that each figure fits on a page."""
    return [items[start : start + most] for start in range(0, len(items), most)]


def short(label: str, most: int = 20) -> str:
    """A user's label, cut in the middle if it would not fit beside a panel."""
    half = (most - 1) // 2
    return label if len(label) <= most else f"{label[:half]}…{label[-half:]}"


def finish(figure: Figure, origin: str) -> None:
    """Mark data that are not real, and give logarithmic axes labels that need no mathtext."""
    if origin != "real":
        figure.suptitle(
            f"{origin.upper()} DATA",
            x=0.99,
            y=None if figure.get_layout_engine() else 1 - 0.04 / figure.get_figheight(),
            ha="right",
            color=MARK_COLOUR,
            size=8,
            weight="bold",
        )
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
            low, high = sorted(axis.get_view_interval())
            if axis.get_scale() == "log" and high < 100 * low:
                axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
            axis.set_minor_formatter(ticker.NullFormatter())


def encode(figure: Figure, kind: str) -> bytes:
    """A figure as "svg", "pdf" or "png". The same figure gives the same bytes."""
    creator = f"earbench {__version__}"
    metadata = {
        "svg": {"Creator": creator, "Date": None},
        "pdf": {"Creator": creator, "CreationDate": None},
        "png": {"Software": creator},
    }
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=200, metadata=metadata[kind])
    figure.set_layout_engine(None)  # It is laid out now, and doing so again is slow.
    return file.getvalue()
