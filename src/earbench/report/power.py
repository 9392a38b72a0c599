"""The figure and the table of a power analysis."""

import pandas as pd
from matplotlib.figure import Figure

from earbench.report import style
from earbench.report.wording import number
from earbench.store.tables import write_csv

_EFFECTS_IN_A_FIGURE = 5


def files(table: pd.DataFrame, studies: pd.DataFrame) -> dict[str, bytes]:
    saved = {"power.csv": table, "studies.csv": studies}
    made = {name: write_csv(frame).encode("utf-8-sig") for name, frame in saved.items()}
    groups = style.pages(list(table.effect.unique()), _EFFECTS_IN_A_FIGURE)
    with style.styled():
        for page, effects in enumerate(groups, 1):
            figure = _figure(table[table.effect.isin(effects)])
            style.finish(figure, "simulated")
            stem = "power" if page == 1 else f"power-{page}"
            made |= {f"{stem}.{kind}": style.encode(figure, kind) for kind in ("pdf", "png")}
    return made


def printed(table: pd.DataFrame) -> pd.DataFrame:
    def share(name: str) -> list[str]:
        ends = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
        return [f"{value:4.0%} ({100 * low:.0f}–{100 * high:.0f})" for value, low, high in ends]

    columns = {"for an effect": share("for_effect"), "for none": share("for_none")}
    if table.wrong_sign.any():
        columns["wrong sign"] = [f"{value:4.0%}" for value in table.wrong_sign]
    shown = table[["effect", "simulated", "listeners"]].assign(**columns)
    return shown.assign(**{"HDI width": table.hdi_width})


def _figure(table: pd.DataFrame) -> Figure:
    effects = table.groupby("effect", sort=False)
    figure, axes = style.panels(2, effects.ngroups, height=3.9, sharex=True)
    decisive = table.decisive.iloc[0]
    labels = {
        "for_effect": f"For an effect (Bayes factor ≥ {decisive:g})",
        "for_none": f"For none (≤ 1/{decisive:g})",
        "hdi_width": "Median width",
    }
    for (chance, width), (effect, rows) in zip(axes.T, effects, strict=True):
        marks = []
        for place, name in enumerate(labels):
            panel, scale = (width, 1) if name == "hdi_width" else (chance, 100)
            look = style.series(place)
            ends = (scale * rows[f"{name}_{end}"] for end in ("low", "high"))
            # The two chances stand a little apart, so that neither hides the other.
            x = rows.listeners + (0, 0.04, 0)[place] * (max(rows.listeners) - min(rows.listeners))
            panel.vlines(x, *ends, color=look["color"], linewidth=2, alpha=0.3)
            marks += panel.plot(x, scale * rows[name], **look)
        size = number(rows.simulated.iloc[0])
        chance.set(title=f"{style.short(str(effect), 16)}\n{size}", ylim=(-4, 104))
        chance.tick_params(labelleft=chance is axes[0, 0])
        width.set(xlabel="Listeners", ylim=(0, 1.1 * width.get_ylim()[1]))
        chance.margins(x=0.1)
        width.set_xticks(rows.listeners.iloc[:: -(-len(rows) // 5)])
    figure.text(0.01, 0.985, "Each effect on the latent scale, with its true size", va="top")
    axes[0, 0].set_ylabel("Decisive studies (%),\nwith 95% intervals")
    axes[1, 0].set_ylabel("Width of the 95% HDI,\nwith quartiles")
    figure.legend(marks, labels.values(), loc="outside lower center", ncols=3)
    return figure
