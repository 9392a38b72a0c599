"""A technician with a sound level meter, at the terminal."""

from typing import Protocol

from earbench.core.units import parse_number
from earbench.session.output import Codes

_AGREES = {"yes": True, "y": True, "no": False, "n": False}


class Technician(Protocol):
    def say(self, text: str) -> None: ...

    def ask(self, question: str, playing: Codes | None = None) -> str:
        """What they type, without spaces around it. The sound stops when they have."""


def agrees(technician: Technician, question: str) -> bool:
    while (typed := technician.ask(f"{question} yes or no").casefold()) not in _AGREES:
        pass
    return _AGREES[typed]


def meter_reading(typed: str) -> float | None:
    """Such as 70.4, 70,4 or 70.4 dB. A level in dBA is none: it is wrong away from 1 kHz."""
    try:
        return parse_number(typed.casefold().removesuffix("spl").strip().removesuffix("db"))
    except ValueError:
        return None
