"""Giving a new listener a counterbalancing slot."""

from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

from earbench.core.errors import EarbenchError
from earbench.design.experiment import Experiment
from earbench.store.events import Answered, Enrolled
from earbench.store.log import Log, LogFile
from earbench.store.records import now
from earbench.store.study import Study, clean_id

# So soon after a session, `--new` is the same command run again. Later, it is an ID used twice.
_SAME_SITTING = timedelta(hours=1)


def check_enrolment(study: Study, listener: str, *, new: bool) -> Path | None:
    """The listener's log, if there is one yet. Refuses an ID that does not go with `new`."""
    if new and clean_id(listener) not in study.listeners():
        return None
    path = study.find(listener, remedy="To enrol a new listener, add --new.")
    log = LogFile(path)
    if log.withdrawn:
        cause = f"{log.listener} has withdrawn"
        raise EarbenchError(cause, file=path, remedy="Enrol someone else under a new ID.")
    if not new and not log.enrolment:
        cause = f"{log.listener} is not enrolled yet"
        raise EarbenchError(cause, file=path, remedy="Add --new.")
    last = log.last(Answered) or log.enrolment
    if new and log.enrolment and last and now() - last.time > _SAME_SITTING:
        cause = f"{log.listener} was enrolled on {log.enrolment.time:%Y-%m-%d}"
        remedy = "Leave out --new to go on with that listener, or choose another ID."
        raise EarbenchError(cause, file=path, remedy=remedy)
    return path


def enrol(study: Study, experiment: Experiment, log: Log) -> None:
    """Take the lowest free slot. The lock keeps two booths from taking the same one."""
    with study.lock:
        enrolments = (other.enrolment for other in study.logs() if not other.withdrawn)
        taken = {enrolment.slot for enrolment in enrolments if enrolment}
        enrol_in_slot(experiment, log, next(slot for slot in count(1) if slot not in taken))


def enrol_in_slot(
    experiment: Experiment, log: Log, slot: int, truth: dict[str, Any] | None = None
) -> None:
    log.append(Enrolled(slot=slot, order=experiment.block_order(log.listener, slot), truth=truth))
