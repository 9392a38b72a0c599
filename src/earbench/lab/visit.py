"""One visit of a listener, from the technician's command to the last screen."""

import sys
from contextlib import ExitStack

from earbench.core.errors import EarbenchError
from earbench.core.units import counted, spoken_duration
from earbench.design import Experiment
from earbench.design.frozen import check_unchanged, freeze
from earbench.design.rig import RigFile
from earbench.lab.booth import Booth
from earbench.lab.participant import Participant
from earbench.lab.player import Player
from earbench.lab.terminal import tell
from earbench.lab.window import Window
from earbench.session.checks import checked_output
from earbench.session.dose import DOSE_USED_UP, DoseMeter, check_dose
from earbench.session.enrolment import check_new, enrol
from earbench.session.hearing import require_hearing
from earbench.session.listeners import open_listener
from earbench.session.loop import VISIT_OVER, Stopped, run_session
from earbench.session.output import Output
from earbench.session.preflight import check_playable
from earbench.session.progress import Progress
from earbench.store.events import Answered, Voided
from earbench.store.study import Study, clean_id


def run_visit(experiment: Experiment, listener: str, rig: RigFile, *, new: bool) -> None:
    """Nothing is stored until the protocol, the ID, the card and the window prove good."""
    output = checked_output(rig)
    check_playable(experiment, output)
    check_dose(experiment, output.rate)
    study = Study(experiment.name)
    versions = check_unchanged(study, experiment)
    listener, log = clean_id(listener), None
    with ExitStack() as held:
        if not new or listener in study.listeners(needed=listener):
            study.find(listener, remedy="To enrol a new listener, add --new.")
            log = held.enter_context(open_listener(study, listener))
            check_new(log, rig.path.stem, new=new)
            if log.enrolment:
                progress = Progress(versions, log)
                tell(describe_position(progress))
                if not progress.block:
                    return
            if DoseMeter(log).used_up:
                raise EarbenchError(DOSE_USED_UP, file=log.path, remedy="Go on tomorrow.")
        require_hearing(experiment, listener, log)
        player = held.enter_context(Player.for_rig(rig))
        window = held.enter_context(open_window(experiment, rig.rig.screen))
        versions = freeze(study, experiment)
        if not log:
            log = held.enter_context(open_listener(study, listener))
            check_new(log, rig.path.stem, new=new)  # Another booth may have been quicker.
        if is_new := not log.enrolment:
            enrol(study, experiment, log)
        progress = Progress(versions, log, output)
        if is_new:
            tell(describe_position(progress))
        reason = sit(Booth(window, player), output, progress, rig)
    tell(f"Session over: {reason}. Every answered trial is saved in {log.path}.")
    tell(describe_position(progress))


def open_window(experiment: Experiment, screen: int = 1) -> Window:
    text = experiment.conditions[0].text
    return Window(screen, text.font, text.script)


def sit(booth: Booth, output: Output, progress: Progress, rig: RigFile | None = None) -> str:
    """Run the session with a person, and return why it ended."""
    live, dose = sys.stdout.isatty(), DoseMeter(progress.log)

    def follow(event: Answered | Voided) -> None:
        tell(_describe_event(progress, event).ljust(79 * live), end="\r" if live else "\n")
        dose.add(event)
        if dose.used_up:
            raise Stopped(DOSE_USED_UP)

    participant = Participant(booth, output, progress, follow)
    try:
        reason = run_session(progress, participant, rig, output.calibration)
    except EarbenchError as error:
        error.remedy += " Every answered trial is saved."
        raise
    finally:
        tell("", end="\n" * live)
    participant.farewell(VISIT_OVER if reason == DOSE_USED_UP else reason)
    return reason


def describe_position(progress: Progress) -> str:
    assert progress.log.enrolment
    who = f"{progress.log.listener} (slot {progress.log.enrolment.slot})"
    trials = counted(progress.answered, "trial")
    if not (block := progress.block):
        return f"{who} has finished, with {trials}."
    place = f"trial {block.answered + 1} of block {block.number} of {len(progress.order)}"
    if levels := progress.experiment.describe(block.condition.levels):
        place += f" ({levels})"
    left = spoken_duration(progress.seconds_left())
    return f"{who} has answered {trials}. Next: {place}. Time left: about {left}."


def _describe_event(progress: Progress, event: Answered | Voided) -> str:
    if isinstance(event, Voided):
        return f"Trial voided ({event.cause}); it will come again."
    if not event.block or not (block := progress.block):
        return f"Practice trial {event.trial}: {event.feedback}."
    return (
        f"Block {block.number}/{len(progress.order)}, "
        f"trial {block.answered}/{block.answered + block.run.remaining}: key {event.response}. "
        f"Time left: about {spoken_duration(progress.seconds_left())}."
    )
