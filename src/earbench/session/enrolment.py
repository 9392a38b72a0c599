"""Giving a new listener a counterbalancing slot."""

from datetime import timedelta
from itertools import count
from typing import Any

from earbench.core.errors import EarbenchError
from earbench.design.experiment import Experiment
from earbench.store.events import Answered, Enrolled, Visit
from earbench.store.log import Log, LogFile
from earbench.store.records import now
from earbench.store.study import Study

# So soon after a session, and on its rig, `--new` is the same command run again. Otherwise it is
# an ID used twice.
_SAME_SITTING = timedelta(hours=1)


def check_new(log: LogFile, rig_name: str, *, new: bool) -> None:
    """Refuse an ID that does not go with `new`."""
    if not log.enrolment:
        if not new:
            cause = f"{log.listener} is not enrolled yet"
            raise EarbenchError(cause, file=log.path, remedy="Add --new.")
        return
    last, visit = log.last(Answered) or log.enrolment, log.last(Visit)
    elsewhere = visit is not None and visit.rig_name not in (None, rig_name)
    if new and (elsewhere or now() - last.time > _SAME_SITTING):
        cause = f"{log.listener} was enrolled on {log.enrolment.time:%Y-%m-%d at %H:%M}"
        remedy = "Leave out --new to go on with that listener, or choose another ID."
        raise EarbenchError(cause, file=log.path, remedy=remedy)


def enrol(study: Study, experiment: Experiment, log: Log) -> None:
    """Take the lowest free slot. The lock keeps two booths from taking the same one."""
    with study.lock:
        taken = study.slots_taken()
        enrol_in_slot(experiment, log, next(slot for slot in count(1) if slot not in taken))


def enrol_in_slot(
    experiment: Experiment, log: Log, slot: int, truth: dict[str, Any] | None = None
) -> None:
    log.append(Enrolled(slot=slot, order=experiment.block_order(log.listener, slot), truth=truth))
