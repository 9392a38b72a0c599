"""The threshold of each listener in each condition of an experiment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from earbench.analysis._answers import count_answers
from earbench.analysis.psychometric_curves import Group, describe, estimate_all
from earbench.analysis.psychometric_posterior import Counts, Recipe
from earbench.analysis.psychometric_result import Thresholds, beside, spoken
from earbench.analysis.psychometric_tracks import ReplayedTrack, replay_tracks
from earbench.analysis.result import MOST_SPOKEN, origin_of
from earbench.core.sigmoid import from_axis, to_axis
from earbench.core.units import with_unit
from earbench.design import Experiment
from earbench.design.thresholds import define_threshold
from earbench.models.psychometric import Psychometric
from earbench.store.tables import Table

_CRITERION_TASKS = ("yes-no", "same-different")


@dataclass(frozen=True)
class Average:
    """A condition's threshold over listeners, or else why there is none."""

    by: dict[str, str]
    listeners: int
    interval: tuple[float, float, float]
    problem: str


@dataclass(frozen=True)
class PsychometricFit(Thresholds):
    tracks: list[ReplayedTrack]

    def members(self, by: dict[str, str]) -> list[Group]:
        return [group for group in self.groups if by.items() <= group.by.items()]

    def conditions(self) -> list[dict[str, str]]:
        each = (tuple(group.by.items())[1:] for group in self.groups)
        return [dict(levels) for levels in dict.fromkeys(each)]

    def averages(self) -> list[Average]:
        averages = []
        for by in self.conditions():
            members = self.members(by)
            if pooled := next((group for group in self.populations if group.by == by), None):
                averages.append(Average(by, len(members), pooled.threshold, pooled.problem))
            elif len(members) > 1:
                averages.append(_mean(by, members))
        return averages

    @property
    def average_name(self) -> str:
        if self.populations:
            return "population threshold"
        logarithmic = {group.scale == "log" for group in self.groups}
        if len(logarithmic) > 1:
            return "mean threshold (geometric on a log axis)"
        return f"{'geometric ' * logarithmic.pop()}mean threshold"

    def summary(self) -> list[str]:
        paragraphs = [self.opening()]
        results = [(a.by, spoken(a.interval), a.problem) for a in self.averages()]
        what = f"Over listeners, the {self.average_name}"
        if not results:  # `doubts` gives each one's cause.
            results, what = [(g.by, spoken(g.threshold), "") for g in self.groups], "The threshold"
        if len(results) <= MOST_SPOKEN:
            told = (
                (f"{numbers} {self.unit}".rstrip() if numbers else "unknown")
                + f" for {describe(by)}" * bool(by)
                + f", as {problem}" * bool(problem)
                for by, numbers, problem in results
            )
            paragraphs.append(f"{what} is {'; '.join(told)}.")
        if held := sum(bool(track.outcome.limit) for track in self.tracks):
            paragraphs.append(
                f"{held} of {len(self.tracks)} tracks were held at a limit of Δ, which the level "
                "ceiling, the stimulus or the protocol set. They give no threshold."
            )
        return paragraphs + self.doubts() + self.notes

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Tracks": self._shown_tracks()} if self.tracks else {}
        tables["Thresholds"] = self.shown(self.groups)
        if averages := self.averages():
            columns = {
                "listeners": [average.listeners for average in averages],
                with_unit(self.average_name, self.unit): [
                    spoken(a.interval) or a.problem for a in averages
                ],
            }
            tables["Over listeners"] = beside(averages, pd.DataFrame(columns))
        return tables

    def track_table(self) -> pd.DataFrame:
        """Each track's own estimate: the mean of its reversals, or QUEST+'s posterior mean."""
        facts = pd.DataFrame([track.facts() for track in self.tracks])
        return beside(self.tracks, facts.astype({"threshold": float, "sd": float}))

    def _shown_tracks(self) -> pd.DataFrame:
        facts = pd.DataFrame([track.facts() for track in self.tracks])
        facts["threshold"] = facts.threshold.astype(float)
        facts["sd"] = [
            "" if (sd := track.outcome.sd) is None else f"{'×' * (track.scale == 'log')}{sd:.3g}"
            for track in self.tracks
        ]
        unused = [name for name in ("reversals", "problem") if not facts[name].any()]
        titles = {"threshold": with_unit("threshold", self.unit)}
        return beside(self.tracks, facts.drop(columns=unused).rename(columns=titles))

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "unit": self.unit,
            "averages": [
                {"by": average.by, "listeners": average.listeners}
                | dict(zip(("threshold", "low", "high"), average.interval, strict=True))
                | {"problem": average.problem or None}
                for average in self.averages()
            ],
            "tracks": [
                {"by": track.by, **track.facts(), "limit": track.outcome.limit}
                | {"problem": track.problem or None}
                for track in self.tracks
            ],
        }


