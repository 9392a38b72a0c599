"""The report's sections for the psychometric model."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from earbench.analysis.psychometric import PsychometricFit
from earbench.analysis.psychometric_curves import Group
from earbench.analysis.psychometric_result import curve_name, numbers
from earbench.analysis.psychometric_tracks import ReplayedTrack
from earbench.core.sigmoid import from_axis
from earbench.core.units import with_unit
from earbench.report import style
from earbench.report.parts import Heading, Listing, Part, Plot
from earbench.report.wording import joined

_COLUMNS = 3
_PANELS = 12  # In a figure.
_MOST_FIGURES = 3  # Of each kind. The tables have every listener.
_SERIES = 6  # In a panel.
_DOTS = 10  # For each curve.


def contents(fit: PsychometricFit) -> Iterator[Part]:
    tables = fit.tables()
    yield Heading("Thresholds")
    for conditions in style.pages(fit.conditions(), 12)[:_MOST_FIGURES]:
        caption = (
            "Each listener's threshold, with its 95% interval. Where the data give none, a red "
            "triangle marks the level beyond which it is thought to lie."
        )
        if fit.averages():
            caption += f" Black squares show the {fit.average_name}."
        yield Plot("thresholds", caption, _thresholds(fit, conditions))
    if averages := fit.averages():
        saved = pd.DataFrame(
            {**each.by, "listeners": each.listeners, "problem": each.problem}
            | dict(zip(("threshold", "low", "high"), each.interval, strict=True))
            for each in averages
        )
        caption = f"The {fit.average_name} in each condition, with its 95% interval."
        yield Listing("conditions", caption, tables["Over listeners"], saved)
    caption = "Each listener's threshold, with its 95% interval. A width runs from 5% to 95%."
    yield Listing("thresholds", caption, tables["Thresholds"], numbers(fit.groups))

    yield Heading("Psychometric functions")
    caption = (
        "Proportions correct, and the fitted curves with their 95% bands. A dot's area shows its "
        "trials, and neighbouring levels share a dot. The bar is the threshold's interval."
    )
    yield from _figures(fit, fit.groups, "curves", caption, _draw_curves)
    if fit.tracks:
        yield Heading("Tracks")
        caption = (
            "Δ on each trial. Open marks are errors. A dotted line is a track's own estimate, and "
            "a dashed red line is a limit that held a track."
        )
        yield from _figures(fit, fit.tracks, "tracks", caption, _draw_tracks)
        caption = (
            "Each track's own estimate: the mean and SD of its last reversals, or QUEST+'s "
            "posterior mean and SD. On a log axis the mean is geometric, and the SD is a factor."
        )
        yield Listing("tracks", caption, tables["Tracks"], fit.track_table())


def methods(fit: PsychometricFit) -> list[str]:
    recipes = [group.recipe for group in fit.groups]
    axes = joined(sorted({"log Δ" if recipe.scale == "log" else "Δ" for recipe in recipes}))
    guesses = joined(sorted({f"{recipe.guess:.3g}" for recipe in recipes}))
    at = joined(sorted({f"{recipe.at:.1%}" for recipe in recipes}))
    lapse = recipes[0].lapse
    sentences = [
        f"A {curve_name(fit)} function of {axes} was fitted to all trials of each listener and "
        f"condition, with a guess rate of {guesses} and "
        f"{'an estimated lapse rate' if lapse is None else f'a lapse rate of {lapse:g}'}.",
        "Its location and log width had normal priors scaled to the range of levels tested, and "
        "the posterior was sampled by Hamiltonian Monte Carlo.",
        f"The threshold was the Δ at {at} correct, and we report its posterior median and 95% "
        "highest-density interval.",
    ]
    if fit.populations:
        sentences.append(
            "In each condition, the listeners' locations and log widths came from normal "
            "populations whose means and standard deviations were estimated."
        )
    elif fit.averages():
        sentences.append("Means over listeners have Student's 95% confidence intervals.")
    if held := sum(bool(track.outcome.limit) for track in fit.tracks):
        sentences.append(f"Of {len(fit.tracks)} tracks, a limit of Δ held {held}.")
    if refused := sum(bool(group.problem) for group in fit.groups):
        sentences.append(f"The data did not bound {refused} of {len(fit.groups)} thresholds.")
    return sentences


def _label(by: dict[str, str]) -> str:
    return style.short(", ".join(v for name, v in by.items() if name != "listener"), 36)


def _thresholds(fit: PsychometricFit, conditions: Sequence[dict[str, str]]) -> Figure:
    figure, ((panel,),) = style.panels(height=3.2, width=min(style.WIDTH, 2.5 + len(conditions)))
    averages = {tuple(average.by.values()): average.interval for average in fit.averages()}
    for place, by in enumerate(conditions):
        members = fit.members(by)
        colour = style.series(place)["color"]
        places = place + np.linspace(-0.3, 0.15, len(members) + 2)[1:-1]
        median, low, high = np.array([member.threshold for member in members]).T
        panel.vlines(places, low, high, color=colour, linewidth=0.6)
        panel.plot(places, median, "o", color=colour, markersize=3)
        for x, member in zip(places, members, strict=True):
            if member.side:
                upper = member.side == "upper"
                end = from_axis(member.counts.ends(member.scale)[upper], member.scale)
                panel.plot(x, end, "^" if upper else "v", color=style.MARK_COLOUR, markersize=5)
        if average := averages.get(tuple(by.values())):
            panel.vlines(place + 0.3, *average[1:], color="black")
            panel.plot(place + 0.3, average[0], "s", color="black", markersize=5)
    if all(group.scale == "log" for group in fit.groups):
        panel.set_yscale("log")
    labels = ["\n".join(style.short(label, 14) for label in by.values()) for by in conditions]
    panel.set_xticks(range(len(conditions)), labels)
    panel.set(xlabel=", ".join(conditions[0]), ylabel=with_unit("Threshold", fit.unit))
    panel.set_xlim(-0.6, len(conditions) - 0.4)
    return figure


def _figures(
    fit: PsychometricFit, items: Sequence[Any], name: str, caption: str, draw: Any
) -> Iterator[Part]:
    """A panel has one listener's groups or tracks, in a few conditions with one kind of axis."""
    conditions = [tuple(by.values()) for by in fit.conditions()]
    panels: dict[tuple[str, int, str], list[tuple[int, Any]]] = {}
    for item in items:
        listener, *levels = item.by.values()
        if tuple(levels) in conditions:
            page, series = divmod(conditions.index(tuple(levels)), _SERIES)
            panels.setdefault((listener, page, item.scale), []).append((series, item))
    keys = sorted(panels, key=lambda key: key[1:])
    pages = [
        chosen
        for page in sorted({key[1] for key in keys})
        for chosen in style.pages([key for key in keys if key[1] == page], _PANELS)
    ]
    for chosen in pages[:_MOST_FIGURES]:
        figure, axes = style.grid(len(chosen), across=_COLUMNS, row_height=1.7)
        legend: dict[int, str] = {}
        for panel, key in zip(axes, chosen, strict=True):
            panel.set_title(style.short(key[0]))
            labels = draw(fit, panel, panels[key])
            legend |= {series: _label(item.by) for series, item in panels[key]}
        figure.supxlabel(labels[0], size=8)
        figure.supylabel(labels[1], size=8)
        if len(conditions) > 1:
            marks = [panel.plot([], [], **style.series(series))[0] for series in sorted(legend)]
            texts = [legend[series] for series in sorted(legend)]
            names = style.short(", ".join(fit.conditions()[0]), 60)
            figure.legend(
                marks, texts, loc="outside upper left", ncols=3, title=names, alignment="left"
            )
        yield Plot(name, caption, figure)
    if len(pages) > _MOST_FIGURES:
        shown = sum(map(len, pages[:_MOST_FIGURES]))
        yield f"These are the first {shown} of {len(keys)} panels. The tables cover all of them."


