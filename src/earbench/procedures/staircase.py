"""Transformed (Levitt 1971) and weighted (Kaernbach 1991) up-down staircases."""

import math
import statistics
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from earbench.core.settings import OneOrMore, SettingError
from earbench.core.sigmoid import Scale, from_axis, to_axis
from earbench.core.trial import Span
from earbench.core.units import Number
from earbench.paradigms.base import Paradigm
from earbench.procedures.adaptive import (
    MOST_TRACK_TRIALS,
    MOST_TRACKS,
    Adaptive,
    Limit,
    Outcome,
    Track,
    TrackTrials,
    limit_at,
)

_USUAL_REVERSALS = 12
_MOST_HELD = 10  # Moves that a limit may stop before the track ends.
_APPROACH = 4  # Steps from the start to the threshold, as a guess.
# Without `min` and `max`, a track still ends somewhere: this far from its start.
_FURTHEST_STEPS = 50
_FURTHEST_FACTORS = (1e-4, 100.0)

_Streak = Annotated[int, Field(ge=1, le=10)]


class Staircase(Adaptive):
    kind = "staircase"

    start: Annotated[tuple[Number, ...], OneOrMore, Field(min_length=1, max_length=MOST_TRACKS)]
    """Several values give a track each."""
    down: _Streak = 2
    """Right answers in a row that make Δ smaller."""
    up: _Streak = 1
    steps: Annotated[tuple[Annotated[Number, Field(gt=0, le=1e6)], ...], OneOrMore] = ()
    factors: Annotated[tuple[Annotated[Number, Field(gt=1, le=100)], ...], OneOrMore] = ()
    change_at: Annotated[tuple[Annotated[int, Field(ge=1)], ...], OneOrMore] = ()
    """The reversals at which the next step or factor takes over."""
    reversal_step: Literal["new", "old"] = "new"
    """The step that the move away from such a reversal takes."""
    up_weight: Annotated[Number, Field(ge=0.05, le=20)] = 1.0
    """A move up is this many moves down."""
    reversals: Annotated[int, Field(ge=2, le=200)] | None = None
    trials: TrackTrials | None = None
    average_last: Annotated[int, Field(ge=2)] | None = None
    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if bool(self.steps) == bool(self.factors):
            raise SettingError("give either `steps`, which add to Δ, or `factors`, which scale it.")
        if len(self.change_at) != len(self.sizes) - 1:
            raise SettingError(
                f"{len(self.sizes)} step size(s) need {len(self.sizes) - 1} reversal(s) at which "
                "the next takes over. Write it like `steps: [4, 2]` and `change_at: [4]`.",
                "change_at",
            )
        if any(first >= second for first, second in pairwise(self.change_at)):
            raise SettingError("these reversals do not rise. List them in order.", "change_at")
        if self.stop_reversals and self.stop_reversals < self.unaveraged + (self.average_last or 2):
            needed = self.unaveraged + (self.average_last or 2)
            cause = f"too few reversals are left to average. Ask for {needed} or more."
            raise SettingError(cause, "reversals")
        if len(self.start) > 1 and self.tracks not in (1, len(self.start)):
            raise SettingError("each value of start is a track. Remove this key.", "tracks")
        for key, values in ("start", self.start), ("min", [self.min]):
            if self.factors and any(value is not None and value <= 0 for value in values):
                raise SettingError("factors need Δ above 0. Raise it, or use `steps`.", key)
        (lowest, highest), (low, high) = self.span(), self.reach()
        if not low <= lowest <= highest <= high or low == high:
            raise SettingError("keep min ≤ start ≤ max, and min below max.", "start")
        return self

    @property
    def sizes(self) -> tuple[float, ...]:
        return self.steps or self.factors

    @property
    def axis(self) -> Scale:
        return "log" if self.factors else "linear"

    @property
    def track_count(self) -> int:
        return max(self.tracks, len(self.start))

    @property
    def stop_reversals(self) -> int | None:
        return self.reversals or (None if self.trials else _USUAL_REVERSALS)

    @property
    def unaveraged(self) -> int:
        """The first reversals, which belong to the approach."""
        return self.change_at[-1] if self.change_at else 0 if self.average_last else 2

    @property
    def trials_per_reversal(self) -> float:
        return 0.95 * (self.down + self.up) * (1 + self.up_weight) / (2 * math.sqrt(self.up_weight))

    @property
    def expected_trials(self) -> int:
        return self.track_count * self.track(0, 0.5).remaining

    def span(self) -> Span:
        return min(self.start), max(self.start)

    def reach(self) -> Span:
        lowest, highest = self.span()
        if self.factors:
            low, high = lowest * _FURTHEST_FACTORS[0], highest * _FURTHEST_FACTORS[1]
        else:
            far = _FURTHEST_STEPS * max(self.steps)
            low, high = lowest - far, highest + far
        return (low if self.min is None else self.min), (high if self.max is None else self.max)

    def target(self, chance: float) -> float:
        """Where moves down and up cancel. A move is whichever streak is completed first."""
        low, high = 0.0, 1.0
        for _ in range(40):
            p = (low + high) / 2
            downward = p ** (self.down - 1) * (1 - (1 - p) ** self.up)
            upward = (1 - p) ** (self.up - 1) * (1 - p**self.down)
            low, high = (low, p) if downward > self.up_weight * upward else (p, high)
        return round(p, 9)

    def check(self, paradigm: Paradigm) -> None:
        if (target := self.target(paradigm.chance)) <= paradigm.chance + 0.01:
            raise SettingError(
                f"this rule aims at {target:.0%} correct, and guessing gives "
                f"{paradigm.chance:.0%}, so a track would never settle. Raise down or up_weight.",
                "down",
            )

    def track(self, index: int, chance: float) -> Track:
        return _UpDown(self, self.start[index % len(self.start)])


