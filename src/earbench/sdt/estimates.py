"""d′ from counts, with confidence intervals.

A count of none or all would give an infinite d′, so the estimate moves it by half a trial, but
at most halfway to chance. The interval comes from the count as it is, and is open on that side.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from earbench.core.errors import EarbenchError
from earbench.sdt._numerics import Floats, cdf, checked, probit, solve, together
from earbench.sdt.conversions import dprime
from earbench.sdt.curves import ROOT2, same_different_misses
from earbench.sdt.observers import Observer

MAX_TRIALS = 10**12


class Estimate(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


class Detection(NamedTuple):
    dprime: Estimate
    criterion: Estimate


def from_correct(
    paradigm: str,
    correct: ArrayLike,
    total: ArrayLike,
    *,
    strategy: str | None = None,
    m: int | None = None,
    rove: ArrayLike = 0.0,
    confidence: float = 0.95,
) -> Estimate:
    """d′ of an unbiased observer, with Wilson's interval carried over from proportion correct.

    >>> [round(float(x), 2) for x in from_correct("m-afc", 80, 100, m=2)]
    [1.19, 0.79, 1.57]
    """
    right, trials = together(_counts(correct, "the count correct"), _counts(total, "the total"))
    if np.any(right > trials):
        raise EarbenchError("the count correct is more than the total", remedy="Check both.")
    convert = partial(dprime, paradigm, strategy=strategy, m=m, rove=rove)
    chance = Observer.named(paradigm, strategy, m).chance
    return Estimate(*map(convert, proportion(right, trials, confidence, chance)))


def from_hits(
    paradigm: str,
    *,
    hits: ArrayLike,
    misses: ArrayLike,
    false_alarms: ArrayLike,
    correct_rejections: ArrayLike,
    strategy: str | None = None,
    confidence: float = 0.95,
) -> Detection:
    """d′ allowing for bias, and the criterion c = −(z(H) + z(F)) / 2, in a task with two answers.

    Call either answer "yes"; in same-different it has to be "different". m-afc means m = 2.

    >>> found = from_hits("yes-no", hits=40, misses=10, false_alarms=5, correct_rejections=45)
    >>> round(float(found.dprime.value), 3), round(float(found.criterion.value), 3)
    (2.123, 0.22)
    """
    observer = Observer.named(paradigm, strategy, intervals=2)
    if observer.alternatives > 2:
        cause = f"hits and false alarms need a task with two answers, and {paradigm} has more"
        raise EarbenchError(cause, remedy="Use the count correct.")
    hit, miss, alarm, rejection = together(
        _counts(hits, "the count of hits"),
        _counts(misses, "the count of misses"),
        _counts(false_alarms, "the count of false alarms"),
        _counts(correct_rejections, "the count of correct rejections"),
    )
    z_hit = Estimate(*map(probit, proportion(hit, hit + miss, confidence)))
    z_alarm = Estimate(*map(probit, proportion(alarm, alarm + rejection, confidence)))

    def sensitivity(hit_end: Floats, alarm_end: Floats) -> Floats:
        return _dprime_at(observer, *_joint_end(z_hit.value, hit_end, z_alarm.value, alarm_end))

    def criterion(hit_end: Floats, alarm_end: Floats) -> Floats:
        one, other = _joint_end(z_hit.value, hit_end, z_alarm.value, alarm_end)
        return (0 - one - other) / 2

    return Detection(
        Estimate(*map(sensitivity, z_hit, (z_alarm.value, z_alarm.high, z_alarm.low))),
        Estimate(*(criterion(z_hit[end], z_alarm[end]) for end in (0, 2, 1))),
    )


def proportion(
    count: Floats, total: Floats, confidence: float = 0.95, chance: float = 0.5
) -> Estimate:
    """A proportion kept from 0 and 1, and Wilson's interval."""
    if np.any(total == 0):
        raise EarbenchError("a proportion needs at least one trial", remedy="Check the counts.")
    checked(confidence, "the confidence", 0.5, 1 - 1e-9, "Give it from 0.5 to below 1, like 0.95.")
    z = probit((1 + confidence) / 2)
    reach = z * np.sqrt(count * (total - count) / total + z * z / 4)
    low, high = ((count + z * z / 2 + side * reach) / (total + z * z) for side in (-1, 1))
    # Half of very few trials would take the score to chance, or beyond it.
    value = np.select(
        [count == 0, count == total],
        [np.minimum(0.5 / total, chance / 2), np.maximum(1 - 0.5 / total, (1 + chance) / 2)],
        count / total,
    )[()]
    return Estimate(
        value,
        np.where(count == 0, 0.0, np.minimum(low, value)),
        np.where(count == total, 1.0, np.maximum(high, value)),
    )


def _counts(values: ArrayLike, name: str) -> Floats:
    remedy = "Give a whole number of trials."
    counts = checked(values, name, 0, MAX_TRIALS, remedy)
    if (fractions := counts[counts % 1 != 0]).size:
        raise EarbenchError(f"{name} cannot be {fractions[0]:g}", remedy=remedy)
    return counts


def _joint_end(x: Floats, x_end: Floats, y: Floats, y_end: Floats) -> tuple[Floats, Floats]:
    """Moves two independent estimates towards their limits so that the moves add in quadrature."""
    dx, dy = x_end - x, y_end - y
    with np.errstate(invalid="ignore"):  # No move at all, or an infinite one.
        share_x, share_y = (np.nan_to_num(abs(d) / np.hypot(dx, dy), nan=1) for d in (dx, dy))
    return x + dx * share_x, y + dy * share_y


def _dprime_at(observer: Observer, z_hit: Floats, z_alarm: Floats) -> Floats:
    separation = z_hit - z_alarm
    match observer.paradigm, observer.strategy:
        case "yes-no", _:
            return separation
        case (("two-interval" | "m-afc"), _):
            return separation / ROOT2
        case "same-different", "differencing":
            criterion = -ROOT2 * probit(cdf(z_alarm) / 2)
            d = solve(lambda d: -same_different_misses(d, criterion), -cdf(-z_hit), 0.0)
            d = np.select([separation <= 0, np.isinf(separation)], [0.0, np.inf], d)
            return d[()]
        case _:  # The score without the bias, if the ROC has unit slope in z.
            return dprime(observer.paradigm, cdf(separation / 2), strategy=observer.strategy)
