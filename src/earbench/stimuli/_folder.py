"""Where an experiment's files are read from: the lab's `stimuli/`, or a study's copies."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

LAB_FOLDER = Path("stimuli")

_folder = ContextVar("stimuli", default=LAB_FOLDER)


def folder() -> Path:
    return _folder.get()


@contextmanager
def reading_from(place: Path) -> Iterator[None]:
    token = _folder.set(place)
    try:
        yield
    finally:
        _folder.reset(token)
