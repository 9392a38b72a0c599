"""A small study with everything that happens to a real one, made by the real trial loop."""

import itertools
from pathlib import Path

from earbench import load_experiment
from earbench.core.trial import Response, Spoilt
from earbench.design.frozen import amend, freeze
from earbench.design.rig import load_rig
from earbench.session.enrolment import enrol
from earbench.session.loop import Listener, Stopped, run_session
from earbench.session.progress import Progress
from earbench.simulation.study import make_listener
from earbench.store.calibration import Calibration
from earbench.store.events import Note, Withdrawn
from earbench.store.study import Study

SMALL = """\
title: Anchors <i>& $co$
stimulus: {kind: tone, frequency: 1 kHz, duration: 100 ms, ramp: 20 ms, level: 70 dB SPL}
vary: {parameter: frequency, unit: semitones}
paradigm: {kind: two-interval}
procedure: {kind: constant, deltas: [-1, -0.5, -0.25, 0.25, 0.5, 1], repeats: 10}
factors:
  condition:
    order: counterbalanced
    levels:
      fixed:
      roved: {stimulus.frequency: {log_uniform: [400 Hz, 3200 Hz]}}
  isi: {sets: timing.isi, levels: [2 s, 10 s]}
blocks_per_cell: 2
model: {kind: memory-decay, by: condition}
simulate:
  fixed: {d: 0.002}
  roved: {d: 0.1}
"""
MARKUP = "<b>=1+1"
FORMULA = "=1+$x^$"


class _Person(Listener):
    """Presentations 5 and 9 of a visit are spoilt, and it stops after `most` of them."""

    def __init__(self, model, most):
        self.model, self.most, self.count = model, most, itertools.count(1)

    def respond(self, trial, condition):
        number = next(self.count)
        if number > self.most:
            raise Stopped("stopped with Escape")
        if number in (5, 9):
            return Spoilt("a dropout")
        return Response(self.model.choose(trial, condition), rt=0.5 + number % 3 / 10)


def write_experiment(text=SMALL, name="small"):
    path = Path("experiments", f"{name}.yaml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return load_experiment(name)


def eventful_study():
    """In the current folder. MARKUP finishes in two visits, around an amendment; FORMULA stops
    after 150 trials, and `gone` withdraws after 20."""
    study, rig = Study("small"), load_rig("virtual-rig")
    calibration = Calibration.assumed(100, 44100).model_copy(
        update={"hardware": rig.rig.hardware(), "meter": "Meter 9", "coupler": "Ear 4"}
    )

    def visit(listener, most, *afterwards):
        experiment = load_experiment("small")
        versions = freeze(study, experiment)
        with study.in_session(study.find_or_add(listener)) as log:
            if not log.enrolment:
                enrol(study, experiment, log)
            person = _Person(make_listener(experiment, 1, log.enrolment.slot), most)
            run_session(Progress(versions, log), person, rig, calibration)
            for event in afterwards:
                log.append(event)

    write_experiment()
    visit(MARKUP, 102, Note(text="<script>had a cold"))
    visit("gone", 22, Withdrawn(reason="moved away"))
    amend(study, write_experiment(SMALL.replace("70 dB", "65 dB")), "too loud")
    visit(MARKUP, 1000)
    visit(FORMULA, 152)
    return study
