"""A guided calibration on the rig's own sound card."""

from datetime import timedelta

from earbench.core.errors import EarbenchError
from earbench.design.earphones import is_coupler, read_couplers, table_of
from earbench.design.rig import RigFile
from earbench.lab.player import Player
from earbench.lab.terminal import Terminal
from earbench.session.calibrating import GuidedCalibration
from earbench.session.meter import agrees
from earbench.store.calibration import Calibration, UnfinishedCalibration
from earbench.store.records import now

_KEPT_FOR = timedelta(hours=12)
_QUESTIONS = {
    "meter": "Sound level meter (model and serial number)",
    "coupler": "Coupler",
    "volume": "Volume setting (each knob and slider, which must then stay as it is)",
    "operator": "Your name",
}


def calibrate(rig: RigFile, history: list[Calibration], given: dict[str, str]) -> Calibration:
    """Asks for those of the meter, coupler, volume and operator that are not given."""
    couplers = list(read_couplers(table)) if (table := table_of(rig)) else []
    headphones, facts = rig.rig.headphones, dict(given)
    with Player.for_rig(rig) as player:
        terminal = Terminal(player)
        serial = headphones.serial or "unknown (the rig file has no headphones.serial)"
        terminal.say(
            f"Calibrating {headphones.model}, serial number {serial}.\n"
            "Nobody may wear the headphones. Set the meter to Z (flat) weighting, never A."
        )
        if kept := _offer_unfinished(rig, given, terminal):
            facts = kept.facts
        elif couplers:
            terminal.say(f"A hearing screen needs the coupler {', or else '.join(couplers)}.")
        for name, question in _QUESTIONS.items():
            last = getattr(history[-1], name) if history else ""
            while not facts[name]:
                facts[name] = terminal.ask(question + (f" [{last}]" if last else "")) or last
        if couplers and not any(is_coupler(facts["coupler"], listed) for listed in couplers):
            terminal.say("With that coupler, this rig will run experiments but no hearing screen.")
        guided = GuidedCalibration(rig.rig, history, facts, terminal)
        guided.take_over(kept.readings if kept else ())
        return guided.run(
            lambda readings: UnfinishedCalibration(
                hardware=rig.rig.hardware(), facts=facts, readings=readings
            ).save(rig.unfinished)
        )


def _offer_unfinished(
    rig: RigFile, given: dict[str, str], terminal: Terminal
) -> UnfinishedCalibration | None:
    try:
        kept = UnfinishedCalibration.load(rig.unfinished)
    except (FileNotFoundError, EarbenchError):  # Starting again loses no more than time.
        return None
    same = kept.hardware == rig.rig.hardware() and kept.facts.keys() == given.keys()
    same = same and all(text in ("", kept.facts[name]) for name, text in given.items())
    if not (same and kept.readings and now() - kept.time < _KEPT_FOR):
        return None
    question = (
        f"A calibration broke off at {kept.time:%H:%M}, after reading {len(kept.readings)}. If the "
        f"meter, coupler and volume ({kept.facts['volume']}) are as they were, go on with it?"
    )
    return kept if agrees(terminal, question) else None
