"""Simulating a whole study."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from earbench.core.errors import EarbenchError
from earbench.design import Experiment, load_experiment
from earbench.design.frozen import freeze
from earbench.session.enrolment import enrol_in_slot
from earbench.session.loop import run_session
from earbench.session.progress import Progress
from earbench.simulation.base import SimulatedListener
from earbench.store.events import Header
from earbench.store.log import Log
from earbench.store.records import Origin
from earbench.store.study import Study

MOST_TRIALS = 5_000_000  # in a study


def make_listener(experiment: Experiment, seed: int, slot: int) -> SimulatedListener:
    rng = np.random.default_rng([seed, slot])
    module = experiment.model.counterpart("earbench.simulation")
    listener: SimulatedListener = module.make_listener(experiment, rng)
    return listener


def simulated_logs(
    experiment: Experiment, listeners: int, seed: int, origin: Origin = "simulated"
) -> Iterator[Log]:
    """Each listener's finished log, in memory. Bad settings are refused before the first."""
    if listeners < 1 or listeners * experiment.expected_trials > MOST_TRIALS:
        most = MOST_TRIALS // experiment.expected_trials
        raise EarbenchError(
            f"a simulated study has from 1 listener to {MOST_TRIALS:,} trials",
            remedy=f"Ask for 1 to {most:,} listeners.",
        )
    make_listener(experiment, seed, 1)

    def run(slot: int) -> Log:
        listener = make_listener(experiment, seed, slot)
        log = Log([Header(listener=f"S{slot:02d}", origin=origin)])
        enrol_in_slot(experiment, log, slot, listener.truth)
        progress = Progress([experiment], log)
        while progress.block:
            run_session(progress, listener)
        return log

    return map(run, range(1, listeners + 1))


def simulate(experiment: Experiment | str | Path, listeners: int, *, seed: int = 0) -> Study:
    """Simulate a study into `results/<name>.simulated/`, in place of the last one.

    >>> simulate("perceptual-anchors", 2).folder.name
    'perceptual-anchors.simulated'
    """
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment)
    study = Study(experiment.name, "simulated")
    logs = simulated_logs(experiment, listeners, seed)
    with study.lock:
        study.clear()
        freeze(study, experiment)
        for log in logs:
            study.save(log)
    return study
