import json

import pytest
from support import earbench


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("pc m-AFC --m 3 --dprime 1", 0.6337),
        ("pc 4iax --strategy optimal --rove 1 --dprime 2", 0.7608),
        ("dprime same-different --strategy differencing --pc 0.9", 4.132),
    ],
)
def test_a_conversion_prints_a_bare_number(arguments, expected):
    result = earbench("sdt", *arguments.split())
    assert float(result.stdout) == pytest.approx(expected, abs=5e-4)
    assert not result.stderr


def test_a_score_below_chance_is_explained():
    result = earbench("sdt", "dprime", "4iax-modified", "--pc", 0.4)
    assert (result.stdout, "below chance" in result.stderr) == ("0\n", True)


def test_a_missing_strategy_is_asked_for():
    result = earbench("sdt", "pc", "abx", "--dprime", 1, ok=False)
    assert "independent, differencing" in result.stderr


def test_counts_and_hits_give_intervals():
    perfect = earbench("sdt", "counts", "yes-no", "--correct", 20, "--total", 20, "--json")
    found = json.loads(perfect.stdout)["dprime"]
    assert (found["value"], found["high"]) == (pytest.approx(2 * 1.96, abs=1e-3), None)
    counts = "--hits 40 --misses 10 --false-alarms 5 --correct-rejections 45"
    lines = earbench("sdt", "hits", "yes-no", *counts.split()).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [["d′", "2.123"], ["criterion", "0.220"]]


def test_the_papers_figures_replace_only_their_own_files(tmp_path):
    from earbench import EarbenchError
    from earbench.report import sdt_figures

    table = earbench("sdt", "paper", "-o", tmp_path).stdout.splitlines()
    assert [float(x) for x in table[23].split()] == pytest.approx(
        [2, 0.8161, 0.8176, 0.733], abs=1e-3
    )
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == [
        f"figure-{n}.{k}" for n in "12" for k in ("png", "svg")
    ]
    files[-1].write_text("my own drawing")
    with pytest.raises(EarbenchError, match=r"figure-2\.svg.*exists"):
        sdt_figures.save(tmp_path)
    assert files[-1].read_text() == "my own drawing"
