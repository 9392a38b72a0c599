"""Turning a report's parts into its page and its files."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from typing import Any

import jinja2
import pandas as pd

from earbench.report import style
from earbench.report.parts import Heading, Listing, Part, Plot
from earbench.report.wording import number
from earbench.store.tables import write_csv

SIGNATURE = b'<meta name="generator" content="earbench report'
_LONGEST_SHOWN = 500  # rows
_NUMERIC = re.compile(r"[-+−–<>≥≈ ]*([\d∞]|$)")


class Page:
    def __init__(self, origin: str, warnings: list[str]) -> None:
        self.warnings = warnings
        self.files: dict[str, bytes] = {}
        self._origin = origin
        self._items: list[dict[str, Any]] = []
        self._counts: Counter[str] = Counter()

    def add(self, parts: Iterable[Part]) -> None:
        with style.styled():
            for part in parts:
                if isinstance(part, Plot):
                    self._items.append(self._plot(part))
                elif isinstance(part, Listing):
                    self._items.append(self._listing(part))
                elif isinstance(part, Heading):
                    self._items.append({"kind": "heading", "text": part.text})
                else:
                    self._items.append({"kind": "paragraph", "text": part})

    def html(self, title: str, facts: str) -> bytes:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("earbench.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        mark = "" if self._origin == "real" else self._origin.upper()
        template = environment.get_template("page.html")
        return template.render(
            items=self._items, mark=mark, title=title, facts=facts, warnings=self.warnings
        ).encode()

    def _plot(self, plot: Plot) -> dict[str, Any]:
        style.finish(plot.figure, self._origin)
        # As an image of its own, a figure shares no names or styles with the page.
        image = b64encode(style.encode(plot.figure, "svg")).decode()
        item = self._numbered("figure", plot, "pdf", style.encode(plot.figure, "pdf"))
        return item | {"image": image, "width": plot.figure.get_figwidth() / style.WIDTH}

    def _listing(self, listing: Listing) -> dict[str, Any]:
        shown, saved = listing.shown, listing.shown if listing.saved is None else listing.saved
        assert saved is not None
        if self._origin != "real":
            saved = saved.assign(origin=self._origin)
        item = self._numbered("table", listing, "csv", write_csv(saved).encode("utf-8-sig"))
        if shown is None or len(shown) > _LONGEST_SHOWN:
            return item | {"rows": None, "length": len(saved)}
        columns = [[_cell(value) for value in column] for _, column in shown.items()]
        numeric = [all(_NUMERIC.match(cell) for cell in column) for column in columns]
        return item | {
            "titles": list(map(str, shown.columns)),
            "numeric": numeric,
            "rows": list(zip(*columns, strict=True)),
        }

    def _numbered(
        self, kind: str, part: Plot | Listing, suffix: str, data: bytes
    ) -> dict[str, Any]:
        self._counts[kind] += 1
        words = re.findall("[a-z0-9]+", part.name.casefold())
        name = f"{'-'.join([kind, f'{self._counts[kind]:02d}', *words])[:60]}.{suffix}"
        self.files[name] = data
        return {"kind": kind, "number": self._counts[kind], "caption": part.caption, "file": name}


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return number(value)
    return "–" if pd.isna(value) else str(value)
