"""Finding the separator, the header and the rows of a table's file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median_high
from sys import intern
from typing import NamedTuple

from earbench.core.errors import EarbenchError
from earbench.store._cells import NUMBER, column_keys

MAX_MEGABYTES = 100
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2000
_ROWS_SEARCHED = 60
_SEPARATORS = "\t;,"  # On a tie the first wins, since commas also stand in numbers and prose.
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
_SAVE_AS = "Save the table as 'CSV UTF-8'."

Row = tuple[int, list[str]]  # The line on which it starts, and its cells.


class Grid(NamedTuple):
    headings: list[str]
    columns: tuple[Sequence[str], ...]
    lines: list[int]
    separator: str


def read_grid(path: Path, expect: Sequence[str]) -> Grid:
    text = _read_text(path)
    separators = _SEPARATORS
    if declared := _SEPARATOR_LINE.match(text):
        text, separators = text[declared.end() :], declared[1]
    keys = {column_keys(name)[0] for name in expect if not name.isdecimal()}
    tops = {separator: _top(path, text, separator) for separator in separators}
    separator = max(tops, key=lambda separator: _plausibility(tops[separator], keys))
    rows = _rows(path, text, separator)
    top = list(islice(_rows(path, text, separator), _ROWS_SEARCHED))
    if not top:
        raise EarbenchError("the file is empty", file=path, remedy="Check that it was saved.")
    if max(len(cells) for _, cells in top) > MAX_COLUMNS:
        raise _too_large(path, f"{MAX_COLUMNS:,} columns")
    start = _find_header(path, top, keys)
    header = top[start][1]
    width = _extent(header)
    if _is_data(header) and not _expected(header, keys):
        header = []
        width = median_high(_extent(cells) for _, cells in top[start:])
    else:
        start += 1
    cells: list[str] = []
    lines: list[int] = []
    for line, row in islice(rows, start, None):
        if row == header:  # Files that were joined end to end repeat their header.
            continue
        if len(row) != width and (len(row) < width or _extent(row) > width):
            raise _wrong_width(path, line, _extent(row), width)
        cells.extend(map(intern, row[:width]))  # Most cells repeat, so this saves much memory.
        lines.append(line)
        if len(lines) > MAX_ROWS:
            raise _too_large(path, f"{MAX_ROWS:,} rows")
    if not lines:
        cause = "there are no rows under the header"
        raise EarbenchError(cause, file=path, remedy="Check that this is the right file.")
    if (first := cells[-width].strip()).casefold().rstrip(":") in _SUMMARIES:
        cause, place = f"the last row is a summary ('{first}'), not data", f"line {lines[-1]}"
        raise EarbenchError(cause, file=path, place=place, remedy="Remove it.")
    headings = [(header[i].strip() if header else "") or str(i + 1) for i in range(width)]
    return Grid(headings, tuple(cells[i::width] for i in range(width)), lines, separator)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        cause = error.strerror or "cannot be read"
        raise EarbenchError(cause, file=path, remedy="Check the path.") from None
    if len(data) > MAX_MEGABYTES * 10**6:
        raise _too_large(path, f"{MAX_MEGABYTES} MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = "this is not UTF-8 text"
        raise EarbenchError(cause, file=path, place=f"line {line}", remedy=_SAVE_AS) from None


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"the row cannot be split into cells ({error})"
        remedy = "Check its quotation marks."
        raise EarbenchError(cause, file=path, place=f"line {line}", remedy=remedy) from None


def _top(path: Path, text: str, separator: str) -> list[Row]:
    """The first rows, as far as this separator can split them."""
    rows: list[Row] = []
    with suppress(EarbenchError):
        rows.extend(islice(_rows(path, text[:1_000_000], separator), _ROWS_SEARCHED))
    return rows


def _plausibility(top: list[Row], keys: set[str]) -> tuple[int, float]:
    """The expected names that a separator brings out, and the share of rows split alike."""
    widths = Counter(len(cells) for _, cells in top if len(cells) > 1)
    found = max((_expected(cells, keys) for _, cells in top), default=0)
    return found, max(widths.values()) / len(top) if widths else 0


def _find_header(path: Path, top: list[Row], keys: set[str]) -> int:
    """The row with most expected names, or else the first that is as wide as the table."""
    usual = median_high(_extent(cells) for _, cells in top)
    start = max(
        range(len(top)), key=lambda i: (_expected(top[i][1], keys), _extent(top[i][1]) >= usual)
    )
    for line, cells in top[:start]:
        numeric = [bool(NUMBER.fullmatch(cell.strip())) for cell in cells if cell.strip()]
        # A title may hold a number too ("Booth, 2"), but it is seldom as wide as the table.
        if (all(numeric) and len(numeric) > 1) or (any(numeric) and len(numeric) >= usual):
            cause = f"this looks like data, but the table starts on line {top[start][0]}"
            remedy = "Move it into the table, or remove it."
            raise EarbenchError(cause, file=path, place=f"line {line}", remedy=remedy)
    return start


def _expected(cells: list[str], keys: set[str]) -> int:
    return len(keys & {key for cell in cells for key in column_keys(cell)}) if keys else 0


def _extent(cells: list[str]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next(i for i in range(len(cells), 0, -1) if cells[i - 1].strip())


def _is_data(cells: list[str]) -> bool:
    """Whether at least half of the filled cells are numbers, as in no header or title."""
    numeric = [bool(NUMBER.fullmatch(cell.strip())) for cell in cells if cell.strip()]
    return 2 * sum(numeric) >= len(numeric)


def _wrong_width(path: Path, line: int, found: int, width: int) -> EarbenchError:
    cause = f"the row has {found} cell{'s' * (found != 1)}, but the table has {width} columns"
    remedy = (
        "Complete the row, or remove it."
        if found < width
        else "Look for a decimal comma, or for a column with no heading."
    )
    return EarbenchError(cause, file=path, place=f"line {line}", remedy=remedy)


def _too_large(path: Path, limit: str) -> EarbenchError:
    remedy = "Remove the rows or columns that you do not need."
    return EarbenchError(f"a table may have at most {limit}", file=path, remedy=remedy)
