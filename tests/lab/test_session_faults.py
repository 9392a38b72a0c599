"""Crashes, lost cards and full disks in a real session."""

import random
import signal
import sys
import time

import psutil
import pytest
from booth import VirtualBooth, in_booth, logged, make_lab, until
from labs import RIG, SHORT, plan_of, run_scripted, variant
from support import earbench

from earbench import load_experiment

pytestmark = in_booth
RUN = ("run", "study.yaml", "P01", *RIG, "--new")


@pytest.fixture
def lab(tmp_path):
    variant(make_lab(tmp_path), {"repeats: 1": "repeats: 20", "[0.3 s, 0.5 s]": "[50 ms, 0.1 s]"})
    return tmp_path


@pytest.fixture
def log(lab):
    return lab / "results" / "study" / "P01.jsonl"


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_kills_lose_and_double_nothing(lab, log, pytestconfig):
    moments, kills = random.Random(20), pytestconfig.getoption("kills")
    with VirtualBooth(lab) as booth:
        for kill in range(kills):
            run, before, feedbacks = booth.start(*RUN), len(logged(log, "trial")), 0
            if kill % 2:  # Half the kills fall among the trials, and half anywhere from the start.
                booth.answer("2")
            deadline, last = time.monotonic() + moments.uniform(0, 1.0 if kill % 2 else 2.5), ""
            while time.monotonic() < deadline:
                screen = booth.screen()
                feedbacks += screen in ("right", "wrong") and screen != last
                if screen != last and screen in ("message", "answer"):
                    booth.press("space" if screen == "message" else "1")
                last = screen
            children = psutil.Process(run.pid).children(recursive=True)
            run.kill()
            run.wait()
            assert feedbacks <= len(logged(log, "trial")) - before <= feedbacks + 2
            until(lambda left=children: all(map(is_gone, left)), timeout=3, what="no orphan")
    events = logged(log, "trial", "void")
    assert len(logged(log, "trial")) >= kills // 2
    voids = {index for index, event in enumerate(events) if event["event"] == "void"}
    unbroken = run_scripted(load_experiment(lab / "study.yaml"), voids=voids)
    assert plan_of(events) == plan_of(unbroken)[: len(events)]
    _, *rows = earbench("export", "study", cwd=lab).stdout.splitlines()
    assert len(rows) == len(events) - len(voids)


def test_a_lost_card_a_wrong_rate_and_a_full_disk_each_leave_a_log_that_resumes(lab, log):
    with VirtualBooth(lab) as booth:
        run = booth.start(*RUN)
        booth.answer("1")
        assert "in a session already" in earbench(*RUN, cwd=lab, env=booth.env, ok=False).stderr
        booth.unplug()
        # The goal of 2 s is timed in benchmarks/session.py.
        assert "sound card" in run.finish(ok=False, timeout=10)
    assert logged(log)[-1]["event"] == "ended"

    with VirtualBooth(lab, rate=48000) as booth:
        before = log.read_bytes()
        message = booth.start(*RUN).finish(ok=False)
        assert "44100 Hz" in message and "48000 Hz" in message
        assert log.read_bytes() == before

    with VirtualBooth(lab) as booth:
        run = booth.start(*RUN)
        booth.answer("2")
        booth.reach_answer()
        limit = log.stat().st_size + 100  # Part of the next line still fits.
        psutil.Process(run.pid).rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
        booth.press("1")
        assert "Free some disk space" in run.finish(ok=False)
        assert log.read_bytes().endswith(b"\n")

        run = booth.start(*RUN)
        booth.answer("1")
        booth.press("Escape")
        assert "has answered 2 trials" in run.finish()
    assert [trial["response"] for trial in logged(log, "trial")] == [1, 2, 1]
    assert [trial["visit"] for trial in logged(log, "trial")] == [1, 2, 3]


def test_a_dropout_voids_the_trial_and_a_frozen_driver_ends_the_session(tmp_path):
    lab = make_lab(tmp_path)
    variant(lab, {"[0.3 s, 0.5 s]": "[1.5 s]"})
    log = lab / "results" / "study" / "P01.jsonl"
    with VirtualBooth(lab, patient=False) as booth:
        run = booth.start(*RUN)
        while booth.wait_for("message", "listen") == "message":
            booth.press("space")
            time.sleep(0.1)
        (audio,) = psutil.Process(run.pid).children()
        time.sleep(1.5)
        audio.send_signal(signal.SIGSTOP)
        time.sleep(0.15)
        audio.send_signal(signal.SIGCONT)
        until(lambda: logged(log, "trial", "void"))
        audio.send_signal(signal.SIGSTOP)
        assert "does not respond" in run.finish(ok=False)
        assert is_gone(audio)
    void = logged(log, "trial", "void")[0]
    assert (void["event"], void["cause"], void["trial"]) == ("void", "dropout", 1)


def test_a_missing_device_is_never_replaced_by_another(tmp_path):
    lab = make_lab(tmp_path)
    rig = lab / "virtual-rig.yaml"
    rig.write_text(rig.read_text("utf-8").replace("name: system", "name: sys"), "utf-8")
    earbench("calibrate", rig, "--readings", "readings.csv", cwd=lab)
    with VirtualBooth(lab) as booth:
        message = booth.start("run", SHORT, "P01", *RIG, "--new").finish(ok=False)
        listing = booth.start("devices").finish()
    assert "no output 'sys'" in message and "Use 'system'" in message
    assert "  name: system\n  host_api: JACK Audio Connection Kit\n" in listing
    assert not (lab / "results").exists()


def test_an_exception_in_the_audio_callback_reaches_the_session(tmp_path):
    script = """
import numpy as np
from earbench.design.rig import load_rig
from earbench.lab.player import AudioFailure, Player

with Player.for_rig(load_rig("virtual-rig")) as player:
    player.play(np.ones((1, 3), np.int32))  # Three ears, which the callback cannot place.
    try:
        player.wait()
    except AudioFailure as failure:
        print(failure)
"""
    with VirtualBooth(tmp_path) as booth:
        output = booth.start("-c", script, program=[sys.executable]).finish()
    assert "the audio callback failed (ValueError" in output
