"""Fitted thresholds as words, tables and JSON."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from earbench.analysis.psychometric_curves import Group, Interval, describe
from earbench.core.units import counted, with_unit

_PARAMETERS = ("threshold", "width", "guess", "lapse")
_MOST_NAMED = 10


@dataclass(frozen=True)
class Thresholds:
    origin: str
    groups: list[Group]
    populations: list[Group]
    """The typical curve of each set of groups that was pooled."""
    notes: list[str]
    unit: str = field(default="", kw_only=True)

    @property
    def converged(self) -> bool:
        return all(group.converged for group in self.groups + self.populations)

    @property
    def thresholds(self) -> pd.DataFrame:
        """A row for each group. Where `problem` is filled in, the threshold is NaN."""
        return numbers(self.groups)

    def summary(self) -> list[str]:
        return [self.opening(), *self.doubts(), *self.notes]

    def opening(self) -> str:
        recipes = [group.recipe for group in self.groups]
        at = " or ".join(f"{p:.1%}" for p in sorted({recipe.at for recipe in recipes}))
        scales = " or ".join(sorted({recipe.scale for recipe in recipes}))
        trials = counted(int(sum(group.counts.trials.sum() for group in self.groups)), "trial")
        return (
            f"Thresholds at {at} correct, from {trials} and a {curve_name(self)} curve "
            f"on a {scales} axis. Each is a posterior median with its 95% highest-density interval."
        )

    def doubts(self) -> list[str]:
        """A sentence for each problem and each caution, with the groups that have it."""
        found: dict[tuple[str, str], list[str]] = {}
        for group in self.groups + self.populations:
            doubts = [("Take care with the threshold", caution) for caution in group.cautions]
            if group.problem:
                doubts = [("The data do not bound the threshold", group.problem)]
            for doubt in doubts:
                found.setdefault(doubt, []).append(describe(group.by))
        sentences = [
            f"{opening}{f' ({_listed(names)})' * any(names)}: {cause}."
            for (opening, cause), names in found.items()
        ]
        more = ["The table's notes have more such cases."] * (len(sentences) > _MOST_NAMED)
        return sentences[:_MOST_NAMED] + more

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Thresholds": self.shown(self.groups)}
        if self.populations:
            tables["Population thresholds"] = self.shown(self.populations)
        return tables

    def shown(self, groups: Sequence[Group]) -> pd.DataFrame:
        threshold = with_unit("threshold", self.unit)
        columns: dict[str, list[Any]] = {
            "trials": [int(group.counts.trials.sum()) for group in groups],
            "at": [f"{group.recipe.at:.1%}" for group in groups],
            threshold: [spoken(g.threshold) or "not bounded" for g in groups],
            "width": [_width(group) for group in groups],
            "guess": [f"{g.guess.median:.3f}" * (not g.problem) for g in groups],
            "lapse": [f"{g.lapse.median:.3f}" * (not g.problem) for g in groups],
        }
        if groups[0].recipe.guess is not None:
            del columns["guess"]
        if any(notes := [g.problem or "; ".join(g.cautions) for g in groups]) and len(groups) > 1:
            columns["note"] = notes
        return beside(groups, pd.DataFrame(columns))

    def as_json(self) -> dict[str, Any]:
        return {
            "groups": [_as_json(group) for group in self.groups],
            "populations": [_as_json(group) for group in self.populations],
            "notes": self.notes,
        }


def curve_name(fit: Thresholds) -> str:
    curve = fit.groups[0].recipe.curve
    return {"normal": "cumulative normal", "weibull": "Weibull"}.get(curve, curve)


def numbers(groups: Sequence[Group]) -> pd.DataFrame:
    rows = [
        {"trials": int(group.counts.trials.sum()), "at": group.recipe.at}
        | {
            name + end: value
            for name in _PARAMETERS
            for end, value in zip(("", "_low", "_high"), getattr(group, name), strict=True)
        }
        | {"problem": group.problem, "caution": "; ".join(group.cautions)}
        for group in groups
    ]
    return beside(groups, pd.DataFrame(rows))


def beside(groups: Sequence[Any], columns: pd.DataFrame) -> pd.DataFrame:
    """The groups' own columns, and then these. A user's column may have one of our names."""
    names = pd.DataFrame([group.by for group in groups], index=columns.index)
    names = names.rename(columns={name: f"{name} (group)" for name in columns})
    return pd.concat([names, columns], axis="columns")


def spoken(interval: Sequence[float]) -> str:
    """As "31.2 (29.8 to 32.5)", with the decimals that the interval's width calls for."""
    middle, low, high = interval
    if math.isnan(middle):
        return ""
    finest = min(high - low, abs(middle) if low * high > 0 else math.inf) or 1.0

    def written(value: float) -> str:
        # On a log axis, a lower end can be far smaller than the rest, and must not read as 0.
        step = min(finest, abs(value)) if low * high > 0 else finest
        return f"{value:z.{max(0, 1 - math.floor(math.log10(step)))}f}"

    return f"{written(middle)} ({written(low)} to {written(high)})"


def _width(group: Group) -> str:
    if group.problem:
        return ""
    return f"{'×' * (group.scale == 'log')}{float(f'{group.width.median:.3g}'):g}"


def _listed(items: Sequence[str]) -> str:
    more = len(items) - _MOST_NAMED
    return "; ".join([*items[:_MOST_NAMED], *[f"and {more} more"] * (more > 0)])


def _as_json(group: Group) -> dict[str, Any]:
    intervals: dict[str, Interval] = {name: getattr(group, name) for name in _PARAMETERS}
    return {
        "by": group.by,
        "trials": int(group.counts.trials.sum()),
        "curve": group.recipe.curve,
        "scale": group.scale,
        "at": group.recipe.at,
        "bounded": not group.problem,
        "problem": group.problem or None,
        "cautions": list(group.cautions),
        **{name: interval._asdict() for name, interval in intervals.items()},
    }