def _draw_curves(
    fit: PsychometricFit, panel: Any, groups: Sequence[tuple[int, Group]]
) -> tuple[str, str]:
    for series, group in groups:
        look, scale = style.series(series), group.scale
        dots = group.counts.merged(scale, _DOTS)
        areas = 3 + 40 * dots.trials / dots.trials.max()
        panel.scatter(dots.levels, dots.right / dots.trials, areas, alpha=0.6, linewidths=0, **look)
        if group.curves and not group.problem:
            x = np.linspace(*group.counts.ends(scale), 60)
            low, middle, high = np.quantile(group.curves.predict(x), [0.025, 0.5, 0.975], axis=0)
            colour, levels = look["color"], from_axis(x, scale)
            panel.fill_between(levels, low, high, color=colour, alpha=0.15, linewidth=0)
            panel.plot(levels, middle, color=colour)
            panel.plot(group.threshold[1:], [group.recipe.at] * 2, color=colour, linewidth=2)
    panel.set(xscale=scale, ylim=(-0.04, 1.04))
    return with_unit("Δ", fit.unit), "Proportion correct"


def _draw_tracks(
    fit: PsychometricFit, panel: Any, tracks: Sequence[tuple[int, ReplayedTrack]]
) -> tuple[str, str]:
    for series, track in tracks:
        colour, trials = style.series(series)["color"], np.arange(1, len(track.levels) + 1)
        panel.plot(trials, track.levels, color=colour, linewidth=0.6)
        errors = trials[~track.correct], track.levels[~track.correct]
        panel.plot(*errors, "o", color=colour, mfc="white", markersize=2, markeredgewidth=0.5)
        ends = trials[[0, -1]]
        if track.outcome.threshold is not None:
            panel.plot(ends, [track.outcome.threshold] * 2, ":", color=colour, linewidth=0.8)
        if track.outcome.limit:
            limit = track.limits[-1, int(track.outcome.limit == "upper")]
            panel.plot(ends, [limit] * 2, "--", color=style.MARK_COLOUR, linewidth=0.8)
    panel.set_yscale(track.scale)
    return "Trial of the track", with_unit("Δ", fit.unit)
