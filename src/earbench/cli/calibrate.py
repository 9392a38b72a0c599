from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import RigName
from earbench.core.errors import printable

PANEL = "Technician"


def command(
    rig: RigName,
    readings: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Store readings that you have taken already."),
    ] = None,
    meter: Annotated[str, typer.Option(help="The sound level meter's model and serial.")] = "",
    coupler: Annotated[str, typer.Option(help="Such as 'IEC 60318-1'. Screens need it.")] = "",
    volume: Annotated[str, typer.Option(help="The setting of each volume control.")] = "",
    operator: Annotated[str, typer.Option(help="Who took the readings.")] = "",
) -> None:
    """Calibrate the rig with a sound level meter, step by step. Old calibrations are kept."""
    from earbench.design.rig import load_rig
    from earbench.session.calibrating import describe_curves, new_calibration
    from earbench.session.preflight import calibrations
    from earbench.store.readings import read_readings

    file = load_rig(rig)
    history = calibrations(file)
    given = {"meter": meter, "coupler": coupler, "volume": volume, "operator": operator}
    facts = {name: printable(text.strip()) for name, text in given.items()}
    if readings:
        calibration = new_calibration(
            file.rig, read_readings(readings, file.rig.sample_rate), facts
        )
        print("\n".join(describe_curves(calibration)))
    else:
        from earbench.lab.calibration import calibrate

        calibration = calibrate(file, history, facts)
    path = calibration.save_dated(file.records, "calibration")
    file.unfinished.unlink(missing_ok=True)
    print(f"Saved {path}.")

    from earbench.report.lab_figures import save_response

    plot = path.with_suffix(".png")
    save_response(plot, file.path.stem, calibration, history[-1] if history else None)
    print(f"The response is drawn in {plot}.")
