"""The rig check through PortAudio, on a card whose faults the test sets."""

import json
import subprocess

from booth import VirtualBooth, in_booth, make_lab, until
from cable import Cable
from support import earbench

pytestmark = in_booth


def test_a_check_that_never_reached_the_sides_is_not_complete(tmp_path):
    lab = make_lab(tmp_path)
    with VirtualBooth(lab) as booth:
        check = booth.start("check", "virtual-rig.yaml", stdin=subprocess.PIPE)
        check.stdin.write(b"skip\n")
        check.stdin.close()
        booth.wait_for("message")
        until(lambda: booth.press("2") or check.poll() is not None)
        assert "FAILED keys: the key 1 came as 2" in check.finish(ok=False)
    (stored,) = lab.glob("*.records/check-*.json")
    assert not json.loads(stored.read_bytes())["complete"]


def test_the_loopback_names_each_fault(tmp_path):
    lab = make_lab(tmp_path)
    text = (lab / "virtual-rig.yaml").read_text(encoding="utf-8").replace("system", "cable")
    (lab / "cabled.yaml").write_text(text + "loopback: {left: 1, right: 2}\n", encoding="utf-8")
    earbench("calibrate", "cabled.yaml", "--readings", "readings.csv", cwd=lab)

    def failures(**faults):
        cable.set(**faults)
        for _ in range(8):
            check = booth.start("check", "cabled.yaml", "--loopback", "--seconds", 1)
            check.wait(30)
            stored = json.loads(max(lab.glob("cabled.records/check-*.json")).read_bytes())
            failed = {f["test"]: f["detail"] for f in stored["findings"] if not f["passed"]}
            check.finish(ok=not failed)
            # A busy machine has real dropouts, and the check rightly fails on them.
            if "drop_period" in faults or "loopback dropouts" not in failed:
                break
        return failed

    with VirtualBooth(lab) as booth, Cable(booth) as cable:
        assert failures() == {}
        assert failures(swap=True) == {"loopback channels": "left and right are swapped"}
        (drift,) = failures(gain=1).items()
        assert drift[0] == "loopback level drift"
        assert drift[1].startswith("left +1.00 dB, right +1.00 dB")
        assert failures(drop_period=32) == {"loopback dropouts": "the sound was interrupted"}
    refusal = earbench("run", "short-anchors", "P01", "--rig", "cabled", "--new", cwd=lab, ok=False)
    assert "failed (loopback dropouts" in refusal.stderr
