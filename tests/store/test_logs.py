"""Logs, IDs, slots and the frozen protocol."""

import shutil
import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from labs import Scripted, plan_of, run_scripted, variant
from support import earbench

import earbench as api
from earbench import EarbenchError, load_experiment
from earbench.design.frozen import amend, check_unchanged, freeze
from earbench.session.enrolment import check_new, enrol
from earbench.session.loop import run_session
from earbench.session.progress import Progress
from earbench.store.events import Note, Presented, Visit, Withdrawn
from earbench.store.log import LogFile
from earbench.store.records import now
from earbench.store.study import Study


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variant(tmp_path)
    return tmp_path


def sit(listener="P01", **script):
    experiment, study = load_experiment("study.yaml"), Study("study")
    versions = freeze(study, experiment)
    with study.in_session(study.find_or_add(listener)) as log:
        if not log.enrolment:
            enrol(study, experiment, log)
        run_session(Progress(versions, log), Scripted(**script))
    return log


@pytest.mark.parametrize("stop", range(14))
def test_resuming_anywhere_gives_the_unbroken_plan(stop):
    voids = {1, 7}
    sit(voids=voids, stop_after=stop)
    log = sit(voids={index - stop for index in voids})
    resumed = [event.model_dump() for event in LogFile(log.path).all(Presented)]
    assert plan_of(resumed) == plan_of(run_scripted(load_experiment("study.yaml"), voids=voids))


def test_a_voided_trial_comes_again_later_in_its_block(lab):
    experiment = load_experiment(variant(lab, {"repeats: 1": "repeats: 5"}))
    void, *rest = run_scripted(experiment, voids={0})[:16]
    assert sorted(trial["trial"] for trial in rest) == list(range(1, 16))
    (place,) = (n for n, trial in enumerate(rest) if trial["trial"] == void["trial"])
    assert place > 0
    assert rest[place]["intervals"] == void["intervals"]


@pytest.mark.parametrize("tail", [b'{"time":"2027-01-04T1', b"\0" * 40, '{"text":"é'.encode()[:-1]])
def test_a_torn_last_line_is_set_aside(tail):
    path = sit(stop_after=5).path
    path.write_bytes(path.read_bytes() + tail)
    assert len(api.trials("study")) == 5
    sit()
    assert api.trials("study").presentation.tolist() == list(range(1, 13))
    assert path.with_suffix(".torn").read_bytes() == tail + b"\n"


def test_a_whole_last_line_without_its_newline_is_kept():
    path = sit(stop_after=5).path
    path.write_bytes(b"\n".join(path.read_bytes().split(b"\n")[:-2]))
    assert len(sit(stop_after=0).trials) == len(LogFile(path).trials) == 5


@pytest.mark.parametrize(
    ("damage", "line"),
    [
        (lambda lines: [*lines[:5], lines[5][:40] + b"\n", *lines[6:]], 6),
        (lambda lines: lines[:5] + lines[6:], 6),
        (lambda lines: lines[:6] + lines[5:], 7),
        (lambda lines: lines[1:], 1),
    ],
)
def test_damage_in_the_middle_is_named_by_line(lab, damage, line):
    path = sit().path
    path.write_bytes(b"".join(damage(path.read_bytes().splitlines(keepends=True))))
    result = earbench("export", "study", cwd=lab, ok=False)
    assert f"P01.jsonl, line {line}: " in result.stderr
    assert result.stdout == ""


def test_a_newer_format_asks_for_an_upgrade():
    path = sit().path
    path.write_bytes(path.read_bytes().replace(b'"format_version":1', b'"format_version":2'))
    with pytest.raises(EarbenchError, match="Upgrade earbench"):
        api.trials("study")


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    place=st.floats(0, 1),
    removed=st.integers(0, 3),
    added=st.binary(max_size=2) | st.sampled_from([b"9", b"-", b"x", b"\n"]),
)
def test_any_damage_gives_a_table_or_one_clear_error(place, removed, added):
    path = Study("study").folder / "P01.jsonl"
    whole = (path if path.exists() else sit(stop_after=8).path).read_bytes()
    cut = int(place * len(whole))
    path.write_bytes(whole[:cut] + added + whole[cut + removed :])
    try:
        assert len(api.trials("study")) == 8
        Progress([load_experiment("study.yaml")], LogFile(path))
    except EarbenchError as error:
        assert "P01" in str(error) and error.remedy
    finally:
        path.write_bytes(whole)


