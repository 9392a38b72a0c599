"""Patterns written as letters, one for each interval."""

from collections.abc import Mapping

from earbench.paradigms.base import Pattern

FROM_REFERENCE = {"A": 0.0, "B": 1.0}
AROUND_REFERENCE = {"A": 0.5, "B": -0.5, "C": 0.0}


def spelled(offsets: Mapping[str, float], *names_by_answer: str) -> tuple[Pattern, ...]:
    """`spelled(offsets, "AA BB", "AB BA")` has two patterns for key 1 and two for key 2."""
    return tuple(
        Pattern(name, tuple(offsets[letter] for letter in name), answer)
        for answer, names in enumerate(names_by_answer, 1)
        for name in names.split()
    )
