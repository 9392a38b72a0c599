from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import RigName

PANEL = "Technician"


def command(
    rig: RigName,
    readings: Annotated[
        Path, typer.Option(metavar="CSV", help="Meter readings that you have taken already.")
    ],
) -> None:
    """Store a dated calibration of the rig, per ear and frequency."""
    from earbench.design.rig import load_rig
    from earbench.store.calibration import Calibration
    from earbench.store.readings import read_readings

    file = load_rig(rig)
    rate = file.rig.sample_rate
    calibration = Calibration(
        hardware=file.rig.hardware(), sample_rate=rate, readings=read_readings(readings, rate)
    )
    for ear, curve in calibration.curves.items():
        print(
            ear, ", ".join(f"{frequency:g} Hz: {level:.1f}" for frequency, level in curve.items())
        )
    print(f"Saved {calibration.save_dated(file.records, 'calibration')}.")
