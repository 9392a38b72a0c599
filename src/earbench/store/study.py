"""A study's folder: its frozen protocol, and one log for each listener."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from earbench.core.errors import EarbenchError
from earbench.core.files import write_whole
from earbench.store.events import Header
from earbench.store.log import Log, LogFile, is_in_visit, lock_path, read_events, slot_held
from earbench.store.records import Origin, Record, RecordFile

LONGEST_ID = 64

_PLAIN_ID = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][\w-]*", re.ASCII | re.IGNORECASE
)


class ProtocolVersion(Record):
    source: dict[str, Any]
    """The experiment file's tree, with every value as text."""
    files: dict[str, str]
    """SHA-256 of each file that the sounds depend on."""
    reason: str = ""
    """Why it amends the version before."""


class FrozenProtocol(RecordFile):
    origin: Origin
    versions: list[ProtocolVersion]


@dataclass(frozen=True)
class Study:
    name: str
    origin: Origin = "real"
    results: Path = Path("results")

    @property
    def folder(self) -> Path:
        return self.results / (self.name if self.origin == "real" else f"{self.name}.{self.origin}")

    @property
    def protocol_path(self) -> Path:
        return self.folder / "protocol.json"

    def stimuli(self, version: int) -> Path:
        """The study's copies of the files that a version of the protocol names."""
        return self.folder / f"stimuli-v{version}"

    def protocol(self) -> FrozenProtocol | None:
        """None if the study has not begun. One that has must not be frozen anew."""
        if not self.protocol_path.exists():
            # Another booth may have begun it meanwhile, so the file is looked for once more.
            if self.origin == "real" and self.slots_taken() and not self.protocol_path.exists():
                cause = "this file is missing, and listeners have been enrolled under it"
                remedy = "Restore it from a backup."
                raise EarbenchError(cause, file=self.protocol_path, remedy=remedy)
            return None
        frozen = FrozenProtocol.load(self.protocol_path)
        self._check_origin(frozen.origin, self.protocol_path)
        return frozen

    @cached_property
    def lock(self) -> FileLock:
        """Held while the protocol, the set of listeners or their slots change."""
        return FileLock(self.folder / ".locks" / ".study")

    def survey(self) -> tuple[dict[str, Path], dict[str, EarbenchError]]:
        """Each listener's log, P2 before P10. And what is wrong with the others, by file stem."""
        found: dict[str, Path] = {}
        faults: dict[str, EarbenchError] = {}
        for path in self._log_paths():
            stem = path.stem
            try:
                header = Log([next(read_events(path))]).header
                stem = _file_stem(header.listener)
                self._check_origin(header.origin, path)
                if (twin := found.setdefault(header.listener, path)) != path:
                    cause = f"this and {twin.name} are both logs of {header.listener}"
                    raise EarbenchError(cause, file=path, remedy="Move the copy out of the folder.")
            except EarbenchError as fault:
                faults[stem] = fault
        order = sorted(found, key=_counting_order)
        return {name: found[name] for name in order if _file_stem(name) not in faults}, faults

    def listeners(self, needed: str | None = None) -> dict[str, Path]:
        """A faulty log is refused. If only one listener is needed, another's is passed over."""
        found, faults = self.survey()
        for stem, fault in faults.items():
            if needed is None or stem.casefold() == _file_stem(needed).casefold():
                raise fault
        return found

    def slots_taken(self) -> set[int]:
        return set(filter(None, map(slot_held, self._log_paths())))

    def logs(self) -> Iterator[LogFile]:
        """One at a time, so that a large study never has to fit in memory."""
        return map(LogFile, self.listeners().values())

    def find(self, listener: str, *, remedy: str = "") -> Path:
        """The log of a known listener. An unknown ID is refused with its near matches."""
        listener = clean_id(listener)
        known = self.listeners(needed=listener)
        if listener in known:
            return known[listener]
        folded = {name.casefold(): name for name in known}
        near = [folded[n] for n in difflib.get_close_matches(listener.casefold(), folded, n=3)]
        hint = f"Did you mean {' or '.join(near)}? " if near else ""
        raise EarbenchError(
            f"there is no listener '{listener}'", file=self.folder, remedy=hint + remedy
        )

    def find_or_add(self, listener: str) -> Path:
        listener = clean_id(listener)
        with self.lock:
            for known, path in self.listeners(needed=listener).items():
                if known == listener:
                    return path
                if known.casefold() == listener.casefold():
                    cause = f"'{listener}' differs from the listener '{known}' only in letter case"
                    remedy = f"Type '{known}', or choose another ID."
                    raise EarbenchError(cause, file=self.folder, remedy=remedy)
            return self.save(Log([Header(listener=listener, origin=self.origin)]))

    def save(self, log: Log) -> Path:
        """Store the log of a new listener."""
        path = self.folder / f"{_file_stem(log.listener)}.jsonl"
        if path.exists():
            cause = f"the file for '{log.listener}' holds another listener's log"
            raise EarbenchError(cause, file=path, remedy="Choose another ID.")
        write_whole(path, log.encoded())
        return path

    @contextmanager
    def in_session(self, path: Path) -> Iterator[LogFile]:
        """A listener's log, which no other process can run a session on meanwhile."""
        lock = FileLock(lock_path(path, "session"), timeout=0.3)  # `is_running` holds it briefly.
        try:
            lock.acquire()
        except Timeout:
            cause = "this listener is in a session already"
            raise EarbenchError(cause, file=path, remedy="End that session first.") from None
        try:
            yield LogFile(path)
        finally:
            lock.release()

    def is_running(self, path: Path) -> bool:
        try:
            with FileLock(lock_path(path, "session"), timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # Taking a lock needs the right to write, which a reader may lack.
            return is_in_visit(path)

    def clear(self) -> None:
        """Remove a simulated or demo study, to make way for a new one."""
        assert self.origin != "real"
        self.protocol()  # Both of these refuse a folder that holds anything real.
        for path in [*self.listeners().values(), self.protocol_path]:
            path.unlink(missing_ok=True)

    def _log_paths(self) -> list[Path]:
        # Hidden files are the system's own, such as the ._ files that macOS leaves on shares.
        return sorted(self.folder.glob("[!.]*.jsonl"))

    def _check_origin(self, origin: Origin, path: Path) -> None:
        if origin != self.origin:
            cause = f"this holds {origin} data, in the folder for {self.origin} data"
            raise EarbenchError(cause, file=path, remedy="Move it, or rename the experiment.")


def clean_id(listener: str) -> str:
    listener = unicodedata.normalize("NFC", listener.strip())
    if not 0 < len(listener) <= LONGEST_ID or not listener.isprintable():
        cause = f"{listener[:LONGEST_ID]!r} cannot be a listener's ID"
        raise EarbenchError(cause, remedy=f"Use 1 to {LONGEST_ID} printable characters.")
    return listener


def _file_stem(listener: str) -> str:
    """A name that is safe on every system, and that no other ID gets."""
    if _PLAIN_ID.fullmatch(listener):
        return listener
    letters = re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", listener))[:24]
    return f"{letters or 'id'}+{hashlib.sha256(listener.encode()).hexdigest()[:12]}"


def _counting_order(listener: str) -> list[str]:
    return [
        part.zfill(LONGEST_ID) if part.isdigit() else part for part in re.split(r"(\d+)", listener)
    ]
