"""Screen results, notes, withdrawal, amendment, sound dose and status, without a sound card."""

import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path
from random import Random

import pytest
from booth import Command, until
from rigs import calibrate, write_rig
from typer.testing import CliRunner

import earbench
from earbench.cli import build_app
from earbench.core.trial import Playback, Response, Spoilt
from earbench.design.frozen import freeze
from earbench.session import status as status_module
from earbench.session.dose import DoseMeter, visit_dose
from earbench.session.enrolment import enrol
from earbench.session.loop import Listener, run_session
from earbench.session.progress import Progress
from earbench.store.records import now
from earbench.store.study import Study

EXPERIMENT = """
hearing: {max_level: 15 dB HL, frequencies: [2 kHz, 500 Hz]}
stimulus: {kind: tone, frequency: 1000 Hz, duration: 1 s, ramp: 0 ms, level: 70 dB SPL}
vary: {parameter: level, unit: dB}
paradigm: {kind: m-afc, m: 2}
procedure: {kind: constant, deltas: [0.001], repeats: 50}
timing: {isi: 0.3 s, after_response: 1 s}
factors: {ear: {order: counterbalanced, sets: stimulus.ear, levels: [left, right]}}
"""
STUDY = Study("study")
RUN = ("run", "study", "P01", "--rig", "rig.yaml")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_experiment()


def write_experiment(*changes):
    text = EXPERIMENT
    for old, new in changes:
        text = text.replace(old, new)
    Path("study.yaml").write_text(text, encoding="utf-8")
    return earbench.load_experiment("study")


def cli(*arguments):
    """The output, and then the refusal if there is one."""
    result = CliRunner().invoke(build_app(), arguments)
    assert isinstance(result.exception, earbench.EarbenchError | SystemExit | None), result
    return result.output + (f"Error: {result.exception}" if result.exception else "")


class Crash(Exception):
    pass


def take_part(name, trials, answer=lambda trial: trial.answer, exposure=0.0):
    """Leaves the log as it is in the middle of a session."""

    class Person(Listener):
        count = 0

        def respond(self, trial, condition):
            if (count := self.count + 1) > trials:
                raise Crash
            self.count, playback = count, Playback(0, exposure, 0)
            key = answer(trial)
            return Response(key, 0.5, playback) if key else Spoilt("dropout", playback)

    experiment = earbench.load_experiment("study")
    versions = freeze(STUDY, experiment)
    with STUDY.in_session(STUDY.find_or_add(name)) as log:
        if not log.enrolment:
            enrol(STUDY, experiment, log)
        with pytest.raises(Crash):
            run_session(Progress(versions, log), Person())
    return log


def test_run_needs_the_latest_screen_to_be_a_pass():
    calibrate(write_rig())
    assert "there is no hearing screen" in cli(*RUN, "--new")
    assert not Path("results").exists()
    assert "PASSED" in cli("screen", "study", "P01", "--left", "15,-5", "--right", "0 10")
    assert [(each.state, each.screen) for each in earbench.status("study")] == [
        ("not enrolled", "passed")
    ]
    assert "is not enrolled yet. Add --new" in cli(*RUN)
    assert "Did you mean P01? To enrol a new" in cli("run", "study", "PO1", "--rig", "rig.yaml")
    assert "FAILED" in cli("screen", "study", "P01", "--left", "15,20", "--right", "0,10")
    assert "above 15 dB HL at 2000 Hz left" in cli(*RUN, "--new")


def test_an_audiometers_table_as_a_spreadsheet_saves_it():
    text = "Clinic\r\nFrequency (Hz);Right;LEFT\r\n\r\n500;5 dB;0\r\n1 kHz;40;5\r\n2000;12,5;15\r\n"
    Path("a.csv").write_bytes(text.encode("utf-8-sig"))
    output = cli("screen", "study", "Zoë", "--audiometer", "a.csv")
    assert "right   2000 Hz: 12.5 dB HL" in output
    assert "Zoë: PASSED" in output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--left", "5,5"], "--right: this has 0 thresholds"),
        (["--left", "5,5,5", "--right", "5,5"], "one each for 500, 2000 Hz"),
        (["--left", "5,x", "--right", "5,5"], "'x' is not a number"),
        (["--left", "5,500", "--right", "5,5"], "500 is not a hearing level"),
        (["--audiometer", "a.csv"], "not tested at 2000 Hz left"),
        (["--audiometer", "a.csv", "--audiogram"], "one source"),
        ([], "one source"),
    ],
)
def test_a_bad_entry_stores_nothing(options, cause):
    Path("a.csv").write_text("frequency_hz,left,right\n500,5,5\n", encoding="utf-8")
    assert cause in cli("screen", "study", "P01", *options)
    assert not Path("results").exists()


