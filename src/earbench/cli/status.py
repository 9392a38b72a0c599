import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from earbench.cli._options import ExperimentName, Simulated
from earbench.cli._output import print_origin, print_paragraph, print_rows
from earbench.core.errors import EarbenchError

if TYPE_CHECKING:
    from earbench.session.status import ListenerStatus

PANEL = "Technician"

_HEADINGS = ("Listener", "State", "Screen", "Slot", "Order", "Blocks", "Trials", "Time left")


def command(
    experiment: ExperimentName,
    simulated: Simulated = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Follow running sessions, until Ctrl+C.")
    ] = False,
) -> None:
    """List each listener's screen result, order, progress, time left and sound dose."""
    from earbench.session.dose import spoken_dose
    from earbench.session.status import status

    if watch and simulated:
        raise EarbenchError("a simulated study has no session to watch", remedy="Drop one option.")
    listeners = status(experiment, simulated=simulated)
    print_origin("simulated" if simulated else "real")
    if not listeners:
        print_paragraph(f"{experiment} has no listeners in this folder yet.")
        print("For a simulated study, add --simulated.")
    else:
        print_rows(experiment, _HEADINGS, [_row(each) for each in listeners])
    doses = [
        (each.listener, ", ".join(f"{day}: {spoken_dose(dose)}" for day, dose in each.dose.items()))
        for each in listeners
        if each.dose
    ]
    if doses:
        print_rows("Sound dose, of NIOSH's daily limit", ("Listener", "By day"), doses)
    for each in listeners:
        for note in each.notes:
            text = " ".join(note.text.split())
            print_paragraph(f"Note on {each.listener}, {note.time:%Y-%m-%d %H:%M}: {text}")
        for flag in each.flags:
            print_paragraph(f"LOOK IN on {each.listener}: {flag}.")
    if watch:
        with suppress(KeyboardInterrupt):
            _watch(experiment)
    if damage := [each.damage for each in listeners if each.damage]:
        raise EarbenchError("\n".join(damage))


def _row(each: "ListenerStatus") -> tuple[object, ...]:
    from earbench.core.units import spoken_duration

    left = spoken_duration(each.seconds_left) if each.seconds_left else ""
    progress = each.slot, each.order, f"{each.blocks_done}/{each.blocks}", each.trials, left
    screen = "" if each.damage else each.screen
    return each.listener, each.state, screen, *(progress if each.slot else ())


def _watch(experiment: str) -> None:
    """A line whenever a running session's line changes."""
    from earbench.core.units import spoken_duration
    from earbench.session.status import running

    print("Watching for sessions. Ctrl+C ends this, and not the session.", flush=True)
    shown: dict[str, str] = {}
    while True:
        lines = {
            each.listener: each.state
            if each.state != "running"
            else f"block {each.blocks_done + 1}/{each.blocks}, {each.trials:,} trials, "
            f"{spoken_duration(each.seconds_left)} left"
            + "".join(f". LOOK IN: {flag}" for flag in each.flags)
            for each in running(experiment)
        }
        for listener, line in (dict.fromkeys(shown, "the session has ended") | lines).items():
            if line != shown.get(listener):
                print_paragraph(f"{time.strftime('%H:%M:%S')} {listener}: {line}.")
        shown = lines
        time.sleep(1)
