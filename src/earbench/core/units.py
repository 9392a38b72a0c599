"""Quantities as people write them ("100 ms"), held as floats in one base unit each."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

REFERENCE_PASCALS = 20e-6
SILENT = -300.0  # dB SPL. The level `off`: far below the smallest code, yet a number to store.

# Base unit -> how it may be written -> size in the base unit. Decimal keeps 100 ms equal to 0.1 s.
_SPELLINGS = {
    "s": {"s sec second seconds": "1", "ms msec": "1e-3", "us μs": "1e-6",
          "min minute minutes": "60", "h hr hour hours": "3600"},
    "Hz": {"hz": "1", "khz": "1e3"},
    "dB SPL": {"dbspl db(spl)": "1"},
    "dB HL": {"dbhl db(hl)": "1"},
    "dBFS": {"dbfs": "1"},
    "dB": {"db": "1"},
    "%": {"% percent": "1"},
    "deg": {"deg degree degrees °": "1"},
    "semitones": {"semitone semitones st": "1", "cent cents": "0.01", "octave octaves oct": "12"},
    "days": {"day days": "1", "week weeks": "7", "month months": "30.4375",
             "year years": "365.25"},
}  # fmt: skip
_UNITS = {
    spelling: (base, Decimal(size))
    for base, sizes in _SPELLINGS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_QUANTITY = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,2})?)\s*(.*)", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def find_unit(text: str) -> tuple[str, Decimal] | None:
    """The base unit of a written unit, and its size in that base."""
    return _UNITS.get("".join(text.split()).casefold())


def _split(text: str) -> tuple[Decimal, str]:
    match = _QUANTITY.fullmatch(" ".join(text.replace("−", "-").split()))
    if len(text) > 60 or not match:
        raise ValueError(f"'{text[:60]}' is not a number. Write it in digits.")
    digits, unit = match.groups()
    if _THOUSANDS.fullmatch(digits):
        whole, fraction = digits.replace(",", ""), digits.replace(",", ".")
        raise ValueError(f"'{digits}' could mean {whole} or {fraction}. Write one of those.")
    return Decimal(digits.replace(",", ".")), unit


def parse_number(text: str) -> float:
    """A plain number, with a decimal point or comma."""
    number, unit = _split(text)
    if unit:
        raise ValueError(f"'{text}' should be a plain number. Remove '{unit}'.")
    return float(number)


def parse_quantity(text: str) -> tuple[float, str]:
    """A quantity's value in its base unit, and that unit.

    >>> parse_quantity("100ms")
    (0.1, 's')
    """
    number, unit = _split(text)
    if not (known := find_unit(unit)):
        raise ValueError(f"'{text}' has no known unit.")
    return float(number * known[1]), known[0]


@dataclass(frozen=True)
class Unit:
    """Marks a float field as a quantity. Text needs its unit; a float is in the base unit."""

    base: str
    example: str

    def parse(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if self.base == "dB SPL" and value.strip().casefold() == "off":
            return SILENT
        number, unit = _split(value)
        known = find_unit(unit)
        if known and known[0] == self.base:
            return float(number * known[1])
        cause = "has the wrong unit" if unit else "has no unit"
        raise ValueError(f"'{value}' {cause}. Write it like '{self.example}'.")

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.parse, build(source))


Seconds = Annotated[float, Unit("s", "100 ms")]
Hertz = Annotated[float, Unit("Hz", "1000 Hz")]
DbSpl = Annotated[float, Unit("dB SPL", "70 dB SPL")]
DbHl = Annotated[float, Unit("dB HL", "15 dB HL")]
Decibels = Annotated[float, Unit("dB", "6 dB")]
Percent = Annotated[float, Unit("%", "50 %")]
Degrees = Annotated[float, Unit("deg", "90 deg")]
Days = Annotated[float, Unit("days", "12 months")]
Number = Annotated[float, BeforeValidator(lambda v: parse_number(v) if isinstance(v, str) else v)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_unit(name: str, unit: str) -> str:
    """A heading or an axis label, such as "Δ (cents)"."""
    return f"{name} ({unit})" if unit else name


def to_samples(seconds: float, rate: int) -> int:
    return round(seconds * rate)


def to_pascals(level: float) -> float:
    """The RMS pressure of a level in dB SPL."""
    return REFERENCE_PASCALS * math.pow(10, level / 20)


def to_db_spl(pascals: float) -> float:
    return 20 * math.log10(pascals / REFERENCE_PASCALS) if pascals > 0 else -math.inf


def spoken_duration(seconds: float) -> str:
    """A duration rounded as people say it: '45 s', '12 min' or '2 h 05 min'."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02d} min" if hours else f"{minutes} min"
