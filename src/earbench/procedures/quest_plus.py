"""QUEST+ (Watson 2017): each trial takes the Δ that is expected to teach the most."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from earbench.core.settings import OneOrMore, SettingError
from earbench.core.sigmoid import Curve, Scale, argument_at, from_axis, proportion_correct, to_axis
from earbench.core.trial import Span
from earbench.core.units import Number
from earbench.procedures.adaptive import Adaptive, Outcome, Track, TrackTrials, limit_at

Array = NDArray[np.float64]

MOST_CELLS = 2_000_000  # Levels times parameter sets.
_USUAL_WIDTHS = np.geomspace(0.05, 0.8, 7)  # As shares of the range.
_TINY = 1e-12  # No answer is impossible, so none can empty the posterior.

_Width = Annotated[Number, Field(gt=0)]
_Lapse = Annotated[Number, Field(ge=0, le=0.2)]


class QuestPlus(Adaptive):
    kind = "quest-plus"

    min: Number
    max: Number
    scale: Scale = "linear"
    levels: Annotated[int, Field(ge=3, le=201)] = 41
    """How many values of Δ, evenly spaced on the scale. They are the curve's locations too."""
    trials: TrackTrials
    curve: Curve = "weibull"
    widths: Annotated[tuple[_Width, ...], OneOrMore] = ()
    """From 5% to 95% of the rise. Factors, on a log scale."""
    lapses: Annotated[tuple[_Lapse, ...], OneOrMore, Field(min_length=1)] = (0.01, 0.04)

    @model_validator(mode="after")
    def _grid_is_sound(self) -> Self:
        if not self.min < self.max:
            raise SettingError("min is not below max. Swap them.", "min")
        if self.scale == "log" and self.min <= 0:
            raise SettingError("a log scale needs Δ above 0. Raise it.", "min")
        if self.scale == "log" and any(width <= 1 for width in self.widths):
            raise SettingError("on a log scale, widths are factors. Give values above 1.", "widths")
        if self.levels**2 * len(self.widths or _USUAL_WIDTHS) * len(self.lapses) > MOST_CELLS:
            cause = f"levels² × widths × lapses is over {MOST_CELLS:,}. Use a coarser grid."
            raise SettingError(cause, "levels")
        return self

    @property
    def axis(self) -> Scale:
        return self.scale

    @property
    def expected_trials(self) -> int:
        return self.tracks * self.trials

    def span(self) -> Span:
        return self.min, self.min

    def reach(self) -> Span:
        return self.min, self.max

    def target(self, chance: float) -> float:
        return (1 + chance) / 2

    def track(self, index: int, chance: float) -> Track:
        return _Posterior(self, _grid(self, chance))


@dataclass(frozen=True)
class _Grid:
    levels: Array
    correct: Array
    """The chance of a right answer, shaped (levels, parameter sets)."""
    entropy: Array
    """Of the answer, in the same shape."""
    thresholds: Array
    """On the axis, for each parameter set."""


@lru_cache(maxsize=4)
def _grid(settings: QuestPlus, chance: float) -> _Grid:
    curve, scale = settings.curve, settings.scale
    x = np.linspace(to_axis(settings.min, scale), to_axis(settings.max, scale), settings.levels)
    widths = to_axis(settings.widths, scale) if settings.widths else _USUAL_WIDTHS * np.ptp(x)
    location, width, lapse = (part.ravel() for part in np.meshgrid(x, widths, settings.lapses))
    correct = proportion_correct(curve, (x[:, None] - location) / width, chance, lapse)
    correct = np.clip(correct, _TINY, 1 - _TINY)
    thresholds = location + width * argument_at(curve, settings.target(chance), chance, lapse)
    # Rounded, so that every system's exp and log give the same levels.
    levels = np.array([float(f"{level:.10g}") for level in from_axis(x, scale).round(14)])
    levels[[0, -1]] = settings.reach()
    return _Grid(levels, correct, _entropy(correct), thresholds)


def _entropy(p: Array) -> Array:
    entropy: Array = -p * np.log(p) - (1 - p) * np.log1p(-p)
    return entropy


class _Posterior:
    def __init__(self, settings: QuestPlus, grid: _Grid) -> None:
        self._settings = settings
        self._grid = grid
        self._mass = np.full(len(grid.thresholds), 1 / len(grid.thresholds))
        self._history: list[tuple[float, Span]] = []

    def narrowed(self, limits: Span) -> Span:
        usable = self._grid.levels[self._usable(limits)]
        return float(usable[0]), float(usable[-1])

    def propose(self, limits: Span) -> float:
        # The least expected entropy is the most mutual information between answer and parameters,
        # which takes two matrix products and no logarithm of the posterior.
        grid = self._grid
        information = _entropy(grid.correct @ self._mass) - grid.entropy @ self._mass
        return float(grid.levels[np.where(self._usable(limits), information, -np.inf).argmax()])

    def allows(self, level: float, limits: Span) -> bool:
        """Any level of the grid: another processor may have broken a near tie the other way."""
        return math.isclose(level, self._grid.levels[self._nearest(level)])

    def record(self, level: float, correct: bool, limits: Span) -> None:
        chance = self._grid.correct[self._nearest(level)]
        self._mass *= chance if correct else 1 - chance
        self._mass /= self._mass.sum()
        self._mass[self._mass < 1e-200] = 0  # Subnormal numbers would slow every product.
        self._history.append((level, limits))

    @property
    def remaining(self) -> int:
        return max(self._settings.trials - len(self._history), 0)

    def outcome(self) -> Outcome:
        if self.remaining:
            return Outcome()
        scale, thresholds = self._settings.scale, self._grid.thresholds
        mean = thresholds @ self._mass
        sd = np.sqrt((thresholds - mean) ** 2 @ self._mass)
        limit = limit_at(from_axis(mean, scale), self._history[-1][1])
        # The grid's ends pull the mean inwards, so also look at where the trials went.
        late = [limit_at(*trial) for trial in self._history[len(self._history) // 2 :]]
        for side in ("upper", "lower"):
            if late.count(side) >= len(late) / 3:
                limit = side
        if limit:
            return Outcome(limit=limit)
        return Outcome(float(from_axis(mean, scale)), float(from_axis(sd, scale)))

    def _usable(self, limits: Span) -> NDArray[np.bool_]:
        return (limits[0] <= self._grid.levels) & (self._grid.levels <= limits[1])

    def _nearest(self, level: float) -> int:
        return int(np.abs(self._grid.levels - level).argmin())
