"""What a technician records about a listener outside a session."""

from collections.abc import Iterator
from contextlib import contextmanager

from earbench.core.errors import EarbenchError, printable
from earbench.design.experiment import Experiment
from earbench.session.hearing import criterion, judge
from earbench.store.events import Note, Withdrawn
from earbench.store.hearing import HearingLevel, Screened
from earbench.store.log import LogFile
from earbench.store.study import Study

_LONGEST_TEXT = 10_000  # characters


@contextmanager
def open_listener(study: Study, listener: str) -> Iterator[LogFile]:
    """The log of a new or known listener who has not withdrawn, with no other session on it."""
    with study.in_session(study.find_or_add(listener)) as log:
        if log.withdrawn:
            remedy = "Enrol someone else under a new ID."
            raise EarbenchError(f"{log.listener} has withdrawn", file=log.path, remedy=remedy)
        yield log


def enter_thresholds(experiment: Experiment, listener: str, levels: list[HearingLevel]) -> LogFile:
    """Store a clinical audiometer's result, which has to cover the experiment's criterion."""
    screen = Screened(method="audiometer", levels=levels)
    outcome, reason = judge(screen, criterion(experiment))
    if outcome == "incomplete":
        raise EarbenchError(reason, remedy="Add the missing frequencies. Nothing was stored.")
    with open_listener(Study(experiment.name), listener) as log:
        log.append(screen)
    return log


def add_note(study: Study, listener: str, text: str) -> LogFile:
    """It can go in while the listener's session runs."""
    log = LogFile(study.find(listener))
    log.append(Note(text=_checked(text, "a note")))
    return log


def withdraw(study: Study, listener: str, reason: str) -> LogFile:
    """Refused during a session, which would otherwise go on in a slot that is free again."""
    reason, path = _checked(reason, "a withdrawal's reason"), study.find(listener)
    if study.is_running(path):
        remedy = "Press Escape in the booth to end it, and then withdraw."
        raise EarbenchError("this listener is in a session", file=path, remedy=remedy)
    with study.in_session(path) as log:
        if earlier := log.last(Withdrawn):
            raise EarbenchError(f"{log.listener} withdrew on {earlier.time:%Y-%m-%d}", file=path)
        log.append(Withdrawn(reason=reason))
    return log


def _checked(text: str, what: str) -> str:
    if not 0 < len(text := text.strip()) <= _LONGEST_TEXT:
        cause = f"{what} needs from 1 to {_LONGEST_TEXT:,} characters"
        raise EarbenchError(cause, remedy="Put the text in quotes.")
    return printable(text)
