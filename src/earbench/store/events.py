"""The lines of a listener's log."""

from typing import Annotated, Any, Literal

from pydantic import Field

from earbench.core.trial import Levels, Playback, Trial
from earbench.store.calibration import Calibration
from earbench.store.hearing import Screened
from earbench.store.records import Origin, Record

Verdict = Literal["right", "wrong"]
DROPOUT = "dropout"
"""The cause of a presentation that the card did not play whole."""


class Header(Record):
    """The first line."""

    event: Literal["listener"] = "listener"
    format_version: Literal[1] = 1
    listener: str
    origin: Origin


class Enrolled(Record):
    event: Literal["enrolled"] = "enrolled"
    slot: int
    """The place in the counterbalancing, from 1."""
    order: list[Levels]
    """Each block's condition."""
    truth: dict[str, Any] | None = None
    """A simulated listener's parameters."""


class Visit(Record):
    """The start of a session. A simulated one has no rig."""

    event: Literal["visit"] = "visit"
    visit: int
    software: dict[str, str]
    rig_name: str | None = None
    rig: dict[str, Any] | None = None
    calibration: Calibration | None = None


class Presented(Trial, Record):
    visit: int
    protocol: int
    playback: Playback | None


class Answered(Presented):
    event: Literal["trial", "practice"]
    presentation: int
    """Counts the answered trials, so that a lost or doubled line shows. Practice has 0."""
    response: int
    correct: bool | None
    rt: float
    feedback: Verdict | None


class Voided(Presented):
    event: Literal["void"] = "void"
    cause: str


class Practised(Record):
    event: Literal["practised"] = "practised"
    passed: bool


class Ended(Record):
    """The end of a session. A crash leaves none."""

    event: Literal["ended"] = "ended"
    reason: str


class Note(Record):
    event: Literal["note"] = "note"
    text: str


class Withdrawn(Record):
    event: Literal["withdrawn"] = "withdrawn"
    reason: str


Event = Annotated[
    Header | Screened | Enrolled | Visit | Answered | Voided | Practised | Ended | Note | Withdrawn,
    Field(discriminator="event"),
]
