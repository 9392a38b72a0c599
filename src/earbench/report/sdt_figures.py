"""Figures 1 and 2 and Table 1 of Micheyl and Messing (2006), computed anew."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from earbench.core.files import check_replaceable, write_whole
from earbench.report import style
from earbench.sdt import proportion_correct

_CURVES = (
    ("Two-interval forced choice", "two-interval", None, (0, (1, 3))),
    ("Yes/no", "yes-no", None, (0, (1, 1))),
    ("Standard 4IAX, independent (Eq. 24)", "4iax", "product", "-."),
    (
        "4IAX, highly correlated; modified 4IAX;\nsame-different, independent",
        "4iax-modified",
        None,
        "--",
    ),
    ("Same-different, highly correlated", "same-different", "differencing", "-"),
)


def save(folder: Path) -> list[Path]:
    """Write both figures as PNG and SVG, and return the files."""
    with style.styled():
        files = {
            folder / f"figure-{number}.{kind}": style.encode(figure, kind)
            for number, figure in enumerate((decision_space(), performance()), 1)
            for kind in ("png", "svg")
        }
    for path in files:
        check_replaceable(path, b"earbench ")
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def decision_space() -> Figure:
    """Figure 1: where the product rule answers "first pair", with y₁y₂ = c held fixed."""
    d, reach, blue = 2.0, 4.0, style.COLOURS[0]
    y = np.linspace(-reach, reach, 201)
    products = np.outer(y, y)
    figure, axes = style.panels(2, height=7.2, width=3.8)
    for panel, c in zip(axes.flat, (1, -1), strict=True):
        panel.contourf(y, y, products, [c, reach**2], colors=blue, alpha=0.18)
        panel.contour(y, y, products, [c], colors=blue, linestyles="-")
        others = panel.contour(
            y, y, products, sorted([3 * c, 6 * c]), colors=blue, linewidths=0.5, linestyles="--"
        )
        panel.clabel(others, fmt=lambda level: f"c = {level:g}".replace("-", "−"), fontsize=6)
        for radius in (0.5, 1, 1.5, 2):
            panel.add_patch(Circle((d / 2, d / 2), radius, fill=False, linewidth=0.6))
        panel.axhline(0, color=style.GREY, linewidth=0.4)
        panel.axvline(0, color=style.GREY, linewidth=0.4)
        title = f"Shaded: y₃y₄ > y₁y₂ = c = {c}".replace("-", "−")
        panel.set(aspect=1, xlabel="y₃", ylabel="y₄", title=title)
    figure.supxlabel(f"Circles: the density of (y₃, y₄) for ABAA at d′ = {d:g}", size=8)
    return figure


def performance() -> Figure:
    """Figure 2: proportion correct against d′."""
    d = np.linspace(0, 6, 121)
    figure, ((panel,),) = style.panels(height=4, width=5.6)
    for label, paradigm, strategy, dashes in _CURVES:
        pc = proportion_correct(paradigm, d, strategy=strategy)
        panel.plot(d, pc, linestyle=dashes, linewidth=1.6, label=label)
    panel.set(xlabel="d′", ylabel="Proportion correct", xlim=(0, 6), ylim=(0.5, 1.005))
    panel.legend(loc="lower right", handlelength=3)
    return figure


def table_1() -> str:
    d = np.arange(51) / 10
    rules = ("product", "optimal", "differencing")
    columns = [proportion_correct("4iax", d, strategy=rule) for rule in rules]
    rows = [
        f"{dprime:.1f}" + "".join(f"{pc:14.4f}" for pc in scores)
        for dprime, *scores in zip(d, *columns, strict=True)
    ]
    title = "Proportion correct in standard 4IAX without a rove. Table 1 is the product column."
    return "\n".join([title, "", "d′ " + "".join(f"{rule:>14}" for rule in rules), *rows])
