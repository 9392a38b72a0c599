"""Tables as people bring them, and what the fit command prints."""

import json
import math

import numpy as np
import pytest
from memory_studies import typical_study, with_model
from support import earbench

from earbench import EarbenchError, fit, load_experiment
from earbench.analysis.memory_decay.contrasts import written_factor
from earbench.analysis.memory_decay.reading import read_trials
from earbench.cli._output import print_fit, print_table
from earbench.inference import sampler
from earbench.store.tables import Table

WORDS = typical_study(2, 6, seed=0)[["listener", "condition", "isi", "delta", "response"]]
SECOND = (WORDS.response == "second").astype(int)
TRIALS = WORDS.assign(response=SECOND + 1)


def counts(trials, experiment="perceptual-anchors"):
    cells = read_trials(Table.from_frame(trials), load_experiment(experiment)).cells
    return np.array([cells.delta, cells.soa, cells.first, cells.second])


@pytest.mark.parametrize(
    "trials",
    [
        TRIALS,
        TRIALS.assign(response=SECOND.astype(float)),
        TRIALS.sample(frac=1, random_state=0),
        TRIALS.assign(condition=TRIALS.condition.str.upper()).rename(columns=str.title),
        TRIALS.assign(soa=TRIALS.isi + 0.1).drop(columns="isi"),
        TRIALS.assign(isi=TRIALS.isi * 1000).rename(columns={"isi": "ISI (ms)"}),
        TRIALS.assign(delta=TRIALS.delta * 100).rename(columns={"delta": "delta (cents)"}),
    ],
    ids=["1 and 2", "0 and 1", "shuffled", "capitals", "soa", "ms", "cents"],
)
def test_other_spellings_give_the_same_counts(trials):
    assert np.array_equal(counts(trials), counts(WORDS))
    assert set(counts(trials)[1]) == {2.1, 5.1, 10.1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"response": 1 - SECOND}, "would be wrong"),
        ({"response": (np.sign(TRIALS.delta) == 2 * SECOND - 1).astype(int)}, "would be wrong"),
        ({"response": SECOND, "delta": TRIALS.delta.abs()}, "could as well be scores"),
        ({"response": 1}, "could mean either"),
        ({"response": TRIALS.response.mask(TRIALS.index == 7, 0)}, "row 8.*0 is no response"),
        ({"response": TRIALS.response.mask(TRIALS.index == 7)}, "row 8.*empty"),
        ({"listener": TRIALS.listener.mask(TRIALS.index == 7, "l0")}, "letter case"),
        ({"condition": TRIALS.condition.replace("roved", "rovd")}, "Did you mean 'roved'"),
        ({"isi": TRIALS.isi * 1000}, "in seconds"),
        ({"isi": -TRIALS.isi}, "in seconds"),
        ({"delta": TRIALS.delta * 100}, "Give Δ in semitones"),
        ({"listener": TRIALS.index}, "648 listeners"),
        ({"origin": ["real", "simulated"] * 324}, "mixes real and simulated"),
    ],
)
def test_what_might_be_misread_is_refused(changes, message):
    with pytest.raises(EarbenchError, match=message):
        fit("perceptual-anchors", TRIALS.assign(**changes))


@pytest.mark.parametrize(
    ("covariate", "message"),
    [
        ("column: age", "no column 'age'"),
        ("column: delta, log2: yes", "no logarithm"),
        ("column: isi, centre: 1000, scale: 1", "away from `centre`"),
        ("column: listener, equals: L7", "no row has 'L7'"),
        ("column: room", "same on every trial"),
    ],
)
def test_a_covariate_that_cannot_work_is_refused(tmp_path, covariate, message):
    experiment = with_model(tmp_path, f"covariates: [{{{covariate}, affects: d}}]")
    with pytest.raises(EarbenchError, match=message):
        counts(TRIALS.assign(room=1), experiment)


def test_a_condition_without_trials_gets_no_contrast():
    result = fit("perceptual-anchors", WORDS[:5])
    assert result.converged and result.contrasts.empty
    assert "no trials of roved" in result.summary()[0]
    assert len(result.tables()) == 2 and len(result.checks.cells) == 1


def test_the_command_renames_selects_and_keeps_text_as_text(tmp_path):
    odd = TRIALS.assign(listener=TRIALS.listener.replace("L0", "[bold]:cat:"), origin="simulated")
    odd.rename(columns={"response": "Key"}).to_csv(tmp_path / "t.csv", sep=";", index=False)
    command = ["fit", "perceptual-anchors", "--data", "t.csv", "--column", "response=Key"]
    printed = earbench(*command, cwd=tmp_path).stdout
    assert (
        printed.startswith("SIMULATED") and "[bold]:cat:" in printed and "roved − fixed" in printed
    )
    run = earbench(*command, "--where", "listener=l1", "--json", cwd=tmp_path)
    assert (json.loads(run.stdout)["trials"], run.stderr[:9]) == (324, "SIMULATED")
    assert "NAME=VALUE" in earbench(*command, "--where", "L1", cwd=tmp_path, ok=False).stderr


def test_control_codes_do_not_reach_the_terminal(capsys):
    print_table("title", WORDS[:1].assign(listener="\x1b[2Jx"))
    assert "\x1b" not in capsys.readouterr().out


def test_a_fit_that_did_not_converge_says_so_loudly(monkeypatch, capsys):
    monkeypatch.setattr(sampler, "TARGET_RHAT", 1 + 1e-9)
    monkeypatch.setattr(sampler, "_ATTEMPTS", 1)
    with pytest.warns(RuntimeWarning, match="DID NOT CONVERGE"):
        result = fit("perceptual-anchors", WORDS)
    with pytest.raises(EarbenchError, match="DID NOT CONVERGE"):
        print_fit(result, as_json=True)
    assert json.loads(capsys.readouterr().out)["converged"] is False
    assert "nothing can be concluded" in result.summary()[-1]


def test_bayes_factors_of_any_size_are_written():
    logs = [math.log(value) for value in (0.0112, 41.23, 1234, 9.97e5, 2.7e-16)]
    written = [written_factor(log) for log in [*logs, 1000 * math.log(10)]]
    assert written == ["0.0112", "41.2", "1,230", "1.0e6", "2.7e-16", "1.0e1000"]
