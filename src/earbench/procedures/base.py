"""What a procedure is to the trial loop."""

import math
from dataclasses import dataclass
from typing import Protocol

from earbench.core.draws import Draws
from earbench.core.settings import Kind
from earbench.core.trial import Span, Trial
from earbench.paradigms.base import Paradigm, Pattern


@dataclass(frozen=True)
class Step:
    number: int
    delta: float
    pattern: Pattern
    track: int | None = None
    limits: Span | None = None


class Run(Protocol):
    """One block under way. It keeps no state that replaying the block's log does not rebuild."""

    def next(self) -> Step | None:
        """The step to present, the same until it is recorded or voided. None ends the block."""

    def resume_at(self, trial: Trial) -> bool:
        """Take a logged trial as the step to record or void. False means that it is not due."""
        step = self.next()
        return bool(step and step.number == trial.trial and math.isclose(step.delta, trial.delta))

    def record(self, correct: bool | None) -> None:
        """The step was answered. None means that it had no right answer."""

    def void(self) -> None:
        """The step was spoilt, and has to be presented again."""

    @property
    def remaining(self) -> int:
        """Trials left, exactly or as an estimate."""


class Procedure(Kind):
    def begin(self, paradigm: Paradigm, draws: Draws, limits: Span | None = None) -> Run:
        """`limits` are for adaptive procedures: the part of their reach that can be played."""
        raise NotImplementedError

    def span(self) -> Span:
        """The lowest and highest Δ that a run cannot do without."""
        raise NotImplementedError

    @property
    def expected_trials(self) -> int:
        """Per block, exactly or as an estimate."""
        raise NotImplementedError

    def check(self, paradigm: Paradigm) -> None:
        """Raise SettingError if the procedure does not suit the task."""
