"""A guided calibration on the rig's own sound card."""

from earbench.design.earphones import is_coupler, read_couplers, table_of
from earbench.design.rig import RigFile
from earbench.lab.player import Player
from earbench.lab.terminal import Terminal
from earbench.session.calibrating import GuidedCalibration
from earbench.store.calibration import Calibration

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
        if couplers:
            terminal.say(f"A hearing screen needs the coupler {', or else '.join(couplers)}.")
        for name, question in _QUESTIONS.items():
            last = getattr(history[-1], name) if history else ""
            while not facts[name]:
                facts[name] = terminal.ask(question + (f" [{last}]" if last else "")) or last
        if couplers and not any(is_coupler(facts["coupler"], listed) for listed in couplers):
            terminal.say("With that coupler, this rig will run experiments but no hearing screen.")
        return GuidedCalibration(rig.rig, history, facts, terminal).run()
