from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, ListenerId, Simulated

PANEL = "Researcher"

_VERDICTS = {
    True: "Its samples are the ones that were played: the logged checksum matches.",
    False: "The logged checksum differs, as when another computer rounds a sample the other way.",
    None: "This SIMULATED trial was never played, so its level is uncalibrated.",
}


def command(
    experiment: ExperimentName,
    listener: ListenerId,
    block: Annotated[int, typer.Option(min=0, help="The block, as in the exported table.")] = 1,
    trial: Annotated[int, typer.Option(min=1, help="The trial, as in the exported table.")] = 1,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="WAV", help="Where to write it.")
    ] = None,
    simulated: Simulated = False,
) -> None:
    """Write a logged trial as a 24-bit WAV file."""
    from earbench.design.frozen import find_study
    from earbench.session.replay import render

    waveform = render(experiment, listener, block=block, trial=trial, simulated=simulated)
    log = find_study(experiment, simulated=simulated).find(listener)
    output = output or log.with_name(f"{log.stem}-block{block}-trial{trial}.wav")
    waveform.save(output)
    print(f"Wrote {output}. {_VERDICTS[waveform.as_played]}")
