"""Easy trials until the listener meets a criterion."""

from earbench.core.draws import Draws
from earbench.design.sections import Practice
from earbench.paradigms.base import Paradigm
from earbench.procedures.base import Run, Step


class PracticeRun(Run):
    def __init__(self, practice: Practice, paradigm: Paradigm, draws: Draws) -> None:
        self._practice = practice
        self._paradigm = paradigm
        self._draws = draws
        self._results: list[bool] = []
        self._voids = 0

    @property
    def passed(self) -> bool:
        return sum(self._results[-self._practice.out_of :]) >= self._practice.correct

    @property
    def remaining(self) -> int:
        return 0 if self.passed else self._practice.max_trials - len(self._results)

    def next(self) -> Step | None:
        if not self.remaining:
            return None
        number = len(self._results) + 1
        draws, deltas = self._draws.within(number, self._voids), self._practice.deltas
        size = self._paradigm.size(deltas[draws.index(len(deltas), "delta")])
        return Step(number, *self._paradigm.draw(size, draws))

    def record(self, correct: bool | None) -> None:
        self._results.append(bool(correct))

    def void(self) -> None:
        self._voids += 1
