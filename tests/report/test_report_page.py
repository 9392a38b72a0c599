import base64
import contextlib
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from studies import FORMULA, MARKUP, SMALL, eventful_study, write_experiment
from support import earbench, shared

import earbench as api
from earbench.report import style
from earbench.report.page import Page
from earbench.report.parts import Plot


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.rows, self._pieces = set(), [], [], []
        self.source = Path(path).read_text(encoding="utf-8")
        self.feed(self.source)
        self.text = "".join(self._pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self._pieces.append(data)
        if self.lasttag in ("td", "th") and data.strip():
            self.rows[-1].append(data)

    @property
    def figures(self):
        """Each figure's SVG, in which matplotlib keeps every text as a comment."""
        images = (link.partition(",")[2] for link in self.links if link.startswith("data:"))
        return [base64.b64decode(image).decode() for image in images]


def table(folder, name):
    (path,) = folder.glob(f"table-*-{name}.csv")
    return pd.read_csv(path)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with contextlib.chdir(folder):
        eventful_study()
    earbench("report", "small", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def page(lab):
    return Parsed(lab / "results/small/report.html")


def test_the_page_needs_no_other_file(lab, page):
    assert all(link.startswith(("data:", "#")) for link in page.links)
    saved = sorted((lab / "results/small/report-files").glob("*.pdf"))
    assert len(saved) == len(page.figures) == 6
    assert all(path.read_bytes().startswith(b"%PDF") and path.name in page.text for path in saved)
    assert "SIMULATED" not in page.text + "".join(page.figures)


def test_users_text_stays_text(lab, page):
    assert not page.tags & {"i", "script"}
    assert MARKUP not in page.source
    for text in (MARKUP, FORMULA, "Anchors <i>& $co$", "<script>had a cold"):
        assert text in page.text
    assert any(FORMULA in figure for figure in page.figures)
    saved = table(lab / "results/small/report-files", "data-quality")
    assert set(saved.listener) == {MARKUP, f"'{FORMULA}"}


def test_an_unfinished_study_shows_each_listeners_progress(page):
    assert f"unfinished: blocks remain for {FORMULA}." in page.text
    progress = [row[:4] for row in page.rows if len(row) > 2 and row[2].endswith(" of 8")]
    assert progress == [[MARKUP, "480", "8 of 8", "4"], [FORMULA, "150", "2 of 8", "2"]]


@pytest.mark.parametrize(
    "fact",
    [
        "2 listeners (1 to 2 sessions each",
        "leaves out 1 more listener who withdrew",
        "level 65 dB SPL",
        "roved (frequency drawn log-uniformly from 400 Hz to 3200 Hz for each trial)",
        "(JACK Audio Connection Kit) at 44100 Hz",
        "(meter: Meter 9; coupler: Ear 4)",
        "6 in all, were repeated (a dropout: 6)",
        "(“too loud”; stimulus.level: 70 dB SPL → 65 dB SPL); 100 trials ran without",
        "to 630 trials",
    ],
)
def test_the_methods_follow_the_protocol_and_the_logs(page, fact):
    assert fact in page.text.rpartition("Methods")[2]


@pytest.mark.parametrize(
    "output", ["experiments/small.yaml", "results/small/gone.jsonl", "mine.html", "taken.html"]
)
def test_a_report_replaces_nothing_else(lab, monkeypatch, output):
    monkeypatch.chdir(lab)
    Path("mine.html").write_text("<p>My notes", encoding="utf-8")
    Path("taken-files").mkdir(exist_ok=True)
    Path("taken-files/photo.jpg").write_bytes(b"mine")
    before = {path: path.read_bytes() for path in lab.rglob("*") if path.is_file()}
    with pytest.raises(api.EarbenchError):
        api.write_report("small", output=output)
    assert {path: path.read_bytes() for path in lab.rglob("*") if path.is_file()} == before


def test_one_listener_in_one_condition_replaces_a_fuller_report(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(lab, tmp_path / "copy"))
    report = api.write_report("small", where={"listener": FORMULA})
    assert len(Parsed(report.path).figures) == len(list(report.folder.glob("*.pdf"))) == 4
    assert "The data come from 1 listener (1 session;" in Parsed(report.path).text


def test_simulated_data_are_marked_everywhere_in_a_richer_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = """model:
  kind: memory-decay
  by: condition
  priors: {l: {listener_sd: learned}}
  covariates: [{column: block, affects: b}]"""
    text = SMALL.replace("model: {kind: memory-decay, by: condition}", model)
    write_experiment(text.replace("      fixed:\n", "      fixed:\n      again:\n"))
    api.simulate("small", 2)
    # The mark has to survive an export, too.
    report = api.write_report("small", api.trials("small", simulated=True))
    page = Parsed(report.path)
    assert page.figures and all("SIMULATED DATA" in figure for figure in page.figures)
    captions = re.findall("<figcaption>.*?</figcaption>", page.source, re.DOTALL)
    assert all("SIMULATED" in caption for caption in captions)
    saved = list(report.folder.glob("*.csv"))
    assert len(saved) + len(page.figures) == len(captions)
    assert all(set(pd.read_csv(path).origin) == {"simulated"} for path in saved)
    assert len(table(report.folder, "contrasts")) == 3 * 5 + 1
    assert list(table(report.folder, "spreads").parameter) == ["l"]
    assert "slopes of block on b" in page.text


def test_the_authors_data_give_their_tables(tmp_path):
    data = shared("data/anchors/trials.csv")
    report = api.write_report("perceptual-anchors", data, output=tmp_path / "paper.html")
    rows = {row[0]: row[1:] for row in Parsed(report.path).rows}
    shown = [float(cell.replace("−", "-")) for cell in rows["Group mean"]]
    table_two = [0.672, 0.579, -0.00189, -0.00783, 0.00139, 0.0281, 0.0543, 0.0829, 0.109, 0.056]
    assert shown[2:4] == pytest.approx(table_two[2:4], abs=0.001)
    assert shown[:2] + shown[4:] == pytest.approx(table_two[:2] + table_two[4:], rel=0.03)
    assert "extreme for an effect" in rows["d: decay rate"]
    assert "very strong for no effect" in rows["b: bias"]
    assert len(table(report.folder, "cells")) == 540
    easiest = pd.read_csv(data).query("abs(delta) == 1")
    expected = (easiest.response == (easiest.delta > 0)).groupby(easiest.listener).mean()
    assert list(table(report.folder, "data-quality").easiest) == pytest.approx(list(expected))


def test_a_logarithmic_axis_needs_no_mathtext():
    def parts():
        figure, ((panel,),) = style.panels(height=2)
        panel.loglog([2, 6], [1e-3, 1e3])
        yield Plot("log", "", figure)

    page = Page("real", [])
    page.add(parts())
    svg = base64.b64decode(re.search(rb'base64,([^"]+)', page.html("", ""))[1]).decode()
    assert "<!-- 5 -->" in svg
    assert "mathdefault" not in svg