def test_ids_cannot_collide_or_leave_the_folder(lab):
    ids = [
        "P1",
        "../up",
        "..",
        "CON",
        "a/b",
        "a\\b",
        "ab",
        "a:b",
        "Zoë",
        "Zoe",
        "<b>=1+1",
        "=1+1",
        "名前",
        "P1.",
    ]
    for listener in ids:
        sit(listener, stop_after=1)
    files = sorted(lab.rglob("*.jsonl"))
    assert {path.parent for path in files} == {lab / "results" / "study"}
    assert len({path.name.casefold() for path in files}) == len(ids)
    assert all(path.stem.replace("+", "").isalnum() and path.name.isascii() for path in files)
    assert "CON.jsonl" not in [path.name for path in files]
    assert sorted(api.trials("study").listener) == sorted(ids)
    assert "\n'=1+1," in earbench("export", "study", cwd=lab).stdout
    assert sit("Zoe\u0308", stop_after=0).listener == "Zoë"  # As macOS may spell it.
    with pytest.raises(EarbenchError, match="only in letter case"):
        sit("p1")


def test_an_id_has_to_go_with_new():
    log = sit(stop_after=1)
    log.append(Visit(visit=2, software={}, rig_name="booth"))
    check_new(log, "booth", new=True)
    with pytest.raises(EarbenchError, match="was enrolled on"):
        check_new(log, "other booth", new=True)
    log.path.write_bytes(log.path.read_bytes().replace(f'"{now():%Y}-'.encode(), b'"2001-'))
    log.append(Note(text="A note is no session.", time=now() - timedelta(seconds=1)))
    with pytest.raises(EarbenchError, match="was enrolled on 2001"):
        check_new(LogFile(log.path), "booth", new=True)
    check_new(LogFile(log.path), "booth", new=False)


@pytest.mark.parametrize("damage", ["trial", "copy", "first line"])
def test_one_faulty_log_stops_only_its_own_listener(damage):
    path, _ = (sit(listener, stop_after=3).path for listener in "AB")
    whole = path.read_bytes()
    if damage == "copy":
        path.with_name("A (conflicted copy).jsonl").write_bytes(whole)
    else:
        path.write_bytes(whole.replace(b'"rt"', b"", 1) if damage == "trial" else b"x" + whole)
    assert len(sit("B").trials) == 12
    states = {each.listener: (each.state, each.damage) for each in api.status("study")}
    assert states["B"] == ("finished", "")
    assert states["A"][0] == "damaged" and "A.jsonl" in states["A"][1]
    for refused in (lambda: sit("A"), lambda: api.trials("study")):
        with pytest.raises(EarbenchError, match=r"A\.jsonl"):
            refused()
    if damage == "first line":  # Then A's slot is unknown.
        with pytest.raises(EarbenchError, match=r"A\.jsonl"):
            sit("C")
    else:
        assert sit("C").enrolment.slot == 3


def test_a_lost_protocol_is_not_frozen_anew(lab):
    sit(stop_after=1)
    Study("study").protocol_path.unlink()
    variant(lab, {"70 dB": "65 dB"})
    with pytest.raises(EarbenchError, match=r"protocol\.json: this file is missing"):
        sit()


def test_status_needs_no_lock():
    log = sit(stop_after=1)
    locks = log.path.parent / ".locks"
    for state in ("under way", "running"):
        shutil.rmtree(locks)
        locks.touch()  # As in a read-only folder, no lock can be made. This stops root too.
        assert api.status("study")[0].state == state
        locks.unlink()
        log.append(Visit(visit=2, software={}))


def test_a_trial_of_an_unknown_version_is_not_rendered():
    path = sit().path
    path.write_bytes(path.read_bytes().replace(b'"protocol":1', b'"protocol":2'))
    with pytest.raises(EarbenchError, match="no version 2"):
        api.render("study", "P01", block=1, trial=1)


def test_a_withdrawal_frees_the_slot():
    logs = [sit(listener, stop_after=1) for listener in "ABC"]
    logs[1].append(Withdrawn(reason="moved away"))
    assert [sit(listener, stop_after=1).enrolment.slot for listener in "DE"] == [2, 4]
    assert list(api.trials("study").listener) == list("ACDE")
    assert list(api.trials("study", withdrawn=True).listener) == list("ABCDE")


