"""The one reader for tables that users bring, and the writer of those that they take away."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earbench.core.errors import EarbenchError, suggest
from earbench.store._cells import CellReader, column_keys, comparable
from earbench.store._grid import read_grid

if TYPE_CHECKING:
    import pandas as pd

# Text that a spreadsheet would run. Apostrophes before it are escaped too, so escaping reverses.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


@dataclass(frozen=True)
class Table:
    """Columns of text that remember their place in the file.

    A column is found whatever its letter case, accents and punctuation: `frequency_hz` and
    `frequency` both find "Frequency (Hz)". Rows are counted from 0; `lines` has their file lines.
    """

    names: tuple[str, ...]
    lines: NDArray[np.int64]
    file: Path | None
    _headings: tuple[str, ...]  # As written, for messages and for the units that they state.
    _columns: tuple[Sequence[str], ...]
    _separator: str = ","

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame") -> Self:
        """A frame as a table. Its `lines` are the rows' positions, from 1."""
        names = tuple(str(name).strip() for name in frame.columns)
        columns = tuple(
            # Equal cells share one string, or a large study would take several times the memory.
            list(map(sys.intern, map(str, column.astype(object).where(column.notna(), ""))))
            for _, column in frame.items()
        )
        return cls(names, np.arange(1, len(frame) + 1), None, names, columns)

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def text(self, name: str) -> list[str]:
        """A column's cells without the spaces around them. An empty cell is ""."""
        cells = self._columns[self._index(name)]
        clean = {cell: self._clean(cell) for cell in set(cells)}
        return [clean[cell] for cell in cells]

    def numbers(self, name: str, *, unit: str = "", empty: bool = False) -> NDArray[np.float64]:
        """A column's finite numbers. TRUE and FALSE are 1 and 0.

        With `unit`, such as "s" or "cents", a unit in a cell or in the heading is converted to
        it. Without, cells may share one unit, which is left off. `empty=True` lets a cell be
        empty (or NA, NaN, None), and gives NaN for it.
        """
        index = self._index(name)
        cells = self._columns[index]
        reader = CellReader(self._headings[index], cells, self._columns, self._separator, unit)
        values: dict[str, float] = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = reader.number(cell, empty=empty)
            except ValueError as error:
                raise self.error(cells.index(cell), name, str(error)) from None
        return np.array([values[cell] for cell in cells], dtype=float)

    def error(self, row: int | None, column: str, cause: str, remedy: str = "") -> EarbenchError:
        """An error that names a row's line (unless None) and a column (unless "")."""
        places = [] if row is None else [f"{'line' if self.file else 'row'} {self.lines[row]}"]
        if column:
            found = self._matches(column)
            places.append(f"column '{self._headings[found[0]] if found else column}'")
        return EarbenchError(cause, file=self.file, place=", ".join(places), remedy=remedy)

    def rename(self, columns: Mapping[str, str]) -> Self:
        """Give our names (the keys) to their columns (the values)."""
        chosen = [(ours, self._index(theirs)) for ours, theirs in columns.items()]
        replaced = {i for _, i in chosen} | {i for ours in columns for i in self._matches(ours)}
        chosen += [(name, i) for i, name in enumerate(self.names) if i not in replaced]
        chosen.sort(key=lambda pair: pair[1])
        return replace(
            self,
            names=tuple(name for name, _ in chosen),
            _headings=tuple(self._headings[i] for _, i in chosen),
            _columns=tuple(self._columns[i] for _, i in chosen),
        )

    def where(self, keep: Mapping[str, str] | ArrayLike) -> Self:
        """The rows that a mask marks, or else those that have each column's given value.

        A value matches in any letter case, or as a number. "*" matches any cell that is filled in.
        """
        if isinstance(keep, Mapping):
            table = self
            for name, value in keep.items():
                table = table.where(table._having(name, str(value)))
            return table
        mask = np.asarray(keep, dtype=bool)
        lines, kept = self.lines[mask], mask.tolist()
        columns = tuple(list(compress(column, kept)) for column in self._columns)
        return replace(self, lines=lines, _columns=columns)

    def _clean(self, cell: str) -> str:
        """Only a file has had its formulas escaped."""
        return _unescape(cell) if self.file else _tidy(cell)

    def _having(self, name: str, value: str) -> list[bool]:
        cells, wanted = self.text(name), comparable(self._clean(value))
        distinct = dict.fromkeys(cells)
        chosen = {c for c in distinct if (c if value == "*" else comparable(c) == wanted)}
        if not chosen:
            shown = ", ".join(cell[:40] for cell in list(distinct)[:10])
            raise self.error(None, name, f"no row has '{value}'", f"Its values include: {shown}.")
        return [cell in chosen for cell in cells]

    def _matches(self, name: str) -> list[int]:
        """The columns of this very name, or else those that differ only in spelling."""
        if name in self.names:
            return [i for i, own in enumerate(self.names) if own == name]
        key = column_keys(name)[0]
        return [i for i, own in enumerate(self.names) if key in column_keys(own)]

    def _index(self, name: str) -> int:
        found = self._matches(name)
        if not found:
            cause = f"there is no column '{name}'"
            shown = ", ".join(own[:40] for own in self.names[:40])
            hint = suggest(name, self.names)
            remedy = hint if hint.startswith("Did") else f"Add it. The columns are: {shown}."
            raise self.error(None, "", cause, remedy)
        if len(found) > 1:
            cause = f"columns {found[0] + 1} and {found[1] + 1} are both called '{name}'"
            raise self.error(None, "", cause, "Rename or remove one.")
        return found[0]


def read_table(
    path: Path | str, *, expect: Iterable[str] = (), columns: Mapping[str, str] | None = None
) -> Table:
    """Read a UTF-8 table whose cells are separated by commas, semicolons or tabs.

    `expect` has names that help to find the header under a title; they need not all be there.
    `columns` maps our names to theirs. A file with no header has columns "1", "2" and so on.
    """
    grid = read_grid(Path(path), [*expect, *(columns or {}).values()])
    names = tuple(map(_unescape, grid.headings))
    lines = np.array(grid.lines, dtype=np.int64)
    table = Table(names, lines, Path(path), names, grid.columns, grid.separator)
    return table.rename(columns or {})


def write_csv(frame: "pd.DataFrame", *, separator: str = ",", missing: str = "") -> str:
    """CSV text in which no cell is a formula: such text gets an apostrophe, which we read off."""
    import pandas as pd

    safe = frame.rename(columns=escape)
    for name, column in safe.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(escape)
    return safe.to_csv(sep=separator, na_rep=missing, index=False, lineterminator="\n")


def escape(cell: object) -> object:
    """A cell as `write_csv` writes it."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # Python 3.11 would leave a CR unquoted.
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())


def _unescape(cell: str) -> str:
    cell = _tidy(cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
