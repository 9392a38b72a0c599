"""The pass/fail screen and the modified Hughson-Westlake audiogram, for any way of listening."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random

import numpy as np

from earbench.core.sound import Ear
from earbench.core.trial import Span
from earbench.store.hearing import HearingLevel, ScreenTone

TONE = 1.0  # s
WINDOW = (0.1, 2.0)  # s from a tone's onset, in which a press answers it
GAP = (1.0, 4.0)  # s from the end of one window to the next tone
STEP = 5  # dB

Present = Callable[[Ear, float, float, float], list[float]]
"""Waits for a gap and plays a tone: (ear, Hz, dB HL, gap) -> presses, in s from its onset."""
Reach = Mapping[tuple[Ear, float], Span]
"""The lowest and highest level in dB HL that can be played."""

_EARS: tuple[Ear, Ear] = ("right", "left")
_FALSE_ALARM_SHARE = 0.2  # of the gaps
_EARLY_ALLOWANCE = 4  # false alarms above that share, after which it is not worth going on
_FAMILIAR = 20  # dB above the screen's level
_MOST_TONES = 30  # for one threshold, which usually takes 8
_LOGISTIC_SCALE = 1.2  # dB, like a normal curve with an SD of 2 dB
_STRAY = 0.01  # The chance of a lapse, and of a lucky press.
_STEEP = 20  # dB between octaves, from which the frequency between them is tested too
_HALF_OCTAVES = {(500, 1000): 750.0, (1000, 2000): 1500.0}


class Unreliable(Exception):
    """The presses have too little to do with the tones."""


class Audiometer:
    def __init__(self, present: Present, reach: Reach, random: Random) -> None:
        self.tones: list[ScreenTone] = []
        self._present = present
        self._reach = reach
        self._random = random

    def screen(self, frequencies: Sequence[float], level: float) -> Iterator[HearingLevel]:
        """Each tone has to be heard in two of at most three presentations."""
        order = _in_order(frequencies)
        loudest = self._reach[_EARS[0], order[0]][1]
        self._hears(_EARS[0], order[0], min(level + _FAMILIAR, loudest))
        for ear in _EARS:
            for frequency in order:
                answers: list[bool] = []
                while answers.count(True) < 2 and answers.count(False) < 2:
                    answers.append(self._hears(ear, frequency, level))
                yield HearingLevel(
                    ear=ear, frequency_hz=frequency, level_db_hl=level, heard=answers[-1]
                )
        self._check_false_alarms(allowance=0)

    def audiogram(self, frequencies: Sequence[float]) -> Iterator[HearingLevel]:
        """A frequency that is tested again comes again, with the lower of its thresholds."""
        order = _in_order(frequencies)
        rising = [frequency for frequency in order if frequency >= order[0]]
        for ear in _EARS:
            found: dict[float, HearingLevel] = {}
            for frequency in rising:
                yield self._measure(ear, frequency, found)
            # The listener may still have been learning the task.
            for frequency in rising[: 2 * (ear == _EARS[0])]:
                before = found[frequency]
                yield self._measure(ear, frequency, found)
                if abs(self.tones[-1].level_db_hl - before.level_db_hl) <= STEP:
                    break
            for frequency in order[len(rising) :]:
                yield self._measure(ear, frequency, found)
            for (low, high), between in _HALF_OCTAVES.items():
                untested = (low, high) in pairwise(sorted(found)) and (ear, between) in self._reach
                if untested and abs(found[low].level_db_hl - found[high].level_db_hl) >= _STEEP:
                    yield self._measure(ear, between, found)
        self._check_false_alarms(allowance=0)

    def _measure(
        self, ear: Ear, frequency: float, found: dict[float, HearingLevel]
    ) -> HearingLevel:
        new = self._threshold(ear, frequency)
        both = (new, found.get(frequency, new))
        found[frequency] = min(both, key=lambda each: (not each.heard, each.level_db_hl))
        own = [t for t in self.tones if (t.ear, t.frequency_hz) == (ear, frequency)]
        midpoint = _midpoint(own) if found[frequency].heard else None
        return found[frequency].model_copy(update={"midpoint_db_hl": midpoint})

    def _threshold(self, ear: Ear, frequency: float) -> HearingLevel:
        """Down 10 dB after a press, up 5 dB after none, until half the ascents end at one level."""
        lowest, highest = self._reach[ear, frequency]
        lowest, highest = STEP * math.ceil(lowest / STEP), STEP * math.floor(highest / STEP)
        ascents: dict[float, list[bool]] = defaultdict(list)
        level, ascending, has_heard = 30.0, False, False
        for _ in range(_MOST_TONES):
            level = min(max(level, lowest), highest)
            heard = self._hears(ear, frequency, level)
            answers = ascents[level]
            if ascending or level == lowest:  # Nothing can ascend to the lowest level.
                answers.append(heard)
            enough = answers.count(heard) >= max(2, len(answers) / 2)
            if enough and (heard or level == highest):
                return HearingLevel(ear=ear, frequency_hz=frequency, level_db_hl=level, heard=heard)
            has_heard |= heard
            ascending = not heard and (has_heard or level == highest)
            level += -2 * STEP if heard else STEP if has_heard else 20 if level == 30 else 10
        raise Unreliable

    def _hears(self, ear: Ear, frequency: float, level: float) -> bool:
        while True:
            presses = self._present(ear, frequency, level, self._random.uniform(*GAP))
            tone = ScreenTone(
                ear=ear,
                frequency_hz=frequency,
                level_db_hl=level,
                heard=any(WINDOW[0] <= press <= WINDOW[1] for press in presses),
                false_alarm=any(press < WINDOW[0] for press in presses),
            )
            self.tones.append(tone)
            if not tone.false_alarm:
                return tone.heard
            self._check_false_alarms(_EARLY_ALLOWANCE)

    def _check_false_alarms(self, allowance: int) -> None:
        false_alarms = sum(tone.false_alarm for tone in self.tones)
        if false_alarms > allowance + _FALSE_ALARM_SHARE * len(self.tones):
            raise Unreliable


def _midpoint(tones: Sequence[ScreenTone]) -> float | None:
    """The posterior mean under a logistic curve. None if it lies below every tone."""
    levels, heard = np.array([(t.level_db_hl, t.heard) for t in tones if not t.false_alarm]).T
    if heard[levels == levels.min()].all():
        return None
    candidates = np.arange(levels.min() - STEP, levels.max() + STEP, 0.5)
    curve = 1 / (1 + np.exp((candidates[:, np.newaxis] - levels) / _LOGISTIC_SCALE))
    chance = _STRAY + (1 - 2 * _STRAY) * curve
    likelihood = np.where(heard, chance, 1 - chance).prod(axis=1)
    return round(float(np.average(candidates, weights=likelihood)), 1)


def _in_order(frequencies: Sequence[float]) -> list[float]:
    """Upwards from 1 kHz, and then downwards from below it."""
    return sorted(set(frequencies), key=lambda hertz: (hertz < 1000, abs(hertz - 1000)))
