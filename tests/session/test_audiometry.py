"""Simulated ears under the screen and the audiogram."""

import math
from random import Random
from statistics import NormalDist

import pytest

from earbench.design.sections import Hearing
from earbench.session.audiometry import Audiometer, Unreliable
from earbench.session.hearing import judge
from earbench.store.hearing import HearingLevel, Screened

OCTAVES = (250, 500, 1000, 2000, 4000, 8000)
PLACES = [(ear, frequency) for ear in ("left", "right") for frequency in OCTAVES]
REACH = dict.fromkeys(PLACES, (-10, 72.5))
CRITERION = Hearing(max_level=15, frequencies=OCTAVES)


def ears(thresholds, random, spread=2.0, lapse=0.01, false_alarm=0.02):
    """A cumulative normal with this SD in dB, and some presses that have no tone."""

    def present(ear, frequency, level, gap):
        chance = (1 - lapse) * NormalDist(thresholds[ear, frequency], spread).cdf(level)
        presses = [random.uniform(0.25, 1.2)] if random.random() < chance else []
        return presses + [random.uniform(-gap, 2)] * (random.random() < false_alarm)

    return present


def pressing(next_interval):
    """Someone who hears nothing, and presses after each `next_interval()` seconds."""
    due = next_interval()

    def present(ear, frequency, level, gap):
        nonlocal due
        presses = []
        while due < gap + 2:
            presses.append(due - gap)
            due += next_interval()
        due -= gap + 2
        return presses

    return present


def outcome(present, random, hearing=CRITERION):
    audiometer = Audiometer(present, REACH, random)
    try:
        levels = list(audiometer.screen(hearing.frequencies, hearing.max_level))
    except Unreliable:
        return "unreliable"
    return judge(Screened(method="screen", levels=levels), hearing)[0]


def audiogram(present, random, reach=REACH):
    levels = Audiometer(present, reach, random).audiogram(OCTAVES)
    return {(level.ear, level.frequency_hz): level for level in levels}


def test_thresholds_come_within_5_db():
    """An audiogram has steps of 5 dB, and so have these ears' thresholds."""
    random, errors = Random(1), []
    for _ in range(200):
        truth = {place: 5 * random.randint(-1, 10) for place in PLACES}
        found = audiogram(ears(truth, random), random)
        errors.append([abs(found[place].level_db_hl - truth[place]) for place in PLACES])
    assert sum(max(run) <= 5 for run in errors) >= 0.95 * len(errors)


def test_midpoints_come_within_5_db_of_any_threshold():
    random, errors = Random(1), []
    for _ in range(200):
        truth = {place: random.uniform(-3, 50) for place in PLACES}
        found = audiogram(ears(truth, random), random)
        errors.append([abs(found[place].midpoint_db_hl - truth[place]) for place in PLACES])
    assert sum(max(run) <= 5 for run in errors) >= 0.95 * len(errors)


def test_a_threshold_between_steps_is_rounded_up():
    for threshold in (-14, -7.5, 1, 14.9, 31, 58):
        random = Random(2)
        found = audiogram(ears(dict.fromkeys(PLACES, threshold), random, 1e-6, 0, 0), random)
        assert {each.level_db_hl for each in found.values()} == {5 * math.ceil(threshold / 5)}


def test_the_order_and_the_steps_are_ashas():
    random = Random(3)
    audiometer = Audiometer(ears(dict.fromkeys(PLACES, 12), random, 1e-6, 0, 0), REACH, random)
    order = [(level.ear, level.frequency_hz) for level in audiometer.audiogram(OCTAVES)]
    assert order[:7] == [("right", f) for f in (1000, 2000, 4000, 8000, 1000, 500, 250)]
    assert order[7:] == [("left", f) for f in (1000, 2000, 4000, 8000, 500, 250)]
    assert [tone.level_db_hl for tone in audiometer.tones[:8]] == [30, 20, 10, 15, 5, 10, 15, 30]


def test_a_steep_slope_adds_a_frequency_and_a_deaf_ear_gets_no_threshold():
    truth = dict.fromkeys(PLACES, 2) | {("left", f): 200 for f in (2000, 4000, 8000)}
    reach, random = REACH | {(ear, 1500): (-10, 70) for ear in ("left", "right")}, Random(4)
    found = audiogram(ears(truth | {("left", 1500): 33}, random, 1e-6, 0, 0), random, reach)
    assert found["left", 1500].level_db_hl == 35
    assert ("right", 1500) not in found
    assert (found["left", 4000].heard, found["left", 4000].level_db_hl) == (False, 70)


def test_normal_ears_pass_and_a_loss_of_25_db_at_one_frequency_fails():
    random, normal = Random(5), dict.fromkeys(PLACES, 5)
    assert [outcome(ears(normal, random), random) for _ in range(200)].count("passed") >= 196
    for place in PLACES * 10:
        assert outcome(ears(normal | {place: 25}, random), random) == "failed"


@pytest.mark.parametrize("interval", [0.2, 1, 2, 3, 4.5, 8])
def test_pressing_without_hearing_does_not_pass(interval):
    random = Random(6)
    for _ in range(50):
        assert outcome(pressing(lambda: random.expovariate(1 / interval)), random) != "passed"
        assert outcome(pressing(lambda: random.gauss(interval, 0.02)), random) != "passed"


@pytest.mark.parametrize(
    ("method", "level", "heard", "expected"),
    [
        ("screen", 15, True, "passed"),
        ("screen", 10, True, "passed"),
        ("screen", 25, True, "incomplete"),
        ("screen", 10, False, "incomplete"),
        ("screen", 15, False, "failed"),
        ("audiogram", 20, True, "failed"),
        ("audiogram", 70, False, "failed"),
        ("audiometer", 15, True, "passed"),
    ],
)
def test_a_stored_result_is_judged_by_todays_criterion(method, level, heard, expected):
    levels = [
        HearingLevel(ear=ear, frequency_hz=frequency, level_db_hl=level, heard=heard)
        for ear, frequency in PLACES
    ]
    assert judge(Screened(method=method, levels=levels), CRITERION)[0] == expected
