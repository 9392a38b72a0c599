"""What the logs say besides the answers."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

from earbench.design.frozen import amendments, frozen_versions
from earbench.session.hearing import last_screen
from earbench.session.progress import Progress
from earbench.store.events import Note, Visit, Voided, Withdrawn
from earbench.store.hearing import Screened
from earbench.store.study import ProtocolVersion, Study


@dataclass(frozen=True)
class Attendance:
    finished: bool
    blocks_done: int
    visits: list[Visit]
    voided: Counter[str]
    """By cause."""
    notes: list[Note]
    screen: Screened | None


@dataclass(frozen=True)
class Logbook:
    listeners: dict[str, Attendance]
    """Those who were analysed."""
    withdrawn: dict[str, Withdrawn]
    amendments: list[tuple[ProtocolVersion, list[str]]]
    trials_by_version: Counter[int]

    @property
    def unfinished(self) -> list[str]:
        return [name for name, attendance in self.listeners.items() if not attendance.finished]

    @property
    def voided(self) -> Counter[str]:
        return sum((attendance.voided for attendance in self.listeners.values()), Counter())


def read_logbook(study: Study, analysed: Set[str]) -> Logbook:
    versions = frozen_versions(study)
    book = Logbook({}, {}, amendments(study), Counter())
    for log in study.logs():
        if withdrawal := log.last(Withdrawn):
            book.withdrawn[log.listener] = withdrawal
        if log.listener not in analysed:
            continue
        progress = Progress(versions, log)
        book.trials_by_version.update(trial.protocol for trial in log.trials)
        book.listeners[log.listener] = Attendance(
            finished=progress.block is None,
            blocks_done=progress.block.number - 1 if progress.block else len(progress.order),
            visits=log.all(Visit),
            voided=Counter(event.cause for event in log.all(Voided) if event.block > 0),
            notes=log.all(Note),
            screen=last_screen(log),
        )
    return book
