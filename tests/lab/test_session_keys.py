"""Which key presses count, pausing, and the demo with a person."""

import time

from booth import VirtualBooth, in_booth, logged, make_lab
from labs import RIG, variant

pytestmark = in_booth
RUN = ("run", "study.yaml", "P01", *RIG, "--new")


def test_only_a_fresh_press_counts_and_interruptions_pause(tmp_path):
    lab = make_lab(tmp_path)
    variant(lab, {"[0.3 s, 0.5 s]": "[1 s]", "repeats: 1": "repeats: 3", "0.3 s}": "0.6 s}"})
    log = lab / "results" / "study" / "P01.jsonl"
    with VirtualBooth(lab) as booth:
        run = booth.start(*RUN)
        while booth.wait_for("message", "listen") == "message":
            booth.press("space")
            time.sleep(0.1)
        booth.xdotool("keydown", "2")  # Held from before the first tone until long after the last.
        booth.wait_for("answer")
        booth.press("3", "a", "space")
        time.sleep(0.6)
        booth.xdotool("keyup", "2")
        assert not logged(log, "trial")
        booth.answer("1")
        (trial,) = logged(log, "trial")
        assert trial["response"] == 1
        assert booth.wait_for("right", "wrong") == trial["feedback"]

        booth.press("2")  # During the feedback, and so too early for the next trial.
        booth.wait_for("listen")
        booth.press("2")
        booth.wait_for("answer")
        time.sleep(0.4)
        assert len(logged(log, "trial")) == 1

        booth.press("p")
        booth.wait_for("message")
        assert logged(log)[-1]["cause"] == "paused"
        booth.reach_answer()
        window = booth.xdotool("getwindowfocus").strip()
        root = booth.xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
        booth.xdotool("windowfocus", root)
        booth.wait_for("message")
        assert logged(log)[-1]["cause"] == "the window lost focus"
        booth.xdotool("windowfocus", window)
        booth.reach_answer()
        time.sleep(0.5)
        booth.answer("2")
        booth.close_window(window)
        assert "the window was closed" in run.finish()
    first, second = logged(log, "trial")
    assert second["response"] == 2
    assert first["rt"] > 0.1 and second["rt"] > 0.1  # Both came after the last tone's end.


def test_the_demo_has_a_person_listen_quietly(tmp_path):
    with VirtualBooth(tmp_path) as booth:
        demo = booth.start("demo")
        booth.answer("1")
        booth.press("Escape")
        output = demo.finish()
    assert "You are the listener" in output and "UNCALIBRATED" in output and "recovered" in output
    (header,) = logged(tmp_path / "results" / "perceptual-anchors.demo" / "you.jsonl", "listener")
    assert header["origin"] == "demo"
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["perceptual-anchors.demo"]
