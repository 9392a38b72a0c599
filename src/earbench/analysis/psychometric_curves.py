"""Thresholds from counts, or else the reason why the counts give none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from earbench.analysis.psychometric_posterior import Counts, Curves, Recipe, fit_alone, fit_pooled
from earbench.core.errors import EarbenchError
from earbench.core.sigmoid import Scale, from_axis
from earbench.inference.density import Array
from earbench.inference.diagnostics import hdi
from earbench.procedures.adaptive import Limit

MOST_GROUPS = 5_000
MOST_POOLED = 200
# How far an interval may reach beyond the levels, as a share of their range.
_CAUTION_MARGIN = 0.25
_MARGIN = 0.5
_MOST_BEYOND = 1 / 3  # Of the posterior, beyond one end of the levels.
_CLEAR_FALL = -3.7  # A z score, p = 0.0001.
_POOR_FIT = 0.001  # A p value.
_FIT_BINS = 12
_KEPT_DRAWS = 400
_ATTEMPTS = 2

FALLS = "the proportion correct falls as the level rises"


class Interval(NamedTuple):
    """The posterior median and the 95% highest-density interval."""

    median: float
    hdi_low: float
    hdi_high: float


NOTHING = Interval(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Group:
    """One curve. Either it has a threshold, or `problem` says why not."""

    by: dict[str, str]
    counts: Counts
    recipe: Recipe
    threshold: Interval = NOTHING
    width: Interval = NOTHING
    guess: Interval = NOTHING
    lapse: Interval = NOTHING
    problem: str = ""
    side: Limit | None = None
    """The end of the levels beyond which an unbounded threshold is thought to lie."""
    cautions: tuple[str, ...] = ()
    converged: bool = True
    curves: Curves | None = field(default=None, repr=False)
    """A few draws, for plotting."""

    def refused(self, problem: str, side: Limit | None = None) -> "Group":
        """What is not reported need not have converged."""
        return replace(
            self, threshold=NOTHING, width=NOTHING, problem=problem, side=side, converged=True
        )

    @property
    def scale(self) -> Scale:
        return self.recipe.scale


def describe(by: dict[str, str]) -> str:
    return ", ".join(f"{column} {value}" for column, value in by.items())


def estimate_all(
    groups: Sequence[Group], pool: str | None, seed: int
) -> tuple[list[Group], list[Group]]:
    """The groups and their populations. Groups that differ only in `pool` share a population."""
    if len(groups) > MOST_GROUPS:
        cause = f"there are {len(groups):,} curves to fit, and the limit is {MOST_GROUPS:,}"
        raise EarbenchError(cause, remedy="Check the columns that group the rows, or use --where.")
    if pool is None:
        return [estimate_alone(group, seed) for group in groups], []
    sets: dict[tuple[str, ...], list[Group]] = {}
    for group in groups:
        sets.setdefault(tuple(v for name, v in group.by.items() if name != pool), []).append(group)
    if (most := max(map(len, sets.values()))) > MOST_POOLED:
        cause = f"a population would have {most:,} members, and the limit is {MOST_POOLED}"
        raise EarbenchError(cause, remedy="Fit them without pooling.")
    results = [estimate_pooled(members, pool, seed) for members in sets.values()]
    populations = [population for _, population in results if population]
    return [member for members, _ in results for member in members], populations


def estimate_alone(group: Group, seed: int) -> Group:
    """Each group starts from the seed, so its result does not depend on the others."""
    if problem := _unfittable(group.counts, group.scale):
        return group.refused(problem)
    rng = np.random.default_rng(seed)
    for _ in range(_ATTEMPTS):
        estimated = _judged(group, fit_alone(group.counts, group.recipe, rng))
        if estimated.converged:
            break
    return estimated


def estimate_pooled(
    members: Sequence[Group], over: str, seed: int
) -> tuple[list[Group], Group | None]:
    """The members, and their population if it has two or more. `over` tells members apart."""
    usable = [member for member in members if not _unfittable(member.counts, member.scale)]
    if len(usable) < 2:
        return [estimate_alone(member, seed) for member in members], None
    recipe, counts = usable[0].recipe, [member.counts for member in usable]
    each, typical = fit_pooled(counts, recipe, np.random.default_rng(seed))
    pooled = {id(member): _judged(member, own) for member, own in zip(usable, each, strict=True)}
    by = {column: value for column, value in usable[0].by.items() if column != over}
    joint = Counts.of(*np.hstack([(own.levels, own.right, own.trials) for own in counts]))
    # Members differ, so their joint counts need not lie on the typical curve.
    population = replace(_judged(Group(by, joint, recipe), typical), cautions=())
    return [pooled.get(id(m)) or estimate_alone(m, seed) for m in members], population


def _unfittable(counts: Counts, scale: Scale) -> str:
    low, high = counts.ends(scale)
    if not -math.inf < low < high:
        return "a curve needs at least two different levels"
    # A signed level gives a V, whose falling arm cancels the rising one.
    if any(_trend(counts, rows) < _CLEAR_FALL for rows in (np.s_[:], counts.levels <= 0)):
        return FALLS
    return ""


def _trend(counts: Counts, rows: Any) -> float:
    """Cochran and Armitage's z, over the ranks of the levels."""
    right, trials = counts.right[rows], counts.trials[rows]
    if len(trials) < 2:
        return 0.0
    rank = np.cumsum(trials) - trials / 2 - trials.sum() / 2
    p = right.sum() / trials.sum()
    return float(rank @ right / math.sqrt(p * (1 - p) * (rank**2 @ trials))) if 0 < p < 1 else 0.0


