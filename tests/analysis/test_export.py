import contextlib
import json
import os
import re
import shutil
import subprocess
from importlib.resources import files

import pandas as pd
import pytest
from deno import find_deno_bin
from hypothesis import example, given
from hypothesis import strategies as st
from studies import FORMULA, MARKUP, SMALL, eventful_study, write_experiment
from support import earbench

import earbench as api
from earbench.analysis.bids import subject_labels


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with contextlib.chdir(folder):
        eventful_study()
    earbench("export", "small", "--format", "bids", "--include-withdrawn", "-o", "bids", cwd=folder)
    return folder


def validator_errors(folder):
    """Run by Deno itself, so that the validator has no network."""
    script = files("bids_validator_deno") / "bids-validator.js"
    allowed = ["--allow-read", "--allow-env", "--allow-write", "--allow-sys=osRelease"]
    result = subprocess.run(
        [find_deno_bin(), "run", *allowed, str(script), "--json", folder],
        capture_output=True,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    issues = json.loads(result.stdout)["issues"]["issues"]
    return [issue["code"] for issue in issues if issue["severity"] == "error"]


def test_the_validator_passes_the_export_and_fails_a_broken_one(lab, tmp_path):
    assert validator_errors(lab / "bids") == []
    broken = shutil.copytree(lab / "bids", tmp_path / "broken")
    (broken / "sub-gone").rename(broken / "sub-other")
    assert validator_errors(broken)


def test_a_simulated_export_with_a_factor_that_bids_reserves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_experiment(SMALL.replace("condition", "duration").replace("roved", "+6 dB"))
    api.simulate("small", 1)
    earbench("export", "small", "--simulated", "--format", "BIDS")
    folder = tmp_path / "results/small.simulated.bids"
    assert validator_errors(folder) == []
    assert json.loads((folder / "dataset_description.json").read_bytes())["Name"][:9] == "SIMULATED"
    (path,) = folder.rglob("*_beh.tsv")
    rows = pd.read_csv(path, sep="\t")
    assert set(rows.origin) == {"simulated"}
    assert set(rows.factor_duration) == {"fixed", "'+6 dB"}


def test_bids_holds_every_trial_and_no_date(lab, monkeypatch):
    monkeypatch.chdir(lab)
    trials = api.trials("small", withdrawn=True)
    people = pd.read_csv("bids/participants.tsv", sep="\t")
    assert set(people.listener) == {MARKUP, f"'{FORMULA}", "gone"}
    meanings = json.loads((lab / "bids/task-small_beh.json").read_bytes())
    for subject, listener in zip(people.participant_id, people.listener, strict=True):
        paths = sorted((lab / "bids" / subject).rglob("*.tsv"))
        rows = pd.concat(pd.read_csv(path, sep="\t") for path in paths)
        own = trials[trials.listener == listener.lstrip("'")]
        assert len(paths) == own.visit.nunique()
        assert rows[["delta", "response", "response_time"]].to_numpy().tolist() == (
            own[["delta", "response", "rt"]].to_numpy().tolist()
        )
        assert all(meanings[column]["Description"] for column in rows)
    written = [path for path in (lab / "bids").rglob("[!.]*") if path.is_file()]
    assert not [path for path in written if trials.time[0][:10].encode() in path.read_bytes()]


def test_a_new_export_drops_a_withdrawn_listener_but_no_work_of_the_users(lab, tmp_path):
    folder = shutil.copytree(lab / "bids", tmp_path / "bids")
    (folder / "LICENSE").write_text("CC0", encoding="utf-8")
    earbench("export", "small", "--format", "bids", "-o", folder, cwd=lab)
    assert not (folder / "sub-gone").exists()
    assert (folder / "LICENSE").exists()
    (folder / "README").write_text("Our study", encoding="utf-8")
    refused = earbench("export", "small", "--format", "bids", "-o", folder, cwd=lab, ok=False)
    assert "README: this file has been edited" in refused.stderr
    assert (folder / "README").read_text(encoding="utf-8") == "Our study"


@given(st.lists(st.text("aA1-_ é名+", min_size=1, max_size=3), unique=True))
@example(["P-1", "P_1", "P1", "p1", "sub-P1"])
def test_labels_are_valid_and_never_collide(listeners):
    labels = subject_labels(listeners)
    assert all(re.fullmatch("[A-Za-z0-9]+", label) for label in labels.values())
    assert len({label.casefold() for label in labels.values()}) == len(listeners)
    assert subject_labels(listeners[::-1]) == labels


def test_the_dictionary_explains_each_column_with_its_unit(lab):
    earbench("export", "small", "-o", "out/trials.csv", cwd=lab)
    entries = pd.read_csv(lab / "out/trials.dictionary.csv", index_col="column")
    assert list(entries.index) == list(pd.read_csv(lab / "out/trials.csv"))
    assert entries.description.notna().all()
    units = entries.unit[["isi", "delta", "reference", "rt", "frequency_2"]]
    assert list(units) == ["s", "semitones", "Hz", "s", "Hz"]
    assert entries["values"]["response"] == "1 = First; 2 = Second"


def test_nothing_is_written_if_the_dictionarys_name_is_taken(lab):
    (lab / "mine.dictionary.csv").write_text("word,Wort", encoding="utf-8")
    earbench("export", "small", "-o", "mine.csv", cwd=lab, ok=False)
    assert not (lab / "mine.csv").exists()
    assert (lab / "mine.dictionary.csv").read_text(encoding="utf-8") == "word,Wort"


def test_csv_is_not_passed_off_as_a_workbook(lab):
    refused = earbench("export", "small", "-o", "trials.xlsx", cwd=lab, ok=False)
    assert "ends in .csv" in refused.stderr
    assert not (lab / "trials.xlsx").exists()
