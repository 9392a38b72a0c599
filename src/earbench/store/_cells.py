"""What a table's headings and cells mean, however people spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property

from earbench.core.units import find_unit

NUMBER = re.compile(r"([+\-−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,3})?)\s*([^\d.,]*)")
_GROUPED = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
# Thousands that cannot be mistaken: 1 000,5 and 1'000 and 1,000.5 and 1.000.000.
_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2}([\s'’]|[.,](?=\d{3}[.,]))\d{3}(\1\d{3})*(?!\d|\1\d)")
_BRACKETED = re.compile(r"(.{1,200})[(\[]([^()\[\]]{1,20})[)\]]\s*")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null"}
_TRUTH = {"true": 1.0, "false": 0.0}


def column_keys(heading: str) -> tuple[str, ...]:
    """A heading without case, accents and punctuation; then the same without its unit."""
    stated = _BRACKETED.fullmatch(heading)
    spellings = [heading, stated[1]] if stated and find_unit(stated[2]) else [heading]
    return tuple(
        "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold())) or text
        for text in spellings
    )


def comparable(cell: str) -> str | float:
    """Equal for cells that differ only in letter case, or in the spelling of a plain number.

    007 is an ID, and not the same one as 7.
    """
    match = None if re.match(r"0\d", cell) else NUMBER.fullmatch(cell)
    return float(_with_point(match[1])) if match and not match[2] else cell.casefold()


def _with_point(digits: str) -> str:
    return digits.replace("−", "-").replace(",", ".")


class CellReader:
    """Reads one column's numbers. A ValueError gives the cause and then the remedy."""

    def __init__(
        self,
        heading: str,
        column: Sequence[str],
        table: Iterable[Sequence[str]],
        separator: str,
        unit: str,
    ) -> None:
        stated = _BRACKETED.fullmatch(heading)
        self._heading_unit = stated[2] if stated and find_unit(stated[2]) else ""
        self._column, self._table, self._separator, self._unit = column, table, separator, unit
        self._first_unit = self._heading_unit

    def number(self, cell: str, *, empty: bool) -> float:
        cell = cell.strip()
        match = NUMBER.fullmatch(cell)
        if not match and (large := _THOUSANDS.match(cell)):
            match = NUMBER.fullmatch(large[0].replace(large[1], "") + cell[large.end() :])
        if not match:
            word = cell.casefold()
            if word in _TRUTH:
                return _TRUTH[word]
            if empty and word in _MISSING:
                return math.nan
            if not cell:
                raise ValueError("the cell is empty. Fill it in, or remove the row.")
            raise ValueError(f"'{cell[:60]}' is not a number. Write it like 1234.5.")
        digits, written = match.groups()
        if _GROUPED.fullmatch(digits) and not self._is_decimal(digits[-4]):
            whole, fraction = digits[:-4] + digits[-3:], f"{digits[:-4]}.{digits[-3:]}0"
            raise ValueError(f"'{digits}' could mean {whole} or {fraction}. Write one of those.")
        digits = _with_point(digits)
        size = self._size(cell, written or self._heading_unit)
        value = float(digits) if size == 1 else float(Decimal(digits) * size)
        if not math.isfinite(value):
            raise ValueError(f"'{cell[:60]}' is too large. Correct it.")
        return value

    def _size(self, cell: str, written: str) -> Decimal | int:
        """What to multiply a number in the written unit by."""
        if not written:
            return 1
        known = find_unit(written)
        if not known:
            raise ValueError(f"'{cell[:60]}' is not a number. Remove '{written[:60]}'.")
        if wanted := find_unit(self._unit):
            # A meter shows "dB" for a level in dB SPL.
            if known[0] != wanted[0] and not (known[0] == "dB" and wanted[0].startswith("dB")):
                raise ValueError(f"'{cell}' is in {written}. Give it in {self._unit}.")
            return known[1] / wanted[1]
        self._first_unit = self._first_unit or written
        if known != find_unit(self._first_unit):
            raise ValueError(f"'{cell}' is not in {self._first_unit}, as others are. Use one unit.")
        return 1

    def _is_decimal(self, mark: str) -> bool:
        """Whether the mark in a number like 1,250 or 1.250 is the decimal mark."""
        if mark == "." and self._separator == ",":
            return True
        if self._decimal_marks:
            return self._decimal_marks == {mark}
        return mark == "." and self._separator != ";"

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that can only be decimal, in this column or else anywhere in the table."""
        return _plain_marks([self._column]) or _plain_marks(self._table)


def _plain_marks(columns: Iterable[Sequence[str]]) -> set[str]:
    matches = (NUMBER.fullmatch(cell.strip()) for column in columns for cell in set(column))
    plain = (match[1] for match in matches if match and not _GROUPED.fullmatch(match[1]))
    return {mark for digits in plain for mark in ".," if mark in digits}
