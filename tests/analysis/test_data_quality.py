import numpy as np
import pandas as pd
import pytest

from earbench import load_experiment
from earbench.analysis.quality import data_quality
from earbench.store.tables import Table

EXPERIMENT = load_experiment("perceptual-anchors")


def quality(frame):
    return data_quality(Table.from_frame(frame), EXPERIMENT)


def listener(name, rng, *, hard=0.6, drift=0.0):
    """Twelve easy blocks and then twelve hard ones, which is no drift."""
    block = np.repeat(np.arange(1, 25), 200)
    chance = np.where(block <= 12, 0.8, hard) + drift * (block - 12.5)
    return pd.DataFrame(
        {
            "listener": name,
            "block": block,
            "condition": np.where(block <= 12, "fixed", "roved"),
            "delta": rng.choice([-1, -0.5, 0.5, 1], len(block)),
            "correct": (rng.random(len(block)) < chance).astype(int),
        }
    )


def test_drift_is_recovered_and_the_order_of_conditions_is_not_taken_for_it():
    rng = np.random.default_rng(0)
    steady = [listener(f"P{number}", rng) for number in range(20)]
    found = quality(pd.concat([*steady, listener("tired", rng, drift=-0.012)]))
    assert found.drifting() == ["tired"]
    assert found.listeners.drift["tired"] == pytest.approx(-0.012, abs=0.004)
    scores = (found.listeners.drift / found.listeners.drift_se).drop("tired")
    assert 0.6 < np.sqrt(np.mean(scores**2)) < 1.4


def test_a_listener_who_guesses_is_named():
    rng = np.random.default_rng(0)
    trials = pd.concat([listener("keen", rng, hard=0.9), listener("lost", rng, hard=0.5)])
    assert quality(trials).poor() == ["lost"]


@pytest.mark.parametrize("first", [0, 1])
def test_a_foreign_table_gives_what_it_can(first):
    frame = pd.DataFrame(
        {
            "Listener": "A",
            "delta": [1, 1, -1, -1, 0.25, 0],
            "response": np.array([1, 0, 0, 0, 0, 1]) + first,
            "RT (ms)": [400, 500, 600, 700, 800, None],
            "block": "morning",
        }
    )
    row = quality(frame).listeners.loc["A"]
    assert (row.trials, row.easiest, row.easiest_trials) == (6, 0.75, 4)
    assert (row.rt_low, row.rt, row.rt_high) == pytest.approx((0.5, 0.6, 0.7))
    assert "drift" not in row


def test_a_foreign_block_0_counts_and_words_are_responses():
    answers = ["second", "first", "first", "first"]
    frame = pd.DataFrame({"listener": "A", "delta": [1, 1, -1, -1], "response": answers})
    row = quality(frame.assign(block=[0, 0, 1, 1])).listeners.loc["A"]
    assert (row.trials, row.easiest) == (4, 0.75)
