"""Experiment files: the paper's protocol, files as people save them, and mistakes."""

import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from labs import SHORT, plan_of, run_scripted, variant
from scipy import stats
from support import earbench

from earbench import EarbenchError, load_experiment
from earbench.design.factors import balanced_orders

TEXT = SHORT.read_text(encoding="utf-8")


def test_the_bundled_protocol_is_the_papers():
    experiment = load_experiment("perceptual-anchors")
    for slot, first in ((1, "fixed"), (2, "roved"), (3, "fixed")):
        trials = run_scripted(experiment, f"P{slot}", slot)
        blocks = [trials[start : start + 90] for start in range(0, 2160, 90)]
        assert len(trials) == 2160
        for number, block in enumerate(blocks, 1):
            assert {trial["block"] for trial in block} == {number}
            assert Counter(t["delta"] for t in block) == {n / 4: 10 for n in range(-4, 5)}
            assert (block[0]["levels"]["condition"] == first) == (number <= 12)
        for half in (blocks[:12], blocks[12:]):
            assert Counter(block[0]["levels"]["isi"] for block in half) == {2: 4, 5: 4, 10: 4}
    by_condition = {"fixed": [], "roved": []}
    for trial in trials:
        first, second = (interval["frequency"] for interval in trial["intervals"])
        assert second == pytest.approx(first * 2 ** (trial["delta"] / 12), rel=1e-12)
        assert trial["answer"] == (None if first == second else 1 + (second > first))
        by_condition[trial["levels"]["condition"]].append(first)
    assert set(by_condition["fixed"]) == {1131.37}
    octaves = [math.log2(frequency / 400) / 3 for frequency in by_condition["roved"]]
    assert stats.kstest(octaves, "uniform").pvalue > 0.01


def test_plan_gives_the_size_and_the_level(tmp_path):
    output = earbench("plan", "perceptual-anchors", cwd=tmp_path).stdout
    # 2,160 × (5.67 s of silence + 0.2 s of tones + 0.7 s to answer + 2 s) + 24 breaks of 30 s
    for fact in ("24 blocks, 2,160 trials", "5 h 20 min", "70.0 dB SPL", "377 to 3391 Hz"):
        assert fact in output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6])
