"""Start-up, resuming, the start of a trial, Escape and a lost card, in the virtual booth."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from _booth import listening, tap
from _fitting import figure
from booth import VirtualBooth, logged, make_lab, until
from labs import RIG, Scripted, enrolled_log, variant

from earbench import load_experiment
from earbench.design.frozen import freeze
from earbench.session.loop import run_session
from earbench.session.progress import Progress
from earbench.store.study import Study

BARE_PSYCHOPY = """
from psychopy import core, visual
window = visual.Window(fullscr=True, color="#1f2327", checkTiming=False, allowGUI=False)
window.flip()
window.flip()
core.wait(60, hogCPUperiod=0)
"""


def first_screen(booth, screens, *arguments, **options):
    """The median of five starts, in seconds."""
    times = []
    for _ in range(5):
        began = time.perf_counter()
        command = booth.start(*arguments, **options)
        booth.wait_for(*screens)
        times.append(time.perf_counter() - began)
        command.kill()
        command.wait()
        time.sleep(0.7)
    return statistics.median(times)


def start_up(booth, lab):
    paper = Path(load_experiment("perceptual-anchors").document.file).read_text("utf-8")
    unscreened = paper[: paper.index("hearing:")] + paper[paper.index("stimulus:") :]
    (lab / "paper.yaml").write_text(unscreened, "utf-8")
    experiment, study = load_experiment("paper.yaml"), Study("paper")
    freeze(study, experiment)
    for slot, done in enumerate((1, 1999), 1):
        log = enrolled_log(experiment, f"at{done + 1}", slot)
        run_session(Progress([experiment], log), Scripted(stop_after=done))
        study.save(log)
    bare = first_screen(booth, ["listen"], "-c", BARE_PSYCHOPY, program=[sys.executable])
    early, late = (
        first_screen(booth, ["message"], "run", "paper", who, *RIG) for who in ("at2", "at2000")
    )
    figure("PsychoPy's own import and window, seconds", f"{bare:.2f}")
    figure(
        "`run` to its first screen, seconds more", f"{early - bare:.2f}", "< 1", early - bare < 1
    )
    figure(
        "Resuming at trial 2,000, seconds more than at 2",
        f"{late - early:.2f}",
        "< 0.5",
        late - early < 0.5,
    )


def trial_starts(booth, lab, ear):
    variant(lab, {"repeats: 1": "repeats: 30", "0.3 s}": "0.5 s}"})
    run, display, errors = booth.start("run", "study", "P01", *RIG, "--new"), booth.display, []
    booth.reach_answer()
    for _ in range(40):
        time.sleep(0.2)
        ear.onsets.clear()
        pressed = tap(display, "1")
        until(lambda: len(ear.onsets) >= 2)
        errors.append(abs(ear.onsets[0] - pressed - 0.5) * 1000)
    run.kill()
    own = max(trial["playback"]["late"] for trial in logged("results/study/P01.jsonl", "trial"))
    figure(
        "Key to trial on the loopback, worst of 40, ms off",
        f"{max(errors):.1f}",
        "< 30",
        max(errors) < 30,
    )
    figure("The same in the log, ms", f"{own * 1000:.1f}")


def escape(booth, lab, ear):
    variant(lab, {"100 ms": "3 s"}, name="long.yaml")
    display, delays = booth.display, []
    for attempt in range(8):
        run = booth.start("run", "long", "P01", *RIG, "--new")
        booth.wait_for("message")
        ear.onsets.clear()
        until(lambda: tap(display, "space") and time.sleep(0.2) or ear.onsets)  # noqa: RUF021
        time.sleep(0.2 + attempt * 0.003)
        pressed = tap(display, "Escape")
        run.finish()
        delays.append((ear.last_sound - pressed) * 1000)
    figure("Escape to silence, worst of 8, ms", f"{max(delays):.0f}", "< 100", max(delays) < 100)


def lost_card(booth):
    run = booth.start("run", "study", "P01", *RIG)
    booth.reach_answer()
    began = time.perf_counter()
    booth.unplug()
    run.finish(ok=False)
    seconds = time.perf_counter() - began
    figure("Lost card to the end of `run`, seconds", f"{seconds:.2f}", "< 2", seconds < 2)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(lab := make_lab(Path(folder)))
    with VirtualBooth(lab, patient=False) as booth:
        start_up(booth, lab)
        with listening(booth) as ear:
            trial_starts(booth, lab, ear)
            escape(booth, lab, ear)
        lost_card(booth)
    sys.stdout.flush()
os._exit(0)  # PortAudio hangs at exit once its card has gone.
