"""The one trial loop, for a person in the booth and for a simulated listener."""

import platform
import time
from contextlib import suppress
from typing import Any

import numpy as np

from earbench.core.errors import EarbenchError
from earbench.core.trial import Response, Spoilt, Trial
from earbench.core.version import __version__
from earbench.design.condition import Condition
from earbench.design.rig import RigFile
from earbench.session.practice import PracticeRun
from earbench.session.progress import Block, Progress
from earbench.store.calibration import Calibration
from earbench.store.events import Answered, Ended, Practised, Verdict, Visit, Voided

FINISHED = "finished"
VISIT_OVER = "the visit's time is up"
PRACTICE_FAILED = "practice was not passed"


class Stopped(Exception):
    """The listener or the technician has ended the session. The message is the reason."""


class Listener:
    """Whoever answers. Any method may raise Stopped."""

    practises = True

    def welcome(self, progress: Progress) -> None:
        """The session starts."""

    def begin_block(self, progress: Progress, block: Block) -> None:
        """A block starts or resumes."""

    def respond(self, trial: Trial, condition: Condition) -> Response | Spoilt:
        raise NotImplementedError

    def logged(self, event: Answered | Voided) -> None:
        """The presentation is on disk, so its feedback may show."""


def run_session(
    progress: Progress,
    listener: Listener,
    rig: RigFile | None = None,
    calibration: Calibration | None = None,
) -> str:
    """Run one visit, and return why it ended."""
    log = progress.log
    visit = Visit(
        visit=len(log.all(Visit)) + 1,
        software={
            "earbench": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "system": f"{platform.system()} {platform.release()}",
        },
        rig_name=rig.path.stem if rig else None,
        rig=rig.rig.model_dump(mode="json") if rig else None,
        calibration=calibration,
    )
    log.append(visit)
    try:
        reason = _run_blocks(progress, listener, visit.visit)
    except Stopped as stop:
        reason = str(stop)
    except KeyboardInterrupt:
        reason = "stopped with Ctrl+C"
    except EarbenchError as error:
        with suppress(OSError):  # The first fault is the one to report.
            log.append(Ended(reason=error.cause))
        raise
    log.append(Ended(reason=reason))
    return reason


def _run_blocks(progress: Progress, listener: Listener, visit: int) -> str:
    started = time.monotonic()
    listener.welcome(progress)
    if listener.practises and (practice := progress.practice(attempt=visit)):
        _run_block(progress, practice, listener, visit)
        assert isinstance(practice.run, PracticeRun)
        progress.log.append(Practised(passed=practice.run.passed))
        if not practice.run.passed:
            return PRACTICE_FAILED
    while block := progress.block:
        _run_block(progress, block, listener, visit)
        progress.next_block()
        length = block.condition.timing.visit_length
        if progress.block and length and time.monotonic() - started >= length:
            return VISIT_OVER
    return FINISHED


def _run_block(progress: Progress, block: Block, listener: Listener, visit: int) -> None:
    listener.begin_block(progress, block)
    while trial := block.next_trial():
        outcome = listener.respond(trial, block.condition)
        facts: dict[str, Any] = {"visit": visit, "protocol": block.protocol, **vars(trial)}
        event: Answered | Voided
        if isinstance(outcome, Spoilt):
            event = Voided(**facts, playback=outcome.playback, cause=outcome.cause)
        else:
            correct = None if trial.answer is None else outcome.key == trial.answer
            event = Answered(
                **facts,
                event="trial" if block.number else "practice",
                presentation=progress.answered + 1 if block.number else 0,
                playback=outcome.playback,
                response=outcome.key,
                correct=correct,
                rt=round(outcome.rt, 4),
                feedback=_verdict(trial, block.condition, correct),
            )
        progress.log.append(event)
        progress.answered += event.event == "trial"
        block.advance(event)
        listener.logged(event)


def _verdict(trial: Trial, condition: Condition, correct: bool | None) -> Verdict | None:
    feedback = condition.feedback
    if not feedback.show and trial.block:
        return None
    if correct is None:
        if feedback.no_difference != "random":
            return None if feedback.no_difference == "none" else feedback.no_difference
        correct = trial.sound_seed % 2 == 0  # A fair coin that the log holds already.
    return "right" if correct else "wrong"
