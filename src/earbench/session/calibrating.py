"""The guided calibration: a tone, a question and a check of the answer, until all are measured."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from earbench.core.sound import EARS, Ear
from earbench.design.rig import Rig
from earbench.session.calibration_tones import START, CalibrationTones
from earbench.session.meter import Technician, agrees, meter_reading
from earbench.session.tones import TEST_LEVEL
from earbench.store.calibration import (
    LINEARITY_TOLERANCE,
    PLAUSIBLE_FULL_SCALE,
    Calibration,
    Reading,
)

_HELP = (
    "Type the meter's reading and Enter. Or type + for 10 dB more, - for 10 dB less, Enter alone "
    "to hear the tone again, `redo` for the last reading, or `redo left 2000` for any other. "
    "After Ctrl+C, the same command can go on from there."
)
_REDO = re.compile(r"redo\s*(left|right)?\s*(\d{1,6})?\s*(hz)?")
_STEP = 10.0  # dB
_LOWEST = -100.0  # dBFS
_ABOVE_NOISE = 55.0  # dB SPL
_FROM_EARLIER, _FROM_OTHER_EAR, _FROM_NEIGHBOUR = 3.0, 4.0, 10.0  # dB that would be surprising


class _Step(NamedTuple):
    kind: Literal["response", "linearity", "verification"]
    ear: Ear
    frequency: int


class GuidedCalibration:
    def __init__(
        self, rig: Rig, history: list[Calibration], facts: dict[str, str], technician: Technician
    ) -> None:
        """`facts` are the meter, coupler, volume and operator."""
        self._rig, self._facts, self._technician = rig, facts, technician
        earlier = _still_telling(history, rig, facts["volume"], technician)
        self._tones = CalibrationTones(rig, earlier)
        self._done: dict[_Step, Reading] = {}
        self._dbfs = START
        self._ear: Ear | None = None
        frequencies = {round(f) for f in rig.calibration_frequencies if f <= rig.highest}
        self._anchor = min(frequencies, key=lambda frequency: abs(math.log(frequency / 1000)))
        self._steps = [
            step
            for ear in EARS
            for step in (
                _Step("response", ear, self._anchor),
                _Step("linearity", ear, self._anchor),
                *(_Step("response", ear, other) for other in sorted(frequencies - {self._anchor})),
                _Step("verification", ear, self._anchor),
            )
        ]

    def take_over(self, readings: Iterable[Reading]) -> None:
        """From a calibration that broke off. Each ear's linearity and verification come again."""
        for reading in readings:
            step = _Step("response", reading.ear, round(reading.frequency_hz))
            if step in self._steps:
                self._done[step] = self._tones.readings[step.ear, step.frequency] = reading

    def run(self, keep: Callable[[list[Reading]], None] = lambda readings: None) -> Calibration:
        """`keep` gets the readings that `take_over` would need, whenever they may have changed."""
        self._technician.say(_HELP)
        while True:
            keep([reading for step, reading in self._done.items() if step.kind == "response"])
            if step := next((step for step in self._steps if step not in self._done), None):
                self._take(step)
                continue
            calibration = self._calibration()
            self._technician.say("\n".join(describe_curves(calibration)))
            typed = self._technician.ask("Enter saves this. Or `redo left 2000`, for example")
            if not typed:
                return calibration
            self._redo(typed.casefold())

    def _take(self, step: _Step) -> None:
        """Ask until there is a good reading, or the technician goes back."""
        _, ear, frequency = step
        say, ask = self._technician.say, self._technician.ask
        if ear != self._ear:
            ask(f"\nPut the {ear.upper()} earphone on the coupler, and press Enter")
            self._ear = ear
        if step.kind != "response" and self._level(step)[0] > self._dbfs:
            ask(f"Press Enter for a louder tone, the {self._level(step)[1]}")
        doubted = None
        while True:
            dbfs, what = self._level(step)
            question = f"{ear} {frequency} Hz, {what} ({dbfs:.1f} dBFS). Reading in dB SPL"
            typed = ask(question, self._tones.codes(ear, frequency, dbfs)).casefold()
            if (measured := meter_reading(typed)) is None:
                if typed in ("+", "-") and step.kind == "response":
                    self._change_level(step, dbfs, _STEP if typed == "+" else -_STEP)
                elif typed and self._redo(typed):
                    return
                continue
            new = Reading(
                ear=ear, frequency_hz=frequency, played_dbfs=dbfs, measured_db_spl=measured
            )
            if objection := self._objection(step, new):
                say(objection)
                continue
            doubt = self._doubt(step, new) if step.kind == "response" else None
            if doubt and not (doubted and abs(doubted.full_scale - new.full_scale) <= 0.5):
                say(f"{doubt} Reseat the earphone, and type the reading again to keep it.")
                doubted = new
                continue
            self._done[step] = new
            if step.kind == "response":
                self._tones.readings[ear, frequency] = new
            return

    def _level(self, step: _Step) -> tuple[float, str]:
        cap = self._tones.cap(step.ear, step.frequency)
        if step.kind == "response":
            return min(self._dbfs, cap), "response"
        first = self._done[step._replace(kind="response")]
        if step.kind == "linearity":
            return min(first.played_dbfs, cap) - _STEP, "linearity"
        dbfs = min(TEST_LEVEL - first.full_scale, cap)
        return dbfs, f"verification at {first.full_scale + dbfs:.1f} dB SPL"

    def _change_level(self, step: _Step, dbfs: float, change: float) -> None:
        self._dbfs = max(min(dbfs + change, self._tones.cap(step.ear, step.frequency)), _LOWEST)
        if change > 0 and self._dbfs <= dbfs:
            self._technician.say(
                "It cannot safely be louder. Type what the meter shows. If that is only the "
                "room's noise, check the earphone and its cable. If the volume has been turned "
                "down, start again and give the new setting."
            )

    def _objection(self, step: _Step, new: Reading) -> str | None:
        if step.kind != "response":
            expected = self._done[step._replace(kind="response")].full_scale + new.played_dbfs
            if abs(new.measured_db_spl - expected) <= LINEARITY_TOLERANCE + 1e-9:
                return None
            return (
                f"It should read {expected:.1f}, within {LINEARITY_TOLERANCE:g} dB. Look for room "
                "noise, a shifted earphone, or a limiter or an effect in the signal's path. Then "
                f"read it again, or type `redo {step.frequency}`."
            )
        if not PLAUSIBLE_FULL_SCALE[0] <= new.full_scale <= PLAUSIBLE_FULL_SCALE[1]:
            return "No earphone would give that. Check the number, and the meter's range."
        if new.measured_db_spl < min(_ABOVE_NOISE, self._rig.max_level - 2 * _STEP):
            # Noise can only have raised it, so it errs on the safe side as a guide to the cap.
            self._tones.readings[step.ear, step.frequency] = new
            return "That is too near a room's noise to be trusted. Type + to make it louder."
        return None

    def _doubt(self, step: _Step, new: Reading) -> str | None:
        """The best of the comparisons that there are, so that a true oddity is queried once."""
        measured = {
            other: reading.full_scale
            for other, reading in self._done.items()
            if other.kind == "response"
        }
        twin = step._replace(ear="left" if step.ear == "right" else "right")
        if (expected := self._tones.expected(step.ear, step.frequency)) is not None:
            source, allowed = "the last calibration", _FROM_EARLIER
        elif twin in measured:
            expected, source, allowed = measured[twin], "the other ear", _FROM_OTHER_EAR
        elif own := [other for other in measured if other.ear == step.ear]:
            near = min(own, key=lambda other: abs(math.log(other.frequency / step.frequency)))
            expected, source, allowed = measured[near], f"{near.frequency} Hz", _FROM_NEIGHBOUR
        else:
            return None  # The linearity check comes next.
        if abs(difference := new.full_scale - expected) <= allowed:
            return None
        return (
            f"That is {abs(difference):.1f} dB {'above' if difference > 0 else 'below'} {source}."
        )

    def _redo(self, typed: str) -> bool:
        if not (asked := _REDO.fullmatch(typed)):
            self._technician.say(_HELP)
            return False
        steps = [
            step
            for step in self._done
            if asked[1] in (None, step.ear)
            and (not asked[2] or (step.kind, step.frequency) == ("response", int(asked[2])))
        ]
        if not steps:
            self._technician.say("There is no such reading yet.")
            return False
        step = steps[-1]
        self._done.pop(step)
        if step.kind == "response":
            self._tones.readings.pop((step.ear, step.frequency))
            # What was checked against it has to be checked again.
            self._done.pop(step._replace(kind="linearity"), None)
            self._done.pop(step._replace(kind="verification"), None)
        return True

    def _calibration(self) -> Calibration:
        def readings(kind: str) -> list[Reading]:
            return [self._done[step] for step in self._steps if step.kind == kind]

        return new_calibration(self._rig, readings("response"), self._facts).model_copy(
            update={kind: readings(kind) for kind in ("linearity", "verification")}
        )


def new_calibration(rig: Rig, readings: list[Reading], facts: dict[str, str]) -> Calibration:
    made_for = {"hardware": rig.hardware(), "sample_rate": rig.sample_rate}
    return Calibration.model_validate({**made_for, **facts, "readings": readings})


def describe_curves(calibration: Calibration) -> Iterator[str]:
    yield "\nLevel of a full-scale sine, in dB SPL:"
    yield "      Hz   left  right"
    curves = calibration.curves.values()
    for frequency in sorted({frequency for curve in curves for frequency in curve}):
        cells = (f"{curve[frequency]:7.1f}" if frequency in curve else " " * 7 for curve in curves)
        yield f"{frequency:8g}{''.join(cells)}"


def _still_telling(
    history: list[Calibration], rig: Rig, volume: str, technician: Technician
) -> Calibration | None:
    """The last calibration of this hardware, however old, unless the volume has changed since."""
    old = next((each for each in reversed(history) if not each.mismatch(rig.hardware())), None)
    if old is None or old.volume.casefold() == volume.casefold():
        return old
    question = f"Has the volume been changed since the calibration of {old.time:%Y-%m-%d}?"
    return None if agrees(technician, question) else old
