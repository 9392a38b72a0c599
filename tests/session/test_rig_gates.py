"""What a rig needs before it may test a listener: calibration, checks and an earphone table."""

from datetime import timedelta
from pathlib import Path

import pytest
from rigs import EARS, calibrate, calibration_of, heard, write_rig
from support import ROOT, earbench

from earbench import EarbenchError
from earbench.design.earphones import find_retspl, read_couplers
from earbench.design.rig import load_rig
from earbench.design.sections import Hearing
from earbench.session.checks import checked_output, checks_under, meter_ear, reference_gain
from earbench.session.hearing import HearingScale
from earbench.session.output import Output
from earbench.store.check import Check, Finding
from earbench.store.records import now


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store_check(rig, calibration, tests, complete=True, days_ago=0):
    findings = [Finding(test=t, passed=ok, detail="d", remedy="R.") for t, ok in tests.items()]
    time = now() - timedelta(days=days_ago)
    check = Check(time=time, calibrated=calibration.time, complete=complete, findings=findings)
    check.save_dated(rig.records, "check")


def refused(rig, cause):
    with pytest.raises(EarbenchError, match=cause):
        checked_output(rig)


def test_a_calibration_expires_and_is_tied_to_its_headphones():
    rig = write_rig()
    refused(rig, "no calibration")
    old = calibration_of(rig, lambda *_: 100).model_copy(update={"time": now() - timedelta(366)})
    old.save_dated(rig.records, "calibration")
    refused(rig, "expired")
    assert checked_output(write_rig("calibration_valid_for: 2 years")).calibration == old
    calibrate(rig)
    refused(write_rig(model="DD45"), "made with headphones 'TDH-39', and the rig has 'DD45'")


def test_a_calibration_that_cannot_be_trusted_is_refused():
    rig = write_rig()
    good = calibrate(rig)
    (path,) = rig.records.glob("calibration-*.json")
    good.model_copy(update={"time": now() + timedelta(1)}).save(path)
    refused(rig, "in the future")
    good.model_copy(update={"sample_rate": 44000}).save(path)
    refused(rig, "sample rates differ.*make a new calibration")


def test_names_match_however_their_spaces_and_accents_are_stored():
    calibration = calibrate(write_rig(model="TDH 39"))
    assert checked_output(write_rig(model="TDH\N{NO-BREAK SPACE}39")).calibration == calibration
    Path("rig.yaml").rename("Ho\N{COMBINING DIAERESIS}ren.yaml")
    assert load_rig("hören").rig.headphones.model == "TDH 39"


def test_a_daily_check_has_to_be_todays_and_complete():
    rig = write_rig("daily_check: yes")
    calibration = calibrate(rig)
    store_check(rig, calibration, {"sides": True}, days_ago=1)
    store_check(rig, calibration, {"loopback channels": True}, complete=False)
    refused(rig, "has not passed one today")
    store_check(rig, calibration, {"sides": True})
    assert checked_output(rig).calibration == calibration


def test_a_failed_test_bars_the_rig_until_that_test_passes():
    rig = write_rig()
    calibration = calibrate(rig)
    store_check(rig, calibration, {"left meter reading": False, "sides": True}, days_ago=3)
    store_check(rig, calibration, {"sides": True})
    refused(rig, "left meter reading")
    assert meter_ear(checks_under(rig, calibration)) == "left"
    store_check(rig, calibration, {"left meter reading": True})
    assert checked_output(rig).calibration == calibration
    assert meter_ear(checks_under(rig, calibration)) == "right"


def test_mending_a_faulty_loopback_is_not_drift():
    def check(gain, passed):
        finding = Finding(test="loopback distortion", passed=passed, detail="d", remedy="R.")
        return Check(calibrated=now(), complete=False, findings=[finding], loopback_gain=gain)

    clipping, mended, later = ({"left": gain, "right": gain} for gain in (12.0, 0.0, 0.3))
    history = [check(clipping, False), check(mended, True), check(later, True)]
    assert reference_gain(history[:1]) == {}
    assert reference_gain(history) == mended


def test_a_rig_plays_for_one_command_at_a_time():
    rig = write_rig()
    with rig.reserved():
        assert "another earbench command" in earbench("calibrate", "rig.yaml", ok=False).stderr


@pytest.mark.parametrize("full_scale", [90, 105, 120])
def test_tones_at_15_db_hl_have_the_level_of_the_standard(full_scale):
    rig = write_rig(model="tdh 39")
    calibration = calibration_of(rig, lambda ear, _: full_scale + 3 * (ear == "right"))
    scale = HearingScale(Output(calibration, 85), find_retspl(rig, "iec 60318-3"))
    # 29 CFR 1910.95, Appendix E, Table E-1: the levels for 70 dB HL.
    for frequency, at_70 in {
        500: 81.5,
        1000: 77,
        2000: 79,
        3000: 80,
        4000: 79.5,
        6000: 85.5,
    }.items():
        for side, ear in enumerate(EARS):
            codes = scale.output.codes(scale.sound(ear, frequency, 15))
            level = at_70 - 55 - full_scale - 3 * side
            assert heard(codes, 44100) == (ear, frequency, pytest.approx(level, abs=0.02))


@pytest.mark.parametrize(
    ("model", "coupler", "frequency", "full_scale", "cause"),
    [
        ("HD 280 Pro", "IEC 60318-1", 1000, 100, "no RETSPL table for 'HD 280 Pro'"),
        ("TDH-39", "IEC 60318-1", 1000, 100, "was made on 'IEC 60318-1'"),
        ("HDA 200", "IEC 60318-1", 1000, 100, "IEC 60318-1 with plate"),
        ("TDH-39", "", 1000, 100, "names no coupler"),
        ("TDH-49", "NBS 9A", 250, 100, "no value for 250 Hz"),
        ("TDH-39", "NBS 9A", 125, 100, "calibrated from 250 to 8000 Hz"),
        ("ER-3A", "HA-2", 1000, 145, "cannot play 15 dB HL"),
    ],
)
def test_a_hearing_level_is_never_guessed(model, coupler, frequency, full_scale, cause):
    rig = write_rig(model=model)
    output = Output(calibration_of(rig, lambda *_: full_scale), 85)
    hearing = Hearing(max_level=15, frequencies=[frequency])
    with pytest.raises(EarbenchError, match=cause):
        HearingScale(output, find_retspl(rig, coupler)).check(hearing)


def test_a_labs_own_table_as_a_spreadsheet_saves_it():
    table = Path("configs/earphones/Écouteur 7.CSV")
    table.parent.mkdir(parents=True)
    text = "Data sheet\r\n\r\nCoupler;Frequency (Hz);RETSPL (dB SPL)\r\nEar 1;1000;7,5\r\n"
    table.write_bytes(f"{text}ear 1;2 kHz;-1,5\r\n".encode("utf-8-sig"))
    assert find_retspl(write_rig(model="écouteur 7"), "EAR-1").levels == {1000: 7.5, 2000: -1.5}
    table.write_bytes(f"{text}Ear 1;1000;8\r\n".encode())
    with pytest.raises(EarbenchError, match=r"line 5.*given twice"):
        read_couplers(table)


def test_every_bundled_table_reads_whole():
    tables = list((ROOT / "configs" / "earphones").glob("*.csv"))
    assert tables
    for table in tables:
        rows = len(table.read_text(encoding="utf-8").splitlines()) - 2
        assert sum(map(len, read_couplers(table).values())) == rows