def _judged(group: Group, curves: Curves) -> Group:
    scale, (low, high) = group.scale, group.counts.ends(group.scale)
    far = 100 * (high - low)  # It stands in for infinity, of which no interval can be taken.
    thresholds = curves.thresholds()
    on_axis = _interval(np.clip(thresholds, low - far, high + far))
    judged = replace(
        group,
        guess=_interval(curves.guess),
        lapse=_interval(curves.lapse),
        converged=curves.converged,
        curves=curves.thinned(_KEPT_DRAWS),
    )
    if np.mean(thresholds < low) > _MOST_BEYOND:
        return judged.refused(_beyond("lower", group), "lower")
    if np.mean(thresholds > high) > _MOST_BEYOND:
        return judged.refused(_beyond("upper", group), "upper")
    if problem := _too_wide(on_axis, group, never=float(np.mean(thresholds == np.inf))):
        return judged.refused(problem)
    cautions = _misfit(group.counts, curves)
    if max(low - on_axis.hdi_low, on_axis.hdi_high - high) > _CAUTION_MARGIN * (high - low):
        cautions += ("the interval reaches well beyond the levels tested",)
    return replace(
        judged,
        threshold=Interval(*from_axis(np.array(on_axis), scale).tolist()),
        width=Interval(*from_axis(np.array(_interval(curves.width)), scale).tolist()),
        cautions=cautions,
    )


def _interval(draws: Array) -> Interval:
    low, high = hdi(draws)
    return Interval(float(np.median(draws)), float(low), float(high))


def _beyond(side: Limit, group: Group) -> str:
    end = from_axis(group.counts.ends(group.scale)[side == "upper"], group.scale)
    where = "above the highest" if side == "upper" else "below the lowest"
    return f"the threshold may well lie {where} level tested, {end:.4g}"


def _too_wide(threshold: Interval, group: Group, never: float) -> str:
    """Where the levels do not hem the threshold in, its interval would be the prior's."""
    low, high = group.counts.ends(group.scale)
    margin = _MARGIN * (high - low)
    below, above = threshold.hdi_low < low - margin, threshold.hdi_high > high + margin
    if above and never > 0.025:
        return f"the curve may level off below {group.recipe.at:.1%} correct"
    if above != below:
        return _beyond("upper" if above else "lower", group)
    if threshold.hdi_high - threshold.hdi_low > high - low:
        return "the threshold could lie anywhere among the levels tested"
    return ""


def _misfit(counts: Counts, curves: Curves) -> tuple[str, ...]:
    from scipy.special import chdtrc, rel_entr

    counts = counts.merged(curves.recipe.scale, 80)
    expected = counts.trials * curves.thinned(100).predict(counts.axis(curves.recipe.scale)).mean(0)
    firsts = np.unique(np.arange(_FIT_BINS) * len(expected) // _FIT_BINS)
    right, trials, expected = np.add.reduceat([counts.right, counts.trials, expected], firsts, 1)
    deviance = 2 * np.sum(rel_entr(right, expected) + rel_entr(trials - right, trials - expected))
    if chdtrc(max(len(firsts) - 2, 1), deviance) > _POOR_FIT:
        return ()
    return ("the counts stray from the curve by more than chance",)