class _UpDown:
    def __init__(self, rule: Staircase, start: float) -> None:
        self._rule = rule
        self._wanted = start
        self._streak = 0  # Positive for right answers in a row, negative for wrong ones.
        self._direction = -1
        self._levels: list[float] = []
        self._limits: list[Limit | None] = []
        self._reversals: list[int] = []
        self._held: list[Limit] = []

    def narrowed(self, limits: Span) -> Span:
        return limits

    def propose(self, limits: Span) -> float:
        return min(max(self._wanted, limits[0]), limits[1])

    def allows(self, level: float, limits: Span) -> bool:
        return math.isclose(level, self.propose(limits))

    def record(self, level: float, correct: bool, limits: Span) -> None:
        rule, limit = self._rule, limit_at(level, limits)
        self._levels.append(level)
        self._limits.append(limit)
        self._wanted = level
        self._streak = max(self._streak, 0) + 1 if correct else min(self._streak, 0) - 1
        if self._streak not in (rule.down, -rule.up):
            return
        self._streak, direction = 0, -1 if correct else 1
        counted = len(self._reversals)
        if direction != self._direction:
            self._direction = direction
            self._reversals.append(len(self._levels) - 1)
            counted += rule.reversal_step == "new"
        if limit and (limit == "lower") == correct:
            self._held.append(limit)
        size = rule.sizes[sum(counted >= reversal for reversal in rule.change_at)]
        moves = -1.0 if correct else rule.up_weight
        # Rounding keeps 0.3 − 0.1 − 0.1 − 0.1 at 0, and a level that comes back equal to itself.
        if rule.factors:
            self._wanted = float(f"{level * size**moves:.12g}")
        else:
            self._wanted = round(level + size * moves, 12)

    @property
    def remaining(self) -> int:
        rule = self._rule
        if len(self._held) >= _MOST_HELD:
            return 0
        left = (rule.trials or MOST_TRACK_TRIALS) - len(self._levels)
        if rule.stop_reversals:
            turns = rule.stop_reversals - len(self._reversals)
            approach = 0 if self._reversals else _APPROACH * rule.down
            left = min(left, math.ceil(turns * rule.trials_per_reversal) + approach)
        return max(left, 0)

    def outcome(self) -> Outcome:
        rule, reversals = self._rule, tuple(self._reversals)
        if self.remaining:
            return Outcome(reversals=reversals)
        usable = reversals[rule.unaveraged :]
        # An even number has as many peaks as valleys.
        averaged = usable[-rule.average_last :] if rule.average_last else usable[len(usable) % 2 :]
        met = [limit for limit in self._limits[averaged[0] if averaged else 0 :] if limit]
        if len(self._held) >= _MOST_HELD:
            met = self._held
        if met or len(averaged) < 2:
            return Outcome(limit=statistics.mode(met) if met else None, reversals=reversals)
        values = [to_axis(self._levels[trial], rule.axis) for trial in averaged]
        mean, sd = statistics.fmean(values), statistics.stdev(values)
        return Outcome(from_axis(mean, rule.axis), from_axis(sd, rule.axis), None, reversals)
