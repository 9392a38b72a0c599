"""The manual's commands and examples, and those in public docstrings, run as they are written."""

import doctest
import re
import shlex
import subprocess
import sys

import pytest
from support import ROOT, earbench

import earbench as api

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A comment before a block names the file that the reader saves it as.
BLOCK = re.compile(r"(?:<!-- (\S+) -->\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def runnable(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[0] or block[1] in ("sh", "python")]


@pytest.mark.parametrize("page", [*filter(runnable, PAGES)], ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, tmp_path):
    earbench("init", tmp_path)
    for name, language, text in runnable(page):
        if name:
            assert len(text.splitlines()) < 30
            (tmp_path / name).write_text(text, encoding="utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-X", "utf8", "-c", text], cwd=tmp_path, check=True)
        else:
            for line in text.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "earbench"
                earbench(*arguments, cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', text):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


class WhereStated(doctest.OutputChecker):
    """An example that shows no output only has to run."""

    def check_output(self, want, got, optionflags):
        return not want or super().check_output(want, got, optionflags)


def test_each_public_function_has_an_example_that_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(WhereStated(), optionflags=doctest.NORMALIZE_WHITESPACE)
    for name in sorted(set(api.__all__) - {"EarbenchError"}):
        api.simulate("perceptual-anchors", 2)
        function = getattr(api, name)
        (test,) = doctest.DocTestFinder().find(function, extraglobs={"earbench": api})
        assert test.examples, name
        assert not runner.run(test).failed, name
