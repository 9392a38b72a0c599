from collections import Counter

import pytest
from studies import write_experiment
from support import ROOT

from earbench import load_experiment
from earbench.report.logbook import Attendance, Logbook
from earbench.report.methods import methods_paragraph
from earbench.report.protocol import protocol_sentences
from earbench.report.wording import number
from earbench.store.events import Visit
from earbench.store.hearing import HearingLevel, Screened
from earbench.store.records import now

MASKED = """\
stimulus:
  kind: tone
  frequency: 2 kHz
  duration: 200 ms
  ramp: 10 ms
  level: 30 dB SPL
  itd: 50 us
  masker:
    kind: noise
    low: 100 Hz
    high: 6 kHz
    level: {uniform: [50 dB SPL, 60 dB SPL], per: interval}
    duration: 300 ms
    ramp: 10 ms
vary: {parameter: level, unit: dB}
paradigm: {kind: m-afc, m: 3}
procedure: {kind: staircase, start: 20, down: 3, steps: [4, 2], change_at: [4], tracks: 2}
feedback: {show: no}
model: {kind: d-prime}
"""


def test_a_masked_staircase_is_described_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = " ".join(protocol_sentences(write_experiment(MASKED)))
    for fact in (
        "frequency 2000 Hz",
        "both ears",
        "ITD 50 µs",
        "a noise masker (",
        "level drawn uniformly from 50 dB SPL to 60 dB SPL for each interval",
        "3 sounds on each trial",
        "3-down 1-up staircase",
        "79.4% correct",  # Levitt (1971)
        "steps of 4, then 2 from reversal 4",
        "2 interleaved tracks",
        "No feedback",
    ):
        assert fact in text
    assert "55 dB" not in text  # The rove's centre was never a setting.


def test_a_masker_is_described_although_a_factor_changes_a_part_of_it():
    text = " ".join(protocol_sentences(load_experiment("notched-noise")))
    assert "a noise masker (" in text
    assert "width set by the factor “notch”" in text


@pytest.mark.parametrize(
    "path", sorted((ROOT / "experiments").glob("*.yaml")), ids=lambda p: p.stem
)
def test_every_bundled_experiment_reads_as_prose(path):
    experiment = load_experiment(path)
    text = " ".join(protocol_sentences(experiment))
    assert not [sign for sign in ("None", "_", "{", "=(", "()") if sign in text]
    assert all(label in text for factor in experiment.factors.values() for label in factor.labels)


@pytest.mark.parametrize(
    ("value", "written"),
    [(-0.00189, "−0.00189"), (0.1, "0.100"), (285.2, "285"), (999.7, "1,000"), (0.0, "0"),
     (2.7e16, "2.70 × 10¹⁶"), (float("nan"), "–")],
)  # fmt: skip
def test_numbers_have_three_significant_digits(value, written):
    assert number(value) == written


def test_the_methods_tell_what_the_stored_screens_found():
    experiment = load_experiment("perceptual-anchors")

    def attended(level):
        levels = [
            HearingLevel(ear=ear, frequency_hz=frequency, level_db_hl=level or 0)
            for ear in ("left", "right")
            for frequency in experiment.hearing.frequencies
        ]
        screen = level and Screened(method="audiometer", levels=levels)
        return Attendance(
            True, 24, [Visit.model_construct(time=now(), rig=None)], Counter(), [], screen
        )

    book = Logbook(dict(enumerate(map(attended, [5, 15, 20, None]))), {}, [], Counter())
    text = methods_paragraph(experiment, book, "real", 4, [])
    assert "confirmed for 2 listeners with a clinical audiometer" in text
    assert "screen of 1 listener did not meet it. For 1 listener, the logs do not show" in text