def test_withdrawal_frees_the_slot_and_keeps_the_data():
    log = take_part("P01", 3)
    take_part("P02", 2)
    with STUDY.in_session(log.path):
        assert "Press Escape" in cli("withdraw", "study", "P01", "--reason", "ill")
        assert "saved" in cli("note", "study", "P01", "[red]has a\x1b cold")
    assert "slot 1 is free" in cli("withdraw", "study", "P01", "--reason", "ill")
    assert "withdrew on" in cli("withdraw", "study", "P01", "--reason", "ill")
    assert "has withdrawn" in cli("screen", "study", "P01", "--left", "0,0", "--right", "0,0")
    take_part("P03", 1)
    assert [(s.state, s.slot, s.order, s.trials) for s in earbench.status("study")] == [
        ("withdrawn", 1, "left > right", 3),
        ("under way", 2, "right > left", 2),
        ("under way", 1, "left > right", 1),
    ]
    assert set(earbench.trials("study").listener) == {"P02", "P03"}
    assert len(earbench.trials("study", withdrawn=True)) == 6
    assert "[red]has a� cold" in cli("status", "study")
    assert "Did you mean P0" in cli("note", "study", "P1", "text")


def test_control_codes_and_stray_bytes_stay_text():
    take_part("P01", 1)
    assert "saved" in cli("note", "study", "P01", "caf\udce9")  # As Latin-1 comes in an argument.
    assert "caf�" in cli("status", "study")
    write_experiment(("\nhearing", '\ntitle: "\\e[2J"\nhearing'))
    assert "\x1b" not in cli("plan", "study")
    assert "\x1b" not in cli("screen", "study", "P01", "--left", "\x1b[2J", "--right", "0,0")


def test_work_goes_on_when_the_output_has_closed():
    script = "from earbench.lab.terminal import tell; input(); tell('news'); print('more')"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_each_trial_shows_its_version_after_an_amendment():
    take_part("P01", 1)
    assert "has not changed" in cli("amend", "study", "--reason", "none")
    write_experiment(("70 dB SPL", "65 dB SPL"))
    assert "70 dB SPL → 65 dB SPL" in cli("amend", "study", "--reason", "too loud")
    take_part("P01", 1)
    assert earbench.trials("study").protocol.tolist() == [1, 2]


def niosh(level, seconds):
    """NIOSH 98-126's own formula, whose 3 dB is 0.3% off a doubling of energy."""
    return seconds / 60 / (480 / 2 ** ((level - 85) / 3))


def test_the_planned_dose_is_nioshs():
    loud = ("70 dB SPL", "94 dB SPL")
    assert visit_dose(write_experiment(loud), 44100) == pytest.approx(niosh(94, 200), rel=0.01)
    one_block = write_experiment(loud, ("isi: 0.3 s", "visit_length: 1 min"))
    assert visit_dose(one_block, 44100) == pytest.approx(niosh(94, 100), rel=0.01)
    # Not every trial is as loud as the loudest.
    varied = write_experiment(("[0.001]", "[0.001, 1, 2, 34]"))
    assert niosh(104, 100) < visit_dose(varied, 44100) < 1


def test_a_protocol_above_the_limit_is_refused():
    calibrate(write_rig("max_level: 110 dB SPL"), 120)
    write_experiment(("70 dB SPL", "108 dB SPL"))
    assert "will refuse" in cli("plan", "study")
    assert "one visit would bring 139% of the daily sound dose" in cli(*RUN, "--new")


def test_the_days_dose_adds_up_over_visits_and_bars_another():
    calibrate(write_rig())
    two_hours_at_85 = (20e-6 * 10 ** (85 / 20)) ** 2 * 7200
    log = take_part("P01", 2, exposure=two_hours_at_85)
    assert not DoseMeter(log).used_up
    take_part("P01", 1, answer=lambda trial: None, exposure=1.1 * two_hours_at_85)
    assert earbench.status("study")[0].dose == {now().date(): pytest.approx(0.775)}
    assert "has reached the NIOSH limit" in cli(*RUN)


def flags_after(*arguments, **options):
    with STUDY.in_session(take_part("P01", *arguments, **options).path):
        return " | ".join(earbench.status("study")[0].flags)


def test_a_good_session_has_no_flag_until_it_falls_silent(monkeypatch):
    assert flags_after(45) == ""
    monkeypatch.setattr(status_module, "now", lambda: now() + timedelta(seconds=100))
    assert flags_after(1) == "no answer for 2 min"
    assert flags_after(4) == ""  # A break has begun.


def test_guessing_one_key_and_dropouts_are_flagged():
    random = Random(1)
    assert flags_after(40, lambda trial: random.choice([1, 2])).startswith("near chance")
    assert flags_after(15, lambda trial: 2) == "only key 2 in the last 15 answers"
    assert flags_after(3, lambda trial: None) == "3 dropouts in the last 3 presentations"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_watch_follows_a_session_until_ctrl_c():
    log = take_part("P01", 15, lambda trial: 2)
    watch = Command(["status", "study", "--watch"])
    try:
        until(lambda: "Watching" in watch.output)
        with STUDY.in_session(log.path):
            until(lambda: "P01: block 1/2, 15 trials" in watch.output)
        until(lambda: "P01: the session has ended" in watch.output)
        time.sleep(0.05)
        watch.send_signal(signal.SIGINT)
        assert "LOOK IN: only key 2" in watch.finish()
    finally:
        watch.kill()
