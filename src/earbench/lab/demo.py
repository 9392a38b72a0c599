"""The demo with a person, on the default output."""

from contextlib import ExitStack

from earbench.core.errors import EarbenchError
from earbench.design import Experiment
from earbench.lab.booth import Booth
from earbench.lab.messages import Open
from earbench.lab.player import Player
from earbench.lab.visit import open_window, sit
from earbench.session.demo import fresh_study, quiet_output
from earbench.session.enrolment import enrol
from earbench.session.progress import Progress


def try_listening(experiment: Experiment) -> bool:
    """Run the trials with whoever is at the keyboard, or say what is missing and return False."""
    with ExitStack() as hardware:
        try:
            player = hardware.enter_context(Player(Open()))
            window = hardware.enter_context(open_window(experiment))
        except EarbenchError as missing:
            print(f"You cannot be the listener here: {missing.cause}.")
            return False
        print("You are the listener. The level is quiet and UNCALIBRATED.", flush=True)
        output = quiet_output(experiment, player.rate)
        study = fresh_study(experiment)
        with study.in_session(study.find_or_add("you")) as log:
            enrol(study, experiment, log)
            sit(Booth(window, player), output, Progress([experiment], log))
    right = sum(bool(trial.correct) for trial in log.trials)
    print(f"You got {right} of {len(log.trials)} right. The DEMO log is {log.path}.")
    return True