def fit(table: Table, experiment: Experiment, *, seed: int = 0) -> PsychometricFit:
    model = experiment.model
    assert isinstance(model, Psychometric)
    cells, notes = count_answers(table, experiment)
    tracks = replay_tracks(table, experiment)
    groups = []
    for place in np.unique(cells.condition):
        rows, condition = cells[cells.condition == place], experiment.conditions[place]
        own, biased = (
            define_threshold(experiment, condition),
            condition.paradigm.kind in _CRITERION_TASKS,
        )
        recipe = Recipe(own.curve, own.scale, own.guess, model.lapse, own.at, biased)
        if own.scale == "log" and not own.unsigned and rows.delta.min() < 0:
            raise table.error(None, "delta", "a negative Δ has no logarithm", "Check the table.")
        for listener, cell in rows.groupby("listener", sort=False):
            levels = (cell.delta.abs() if own.unsigned else cell.delta).to_numpy()
            counts = Counts.of(levels, cell.correct.to_numpy(float), cell.trials.to_numpy(float))
            by = {"listener": str(listener), **experiment.labels(condition.levels)}
            groups.append(Group(by, counts, recipe))
    groups, populations = estimate_all(groups, "listener" if model.pool else None, seed)
    if any(group.recipe.biased for group in groups):
        notes.append(
            "In this task the proportion correct, and so the threshold, depends on how readily a "
            "listener reports a difference. The d-prime model separates the two."
        )
    by_group: dict[tuple[str, ...], list[ReplayedTrack]] = {}
    for track in tracks:
        by_group.setdefault(tuple(track.by.values()), []).append(track)
    groups = [_heeding(group, by_group.get(tuple(group.by.values()), [])) for group in groups]
    populations = [_heeding_members(population, groups) for population in populations]
    origin = origin_of(table)
    return PsychometricFit(origin, groups, populations, notes, tracks, unit=experiment.unit)


def _heeding(group: Group, tracks: Sequence[ReplayedTrack]) -> Group:
    """Trials at a limit count like any other, but they alone make no threshold."""
    held = [track for track in tracks if track.outcome.limit]
    if not held:
        return group
    which = "the track" if len(tracks) == 1 else f"{len(held)} of {len(tracks)} tracks"
    told = f"{which} {'was' if len(held) == 1 else 'were'} {held[0].problem}"
    if all(track.problem for track in tracks):
        return group.refused(told, held[0].outcome.limit)
    return group if group.problem else replace(group, cautions=(*group.cautions, told))


def _heeding_members(population: Group, groups: Sequence[Group]) -> Group:
    members = [group for group in groups if population.by.items() <= group.by.items()]
    if population.problem or not all(member.side for member in members):
        return population
    return population.refused("every listener's threshold lies at or beyond a limit")


def _mean(by: dict[str, str], members: Sequence[Group]) -> Average:
    """With Student's 95% interval. Leaving out listeners without a threshold would bias it."""
    from scipy.special import stdtrit

    count, scale = len(members), members[0].recipe.scale
    if missing := sum(bool(member.problem) for member in members):
        problem = f"{missing} of {count} listeners {'has' if missing == 1 else 'have'} no threshold"
        return Average(by, count, (math.nan,) * 3, problem)
    values = to_axis(np.array([member.threshold.median for member in members]), scale)
    reach = stdtrit(count - 1, 0.975) * values.std(ddof=1) / math.sqrt(count)
    middle, low, high = from_axis(values.mean() + reach * np.array([0, -1, 1]), scale).tolist()
    return Average(by, count, (middle, low, high), "")
