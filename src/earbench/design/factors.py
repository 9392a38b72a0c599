"""Factors, and the order in which a listener meets their levels."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any, Literal, Self

from pydantic import model_validator

from earbench.core.draws import Draws
from earbench.core.errors import suggest
from earbench.core.settings import KeyPath, SettingError, Settings, plain_key
from earbench.core.trial import Levels
from earbench.core.units import parse_number, parse_quantity

SECTIONS = ("stimulus", "vary", "paradigm", "procedure", "timing", "feedback", "text", "practice")


def level_key(level: str | float) -> str | float:
    """A level without what a table or a spreadsheet may change in it."""
    if not isinstance(level, str):
        return level
    return unicodedata.normalize("NFC", level.strip().lstrip("'").casefold())


class Factor(Settings):
    """Either named levels that each change some keys, or a list of values for the key `sets`."""

    order: Literal["counterbalanced", "shuffled", "listed"] = "shuffled"
    sets: str | None = None
    levels: Any

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.sets is None:
            fits = isinstance(self.levels, dict) and all(
                isinstance(changes, dict | None) for changes in self.levels.values()
            )
        else:
            fits = isinstance(self.levels, list) and all(isinstance(v, str) for v in self.levels)
        if not fits or not self.levels:
            raise SettingError(
                "give `sets` and a list of values, or no `sets` and named levels, "
                "such as `quiet: {stimulus.level: 40 dB SPL}`.",
                "levels",
            )
        if len(set(map(level_key, self.values))) < len(self.values):
            cause = "a level is listed twice, or two differ only in letter case. Keep one."
            raise SettingError(cause, "levels")
        for index in range(len(self.levels)):
            for target, source in self.changes(index):
                if (section := plain_key(str(target[0]))) not in SECTIONS:
                    cause = f"a factor cannot change '{section}'. {suggest(section, SECTIONS)}"
                    raise SettingError(cause, *(("sets",) if self.sets else source))
        return self

    @property
    def labels(self) -> list[str]:
        return list(self.levels)

    @cached_property
    def values(self) -> list[str | float]:
        """What the log and the tables call the levels: labels, or numbers in base units."""
        if self.sets:
            with suppress(ValueError):
                return [parse_quantity(label)[0] for label in self.labels]
            with suppress(ValueError):
                return [parse_number(label) for label in self.labels]
        return list(self.labels)

    @property
    def unit(self) -> str:
        """The base unit of `values`, if they are quantities."""
        with suppress(ValueError):
            return "" if isinstance(self.values[0], str) else parse_quantity(self.labels[0])[1]
        return ""

    def changes(self, index: int) -> list[tuple[KeyPath, KeyPath]]:
        """The keys that a level changes, each with its new value's keys within this factor."""
        if self.sets:
            return [(tuple(self.sets.split(".")), ("levels", index))]
        label = self.labels[index]
        return [
            change
            for key, value in (self.levels[label] or {}).items()
            for change in _changes(tuple(key.split(".")), ("levels", label, key), value)
        ]


def _changes(target: KeyPath, source: KeyPath, value: Any) -> list[tuple[KeyPath, KeyPath]]:
    """`timing: {isi: 1 s}` changes that key alone. A section with a `kind` is replaced whole."""
    if len(target) == 1 and isinstance(value, dict) and "kind" not in map(plain_key, value):
        return [((*target, key), (*source, key)) for key in value]
    return [(target, source)]


def block_order(
    factors: Mapping[str, Factor], blocks_per_cell: int, slot: int, draws: Draws
) -> list[Levels]:
    """Listed and counterbalanced factors nest in the file's order; the rest are shuffled inside."""
    outer, inner, turn = {}, {}, slot - 1
    for name, factor in factors.items():
        if factor.order == "shuffled":
            inner[name] = factor.values
        elif factor.order == "listed":
            outer[name] = factor.values
        else:
            rows = balanced_orders(len(factor.values))
            turn, row = divmod(turn, len(rows))
            outer[name] = [factor.values[index] for index in rows[row]]
    order = []
    for number, stretch in enumerate(product(*outer.values())):
        for rest in draws.shuffled([*product(*inner.values())] * blocks_per_cell, "order", number):
            levels = dict(zip([*outer, *inner], stretch + rest, strict=True))
            order.append({name: levels[name] for name in factors})
    return order


def balanced_orders(count: int) -> list[list[int]]:
    """A Williams design: each level is equally often in each place, and after each other level."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    rows = [[(level + shift) % count for level in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows
