"""RETSPL tables: the level in a coupler, in dB SPL, that is 0 dB HL for one model of earphone."""

import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from earbench.core.errors import EarbenchError
from earbench.design.folders import BUNDLED
from earbench.design.rig import RigFile
from earbench.store.tables import read_table

FOLDER = Path("configs", "earphones")
ENTER_INSTEAD = "A clinical audiometer's result can be entered with --left and --right instead."

_COLUMNS = ("coupler", "frequency_hz", "retspl_db_spl")
_PLAUSIBLE = (-20, 110)  # dB SPL


@dataclass(frozen=True)
class Retspl:
    file: Path
    levels: dict[float, float]
    """By frequency. Nothing between them is interpolated."""


def table_of(rig: RigFile) -> Path | None:
    headphones = rig.rig.headphones
    return _tables().get(_spelling(headphones.table or headphones.model))


def read_couplers(file: Path) -> dict[str, dict[float, float]]:
    """A table's levels, by coupler. One coupler's several names are joined by "or"."""
    table = read_table(file, expect=_COLUMNS)
    rows = zip(
        table.text("coupler"),
        table.numbers("frequency_hz", unit="Hz").tolist(),
        table.numbers("retspl_db_spl", unit="dB SPL").tolist(),
        strict=True,
    )
    couplers: dict[str, dict[float, float]] = {}
    for row, (coupler, frequency, level) in enumerate(rows):
        if not _spelling(coupler):
            raise table.error(row, "coupler", "no coupler is named", "Name it in every row.")
        if not 20 <= frequency <= 20_000:
            cause = f"{frequency:g} Hz is not audible"
            raise table.error(row, "frequency_hz", cause, "Give it in Hz.")
        if not _PLAUSIBLE[0] <= level <= _PLAUSIBLE[1]:
            cause = f"{level:g} dB SPL is not a plausible threshold"
            raise table.error(row, "retspl_db_spl", cause, "Check it against its source.")
        name = next((known for known in couplers if is_coupler(coupler, known)), coupler)
        if frequency in couplers.setdefault(name, {}):
            cause = f"{frequency:g} Hz is given twice for this coupler"
            raise table.error(row, "frequency_hz", cause, "Keep one.")
        couplers[name][frequency] = level
    return couplers


def is_coupler(typed: str, listed: str) -> bool:
    return bool(_names(typed)) and _names(typed) <= _names(listed)


def find_retspl(rig: RigFile, coupler: str) -> Retspl:
    """The table of exactly this rig's earphone, on exactly this coupler."""
    if not (file := table_of(rig)):
        headphones = rig.rig.headphones
        known = ", ".join(sorted(path.stem for path in _tables().values()))
        raise EarbenchError(
            f"there is no RETSPL table for '{headphones.table or headphones.model}', so its "
            "levels in dB HL are unknown",
            file=rig.path,
            remedy=f"If it is one of {known}, name that as headphones.table. Or add its table to "
            f"{FOLDER}. {ENTER_INSTEAD}",
        )
    couplers = read_couplers(file)
    for listed, levels in couplers.items():
        if is_coupler(coupler, listed):
            return Retspl(file, levels)
    used = f"was made on '{coupler}'" if coupler else "names no coupler"
    raise EarbenchError(
        f"this table holds for the coupler {' and for '.join(couplers)}, and the rig's "
        f"calibration {used}",
        file=file,
        remedy=f"Calibrate on that coupler, and give its name with --coupler. {ENTER_INSTEAD}",
    )


def _tables() -> dict[str, Path]:
    """The lab's own come last, and so replace bundled ones of the same name."""
    folders = (BUNDLED / FOLDER, FOLDER)
    return {_spelling(f.stem): f for each in folders for f in each.glob("[!.]*.[cC][sS][vV]")}


def _names(coupler: str) -> set[str]:
    return set(map(_spelling, re.split(r"\sor\s|/", coupler.casefold()))) - {""}


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", name).casefold()))
