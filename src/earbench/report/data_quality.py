"""The report's section on each listener's data."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from earbench.analysis.quality import POOR_ACCURACY, Quality
from earbench.design import Experiment
from earbench.report import style
from earbench.report.logbook import Logbook
from earbench.report.parts import Heading, Listing, Part, Plot
from earbench.report.wording import joined, typeset

_LISTENERS_IN_A_FIGURE = 50
_MEASURES = {
    "easiest": "accuracy on the easiest trials",
    "rt": "response times",
    "drift": "drift over blocks",
}


def warnings(quality: Quality, book: Logbook | None) -> Iterator[str]:
    """What a reader should know before trusting the result."""
    if book and book.unfinished:
        yield (
            f"The study is unfinished: blocks remain for {joined(book.unfinished, 8)}. "
            "The results use all trials so far, and may change."
        )
    if poor := quality.poor():
        yield (
            f"Accuracy on the easiest trials was clearly below {POOR_ACCURACY:.0%} for "
            f"{joined(poor, 8)}. Check that the task was understood, and Δ large enough."
        )
    if drifting := quality.drifting():
        yield f"Accuracy changed over the blocks for {joined(drifting, 8)}: see the data quality."


def contents(quality: Quality, book: Logbook | None, experiment: Experiment) -> Iterator[Part]:
    yield Heading("Data quality")
    rows = quality.listeners
    absent = [words for column, words in _MEASURES.items() if column not in rows]
    if absent := absent + ["voided trials"] * (book is None):
        yield f"These data say nothing about {joined(absent)}."
    caption = "Each listener's data."
    if "easiest" in rows:
        caption += (
            " The easiest trials are the tenth with the largest Δ in each condition, with ties."
        )
    if "drift" in rows:
        caption += (
            " Drift is the change in accuracy from one block to the next, among trials of the same "
            "condition and difficulty, in percentage points ± one standard error."
        )
    saved = rows.assign(**_attendance(list(rows.index), book)).reset_index()
    yield Listing("data quality", caption, _shown(saved, experiment), saved)
    if captions := _captions(quality):
        for listeners in style.pages(list(rows.index), _LISTENERS_IN_A_FIGURE):
            yield Plot("data quality", " ".join(captions), _figure(quality, listeners))
    if book and (remarks := _remarks(book)):
        table = pd.DataFrame(remarks, columns=["Listener", "Date", "Entry"])
        yield Listing("notes", "Notes and withdrawals in the logs.", table)


def _attendance(listeners: list[str], book: Logbook | None) -> dict[str, list[int]]:
    if book is None:
        return {}
    each = [book.listeners[listener] for listener in listeners]
    return {
        "blocks_done": [own.blocks_done for own in each],
        "voided": [own.voided.total() for own in each],
    }


def _shown(rows: pd.DataFrame, experiment: Experiment) -> pd.DataFrame:
    formats = {
        "listener": ("Listener", "{listener}"),
        "trials": ("Trials", "{trials:,}"),
        "blocks_done": ("Blocks done", f"{{blocks_done}} of {experiment.block_count}"),
        "voided": ("Voided", "{voided:,}"),
        "easiest": ("Correct on the easiest", "{easiest:.1%} of {easiest_trials:.0f}"),
        "rt": ("Response time, s (quartiles)", "{rt:.2f} ({rt_low:.2f}, {rt_high:.2f})"),
        "drift": ("Drift", "{drift:+.2f} ± {drift_se:.2f}"),
    }
    points = {name: 100 * rows[name] for name in ("drift", "drift_se") if name in rows}
    records: Any = rows.assign(**points).to_dict("records")
    shown = pd.DataFrame(
        {
            title: ["–" if pd.isna(row[column]) else form.format(**row) for row in records]
            for column, (title, form) in formats.items()
            if column in rows
        }
    )
    return shown.assign(Drift=shown.Drift.map(typeset)) if "drift" in rows else shown


def _captions(quality: Quality) -> list[str]:
    captions = {
        "easiest": "Accuracy on the easiest trials, with 95% intervals.",
        "rt": "Median response times, with quartiles.",
        "drift": "Each block's accuracy, less the listener's own on trials of the same condition "
        "and difficulty; grey blocks were not done.",
    }
    return [caption for column, caption in captions.items() if column in quality.listeners]


def _figure(quality: Quality, listeners: Sequence[str]) -> Figure:
    rows = quality.listeners.loc[list(listeners)]
    shown = [column for column in _MEASURES if column in rows]
    ratios = [2 if column == "drift" else 1 for column in shown]
    figure, axes = style.panels(
        columns=len(shown),
        height=max(1.7, 0.9 + 0.15 * len(rows)),
        width=style.WIDTH if len(shown) > 1 else 4,
        width_ratios=ratios,
        sharey=True,
    )
    places = np.arange(len(rows))
    labels = {"easiest": "Correct on the easiest (%)", "rt": "Response time (s)", "drift": "Block"}
    for column, panel in zip(shown, axes[0], strict=True):
        panel.set_xlabel(labels[column])
        if column == "drift":
            _draw_blocks(figure, panel, quality.blocks, listeners)
            continue
        scale = 100 if column == "easiest" else 1
        ends = (scale * rows[f"{column}_{end}"] for end in ("low", "high"))
        panel.hlines(places, *ends, color=style.COLOURS[0], linewidth=0.8)
        panel.plot(scale * rows[column], places, "o")
        if column == "rt":
            panel.set_xlim(left=0)
    axes[0, 0].set_yticks(places, [style.short(listener) for listener in listeners])
    axes[0, 0].set_ylim(len(rows) - 0.5, -0.5)
    return figure


def _draw_blocks(
    figure: Figure, panel: Any, blocks: pd.DataFrame, listeners: Sequence[str]
) -> None:
    reach = max(15.0, float(np.nanpercentile(np.abs(100 * blocks.to_numpy()), 98)))
    image = panel.pcolormesh(
        np.arange(blocks.shape[1] + 1) - 0.5,
        np.arange(len(listeners) + 1) - 0.5,
        100 * blocks.loc[list(listeners)].to_numpy(),
        cmap=colormaps["RdBu"].with_extremes(bad="#bbbbbb"),
        vmin=-reach,
        vmax=reach,
    )
    ticks = range(0, blocks.shape[1], -(-blocks.shape[1] // 8))
    panel.set_xticks(ticks, [f"{blocks.columns[tick]:g}" for tick in ticks])
    figure.colorbar(image, label="Percentage points", extend="both", aspect=max(20, len(listeners)))


def _remarks(book: Logbook) -> list[tuple[str, str, str]]:
    notes = [
        (listener, f"{note.time:%Y-%m-%d}", note.text)
        for listener, attendance in book.listeners.items()
        for note in attendance.notes
    ]
    return notes + [
        (listener, f"{event.time:%Y-%m-%d}", f"Withdrew: {event.reason}")
        for listener, event in book.withdrawn.items()
    ]
