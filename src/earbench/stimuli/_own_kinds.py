"""A lab's own kinds of stimulus: `kind: chirp` is the class in its `stimuli/chirp.py`."""

import copy
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import BaseModel, ValidationError

from earbench.core.errors import EarbenchError
from earbench.core.settings import Kind, plain_key
from earbench.core.sound import Samples
from earbench.stimuli._folder import folder

Root = TypeVar("Root", bound=Kind)
_MODULES = "_earbench_lab_"


def own_files() -> dict[str, Path]:
    return {plain_key(file.stem): file for file in sorted(folder().glob("*.py"))}


def is_own(member: type) -> bool:
    return member.__module__.startswith(_MODULES)


def load_kind(file: Path, root: type[Root]) -> type[Root]:
    """Only the file that an experiment names is run, never the folder's other scripts."""
    return cast("type[Root]", _load(file, file.read_bytes(), cast(Any, root)))


@cache
def _load(file: Path, source: bytes, root: Any) -> Any:
    module = ModuleType(_MODULES + plain_key(file.stem))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Pydantic looks annotations up there.
    with _blaming(file), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Field name .* shadows")  # It gets a message below.
        exec(compile(source, str(file), "exec"), vars(module))
        return _guarded(_class_in(module, file, root), file, root)


def _class_in(module: ModuleType, file: Path, root: Any) -> Any:
    for member in vars(module).values():
        is_kind = isinstance(member, type) and issubclass(member, root)
        if is_kind and plain_key(str(vars(member).get("kind"))) == plain_key(file.stem):
            break
    else:
        remedy = f'Derive one from Stimulus, with the line `kind = "{file.stem}"`.'
        raise EarbenchError("no class here has the file's name as its kind", remedy=remedy)
    layers = member.__mro__[: member.__mro__.index(root)]
    if any(layer.__module__.startswith("earbench.") for layer in layers):
        cause = f"{member.__name__} derives from a built-in kind, whose level and band it may break"
        raise EarbenchError(cause, remedy="Derive it from Stimulus.")
    member.model_rebuild(force=True)
    public = {name for name in [*dir(root), *root.model_fields] if name[0] != "_"}
    taken = public - {*dir(BaseModel), "waveform", "files"}
    for layer in layers:
        if clash := taken & {*vars(layer), *vars(layer).get("__annotations__", ())}:
            cause = f"every stimulus has '{min(clash)}' already"
            raise EarbenchError(cause, remedy="Remove it, or give it another name.")
    if member.waveform is root.waveform:
        cause = f"{member.__name__} has no waveform"
        raise EarbenchError(cause, remedy="Add `def waveform(self, time, rng)`.")
    return member


def _guarded(member: Any, file: Path, root: Any) -> Any:
    """The same kind, with its source among its files and its mistakes told as messages."""

    class Guarded(member):  # type: ignore[misc]
        @classmethod
        def model_validate(cls, *arguments: Any, **options: Any) -> Any:
            with _blaming(file, ValidationError):
                return super().model_validate(*arguments, **options)

        def files(self) -> list[Path]:
            with _blaming(file):
                return [file, *root.files(self), *map(Path, super().files())]

        def waveform(self, time: Samples, rng: np.random.RandomState) -> Samples:
            with _blaming(file), np.errstate(all="ignore"):
                twin = copy.deepcopy(rng)
                wave = _checked(super().waveform(time.copy(), rng), len(time))
                if not np.array_equal(wave, super().waveform(time.copy(), twin)):
                    raise EarbenchError(
                        "waveform differs between two calls, so no trial could be rendered again",
                        remedy="Draw all random numbers from `rng`.",
                    )
                return wave

    Guarded.__name__ = member.__name__
    return Guarded


def _checked(result: Any, length: int) -> Samples:
    wave = np.asarray(result)
    if wave.dtype.kind not in "fiu" or wave.shape not in ((length,), (length, 2)):
        found = "nothing" if result is None else f"{wave.dtype} values shaped {wave.shape}"
        raise EarbenchError(
            f"waveform returned {found}",
            remedy=f"Return a real number for each time, shaped ({length},) or ({length}, 2).",
        )
    if not np.all(np.abs(wave) < 1e100):
        cause = "waveform returned NaN or infinity"
        raise EarbenchError(cause, remedy="Look for a division by zero. The first time is 0.")
    # Rounding errors, raised to the stated level, would be a loud noise.
    if np.ptp(wave.astype(float), axis=0).max() < 1e-9:
        raise EarbenchError("waveform returned silence", remedy="For silence, use `level: off`.")
    return wave.astype(float)


@contextmanager
def _blaming(file: Path, *expected: type[Exception]) -> Iterator[None]:
    try:
        yield
    except expected:
        raise
    except EarbenchError as error:
        error.file = error.file or file
        raise
    except (Exception, SystemExit) as error:
        calls = traceback.extract_tb(error.__traceback__)
        lines = [call.lineno for call in calls if call.filename == str(file)]
        text = str(error).partition("\n")[0]
        if isinstance(error, SyntaxError):
            lines, text = lines or [error.lineno], error.msg
        raise EarbenchError(
            f"{type(error).__name__}: {text}",
            file=file,
            place=f"line {lines[-1]}" if lines and lines[-1] else "",
            remedy="Mend the Python file.",
        ) from error