def test_booths_that_share_a_folder_never_share_a_slot():
    script = """
import sys
from earbench import load_experiment
from earbench.design.frozen import freeze
from earbench.session.enrolment import enrol
from earbench.store.study import Study
experiment, study = load_experiment("study.yaml"), Study("study")
print(flush=True)
sys.stdin.read()
freeze(study, experiment)
for number in range(12):
    with study.in_session(study.find_or_add(f"{sys.argv[1]}{number}")) as log:
        enrol(study, experiment, log)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    booths = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "AB"]
    for booth in booths:
        booth.stdout.readline()
    for booth in booths:
        booth.stdin.close()
    assert [booth.wait() for booth in booths] == [0, 0]
    assert sorted(log.enrolment.slot for log in Study("study").logs()) == list(range(1, 25))


def test_a_changed_protocol_is_refused_until_it_is_amended(lab):
    study = Study("study")
    sit(stop_after=4)
    respelt = {
        "100 ms": "0.1 s",
        "by: condition": "by: isi",
        "shortened": "cut",
        "0.5 s]": "500ms]",
    }
    check_unchanged(study, load_experiment(variant(lab, respelt)))
    variant(lab, respelt | {"70 dB": "65 dB"})
    with pytest.raises(EarbenchError, match=r"\n  stimulus\.level: 70 dB SPL → 65 dB SPL\nUndo"):
        sit()
    amend(study, load_experiment("study.yaml"), "too loud")
    sit()
    assert api.trials("study").protocol.tolist() == [1] * 4 + [2] * 8
    table = api.trials("study")
    peaks = [
        abs(api.render("study", "P01", block=row.block, trial=row.trial).codes).max()
        for row in table[table.delta == 0].head(4).itertuples()
        if row.condition == "fixed"
    ]
    versions = table[(table.delta == 0) & (table.condition == "fixed")].protocol.tolist()
    assert [peak / peaks[0] for peak in peaks] == pytest.approx(
        [10 ** (-5 * (version - 1) / 20) for version in versions], rel=1e-4
    )
    with pytest.raises(EarbenchError, match="cannot change the seed"):
        amend(study, load_experiment(variant(lab, {"seed: 1": "seed: 2"})), "why not")


def test_simulated_data_stay_apart(lab):
    sit(stop_after=2)
    earbench("simulate", "study", "--listeners", 3, cwd=lab)
    earbench("simulate", "study", "--listeners", 2, cwd=lab)
    assert set(api.trials("study").origin) == {"real"}
    simulated = api.trials("study", simulated=True)
    assert (set(simulated.origin), len(simulated)) == ({"simulated"}, 24)
    (lab / "results/study/P01.jsonl").rename(lab / "results/study.simulated/P01.jsonl")
    assert "holds real data" in earbench("simulate", "study", cwd=lab, ok=False).stderr
    assert (lab / "results/study.simulated/P01.jsonl").exists()


OWN_KIND = """
import numpy as np
from earbench.stimuli.base import Stimulus

class Hum(Stimulus):
    kind = "hum"

    def waveform(self, time, rng):
        return np.sin(2 * np.pi * 300 * time)
"""


def test_a_study_keeps_the_files_that_each_version_played(lab):
    def record(frequency):
        wave = 0.5 * np.sin(2 * np.pi * frequency * np.arange(9600) / 48000)
        soundfile.write(lab / "stimuli" / "word.wav", wave, 48000)

    (lab / "stimuli").mkdir()
    (lab / "stimuli" / "hum.py").write_text(OWN_KIND, encoding="utf-8")
    (lab / "study.yaml").write_text(
        """
stimulus:
  {kind: file, file: word.wav, ramp: 5 ms, level: 70 dB SPL,
   masker: {kind: hum, duration: 0.2 s, ramp: 5 ms, level: 30 dB SPL}}
vary: {parameter: level, unit: dB}
paradigm: {kind: yes-no}
procedure: {kind: constant, deltas: [1], repeats: 2}
""",
        encoding="utf-8",
    )
    record(1000)
    sit(stop_after=1)
    record(2000)
    with pytest.raises(EarbenchError, match=r"stimuli/word\.wav: its contents have changed\nUndo"):
        sit()
    amend(Study("study"), load_experiment("study.yaml"), "a better recording")
    sit()
    shutil.rmtree(lab / "stimuli")
    assert api.trials("study").protocol.tolist() == [1, 2]
    waves = [api.render("study", "P01", block=1, trial=trial).codes[:, 0] for trial in (1, 2)]
    assert [5 * np.abs(np.fft.rfft(wave)).argmax() for wave in waves] == [1000, 2000]
