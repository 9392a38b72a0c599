"""A technician's day by docs/technicians.md, with a meter and ears on the card's real output."""

import json
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from booth import VirtualBooth, in_booth, logged, until
from cable import Cable
from support import earbench

pytestmark = in_booth

FULL_SCALE = {"left": 104.0, "right": 98.5}  # dB SPL, of the imagined earphones
EXPERIMENT = """
hearing: {max_level: 15 dB HL, frequencies: [1000 Hz]}
stimulus: {kind: tone, frequency: 1000 Hz, duration: 50 ms, ramp: 10 ms, level: 60 dB SPL}
vary: {parameter: level, unit: dB}
paradigm: {kind: m-afc, m: 2}
procedure: {kind: constant, deltas: [3], repeats: 2}
blocks_per_cell: 2
practice: {deltas: [10], correct: 1, out_of: 1}
timing: {isi: 50 ms, after_response: 0.2 s}
model: {kind: d-prime}
"""


class Technician:
    def __init__(self, booth, cable, *arguments):
        self.command = booth.start(*arguments, stdin=subprocess.PIPE, text=True)
        self._cable = cable
        self._read = 0

    def type(self, question, answer):
        def asked():
            assert self.command.poll() is None, self.command.output
            return re.search(f"{question}.*: $", self.command.output[self._read :])

        until(asked, what=question)
        self._read = len(self.command.output)
        print(answer() if callable(answer) else answer, file=self.command.stdin, flush=True)

    def meter(self):
        time.sleep(0.25)  # The last tone has to leave the card's buffers.
        ear, dbfs = until(self._cable.steady_tone)
        return f"{FULL_SCALE[ear] + dbfs:.1f}"


def calibrate(booth, cable):
    person = Technician(booth, cable, "calibrate", "booth")
    for question, answer in (
        ("meter", "Meter 1"),
        ("Coupler", "NBS 9A"),
        ("Volume", "knob at 12"),
        ("name", "Operator 1"),
        ("LEFT", ""),
        ("left 1000 Hz, response .-60.0", person.meter),
        ("Type [+].*\n.*response .-60.0", "+"),
        ("response .-50.0", "+"),
        ("response .-40.0", person.meter),
    ):
        person.type(question, answer)
    until(lambda: "linearity" in person.command.output)
    person.command.send_signal(signal.SIGINT)
    person.command.finish(ok=False)
    person = Technician(booth, cable, "calibrate", "booth")
    for question, answer in (
        ("broke off .* after reading 1.*knob at 12", "yes"),
        ("LEFT", ""),
        ("louder", ""),
        ("linearity", person.meter),
        ("louder", ""),
        ("verification at 70.0", person.meter),
        ("RIGHT", ""),
        ("right 1000 Hz, response .-60.0", "+"),
        ("response .-50.0", "+"),
        ("response .-40.0", person.meter),
        ("5.5 dB below the other ear.*\n.*response", person.meter),
        ("linearity", person.meter),
        ("louder", ""),
        ("verification at 70.0", person.meter),
        ("Enter saves", ""),
    ):
        person.type(question, answer)
    person.command.finish()


def check(booth, cable):
    person = Technician(booth, cable, "check", "booth", "--seconds", 1)

    def press_and_see_a_change(key):
        before = booth.screenshot()
        booth.press(key)
        until(lambda: booth.screenshot() != before)

    booth.wait_for("message")
    for key in ("1", "2", "space", "space"):
        time.sleep(0.1)
        press_and_see_a_change(key)
    for _ in range(4):
        until(cable.silent)
        press_and_see_a_change({"left": "1", "right": "2"}[until(cable.steady_tone)[0]])
    person.type("LEFT", "")
    person.type("left 1000 Hz", person.meter)
    person.command.wait(60)
    # A busy machine has real dropouts, and the check rightly fails on them.
    assert set(re.findall("FAILED (.*):", person.command.output)) <= {"loopback dropouts"}
    for _ in range(8):
        if person.command.returncode == 0:
            break
        person.command = booth.start("check", "booth", "--loopback", "--seconds", 1)
        person.command.wait(60)
    person.command.finish()


def listen_to_the_screen(booth, cable):
    """Press space for each tone, and return their ears and levels in dB SPL."""
    screen, heard = booth.start("screen", "day", "P01", "--rig", "booth"), []
    booth.wait_for("message")
    booth.press("space")
    while tone := until(lambda: cable.steady_tone() or "left    1000" in screen.output):
        if tone is True:
            break
        heard.append((tone[0], FULL_SCALE[tone[0]] + tone[1]))
        booth.press("space")
        until(cable.silent)
    assert "P01: PASSED" in booth.leave(screen)
    return heard


def test_from_an_empty_folder_to_the_report(tmp_path):
    earbench("init", tmp_path / "Hörlabor")
    lab = tmp_path / "Hörlabor"
    (lab / "experiments" / "day.yaml").write_text(EXPERIMENT, encoding="utf-8")
    run = ("run", "day", "P01", "--rig", "booth")
    with VirtualBooth(lab) as booth:
        pasted = booth.start("devices").finish().rpartition("For the rig file:")[2]
        (lab / "configs" / "booth.yaml").write_text(
            f"{pasted}headphones: {{model: TDH-39, serial: C123}}\ndaily_check: yes\n"
            "loopback: {left: 3, right: 4}\ncalibration_frequencies: [1 kHz]\n",
            encoding="utf-8",
        )
        with Cable(booth) as cable:
            cable.tap_the_booths_card()
            calibrate(booth, cable)
            check(booth, cable)
            heard = listen_to_the_screen(booth, cable)

        first = booth.start(*run, "--new")
        log = lab / "results" / "day" / "P01.jsonl"
        while not logged(log, "trial"):
            booth.answer("1")
        assert re.search(r"P01 +running +passed +1", earbench("status", "day", cwd=lab).stdout)
        booth.press("Escape")
        assert "stopped with Escape" in first.finish()
        second = booth.start(*run)
        for _ in range(3):
            booth.answer("2")
        assert "has finished" in booth.leave(second)

    (stored,) = (json.loads(file.read_bytes()) for file in lab.glob("configs/*/calibration*.json"))
    assert [stored[key] for key in ("meter", "coupler", "volume", "operator")] == [
        "Meter 1", "NBS 9A", "knob at 12", "Operator 1",
    ]  # fmt: skip
    assert stored["hardware"]["headphone serial"] == "C123"
    assert [each["measured_db_spl"] for each in stored["verification"]] == [70, 70]
    assert len(list(lab.glob("configs/booth.records/calibration*.png"))) == 1
    # 0 dB HL is 7 dB SPL for this earphone, and the first tone is 20 dB up, to teach the task.
    scored = [tone for tone in heard if tone[1] < 40]
    assert heard[0] == ("right", pytest.approx(42, abs=0.05))
    assert {ear for ear, _ in scored} == {"left", "right"}
    assert np.array([level for _, level in scored]) == pytest.approx(22, abs=0.05)
    assert [event["passed"] for event in logged(log, "practised")] == [True]
    assert [event["visit"] for event in logged(log, "trial")] == [1, 2, 2, 2]
    status = earbench("status", "day", cwd=lab).stdout
    assert re.search(r"P01 +finished +passed +1 +2/2 +4", status)
    assert re.search(r"P01 +\d{4}-\d\d-\d\d: <0.1%", status)
    earbench("report", "day", cwd=lab)
    (report,) = lab.glob("results/**/*.html")
    assert "Meter 1" in report.read_text(encoding="utf-8")
