"""What every stored record has in common: a time, a format version, and one way to fail."""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from earbench.core.errors import EarbenchError
from earbench.core.files import write_whole

FORMAT_VERSION = 1
Origin = Literal["real", "simulated", "demo"]

_CLOCKS_DIFFER = timedelta(minutes=15)


def now() -> datetime:
    return datetime.now().astimezone()


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    time: AwareDatetime = Field(default_factory=now)


class RecordFile(Record):
    """A record that is a JSON file of its own."""

    format_version: Literal[1] = 1

    def save(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=2).encode() + b"\n")

    def save_dated(self, folder: Path, kind: str) -> Path:
        """Add it to a folder's history of this kind of record."""
        path = folder / f"{kind}-{self.time:%Y-%m-%d-%H%M%S-%f}.json"
        self.save(path)
        return path

    @classmethod
    def load(cls, path: Path) -> Self:
        data = path.read_bytes()
        try:
            return cls.model_validate_json(data)
        except ValidationError as invalid:
            raise damaged(invalid, data, path) from None

    @classmethod
    def history(cls, folder: Path, kind: str) -> list[Self]:
        """The records that `save_dated` has kept, oldest first."""
        records, anew = [], f"move it out of the folder and make a new {kind}"
        for path in folder.glob(f"{kind}-*.json"):
            try:
                records.append(cls.load(path))
            except EarbenchError as error:
                error.remedy += f" Or else {anew}."
                raise
            if records[-1].time > now() + _CLOCKS_DIFFER:  # It would outrank every later one.
                cause = f"this is dated {records[-1].time:%Y-%m-%d %H:%M}, which is in the future"
                raise EarbenchError(cause, file=path, remedy=f"Set the clock, or {anew}.")
        return sorted(records, key=lambda record: record.time)


def damaged(invalid: ValidationError, data: bytes, file: Path, place: str = "") -> EarbenchError:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        if (version := json.loads(data)["format_version"]) > FORMAT_VERSION:
            cause = f"a newer earbench wrote this, in format version {version}"
            return EarbenchError(cause, file=file, remedy="Upgrade earbench.")
    first = invalid.errors()[0]
    detail = ": ".join(filter(None, (".".join(map(str, first["loc"]))[:80], first["msg"][:120])))
    remedy = "Restore it from a backup, or mend it in a text editor."
    return EarbenchError(f"the record is damaged ({detail})", file=file, place=place, remedy=remedy)
