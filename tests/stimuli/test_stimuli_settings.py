"""Stimuli in an experiment file: varying, roving and mistakes."""

import re
from collections import Counter

import numpy as np
import pytest
from acoustics import RATE, experiment, output, trial_with_target_second
from pytest import approx
from support import ROOT

from earbench import EarbenchError
from earbench.stimuli import Stimulus

pytestmark = pytest.mark.usefixtures("folder")

USUAL = "duration: 200 ms, ramp: 10 ms, level: 60 dB SPL"
TONE = f"kind: tone, frequency: 1 kHz, {USUAL}"
NOISE = f"kind: noise, low: 500 Hz, high: 4 kHz, {USUAL}"
COMPLEX = f"kind: harmonics, fundamental: 200 Hz, highest: 20, {USUAL}"
AM = "am: {rate: 8 Hz, depth: 0 %}"


@pytest.mark.parametrize(
    ("stimulus", "vary", "delta", "expected"),
    [
        (TONE, "frequency, unit: cents", 1200, [1000, 2000]),
        (TONE, "level, unit: dB", 3, [60, 63]),
        (TONE.replace("60 dB SPL", "off"), "level, unit: dB SPL", 35, [-300, 35]),
        (TONE, "itd, unit: us", 20, [0, 20e-6]),
        (TONE, "ild, unit: dB", 2, [0, 2]),
        (f"{NOISE}, {AM}", "am.depth, unit: dB, mode: set", -20, [0, 10]),
        (f"{NOISE}, {AM}", "am.depth, unit: '%'", 5, [0, 5]),
        (f"{TONE}, masker: {{{NOISE}}}", "masker.high, unit: octaves", 1, [4000, 8000]),
        (COMPLEX, "highest, unit: none", 2.7, [20, 23]),
    ],
)
def test_delta_reaches_the_target_alone(stimulus, vary, delta, expected):
    loaded = experiment(f"{{{stimulus}}}", f"{{parameter: {vary}}}", f"[{delta}]")
    condition = loaded.conditions[0]
    trial = trial_with_target_second(condition, delta)
    assert [values[vary.split(",")[0]] for values in trial.intervals] == approx(expected)
    assert output().codes(condition.render(trial, RATE).sound).any()


def test_a_roved_harmonic_number_takes_each_whole_value_equally_often():
    condition = experiment(f"{{{COMPLEX}, lowest: {{uniform: [9, 11]}}}}").conditions[0]
    trials = (trial_with_target_second(condition, 1, number) for number in range(900))
    counts = Counter(trial.intervals[0]["lowest"] for trial in trials)
    assert counts == approx({9: 300, 10: 300, 11: 300}, abs=45)


def test_a_logged_trial_renders_again_with_fresh_noise_in_each_interval():
    roved = NOISE.replace("500 Hz", "{log_uniform: [300 Hz, 600 Hz], per: interval}")
    condition = experiment(f"{{{TONE}, masker: {{{roved}}}}}").conditions[0]
    trial = trial_with_target_second(condition, 0)
    logged = type(trial).model_validate_json(trial.model_dump_json())
    first, again = (output().codes(condition.render(each, RATE).sound) for each in (trial, logged))
    assert np.array_equal(first, again)
    assert trial.intervals[0]["masker.low"] != trial.intervals[1]["masker.low"]
    assert np.corrcoef(first[:8820, 0], first[-8820:, 0])[0, 1] < 0.7


def test_a_roved_seed_freezes_noise_within_a_trial():
    frozen = f"{{{NOISE}, frozen: yes, seed: {{uniform: [0, 1000000]}}}}"
    condition = experiment(frozen).conditions[0]
    trials = (trial_with_target_second(condition, 0, number) for number in (1, 2))
    first, second = (condition.render(trial, RATE).sound.samples() for trial in trials)
    assert np.array_equal(first[:8820], first[-8820:])
    assert abs(np.corrcoef(first[:, 0], second[:, 0])[0, 1]) < 0.2


@pytest.mark.parametrize(
    ("stimulus", "message"),
    [
        (f"kind: noise, {USUAL}", "Give low and high, or centre and bandwidth"),
        (f"{NOISE}, spectrum_level: 30 dB SPL", "either level or spectrum_level. Keep one"),
        (NOISE.replace("4 kHz", "4 Hz"), "runs from 500 to 4 Hz"),
        (f"{NOISE}, notch: {{centre: 2 kHz, width: 9 kHz}}", "notch.width: the notch leaves no"),
        (f"{NOISE}, notch: {{centre: 5 kHz, width: 1 Hz}}", "notch.centre: the notch lies outside"),
        (f"{NOISE}, seed: 3", "only frozen noise"),
        (f"{NOISE}, frozen: yes, masker: {{{NOISE}, frozen: yes}}", "the very same noise"),
        (f"{COMPLEX}, lowest: 21", "below the lowest"),
        (f"{TONE}, ear: left, itd: 10 us", "needs both ears"),
        (f"{TONE}, am: {{rate: 8 Hz, depth: 0.5}}", "am.depth: '0.5' has no unit"),
        (f"{TONE}, gap: {{duration: 180 ms, ramp: 1 ms}}", "the gap does not fit"),
        (f"{TONE}, after_masker: 5 ms", "there is no masker"),
        (f"{TONE}, masker: {{kind: nosie}}", "masker.kind.*Did you mean 'noise'"),
        (f"{TONE}, masker: noise", "masker: this should be a section"),
        (f"kind: clicks, {USUAL}, rate: 1 kHz, width: 1 ms", "half of its period"),
        (TONE.replace("60 dB SPL", "off"), "level is off.*Use `unit: dB SPL`"),
    ],
)
def test_a_mistake_is_named(stimulus, message):
    with pytest.raises(EarbenchError, match=message):
        experiment(f"{{{stimulus}}}")


def test_a_ratio_of_nothing_is_refused():
    with pytest.raises(EarbenchError, match=r"am\.depth is 0.*Add `mode: set`"):
        experiment(f"{{{NOISE}, {AM}}}", "{parameter: am.depth, unit: dB}")


def test_the_docs_list_every_key_and_their_first_example_loads():
    page = (ROOT / "docs" / "stimuli.md").read_text(encoding="utf-8")
    for kind in "tone", "harmonics", "noise", "clicks", "file":
        assert [key for key in Stimulus.named(kind).model_fields if f"`{key}`" not in page] == []
    stimulus, vary = re.search(r"stimulus:(\n.*?)\nvary: (.*?)\n", page, re.DOTALL).groups()
    assert experiment(stimulus, vary).conditions[0].stimulus.masker.spectrum_level == 30
