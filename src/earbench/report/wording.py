"""Numbers and lists as a sentence has them."""

import math
from collections.abc import Iterable

from earbench.core.units import SILENT


def number(value: float) -> str:
    """Three significant digits, as 0.00139, 285 or 2.70 × 10¹⁶."""
    if math.isnan(value):
        return "–"
    digits = f"{value:,.0f}" if 999.5 <= abs(value) < 1e6 else f"{value:#.3g}"
    return typeset(digits.rstrip(".")).replace("inf", "∞") if value else "0"


def typeset(written: str) -> str:
    """A number as a terminal shows it, such as -2.7e16, in the form for print."""
    digits, _, power = written.partition("e")
    if power:
        digits += " × 10" + str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return digits.replace("-", "−")


def quantity(value: float, unit: str = "") -> str:
    """A setting in full, from its base unit."""
    if unit == "dB SPL" and value == SILENT:
        return "off"
    if unit == "s" and 0 < abs(value) < 1:
        value, unit = (value * 1e3, "ms") if abs(value) >= 1e-3 else (value * 1e6, "µs")
    digits = f"{value:.10g}".replace("-", "−")
    return f"{digits}{unit}" if unit in ("", "%") else f"{digits} {unit}"


def joined(items: Iterable[str], most: int = 30) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def spanned(values: Iterable[object]) -> str:
    """ "3", or "2 to 4" if the values differ."""
    first, *rest = sorted(set(values))  # type: ignore[type-var]
    return f"{first} to {rest[-1]}" if rest else str(first)
