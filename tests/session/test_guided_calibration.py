"""The guided calibration's dialogue, and that nothing a technician types makes it too loud."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import EARS, calibration_of, heard, write_rig

from earbench.design.earphones import find_retspl
from earbench.design.sections import Hearing
from earbench.session.audiometry import Audiometer
from earbench.session.calibrating import GuidedCalibration
from earbench.session.calibration_tones import CalibrationTones
from earbench.session.checks import check_meter, side_tone
from earbench.session.hearing import HearingScale
from earbench.session.loopback import Loopback
from earbench.session.output import Output, Unplayable

RATE = 8000  # Low, since the tones are long.
FACTS = {"meter": "m", "coupler": "NBS 9A", "volume": "12", "operator": "o"}
FREQUENCIES = (500, 1000, 2000)


class ScriptOver(Exception):
    pass


class Technician:
    """Types the script, where None is the true reading. After it, does as the guide says."""

    def __init__(self, full_scale, script=(), finish=True):
        self.full_scale, self.script, self.finish = full_scale, list(script), finish
        self.said, self.played = [], []
        self.volume_changed, self.agreed_to_louder = "no", False

    def say(self, text):
        self.said.append(text)

    def ask(self, question, playing=None):
        if playing is None:
            self.agreed_to_louder = "louder" in question
            return self.volume_changed if "volume been changed" in question else ""
        ear, frequency, dbfs = heard(playing, RATE)
        level = self.full_scale(ear, frequency) + dbfs
        if self.script:
            typed = self.script.pop(0)
        elif not self.finish:
            raise ScriptOver
        else:
            stuck = self.played and self.played[-1][2] == "+" and dbfs <= self.played[-1][0] + 0.01
            typed = "+" if level < 55 and "response" in question and not stuck else None
        self.played.append((dbfs, level, typed, self.agreed_to_louder and "verif" in question))
        assert len(self.played) < 100
        return f"{level:.1f}" if typed is None else typed


@pytest.fixture(scope="module", autouse=True)
def _own_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("lab"))
        yield


def rig(ceiling=85, **options):
    extra = f"max_level: {ceiling} dB SPL\ncalibration_frequencies: [500 Hz, 1 kHz, 2 kHz]\n"
    return write_rig(extra, rate=RATE, **options)


def response(ear, frequency):
    return {500: 103.0, 1000: 101.0, 2000: 97.5}[frequency] + (ear == "right")


def calibrated(technician, history=(), **facts):
    result = GuidedCalibration(rig().rig, list(history), FACTS | facts, technician).run()
    for ear in EARS:
        truth = {frequency: technician.full_scale(ear, frequency) for frequency in FREQUENCIES}
        assert result.curves[ear] == pytest.approx(truth, abs=0.06)
    assert [reading.measured_db_spl for reading in result.verification] == [70, 70]
    return " ".join(technician.said)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (["+", "+", "610"], "No earphone would give that"),
        ([None], "too near a room's noise"),
        (["+", "+", "61 dBA"], "Type the meter's reading"),
        (["+", "+", "61,0 dB SPL", "51 dB"], ""),
        (["+", "+", None, "55"], "It should read 51.0"),
        (["+", "+", "66", None, "redo"], "It should read 56.0"),
        (["+", "+", None, None, "83"], "22.0 dB above 1000 Hz"),
        (["+", "+", None, None, "68", None, "Redo left 500 Hz"], ""),
        (["+", "+", None, None, None, None, "72"], "It should read 70.0"),
        (["redo"], "no such reading"),
    ],
)
def test_slips_are_caught_or_can_be_redone(script, message):
    assert message in calibrated(Technician(response, script))


def test_readings_that_are_taken_over_are_checked_again():
    kept = []
    broken_off = Technician(response, ["+", "+", *[None] * 6], finish=False)
    with pytest.raises(ScriptOver):
        GuidedCalibration(rig().rig, [], FACTS, broken_off).run(kept.append)
    assert len(kept[-1]) == 4
    turned_up = Technician(lambda *place: response(*place) + 3, [None] * 3, finish=False)
    resumed = GuidedCalibration(rig().rig, [], FACTS, turned_up)
    resumed.take_over(kept[-1])
    with pytest.raises(ScriptOver):
        resumed.run()
    assert "It should read 51.0" in turned_up.said[-1]


def test_a_changed_response_is_queried():
    old = calibration_of(rig(), lambda *place: response(*place) + 5, FREQUENCIES, volume="12")
    assert "5.0 dB below the last calibration" in calibrated(Technician(response), [old])


@pytest.mark.parametrize("change", ["headphones", "volume"])
def test_a_far_louder_old_calibration_does_not_bar_a_new_one(change):
    before = rig(model="other") if change == "headphones" else rig()
    old = calibration_of(before, lambda *_: 140, volume="12" if change == "headphones" else "full")
    technician = Technician(response)
    technician.volume_changed = "yes" if change == "volume" else "not asked"
    calibrated(technician, [old])


def test_a_weak_rig_can_be_calibrated_past_the_blind_cap():
    calibrated(Technician(lambda *_: 78.0))


def test_the_cap_is_enforced_where_the_codes_are_made():
    with pytest.raises(Unplayable):
        CalibrationTones(rig().rig, None).codes("left", 1000, -29.5)


curves = st.fixed_dictionaries(
    {(ear, frequency): st.floats(85, 135) for ear in EARS for frequency in FREQUENCIES}
)
ceilings = st.integers(50, 100)
keys = st.sampled_from(["+", "+", "+", "+", "-", "", "redo", None, None, None])
slips = st.integers(0, 130).map(str)


def run_script(file, curve, script, history=()):
    technician = Technician(lambda *place: curve[place], script, finish=False)
    with suppress(ScriptOver):
        GuidedCalibration(file.rig, list(history), FACTS, technician).run()
    return technician.played


@settings(max_examples=25)
@given(curves, ceilings, st.lists(keys | slips, min_size=20, max_size=30))
def test_no_typing_passes_the_ceiling_once_there_is_a_calibration(curve, ceiling, script):
    file = rig(ceiling)
    old = calibration_of(file, lambda *place: curve[place], FREQUENCIES)
    assert max(level for _, level, *_ in run_script(file, curve, script, [old])) <= ceiling + 0.05


@settings(max_examples=20)
@given(curves, ceilings, st.lists(keys, min_size=20, max_size=30))
def test_a_first_calibration_starts_low_and_rises_only_on_request(curve, ceiling, script):
    asked_for = -60
    for dbfs, level, typed, agreed in run_script(rig(ceiling), curve, script):
        assert dbfs <= asked_for + 0.01 or (agreed and level <= 70.1)
        assert dbfs <= -29.99 or level <= ceiling + 0.1
        asked_for += 10 * (typed == "+")


@settings(max_examples=10)
@given(curves, ceilings, st.randoms(use_true_random=True))
def test_check_and_screen_keep_under_the_ceiling(curve, ceiling, random):
    file = rig(ceiling)
    output = Output(calibration_of(file, lambda *place: curve[place], FREQUENCIES), ceiling)
    technician = Technician(lambda *place: curve[place])
    for ear in EARS:
        assert check_meter(output, ear, technician).passed
        technician.ask("", side_tone(output, ear))
    peaks = np.abs(Loopback(output, 1).codes).max(axis=0) / 2**23
    for ear, peak in zip(EARS, peaks, strict=True):
        gain = np.interp(np.log(997), np.log([500, 1000]), [curve[ear, 500], curve[ear, 1000]])
        assert gain + 20 * np.log10(peak) <= ceiling + 0.05
    scale = HearingScale(output, find_retspl(file, "NBS 9A"))

    def deaf(ear, frequency, level, gap):
        technician.ask("", output.codes(scale.sound(ear, frequency, level)))
        return []

    audiometer = Audiometer(deaf, scale.reach, random)
    scale.check(Hearing(max_level=35, frequencies=[1000]))
    assert not any(level.heard for level in audiometer.audiogram([1000]))
    assert not any(level.heard for level in audiometer.screen([1000], 35))
    assert max(level for _, level, *_ in technician.played) <= ceiling + 0.05
