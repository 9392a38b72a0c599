"""The method of constant stimuli: each Δ a fixed number of times, in random order."""

from collections import deque
from typing import Annotated

from pydantic import Field

from earbench.core.draws import Draws
from earbench.core.settings import SettingError
from earbench.core.trial import Span
from earbench.core.units import Number
from earbench.paradigms.base import Paradigm
from earbench.procedures.base import Procedure, Run, Step


class Constant(Procedure):
    kind = "constant"

    deltas: Annotated[tuple[Number, ...], Field(min_length=1)]
    repeats: Annotated[int, Field(ge=1)]

    def begin(self, paradigm: Paradigm, draws: Draws, limits: Span | None = None) -> Run:
        deltas = [delta for delta in self.deltas for _ in range(self.repeats)]
        plan = draws.shuffled(zip(deltas, paradigm.deal(deltas, draws), strict=True), "order")
        return _Plan([Step(number, *entry) for number, entry in enumerate(plan, 1)], draws)

    def span(self) -> Span:
        return min(self.deltas), max(self.deltas)

    @property
    def expected_trials(self) -> int:
        return len(self.deltas) * self.repeats

    def check(self, paradigm: Paradigm) -> None:
        lowest, highest = self.span()
        if paradigm.signed and len(set(self.deltas)) > 1 and not lowest < 0 < highest:
            raise SettingError(
                "the sign of Δ is the answer in this task, so one key would always be right. "
                "List values of both signs, or use the m-afc paradigm.",
                "deltas",
            )


class _Plan(Run):
    def __init__(self, steps: list[Step], draws: Draws) -> None:
        self._steps = deque(steps)
        self._draws = draws
        self._voids = 0

    def next(self) -> Step | None:
        return self._steps[0] if self._steps else None

    def record(self, correct: bool | None) -> None:
        self._steps.popleft()

    def void(self) -> None:
        step = self._steps.popleft()
        self._voids += 1
        self._steps.insert(1 + self._draws.index(len(self._steps), "void", self._voids), step)

    @property
    def remaining(self) -> int:
        return len(self._steps)
