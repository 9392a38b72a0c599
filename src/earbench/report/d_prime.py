"""The report's sections for the d-prime model."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from earbench.analysis.d_prime import DPrimeFit
from earbench.core.units import with_unit
from earbench.report import style
from earbench.report.parts import Heading, Listing, Part, Plot

_CONDITIONS_PER_FIGURE = 6
_LISTENERS_PER_FIGURE = 20
_ACROSS = 5


def contents(fit: DPrimeFit) -> Iterator[Part]:
    if fit.rove_costs:
        yield Heading("The cost of roving")
        for costs in style.pages(range(len(fit.rove_costs)), 12):
            caption = (
                "The fall in percent correct from the fixed to the roved condition, averaged over "
                "Δ and listeners, with 95% intervals. Crosses show the fall for an ideal observer "
                "who scores as the listeners did in the fixed condition."
            )
            yield Plot("roving", caption, _rove_costs(fit, costs))
        numbers = pd.DataFrame(map(asdict, fit.rove_costs))
        yield Listing("roving", "The cost of roving, in proportion correct.", None, numbers)

    averages, each = fit.tables().values()
    groups = style.pages(np.unique(fit.cells.condition).tolist(), _CONDITIONS_PER_FIGURE)
    under = f" under the {fit.strategy} strategy" if fit.strategy else ""
    yield Heading("Sensitivity")
    for conditions in groups:
        caption = f"Percent correct, and d′{under}, averaged over listeners."
        yield Plot("means", caption, _means(fit, conditions))
    yield _listing("means", "Means over listeners.", averages, fit.means())

    yield Heading("Each listener")
    if len(groups) == 1:
        for listeners in style.pages(fit.cells.listener.unique().tolist(), _LISTENERS_PER_FIGURE):
            caption = (
                f"Each listener's d′{under}, with 95% intervals. An open one leaves the panel."
            )
            yield Plot("listeners", caption, _listeners(fit, listeners, groups[0]))
    yield _listing("listeners", "Each listener's d′, with 95% intervals.", each, fit.cells)


def methods(fit: DPrimeFit) -> list[str]:
    under = f" and the {fit.strategy} decision strategy" if fit.strategy else ""
    sentences = [
        "We estimated d′ for each listener, condition and Δ, assuming equal-variance Gaussian "
        f"observations{under}."
    ]
    if fit.cells.criterion.notna().any():
        sentences.append(
            "It came from hit and false-alarm rates, whose 95% Wilson intervals were combined in "
            "quadrature on the z scale."
        )
    if fit.cells.criterion.isna().any():
        where = "Elsewhere it" if len(sentences) > 1 else "It"
        sentences.append(
            f"{where} came from proportion correct for an unbiased observer, with the 95% Wilson "
            "interval."
        )
    sentences.append(
        "Scores of 0% and 100% were moved by half a trial, or halfway to chance if less."
    )
    if fit.strategy == "optimal":
        sentences.append(
            "The optimal 4IAX observer was that of Micheyl and Messing (2006), with any rove "
            "treated as Gaussian with the same standard deviation."
        )
    if fit.rove_costs:
        sentences.append(
            "The cost of roving was each listener's fall in proportion correct, averaged over Δ. "
            "Its 95% interval was the wider of the t interval over listeners and the binomial one."
        )
    return sentences


def _listing(name: str, caption: str, shown: pd.DataFrame, numbers: pd.DataFrame) -> Listing:
    named = numbers.assign(condition=shown.condition).dropna(axis=1, how="all")
    return Listing(name, caption, shown, named)


def _rove_costs(fit: DPrimeFit, chosen: Sequence[int]) -> Figure:
    costs = [fit.rove_costs[i] for i in chosen]
    figure, ((panel,),) = style.panels(height=1 + 0.35 * len(costs))
    places = range(len(costs))
    cost, low, high, ideal = 100 * np.array([(c.cost, c.low, c.high, c.ideal) for c in costs]).T
    panel.axvline(0, color=style.GREY, linewidth=0.6)
    reach = [cost - low, high - cost]
    panel.errorbar(cost, places, xerr=reach, linestyle="", label="Listeners", **style.series(0))
    panel.plot(ideal, np.add(places, 0.2), "x", color="black", markersize=5, label="Ideal observer")
    labels = [f"{c.task}\n{style.short(c.within, 40)}".strip() for c in costs]
    panel.set_yticks(places, labels)
    panel.set(xlabel="Cost of roving (percentage points)", ylim=(len(costs) - 0.4, -0.5))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _means(fit: DPrimeFit, conditions: Sequence[int]) -> Figure:
    figure, ((score, sensitivity),) = style.panels(1, 2, height=3.2)
    means = fit.means()
    for place, condition in enumerate(conditions):
        own = means[means.condition == condition]
        score.plot(own.delta, 100 * own.pc, **style.series(place))
        sensitivity.plot(own.delta, own.dprime, **style.series(place))
    score.set(xlabel=with_unit("Δ", fit.experiment.unit), ylabel="Percent correct")
    sensitivity.set(xlabel=with_unit("Δ", fit.experiment.unit), ylabel="d′")
    _legend(figure, fit, conditions, score.lines)
    return figure


def _listeners(fit: DPrimeFit, listeners: Sequence[str], conditions: Sequence[int]) -> Figure:
    cells, label = fit.cells, with_unit("Δ", fit.experiment.unit)
    figure, panels = style.grid(len(listeners), across=_ACROSS, row_height=1.5)
    ends = cells[["dprime", "dprime_low", "dprime_high"]].to_numpy()
    bottom, top = min(ends[np.isfinite(ends)].min(), 0) - 0.1, ends[np.isfinite(ends)].max() + 0.3
    # Conditions stand a little apart, so that their intervals do not hide each other.
    dodge = 0.025 * (np.ptp(cells.delta) or 1)
    for panel, listener in zip(panels, listeners, strict=True):
        marks = []
        for place, condition in enumerate(conditions):
            own = cells[(cells.listener == listener) & (cells.condition == condition)]
            x = own.delta + dodge * (place - (len(conditions) - 1) / 2)
            look = style.series(place)
            limits = own.dprime_low.clip(lower=bottom), own.dprime_high.clip(upper=top)
            panel.vlines(x, *limits, color=look["color"], linewidth=0.6)
            marks += panel.plot(x, own.dprime, linewidth=0.7, markersize=2.5, **look)
        panel.set(title=style.short(listener), ylim=(bottom, top))
        panel.set_xlim(cells.delta.min() - 5 * dodge, cells.delta.max() + 5 * dodge)
    for panel in panels[-_ACROSS:]:
        panel.set_xlabel(label)
    for panel in panels[::_ACROSS]:
        panel.set_ylabel("d′")
    _legend(figure, fit, conditions, marks)
    return figure


def _legend(figure: Figure, fit: DPrimeFit, conditions: Sequence[int], marks: Any) -> None:
    labels = [style.short(fit.describe(condition), 50) for condition in conditions]
    figure.legend(list(marks), labels, loc="outside lower center", ncols=2)
