"""Experiments and sessions for tests that need no booth."""

from booth import EXAMPLES

from earbench.core.trial import Response, Spoilt
from earbench.session.enrolment import enrol_in_slot
from earbench.session.loop import Listener, Stopped, run_session
from earbench.session.progress import Progress
from earbench.store.events import Header, Presented
from earbench.store.log import Log

SHORT = EXAMPLES / "short-anchors.yaml"
RIG = ("--rig", "virtual-rig.yaml")


def variant(folder, changes=None, extra="", name="study.yaml"):
    """The example experiment with some text replaced, saved in `folder`."""
    text = SHORT.read_text(encoding="utf-8")
    for old, new in (changes or {}).items():
        assert old in text, old
        text = text.replace(old, new)
    (folder / name).write_text(text + extra, encoding="utf-8")
    return folder / name


class Scripted(Listener):
    """Presses 1, or the right key. Presentations are counted from 0."""

    def __init__(self, *, voids=(), stop_after=None, right=False):
        self.voids, self.stop_after, self.right, self.heard = voids, stop_after, right, 0

    def respond(self, trial, condition):
        if self.heard == self.stop_after:
            raise Stopped("scripted")
        self.heard += 1
        if self.heard - 1 in self.voids:
            return Spoilt("dropout")
        return Response((self.right and trial.answer) or 1, rt=0.5)


def enrolled_log(experiment, listener="P01", slot=1):
    log = Log([Header(listener=listener, origin="real")])
    enrol_in_slot(experiment, log, slot)
    return log


def run_scripted(experiment, listener="P01", slot=1, **script):
    """The presentations of one unbroken session, as dictionaries."""
    log = enrolled_log(experiment, listener, slot)
    run_session(Progress([experiment], log), Scripted(**script))
    return [event.model_dump() for event in log.all(Presented)]


def plan_of(events):
    keys = ("event", "block", "trial", "levels", "delta", "intervals", "sound_seed")
    return [[event[key] for key in keys] for event in events]
