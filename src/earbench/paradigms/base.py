"""What a task is to the trial loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import ClassVar, Self

from pydantic import model_validator

from earbench.core.draws import Draws
from earbench.core.settings import Kind, SettingError


@dataclass(frozen=True)
class Pattern:
    name: str
    offsets: tuple[float, ...]
    """Each interval's distance from the reference, in units of Δ."""
    answer: int
    """The right response, from 1. It is also the key to press."""


class Paradigm(Kind):
    """A kind gives `patterns`, and defaults for `question` and `answers`."""

    question: str
    answers: tuple[str, ...] = ()
    """The words beside keys 1, 2, ... Without them, the keys stand alone."""
    mark_intervals: bool = True

    paired: ClassVar[bool] = False
    """Intervals come in pairs, with `timing.between_pairs` between them."""
    signed: ClassVar[bool] = False
    """Δ has a sign, which picks the pattern: the first for a rise, the second for a fall."""

    def patterns(self) -> Sequence[Pattern]:
        raise NotImplementedError

    @property
    def answer_count(self) -> int:
        return max(pattern.answer for pattern in self.patterns())

    @property
    def chance(self) -> float:
        """The proportion correct without hearing. Each answer is right equally often."""
        return 1 / self.answer_count

    @property
    def interval_count(self) -> int:
        return len(self.patterns()[0].offsets)

    @model_validator(mode="after")
    def _one_word_per_key(self) -> Self:
        if self.answers and len(self.answers) != self.answer_count:
            count = self.answer_count
            raise SettingError(f"this task has {count} answers. List {count} texts.", "answers")
        return self

    def deal(self, deltas: Sequence[float], draws: Draws) -> list[Pattern]:
        """A pattern for each Δ, as evenly as their number allows, overall and in any stretch."""
        patterns = self.patterns()
        if self.signed:
            return [patterns[delta < 0] for delta in deltas]
        # Answers take turns, so that a part of the deck favours none of them.
        by_answer: dict[int, list[Pattern]] = {}
        for pattern in draws.shuffled(patterns, "deck"):
            by_answer.setdefault(pattern.answer, []).append(pattern)
        deck = [pattern for turn in zip(*by_answer.values(), strict=True) for pattern in turn]
        return [pattern for pattern, _ in zip(cycle(deck), deltas, strict=False)]

    def draw(self, size: float, draws: Draws) -> tuple[float, Pattern]:
        """A random pattern for a Δ of this size, and Δ with that pattern's sign."""
        patterns = self.patterns()
        index = draws.index(len(patterns), "pattern")
        return (-size if self.signed and index else size), patterns[index]

    def size(self, delta: float) -> float:
        """What a pattern's offsets multiply."""
        return abs(delta) if self.signed else delta
