"""A table of sound level meter readings."""

from pathlib import Path

from earbench.core.sound import EARS, Ear
from earbench.store.calibration import LINEARITY_TOLERANCE, PLAUSIBLE_FULL_SCALE, Reading
from earbench.store.tables import Table, read_table

_COLUMNS = ("ear", "frequency_hz", "played_dbfs", "measured_db_spl")
_EARS: dict[str, Ear] = {"left": "left", "l": "left", "right": "right", "r": "right"}


def _read_ears(table: Table) -> list[Ear]:
    texts = table.text("ear")
    for row, text in enumerate(texts):
        if text.casefold() not in _EARS:
            raise table.error(row, "ear", f"'{text}' is not an ear", "Write left or right.")
    return [_EARS[text.casefold()] for text in texts]


def read_readings(path: Path, sample_rate: int) -> list[Reading]:
    table = read_table(path, expect=_COLUMNS)
    rows = zip(
        _read_ears(table),
        table.numbers("frequency_hz", unit="Hz").tolist(),
        table.numbers("played_dbfs", unit="dBFS").tolist(),
        table.numbers("measured_db_spl", unit="dB SPL").tolist(),
        strict=True,
    )
    readings: list[Reading] = []
    first: dict[tuple[Ear, float], int] = {}
    for row, (ear, frequency, played, measured) in enumerate(rows):
        if not 20 <= frequency < sample_rate / 2:
            remedy = f"Give it in Hz, from 20 to below {sample_rate / 2:g}."
            raise table.error(row, "frequency_hz", f"{frequency:g} Hz cannot be played", remedy)
        if played > 0:
            cause = f"{played:g} dBFS is above full scale"
            raise table.error(row, "played_dbfs", cause, "Check its minus sign.")
        readings.append(
            Reading(ear=ear, frequency_hz=frequency, played_dbfs=played, measured_db_spl=measured)
        )
        full_scale = readings[row].full_scale
        if not PLAUSIBLE_FULL_SCALE[0] <= full_scale <= PLAUSIBLE_FULL_SCALE[1]:
            cause = f"this would make a full-scale sine {full_scale:g} dB SPL, which is implausible"
            raise table.error(row, "measured_db_spl", cause, "Check the reading.")
        other = first.setdefault((ear, frequency), row)
        if (error := abs(full_scale - readings[other].full_scale)) > LINEARITY_TOLERANCE:
            cause = f"this is {error:.1f} dB off what line {table.lines[other]} predicts"
            raise table.error(row, "measured_db_spl", cause, "Measure both again.")
    for ear in EARS:
        if all(reading.ear != ear for reading in readings):
            raise table.error(None, "ear", f"the {ear} ear has no readings", "Measure both ears.")
    return readings
