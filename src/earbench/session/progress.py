"""Where a listener is in the study. Replaying the log rebuilds it."""

import math
from collections.abc import Sequence

from earbench.core.draws import Draws
from earbench.core.errors import EarbenchError
from earbench.core.trial import Span, Trial
from earbench.design.condition import Condition
from earbench.design.experiment import Experiment
from earbench.procedures.base import Run
from earbench.session.output import Output
from earbench.session.practice import PracticeRun
from earbench.session.preflight import track_limits
from earbench.store.events import Answered, Practised, Presented
from earbench.store.log import Log


class Block:
    """One block under way. Practice is block 0."""

    def __init__(
        self,
        number: int,
        condition: Condition,
        protocol: int,
        draws: Draws,
        limits: Span | None = None,
    ) -> None:
        self.number = number
        self.condition = condition
        self.protocol = protocol
        self.answered = 0
        self._draws = draws
        self.run: Run = (
            PracticeRun(condition.practice, condition.paradigm, draws)
            if number == 0 and condition.practice
            else condition.procedure.begin(condition.paradigm, draws, limits)
        )

    def next_trial(self) -> Trial | None:
        step = self.run.next()
        return self.condition.trial(self.number, step, self._draws) if step else None

    def advance(self, event: Presented) -> None:
        if isinstance(event, Answered):
            self.run.record(event.correct)
            self.answered += 1
        else:
            self.run.void()


class Progress:
    def __init__(
        self, versions: Sequence[Experiment], log: Log, output: Output | None = None
    ) -> None:
        """Tracks keep within what `output` can play, or else within the default ceiling."""
        assert log.enrolment
        self.experiment = versions[-1]
        self.log = log
        self.order = log.enrolment.order
        self.answered = len(log.trials)
        self._versions = versions
        self._output = output
        self._draws = self.experiment.draws(log.listener)
        try:
            self.block: Block | None = self._resume()
            """The block that comes next or is under way. None when the listener has finished."""
            for levels in self.order:
                self.experiment.condition(levels)
        except LookupError:
            raise self._mismatch("its blocks") from None

    def practice(self, attempt: int) -> Block | None:
        """The practice block, if the protocol has one that the listener has yet to pass."""
        passed = any(event.passed for event in self.log.all(Practised))
        if passed or self.answered or not self.block or not self.block.condition.practice:
            return None
        draws = self._draws.within("practice", attempt)
        return Block(0, self.block.condition, self.block.protocol, draws)

    def next_block(self) -> None:
        assert self.block
        self.block = self._start(self.block.number + 1, len(self._versions))

    def seconds_left(self, visit_ends_in: float = math.inf) -> float:
        """In the study, or until the end of the block in which the visit's time runs out."""
        if not self.block:
            return 0.0
        total = self.experiment.expected_seconds(
            self.block.condition.levels, self.block.run.remaining
        )
        for levels in self.order[self.block.number :]:
            if total >= visit_ends_in:
                break
            total += self.experiment.expected_seconds(levels)
        return total

    def _start(self, number: int, protocol: int) -> Block | None:
        if number > len(self.order):
            return None
        condition = self._versions[protocol - 1].condition(self.order[number - 1])
        limits = track_limits(condition, self._output)
        return Block(number, condition, protocol, self._draws.within(number), limits)

    def _resume(self) -> Block | None:
        presented = [event for event in self.log.all(Presented) if event.block > 0]
        protocol = len(self._versions)
        if not presented:
            return self._start(1, protocol)
        last = presented[-1]
        # An amendment applies at once, unless it changes the plan of the block under way.
        before, after = (
            self._versions[v - 1].condition(last.levels) for v in (last.protocol, protocol)
        )
        block = self._start(
            last.block, protocol if before.procedure == after.procedure else last.protocol
        )
        if block is None:
            raise self._mismatch("its blocks")
        for event in presented:
            if event.block == block.number:
                if not block.run.resume_at(event):
                    raise self._mismatch(f"block {event.block}, trial {event.trial}")
                block.advance(event)
        return block if block.run.next() else self._start(block.number + 1, protocol)

    def _mismatch(self, place: str) -> EarbenchError:
        return EarbenchError(
            f"the log of {self.log.listener} does not follow the frozen protocol at {place}",
            remedy="Check that it belongs to this study, or restore it from a backup.",
        )
