"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from earbench.core.errors import EarbenchError


def sync(descriptor: int) -> None:
    """Return once the file's data would survive a power cut."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync stops at the drive's cache.
        import fcntl

        with suppress(OSError):  # Network drives do not offer it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            sync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):  # It is gone, or could never be made.
            draft.unlink()
    # Windows cannot open a folder, and some network drives cannot sync one.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def check_replaceable(path: Path, signature: bytes) -> None:
    """An output may replace only an earlier one of its kind, which has `signature` at its start."""
    if not path.exists():
        return
    if not path.is_file():
        raise EarbenchError("this is not a plain file", file=path, remedy="Give a file's name.")
    with path.open("rb") as file:
        start = file.read(1024)
    if start and signature not in start:
        cause = "this file exists, and is not an earlier output of this command"
        raise EarbenchError(cause, file=path, remedy="Choose another name, or remove it.")
