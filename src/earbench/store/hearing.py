"""What a hearing screen, an audiogram or a clinical audiometer found."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Ear
from earbench.core.units import parse_number
from earbench.store.calibration import Calibration
from earbench.store.records import Record
from earbench.store.tables import read_table

_LOWEST, _HIGHEST = -20, 130  # dB HL. No audiometer reaches further.
_PLAUSIBLE = f"Give it in dB HL, from {_LOWEST} to {_HIGHEST}."


class _Tone(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    ear: Ear
    frequency_hz: float
    level_db_hl: float
    heard: bool = True


class HearingLevel(_Tone):
    """The threshold is at most this level if it was heard, and above it if not."""

    midpoint_db_hl: float | None = None
    """The level heard half the time. An audiogram's threshold is usually the 5 dB step above."""


class ScreenTone(_Tone):
    """One presentation."""

    false_alarm: bool
    """Whether there was a press in the silence before it. Then it does not count."""


class Screened(Record):
    event: Literal["screened"] = "screened"
    method: Literal["screen", "audiogram", "audiometer"]
    levels: list[HearingLevel]
    tones: list[ScreenTone] = Field(default_factory=list)
    reliable: bool = True
    stopped: str = ""
    """Why it was broken off. Then it has no verdict."""
    exposure: float = 0.0
    """A-weighted, in Pa²·s."""
    rig_name: str | None = None
    calibration: Calibration | None = None
    retspl: dict[float, float] = Field(default_factory=dict)
    """dB SPL at 0 dB HL, by frequency."""

    @property
    def false_alarms(self) -> int:
        return sum(tone.false_alarm for tone in self.tones)


def read_thresholds(path: Path) -> list[HearingLevel]:
    """A table with a row for each frequency, and a column for each ear."""
    table = read_table(path, expect=("frequency", "frequency_hz", *EARS))
    column = "frequency" if table.has("frequency") else "frequency_hz"
    frequencies = table.numbers(column, unit="Hz").tolist()
    for row, frequency in enumerate(frequencies):
        if not 20 <= frequency <= 20_000:
            raise table.error(row, column, f"{frequency:g} Hz is not audible", "Give it in Hz.")
        if (first := frequencies.index(frequency)) != row:
            cause = f"line {table.lines[first]} has {frequency:g} Hz already"
            raise table.error(row, column, cause, "Keep one.")
    levels = []
    for ear in EARS:
        for row, level in enumerate(table.numbers(ear, unit="dB HL").tolist()):
            if not _LOWEST <= level <= _HIGHEST:
                raise table.error(row, ear, f"{level:g} is not a hearing level", _PLAUSIBLE)
            levels.append(HearingLevel(ear=ear, frequency_hz=frequencies[row], level_db_hl=level))
    return levels


def parse_thresholds(ear: Ear, typed: str, frequencies: Sequence[float]) -> list[HearingLevel]:
    """One ear's thresholds as a list such as "5,10,-5", in the order of `frequencies`."""
    place = f"--{ear}"
    try:
        levels = [parse_number(word) for word in re.findall(r"[^\s,;]+", typed)]
    except ValueError as error:
        raise EarbenchError(str(error), place=place) from None
    if len(levels) != len(frequencies):
        listed = ", ".join(f"{frequency:g}" for frequency in frequencies)
        cause = f"this has {len(levels)} thresholds, and the experiment needs {len(frequencies)}"
        raise EarbenchError(cause, place=place, remedy=f"Give one each for {listed} Hz.")
    for level in levels:
        if not _LOWEST <= level <= _HIGHEST:
            raise EarbenchError(f"{level:g} is not a hearing level", place=place, remedy=_PLAUSIBLE)
    return [
        HearingLevel(ear=ear, frequency_hz=frequency, level_db_hl=level)
        for frequency, level in zip(frequencies, levels, strict=True)
    ]
