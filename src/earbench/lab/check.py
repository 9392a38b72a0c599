"""The rig check: the loopback by itself, then sides and keys in the booth, then the meter."""

import time
from collections.abc import Iterator
from random import Random

from earbench.core.errors import EarbenchError
from earbench.core.sound import EARS, Ear
from earbench.design.rig import RigFile
from earbench.lab import keyboard, scenes
from earbench.lab.booth import Booth
from earbench.lab.player import Player
from earbench.lab.terminal import Terminal, tell
from earbench.lab.window import Scene, Window
from earbench.session.checks import check_meter, checks_under, meter_ear, reference_gain, side_tone
from earbench.session.loop import Stopped
from earbench.session.loopback import Loopback, Measured
from earbench.session.output import Codes, Output
from earbench.session.preflight import calibrated_output
from earbench.store.check import Check, Finding

_TITLE = "Rig check"
_SIDES = "sides"
_KEYS = {"1": "the key 1", "2": "the key 2", keyboard.SPACE: "the space bar"}
_KEY_WITHIN = 30.0  # s
_HEARD = {"1": "on the left", "2": "on the right", "3": "in both ears or in neither"}


def run_check(rig: RigFile, *, loopback_only: bool, seconds: float) -> Check:
    """Store the result, and return it. What was found before a stop is stored too."""
    if loopback_only and not rig.rig.loopback:
        remedy = "Name the card's inputs, like `loopback: {left: 1, right: 2}`."
        raise EarbenchError("this rig has no loopback", file=rig.path, remedy=remedy)
    output = calibrated_output(rig)
    earlier = checks_under(rig, output.calibration)
    measured = _measure_loopback(rig, output, earlier, seconds)
    findings, complete = [], False
    try:
        for finding in measured.findings:
            findings.append(_told(finding))
        if not loopback_only:
            for finding in _with_technician(rig, output, meter_ear(earlier)):
                findings.append(_told(finding))
            complete = any(finding.test == _SIDES for finding in findings)  # Bad keys skip it.
    finally:
        check = Check(
            calibrated=output.calibration.time,
            complete=complete,
            findings=findings,
            loopback_gain=measured.gain,
        )
        if findings:
            tell(f"Saved {check.save_dated(rig.records, 'check')}.")
    return check


def _told(finding: Finding) -> Finding:
    tell(f"{'ok' if finding.passed else 'FAILED':6} {finding.test}: {finding.detail}")
    return finding


def _measure_loopback(
    rig: RigFile, output: Output, earlier: list[Check], seconds: float
) -> Measured:
    if not (inputs := rig.rig.loopback):
        return Measured([])
    loopback = Loopback(output, seconds)
    with Player.for_rig(rig, inputs=(inputs.left, inputs.right)) as player:
        player.play(loopback.codes, time.perf_counter() + 0.3)  # A stream's start may stutter.
        finished = player.wait()
    assert finished.recording is not None
    return loopback.measure(finished.recording, finished.dropout, reference_gain(earlier))


def _with_technician(rig: RigFile, output: Output, ear: Ear) -> Iterator[Finding]:
    with Player.for_rig(rig) as player:
        with Window(rig.rig.screen) as window:
            booth = Booth(window, player)
            try:
                yield (keys := _check_keys(booth))
                if keys.passed:
                    yield _check_sides(booth, output)
            except Stopped as stop:
                raise EarbenchError(f"the check is not complete ({stop})") from None
        if finding := check_meter(output, ear, Terminal(player)):
            yield finding
        else:
            tell("The level was not read.")


def _check_keys(booth: Booth) -> Finding:
    fault = None
    for key, name in _KEYS.items():
        scene = scenes.message(_TITLE, "Use the listener's keyboard.", f"Press {name}")
        if (pressed := _next_key(booth, scene, within=_KEY_WITHIN)) != key:
            fault = f"{name} came as {pressed}" if pressed else f"{name} did not come"
            break
    return Finding(
        test="keys",
        passed=not fault,
        detail=fault or "1, 2 and the space bar work",
        remedy="Check the keyboard's cable and layout, and that the window is in front.",
    )


def _check_sides(booth: Booth, output: Output) -> Finding:
    wear = "Put the headphones on, with the earphone marked R or red on your right ear."
    booth.wait_for_space(scenes.message(_TITLE, wear, "Press the space bar to go on"))
    ears = Random().sample(EARS * 2, 4)
    heard: set[tuple[Ear, str]] = set()
    for number, ear in enumerate(ears, 1):
        scene = scenes.message(
            f"Tone {number} of {len(ears)}",
            "Where do you hear it?",
            "1: left        2: right        3: both ears, or neither",
        )
        while (key := _next_key(booth, scene, playing=side_tone(output, ear))) not in _HEARD:
            pass
        heard.add((ear, key))
    faults = sorted(heard - {("left", "1"), ("right", "2")})
    detail = ", and ".join(f"the {ear} tone was heard {_HEARD[key]}" for ear, key in faults)
    return Finding(
        test=_SIDES,
        passed=not faults,
        detail=detail or "left is left, and right is right",
        remedy="Check the plugs, the way the headphones are worn, and device.outputs.",
    )


def _next_key(
    booth: Booth, scene: Scene, *, within: float = float("inf"), playing: Codes | None = None
) -> str:
    """The first digit or space on this screen, once the sound has begun. The sound repeats."""
    booth.window.show(scene)
    booth.look()  # Earlier presses do not count.
    deadline, cue, began = time.perf_counter() + within, None, playing is None
    while time.perf_counter() < deadline:
        if playing is not None and (cue is None or cue.finished):
            cue = booth.player.play(playing, time.perf_counter() + 0.4)
        began = began or bool(cue and cue.onset)
        booth.window.show(scene)
        keys = [p.key for p in booth.look() if p.key.isdigit() or p.key == keyboard.SPACE]
        booth.raise_if_stopped()
        if keys and began:
            booth.player.hush()
            return keys[0]
    return ""
