"""A screen that is broken off, and a session that reaches the day's sound dose."""

from booth import VirtualBooth, in_booth, logged, make_lab
from support import earbench

from earbench.store.hearing import Screened
from earbench.store.log import LogFile

pytestmark = in_booth

DAILY_LIMIT = (20e-6 * 10 ** (85 / 20)) ** 2 * 8 * 3600  # Pa²·s


def test_escape_gives_no_verdict_and_the_dose_ends_a_session(tmp_path):
    lab = make_lab(tmp_path)
    rig = (lab / "virtual-rig.yaml").read_text(encoding="utf-8")
    (lab / "rig.yaml").write_text(rig.replace("none (virtual booth)", "DD45"), encoding="utf-8")
    earbench("calibrate", "rig", "--readings", "readings.csv", "--coupler", "IEC 60318-3", cwd=lab)
    path = lab / "results" / "short-anchors" / "P01.jsonl"
    with VirtualBooth(lab) as booth:
        screen = booth.start("screen", "short-anchors", "P01", "--rig", "rig")
        booth.wait_for("message")
        booth.press("space")
        booth.wait_for("listen")
        booth.press("Escape")
        assert "no result (stopped with Escape)" in screen.finish(ok=False)
        assert [event["levels"] for event in logged(path, "screened")] == [[]]

        # Earlier sound leaves so little that one trial, of about 0.0006 Pa²·s, uses it up.
        log = LogFile(path)
        for _ in range(3):
            exposure = (DAILY_LIMIT - 0.0003) / 4
            log.append(Screened(method="screen", levels=[], stopped="noise", exposure=exposure))
        run = booth.start("run", "short-anchors", "P01", "--rig", "rig", "--new")
        booth.wait_for("message")
        while not logged(path, "trial", "void"):
            booth.press("1" if booth.wait_for("message", "answer") == "answer" else "space")
        assert "Session over: the day's sound dose" in booth.leave(run)
    assert len(logged(path, "trial", "void")) == 1
