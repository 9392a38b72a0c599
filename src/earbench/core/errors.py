"""The one exception that users see."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path


class EarbenchError(Exception):
    """Something the user can mend, told as file, place, cause and remedy."""

    def __init__(
        self, cause: str, *, remedy: str = "", file: Path | str | None = None, place: str = ""
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.file = file
        self.place = place

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.file, self.place) if part)
        message = f"{where}: {self.cause}" if where else self.cause
        if not message.endswith((".", "?", "\n")):
            message += "."
        return printable(f"{message}{'' if message[-1].isspace() else ' '}{self.remedy}".rstrip())


def printable(text: str) -> str:
    """Without a terminal's control codes, and without bytes that were not text."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not known: the nearest one, or else all of them."""
    names = {name.casefold(): name for name in known}
    if near := difflib.get_close_matches(wrong.casefold()[:100], names, n=1):
        return f"Did you mean '{names[near[0]]}'?"
    return f"Use one of: {', '.join(names.values())}." if names else "Remove it."
