"""A rig's frequency response, and a listener's audiogram."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from earbench.core.files import write_whole
from earbench.core.sound import EARS
from earbench.design.sections import Hearing
from earbench.report import style
from earbench.store.calibration import Calibration
from earbench.store.hearing import Screened

# As audiologists draw them: a blue cross for the left ear, and a red ring for the right.
_EAR_STYLE = {
    "left": {"color": "#0050B4", "marker": "x", "markersize": 6},
    "right": {"color": "#C8102E", "marker": "o", "markersize": 8, "markerfacecolor": "none"},
}


def save_response(path: Path, rig: str, new: Calibration, previous: Calibration | None) -> None:
    with style.styled():
        figure, (row,) = style.panels(1, 2, height=3, sharey=True)
        for axes, ear in zip(row, EARS, strict=True):
            if previous:
                other = ", other hardware" if previous.mismatch(new.hardware) else ""
                label = f"Previous, {previous.time:%Y-%m-%d}{other}"
                points = zip(*previous.curves[ear].items(), strict=True)
                axes.plot(*points, "s--", color=style.GREY, label=label)
            points = zip(*new.curves[ear].items(), strict=True)
            axes.plot(*points, label=f"New, {new.time:%Y-%m-%d}", **_EAR_STYLE[ear])
            axes.set_title(f"{style.short(rig, 30)}: {ear} ear")
            _frequency_axis(axes, [*new.curves[ear], *(previous.curves[ear] if previous else ())])
            axes.legend()
        low, high = row[0].get_ylim()
        row[0].set(ylim=(low - 5, high + 5), ylabel="Level of a full-scale sine (dB SPL)")
        write_whole(path, style.encode(figure, "png"))


def save_audiogram(path: Path, listener: str, screen: Screened, hearing: Hearing) -> None:
    with style.styled():
        figure, ((axes,),) = style.panels(height=4.2, width=4.8)
        for ear in EARS:
            own = sorted((x for x in screen.levels if x.ear == ear), key=lambda x: x.frequency_hz)
            frequencies = [level.frequency_hz for level in own]
            heard = [level.level_db_hl if level.heard else float("nan") for level in own]
            axes.plot(frequencies, heard, label=f"{ear.capitalize()} ear", **_EAR_STYLE[ear])
            for level in (level for level in own if not level.heard):
                place = level.frequency_hz, level.level_db_hl
                axes.plot(*place, **_EAR_STYLE[ear])
                arrow = {"arrowstyle": "<-", "color": _EAR_STYLE[ear]["color"], "shrinkB": 4}
                offset = (12 if ear == "left" else -12, -14)
                axes.annotate("", place, offset, textcoords="offset points", arrowprops=arrow)
        label = f"Criterion, {hearing.max_level:g} dB HL"
        axes.axhline(hearing.max_level, color=style.GREY, linestyle="--", label=label)
        _frequency_axis(axes, [level.frequency_hz for level in screen.levels])
        worst = max(60, hearing.max_level, *(level.level_db_hl for level in screen.levels))
        axes.set_yticks(range(-20, round(worst) + 11, 10))
        axes.set(ylim=(worst + 10, -23), ylabel="Hearing level (dB HL)")
        caution = "Unmasked research audiogram, not a diagnosis"
        axes.set_title(f"{style.short(listener, 40)}, {screen.time:%Y-%m-%d}\n{caution}")
        figure.legend(loc="outside lower center", ncols=3)
        write_whole(path, style.encode(figure, "png"))


def _frequency_axis(axes: Any, frequencies: Iterable[float]) -> None:
    shown = [250, 8000, *frequencies]
    octaves = [1000 * 2.0**step for step in range(-5, 7)]
    axes.set_xscale("log")
    axes.set_xticks(octaves, [f"{hertz:.0f}" for hertz in octaves])
    axes.minorticks_off()
    axes.set(xlim=(min(shown) / 1.3, max(shown) * 1.3), xlabel="Frequency (Hz)")
    axes.grid(color="#dddddd", linewidth=0.5)