def test_counterbalancing_evens_out_places_and_neighbours(count):
    rows = balanced_orders(count)
    places = Counter(entry for row in rows for entry in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (count * (count - 1), 1)


SAVED = {
    "bom and crlf": ("\ufeff" + TEXT.replace("\n", "\r\n")).encode(),
    "utf-16": TEXT.encode("utf-16"),
    "units": TEXT.replace("100 ms", "0,1 s")
    .replace("20 ms", "20ms")
    .replace("1131.37 Hz", "1.13137 kHz")
    .encode(),
    "case": TEXT.replace("kind: tone", "Kind: Tone")
    .replace("timing:", "Timing:")
    .replace("dB SPL", "DB spl")
    .replace("counterbalanced", "Counterbalanced")
    .encode(),
    "spaces": (
        "# A title\n---\n\n"
        + TEXT.replace("\n", "  \n\n").replace("after_response", "after response")
    ).encode(),
    "empty level": TEXT.replace("fixed: {}", "fixed:").encode(),
    "nested change": TEXT.replace(
        "stimulus.frequency:", "stimulus:\n          frequency:"
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_trials(tmp_path, form):
    path = tmp_path / "données de l'été" / "étude.yaml"
    path.parent.mkdir()
    path.write_bytes(SAVED[form])
    saved, clean = load_experiment(path), load_experiment(SHORT)
    assert saved.conditions == clean.conditions
    assert plan_of(run_scripted(saved)) == plan_of(run_scripted(clean))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "duration:",
            "duraton:",
            "line 7, stimulus.duraton: unknown key. Did you mean 'duration'?",
        ),
        ("100 ms", "100", "line 7, stimulus.duration: '100' has no unit. Write it like '100 ms'."),
        ("kind: tone", "kind: tones", "line 5, stimulus.kind: there is no kind 'tones'"),
        ("20 ms", "60 ms", "line 8, stimulus.ramp"),
        ("seed: 1", "seed: 1\nSeed: 2", "line 3: 'Seed' is already given on line 2"),
        ("3200 Hz", "3200", "line 25, stimulus.frequency: '3200' has no unit"),
        ("[400 Hz, 3200 Hz]", "[3200 Hz, 400 Hz]", "Swap its ends"),
        ("log_uniform", "loguniform", "Did you mean 'log_uniform'?"),
        ("0.5 s]", "0.5]", "line 29, timing.isi: '0.5' has no unit"),
        ("0.5 s]", "300 ms]", "listed twice"),
        ("0.5 s]", "5 min]", "a trial lasts over 120 s"),
        ("sets: timing.isi", "sets: timeing.isi", "Did you mean 'timing'?"),
        ("[-1, 0, 1]", "[-0,5, 0, 1]", "line 15: '-0,5' could be one number or two"),
        ("0.3 s}", "0,3 s}", "'0,3 s' could be one number or two"),
        ("[-1, 0, 1]", "[0.5, 1]", "one key would always be right"),
        ("repeats: 1", "repeats: 1000000000", "over 100,000 trials"),
        ("blocks_per_cell: 1", "blocks_per_cell: 1000000000", "5,000 blocks"),
        ("parameter: frequency", "parameter: frequncy", "Did you mean 'frequency'?"),
        ("parameter: frequency", "parameter: level", "vary.unit"),
        ("by: condition", "by: conditon", "model.by"),
        ("  isi:", "  delta:", "Rename the factor"),
        ("  ramp", "\tramp", "line 8: this is not valid YAML"),
        ("title:", "My experiment\ntitle:", "not valid YAML"),
        ("  level: 70 dB SPL", "  level:", "stimulus.level: this key has no value"),
    ],
)
def test_a_mistake_is_placed_and_explained(tmp_path, old, new, expected):
    path = variant(tmp_path, {old: new})
    with pytest.raises(EarbenchError) as raised:
        load_experiment(path)
    assert str(raised.value).startswith(str(path))
    assert expected in str(raised.value)


def test_files_past_the_limits_are_refused(tmp_path):
    laughs = "a0: &a0 [x, x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(15)
    )
    for text in (laughs, "a: &a [*a]", "a: " + "[" * 5000, "#" * 300_000, ""):
        (tmp_path / "big.yaml").write_text(text, encoding="utf-8")
        with pytest.raises(EarbenchError, match=r"big\.yaml"):
            load_experiment(tmp_path / "big.yaml")


VALUES = [
    "",
    "[]",
    "{}",
    "0",
    "-1",
    "1e99 s",
    "0 Hz",
    "yes",
    "[[1]]",
    "{a: b}",
    "{kind: tone}",
    "*x",
    "!!set {}",
    '"\\ud800"',
    "{uniform: [1, [2]]}",
    "{log_uniform: [0 s, 1 s]}",
]


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_edit_gives_an_experiment_that_runs_or_one_clear_error(tmp_path, data):
    lines = TEXT.splitlines()
    index = data.draw(st.integers(0, len(lines) - 1))
    line = lines[index]
    cut = data.draw(st.integers(0, len(line)))
    lines[index] = data.draw(
        st.sampled_from(["", line[:cut], line[1:], line[:cut] + line[cut + 1 :]])
        | st.sampled_from(VALUES).map(lambda value: f"{line.partition(':')[0]}: {value}")
        | st.text(max_size=3).map(lambda text: line[:cut] + text + line[cut:])
    )
    path = tmp_path / "edited.yaml"
    path.write_text("\n".join(lines), encoding="utf-8")
    try:
        experiment = load_experiment(path)
    except EarbenchError as error:
        assert error.file == path
    else:
        assert len(run_scripted(experiment)) == experiment.expected_trials
