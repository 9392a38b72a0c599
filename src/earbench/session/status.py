"""Where each listener of a study stands, and what looks wrong in a running session."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from earbench.core.errors import EarbenchError
from earbench.core.units import spoken_duration
from earbench.design import Experiment, load_experiment
from earbench.design.frozen import find_study, frozen_versions
from earbench.session.dose import doses_by_day
from earbench.session.hearing import Outcome, criterion, judge, last_screen
from earbench.session.progress import Progress
from earbench.store.events import DROPOUT, Answered, Ended, Note, Presented, Visit, Voided
from earbench.store.log import LogFile
from earbench.store.records import now
from earbench.store.study import Study

State = Literal[
    "not enrolled", "screening", "running", "under way", "finished", "withdrawn", "damaged"
]

_RECENT = 40  # trials, over which accuracy is judged
_CHANCE_MARGIN = 0.8  # SD. It flags four guessers in five, and one in forty who are 71% right.
_SAME_KEY = 15  # answers in a row
_DROPOUTS = 2  # among the recent presentations
_SILENCE, _LONG_BREAK = 45.0, 600.0  # s


@dataclass(frozen=True)
class ListenerStatus:
    listener: str
    state: State
    screen: Outcome
    dose: dict[date, float]
    """By day, where 1 is NIOSH's limit."""
    notes: list[Note]
    slot: int | None = None
    order: str = ""
    """The order of the counterbalanced factors' levels."""
    blocks_done: int = 0
    blocks: int = 0
    trials: int = 0
    seconds_left: float = 0.0
    flags: tuple[str, ...] = ()
    """What looks wrong in a running session."""
    damage: str = ""
    """Why the log cannot be read."""


def status(experiment: str | Path, *, simulated: bool = False) -> list[ListenerStatus]:
    """Each listener's screen result, order, progress, time left and sound dose.

    >>> status("perceptual-anchors", simulated=True)[0].state
    'finished'
    """
    study = find_study(experiment, simulated=simulated)
    versions = _versions_so_far(study, experiment)
    paths, faults = study.survey()
    readable = [_status(study, versions, *entry) for entry in paths.items()]
    return readable + [_damaged(*entry) for entry in faults.items()]


def running(experiment: str | Path) -> list[ListenerStatus]:
    """Those who are in a booth now. No other log is read past its first line."""
    study = find_study(experiment)
    paths = {name: path for name, path in study.survey()[0].items() if study.is_running(path)}
    versions = _versions_so_far(study, experiment) if paths else []
    return [_status(study, versions, *entry) for entry in paths.items()]


def _versions_so_far(study: Study, experiment: str | Path) -> list[Experiment]:
    """Hearing screens come before the first session, which freezes the protocol."""
    if study.origin == "real" and study.protocol() is None:
        return [load_experiment(experiment)]
    return frozen_versions(study)


def _damaged(listener: str, fault: EarbenchError) -> ListenerStatus:
    return ListenerStatus(listener, "damaged", "none", {}, [], damage=str(fault))


def _status(
    study: Study, versions: Sequence[Experiment], listener: str, path: Path
) -> ListenerStatus:
    try:
        log = LogFile(path)
        progress = Progress(versions, log) if log.enrolment else None
    except EarbenchError as fault:
        return _damaged(listener, fault)
    screen = judge(last_screen(log), criterion(versions[-1]))[0]
    state = _state(study, log, progress)
    facts = log.listener, state, screen, doses_by_day(log), log.all(Note)
    if not (progress and log.enrolment):
        return ListenerStatus(*facts)
    return ListenerStatus(
        *facts,
        slot=log.enrolment.slot,
        order=_order(progress),
        blocks_done=progress.block.number - 1 if progress.block else len(progress.order),
        blocks=len(progress.order),
        trials=progress.answered,
        seconds_left=0.0 if log.withdrawn else progress.seconds_left(),
        flags=tuple(flags(progress)) if state == "running" else (),
    )


def _state(study: Study, log: LogFile, progress: Progress | None) -> State:
    if log.withdrawn:
        return "withdrawn"
    if progress and not progress.block:
        return "finished"
    if study.origin == "real" and study.is_running(log.path):
        marks = [event for event in log.events if isinstance(event, Visit | Ended)]
        return "running" if marks and isinstance(marks[-1], Visit) else "screening"
    return "under way" if progress else "not enrolled"


def _order(progress: Progress) -> str:
    experiment = progress.experiment
    labels = [experiment.labels(levels) for levels in progress.order]
    return "; ".join(
        " > ".join(dict.fromkeys(each[name] for each in labels))
        for name, factor in experiment.factors.items()
        if factor.order == "counterbalanced"
    )


def flags(progress: Progress) -> Iterator[str]:
    """From the latest visit alone."""
    visit, block = progress.log.last(Visit), progress.block
    assert visit
    assert block
    recent = [event for event in progress.log.all(Presented) if event.visit == visit.visit]
    answers = [event for event in recent if isinstance(event, Answered)]
    scored = [event for event in answers if event.correct is not None][-_RECENT:]
    if len(scored) == _RECENT:
        paradigms = (progress.experiment.condition(event.levels).paradigm for event in scored)
        chances = [1 / paradigm.answer_count for paradigm in paradigms]
        spread = math.sqrt(sum(chance * (1 - chance) for chance in chances))
        correct = sum(bool(event.correct) for event in scored)
        if correct <= sum(chances) + _CHANCE_MARGIN * spread:
            yield f"near chance: {correct} of the last {_RECENT} right"
    keys = {event.response for event in answers[-_SAME_KEY:]}
    if len(answers) >= _SAME_KEY and len(keys) == 1:
        yield f"only key {keys.pop()} in the last {_SAME_KEY} answers"
    dropouts = sum(isinstance(e, Voided) and e.cause == DROPOUT for e in recent[-_RECENT:])
    if dropouts >= _DROPOUTS:
        yield f"{dropouts} dropouts in the last {len(recent[-_RECENT:])} presentations"
    condition = block.condition
    in_block = bool(recent) and recent[-1].block in (0, block.number)
    usual = condition.trial_duration + condition.timing.after_response
    silent = (now() - (recent[-1] if recent else visit).time).total_seconds()
    if silent > (usual + _SILENCE if in_block else _LONG_BREAK):
        # In whole steps, so that a watcher's line does not change every second.
        yield f"no answer for {spoken_duration(silent // _SILENCE * _SILENCE)}"
