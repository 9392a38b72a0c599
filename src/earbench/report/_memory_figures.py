"""The figures of Mathias et al. (2020), for any number of listeners, conditions and ISIs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from earbench.analysis.memory_decay import MemoryFit
from earbench.analysis.memory_decay.contrasts import Contrast, written_factor
from earbench.core.units import with_unit
from earbench.models.memory_decay import MEANINGS
from earbench.report import style
from earbench.report.wording import quantity, typeset

ACROSS = 5  # listeners
_MOST_DELTAS = 25
SCALES = {"a": "log odds", "b": "", "d": "natural log", "l": "log odds", "s": "natural log"}
_PALE = "#c9dff0"


def psychometric(
    fit: MemoryFit, condition: str, listeners: Sequence[str], isis: Sequence[float]
) -> Figure:
    """A panel for each listener and ISI. It is laid out by hand, which is several times faster."""
    columns = min(len(listeners), ACROSS)
    wide, high = (1.25, 0.8) if columns > 2 else (2.2, 1.15)  # inches, like all lengths here
    left, right, top, bottom, title = 0.55, 0.3, 0.1, 0.2, 0.4
    band = len(isis) * high + title
    width = left + columns * wide + right
    height = top + math.ceil(len(listeners) / columns) * band + bottom + 0.15
    figure = Figure(figsize=(width, height))
    cells, curves = (
        dict(iter(own[own.condition == condition].groupby(["listener", "isi"])))
        for own in (rows[rows.listener.isin(listeners)] for rows in (fit.checks.cells, fit.curves))
    )
    low, peak = fit.curves.delta.min(), fit.curves.delta.max()
    margin = 0.07 * (peak - low or 1)
    for place, listener in enumerate(listeners):
        stack, column = divmod(place, columns)
        for row, isi in enumerate(isis):
            x, y = (
                left + column * wide,
                height - top - stack * band - title + 0.1 - (row + 1) * high,
            )
            panel = figure.add_axes(
                (x / width, y / height, (wide - 0.12) / width, (high - 0.08) / height)
            )
            panel.set(xlim=(low - margin, peak + margin), ylim=(-0.07, 1.07))
            panel.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
            panel.locator_params(axis="x", nbins=3)
            panel.tick_params(length=2, labelleft=column == 0, labelbottom=row == len(isis) - 1)
            if row == 0:
                name = style.short(listener, 22)
                panel.set_title(name, y=1, pad=3, size=min(8.5, 95 * wide / len(name)))
            if column == columns - 1 or place == len(listeners) - 1:
                label = f"ISI {quantity(isi, 's')}"
                panel.text(1.05, 0.5, label, rotation=-90, va="center", transform=panel.transAxes)
            if (listener, isi) in cells:
                _draw_function(panel, cells[listener, isi], curves[listener, isi])
            else:
                panel.text((low + peak) / 2, 0.5, "no trials", ha="center", color=style.GREY)
    figure.supxlabel(with_unit("Δ", fit.experiment.unit), y=0.04 / height, size=8.5)
    figure.supylabel("Proportion “second”", x=0.06 / width, size=8.5)
    figure.text(0.06 / width, 1 - 0.04 / height, style.short(condition, 24), va="top", size=9.5)
    return figure


def is_pooled(cells: pd.DataFrame) -> bool:
    """Whether a panel has many values of Δ with few trials each, as adaptive tracks give."""
    return len(cells) > _MOST_DELTAS or (len(cells) > 12 and cells.trials.median() < 6)


def _draw_function(panel: Any, cells: pd.DataFrame, curve: pd.DataFrame) -> None:
    if is_pooled(cells):
        pooled = cells.assign(delta=cells.delta * cells.trials)[["delta", "second", "trials"]]
        pooled = pooled.groupby(np.arange(len(cells)) * 9 // len(cells)).sum()
        delta, observed = pooled.delta / pooled.trials, pooled.second / pooled.trials
        missed = np.zeros(len(delta), bool)
    else:
        panel.fill_between(cells.delta, cells.low, cells.high, color=_PALE, linewidth=0.8)
        delta, observed = cells.delta, cells.observed
        missed = ((observed < cells.low) | (observed > cells.high)).to_numpy()
    panel.plot(curve.delta, curve.fitted, color=style.COLOURS[0], linewidth=1)
    panel.plot(delta[~missed], observed[~missed], "o", color="black", markersize=2)
    panel.plot(delta[missed], observed[missed], "x", color=style.COLOURS[1], markersize=4)


def noise(fit: MemoryFit, conditions: Sequence[str]) -> Figure:
    titles = {
        "sensory": "Sensory noise, s²",
        "memory": "Memory noise, d·SOA",
        "total": "Total noise, 2s² + d·SOA",
    }
    figure, (axes,) = style.panels(1, 3, height=3, sharey=True)
    isis = sorted(fit.noise.isi.unique())
    faint = min(0.35, 1.3 / len(fit.effects.listeners) ** 0.5)
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        marks = []
        for place, condition in enumerate(conditions):
            own, look = fit.noise[fit.noise.condition == condition], style.series(place)
            lines = [rows[["isi", column]].to_numpy() for _, rows in own.groupby("listener")]
            panel.add_collection(LineCollection(lines, color=look["color"], alpha=faint, lw=0.6))
            panel.plot(own.isi, own[column], ".", color=look["color"], alpha=faint, markersize=2)
            marks += panel.plot(own.groupby("isi")[column].mean(), lw=1.8, markersize=5, **look)
        panel.set(title=title, xlabel="ISI (s)", yscale="log")
        if len(isis) <= 6:
            panel.set_xticks(isis, [f"{isi:g}" for isi in isis])
    axes[0].set_ylabel(f"Variance ({fit.experiment.unit or 'units'}²)")
    labels = [style.short(condition, 24) for condition in conditions]
    figure.legend(marks, labels, loc="outside lower center", ncols=min(len(labels), 4))
    return figure


def posteriors(contrasts: Sequence[Contrast], unit: str) -> Figure:
    """The legend takes the cell after the last contrast."""
    rows = len(contrasts) // 3 + 1
    figure, axes = style.panels(rows, 3, height=0.2 + 2.05 * rows)
    for panel, contrast in zip(axes.flat, contrasts, strict=False):
        _draw_posterior(panel, contrast)
        scale = SCALES[contrast.parameter] or unit
        panel.set_xlabel(with_unit(compared(contrast, 12), scale))
    for panel in axes[:, 0]:
        panel.set_ylabel("Density")
    for panel in axes.flat[len(contrasts) :]:
        panel.set_axis_off()
    keys = {
        "Posterior draws": Patch(color=_PALE),
        "95% HDI": Patch(color=style.COLOURS[5]),
        "Skew-normal fit": Line2D([], [], color="black", linewidth=0.8),
        "Prior": Line2D([], [], color=style.COLOURS[1], linestyle="--"),
        "No effect": Line2D([], [], color=style.GREY, linestyle=":"),
    }
    axes.flat[len(contrasts)].legend(keys.values(), keys, loc="center")
    return figure


def factor(log: float) -> str:
    return typeset(written_factor(log))


def compared(contrast: Contrast, most: int = 64) -> str:
    if contrast.between:
        base, other = (style.short(label, most) for label in contrast.between)
        return f"{other} − {base}"
    return f"per unit of {style.short(contrast.covariate, most)}"


def _draw_posterior(panel: Any, contrast: Contrast) -> None:
    low, high = np.quantile(contrast.draws, [0.0005, 0.9995])
    # Bins that end where the HDI does, so that its shading is exact.
    step = (contrast.hdi[1] - contrast.hdi[0]) / 20
    first, last = (
        math.floor((low - contrast.hdi[0]) / step),
        math.ceil((high - contrast.hdi[0]) / step),
    )
    edges = contrast.hdi[0] + step * np.arange(first, last + 1)
    density = np.histogram(contrast.draws, edges)[0] / (step * len(contrast.draws))
    panel.stairs(density, edges, fill=True, color=_PALE)
    inside = density[-first : 20 - first]
    panel.stairs(inside, edges[-first : 21 - first], fill=True, color=style.COLOURS[5])
    low, high = min(low, 0), max(high, 0)
    x = np.linspace(low - 0.08 * (high - low), high + 0.08 * (high - low), 400)
    prior = np.exp(-((x / contrast.prior_sd) ** 2) / 2) / (contrast.prior_sd * math.tau**0.5)
    panel.plot(x, np.exp(contrast.skew_normal.log_density(x)), color="black", linewidth=0.8)
    panel.plot(x, prior, color=style.COLOURS[1], linestyle="--")
    panel.axvline(0, color=style.GREY, linestyle=":")
    name = MEANINGS[contrast.parameter].replace("chance of ", "")
    title = f"{contrast.parameter}: {name}\nBayes factor {factor(contrast.log_bayes_factor)}"
    panel.set(title=title, xlim=(x[0], x[-1]), ylim=(0, None))
    panel.locator_params(nbins=4)


def predictions(fit: MemoryFit) -> Figure:
    cells = fit.checks.cells
    figure, ((agreement, by_delta),) = style.panels(1, 2, height=2.9, width_ratios=[1, 1.5])
    agreement.axline((0, 0), slope=1, color=style.GREY, linewidth=0.6)
    faint = {"alpha": min(0.6, 10 / len(cells) ** 0.5), "markeredgewidth": 0}
    faint["rasterized"] = len(cells) > 2000
    agreement.plot(cells.fitted, cells.observed, "o", markersize=2.5, **faint)
    agreement.set(xlabel="Fitted proportion “second”", ylabel="Observed proportion")
    by_delta.axhline(0, color=style.GREY, linewidth=0.6)
    delta = cells.delta
    if delta.nunique() > _MOST_DELTAS:
        delta = delta.groupby(pd.qcut(delta, 9, duplicates="drop"), observed=True).transform("mean")
    expected = cells.trials * cells.fitted
    parts = cells[["trials"]].assign(
        excess=cells.second - expected, variance=expected * (1 - cells.fitted)
    )
    conditions, marks = fit.effects.conditions, []
    # Too many conditions to tell apart are pooled.
    groups = conditions if len(conditions) <= len(style.COLOURS) else ["all conditions"]
    for place, condition in enumerate(groups):
        own = (cells.condition == condition) | (groups is not conditions)
        sums = parts[own].groupby(delta[own]).sum()
        x = sums.index + 0.015 * np.ptp(delta) * (place - (len(groups) - 1) / 2)
        errors = 196 * sums.variance**0.5 / sums.trials
        look = style.series(place) | {"linestyle": "", "elinewidth": 0.7}
        marks.append(by_delta.errorbar(x, 100 * sums.excess / sums.trials, errors, **look))
    by_delta.set(xlabel=with_unit("Δ", fit.experiment.unit), ylabel="Observed − fitted (points)")
    labels = [style.short(condition) for condition in groups]
    figure.legend(marks, labels, loc="outside lower right", ncols=min(len(labels), 4))
    return figure
