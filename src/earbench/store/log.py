"""One listener's append-only JSON Lines file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from io import FileIO
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from earbench.core.errors import EarbenchError
from earbench.core.files import sync
from earbench.store.events import Answered, Enrolled, Event, Header, Withdrawn
from earbench.store.records import Record, damaged

LARGEST_LOG = 200_000_000  # bytes; 100,000 trials take about a quarter of that.

Wanted = TypeVar("Wanted", bound=Record)


class Log:
    """A listener's events in memory. A simulation needs no more than this."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.events = list(events)

    @property
    def header(self) -> Header:
        first = self.events[0]
        assert isinstance(first, Header)
        return first

    @property
    def listener(self) -> str:
        return self.header.listener

    def all(self, kind: type[Wanted]) -> list[Wanted]:
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, kind: type[Wanted]) -> Wanted | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    @property
    def enrolment(self) -> Enrolled | None:
        return next((event for event in self.events if isinstance(event, Enrolled)), None)

    @property
    def withdrawn(self) -> bool:
        return self.last(Withdrawn) is not None

    @property
    def trials(self) -> list[Answered]:
        """The answered trials, without practice."""
        return [event for event in self.all(Answered) if event.event == "trial"]

    def append(self, event: Event) -> None:
        self.events.append(event)

    def encoded(self) -> bytes:
        return b"".join(map(_encode, self.events))


class LogFile(Log):
    """A log whose `append` returns only when the event is on disk."""

    def __init__(self, path: Path) -> None:
        super().__init__(read_events(path))
        self.path = path

    def append(self, event: Event) -> None:
        # The lock lets a technician's note go in while a session runs.
        with FileLock(lock_path(self.path, "append")), self.path.open("r+b", buffering=0) as file:
            try:
                end = self._mend_tail(file)
                line = memoryview(_encode(event))
                try:
                    while line:
                        line = line[file.write(line) :]
                    sync(file.fileno())
                except OSError:
                    file.truncate(end)
                    raise
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(self.path)) from error
        super().append(event)

    def _mend_tail(self, file: FileIO) -> int:
        """Set aside what a crash left of a last line, and return where the next one starts."""
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":
            whole, _, tail = self.path.read_bytes().rpartition(b"\n")
            if _is_event(tail):
                file.write(b"\n")
            else:
                with self.path.with_suffix(".torn").open("ab") as aside:
                    aside.write(tail + b"\n")
                file.truncate(len(whole) + 1)
        return file.seek(0, os.SEEK_END)


def slot_held(path: Path) -> int | None:
    """A listener's slot, unless they have withdrawn. Damage among their trials does not matter."""
    slot = next((event.slot for event in read_events(path) if isinstance(event, Enrolled)), None)
    if slot and b'"withdrawn"' in path.read_bytes():  # Far quicker than parsing every trial.
        with suppress(EarbenchError):  # In doubt, the slot stays taken.
            return None if LogFile(path).withdrawn else slot
    return slot


def is_in_visit(path: Path) -> bool:
    """Whether the last visit has no end, because it goes on or has crashed."""
    data = path.read_bytes()
    return data.rfind(b'"event":"visit"') > data.rfind(b'"event":"ended"')


def lock_path(log: Path, purpose: str) -> Path:
    return log.parent / ".locks" / f"{log.stem}.{purpose}"


def read_events(path: Path) -> Iterator[Event]:
    """Every event. Only a last line that a crash cut short is passed over."""
    if path.stat().st_size > LARGEST_LOG:
        cause = f"the log is larger than {LARGEST_LOG // 10**6} MB"
        raise EarbenchError(cause, file=path, remedy="Check that it is a log.")
    answered, started, parse = 0, False, _adapter().validate_json
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                event = parse(line)
            except ValidationError as invalid:
                if started and not line.endswith(b"\n"):
                    return
                raise damaged(invalid, line, path, f"line {number}") from None
            if started == isinstance(event, Header):
                raise _out_of_order(path, number, "a log has one `listener` line, its first")
            started = True
            if isinstance(event, Answered) and event.event == "trial":
                answered += 1
                if event.presentation != answered:
                    cause = f"presentation {event.presentation} stands where {answered} is due"
                    raise _out_of_order(path, number, cause)
            yield event
    if not started:
        raise _out_of_order(path, 1, "the log is empty")


def _out_of_order(path: Path, line: int, cause: str) -> EarbenchError:
    remedy = "A line is missing or doubled. Restore the log from a backup."
    return EarbenchError(cause, file=path, place=f"line {line}", remedy=remedy)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def _is_event(line: bytes) -> bool:
    try:
        _adapter().validate_json(line)
    except ValidationError:
        return False
    return True


def _encode(event: Event) -> bytes:
    return event.model_dump_json().encode() + b"\n"
