from pathlib import Path
from typing import Annotated

import typer

from earbench.cli._options import ExperimentName, ListenerId
from earbench.core.errors import EarbenchError

PANEL = "Technician"

_TYPED = "A clinical audiometer's thresholds in dB HL, from low to high frequency: 5,10,0."


def command(
    experiment: ExperimentName,
    listener: ListenerId,
    rig: Annotated[
        str | None, typer.Option("--rig", metavar="RIG", help="The rig to test the listener on.")
    ] = None,
    audiogram: Annotated[
        bool, typer.Option("--audiogram", help="Measure thresholds, not just pass or fail.")
    ] = False,
    left: Annotated[str | None, typer.Option(metavar="LEVELS", help=_TYPED)] = None,
    right: Annotated[str | None, typer.Option(metavar="LEVELS", help="The same.")] = None,
    audiometer: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The same, in the columns frequency_hz, left and right."),
    ] = None,
) -> None:
    """Screen a listener's hearing for research, or enter a clinical audiometer's result."""
    from earbench.design import load_experiment
    from earbench.design.rig import load_rig
    from earbench.session.hearing import criterion, describe_screen, judge, last_screen
    from earbench.session.listeners import enter_thresholds
    from earbench.store.hearing import parse_thresholds, read_thresholds

    protocol = load_experiment(experiment)
    hearing, typed = criterion(protocol), left is not None or right is not None
    if typed + bool(audiometer) + audiogram > 1 or not (rig or typed or audiometer):
        raise EarbenchError(
            "a screen needs one source",
            remedy="Give --rig to test the listener, or --left and --right, or --audiometer.",
        )
    if audiometer:
        log = enter_thresholds(protocol, listener, read_thresholds(audiometer))
    elif typed:
        frequencies = sorted(set(hearing.frequencies))
        levels = parse_thresholds("left", left or "", frequencies)
        levels += parse_thresholds("right", right or "", frequencies)
        log = enter_thresholds(protocol, listener, levels)
    else:
        from earbench.lab.hearing import run_screen

        assert rig
        log = run_screen(protocol, listener, load_rig(rig), "audiogram" if audiogram else "screen")
    screen = last_screen(log)
    assert screen
    print("\n".join(describe_screen(log.listener, screen, hearing)))
    if screen.method == "audiogram" and screen.reliable:
        from earbench.report.lab_figures import save_audiogram

        name = f"{log.path.stem}-{screen.time:%Y-%m-%d-%H%M%S}.png"
        save_audiogram(plot := log.path.parent / "audiograms" / name, log.listener, screen, hearing)
        print(f"The audiogram is {plot}")
    if judge(screen, hearing)[0] != "passed":
        raise typer.Exit(1)
