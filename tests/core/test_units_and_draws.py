import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from earbench.core.draws import Draws
from earbench.core.errors import EarbenchError
from earbench.core.files import check_replaceable
from earbench.core.units import Unit, parse_quantity, spoken_duration


@pytest.mark.parametrize(
    "text", ["100 ms", "100ms", "0.1 s", "0,1 s", ".1 S", "1e2 ms", "100\u00a0ms", "100000 µs"]
)
def test_spellings_of_one_duration(text):
    assert Unit("s", "100 ms").parse(text) == 0.1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("100", "no unit"),
        ("100 Hz", "wrong unit"),
        ("1,000 ms", "could mean"),
        ("nan s", "not a number"),
    ],
)
def test_doubtful_durations_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        Unit("s", "100 ms").parse(text)


@given(st.text() | st.from_regex(r"[+-−]?[\d.,e]{0,80} ?(ms|kHz|dB SPL|%|)", fullmatch=True))
def test_any_text_is_a_finite_quantity_or_a_value_error(text):
    try:
        value, _ = parse_quantity(text)
    except ValueError as error:
        assert str(error).startswith("'")
    else:
        assert abs(value) < float("inf")


def test_durations_are_spoken_in_round_terms():
    assert list(map(spoken_duration, [45, 720, 7500])) == ["45 s", "12 min", "2 h 05 min"]


def test_draws_are_uniform_and_keep_their_values():
    draws = Draws(1, "P01")
    assert stats.kstest([draws.uniform(n) for n in range(5000)], "uniform").pvalue > 0.01
    # From `printf '1\0P01\0003' | b2sum -l 64`. A study under way depends on it.
    assert draws.within(3).uniform() == (0xA6FCD97A5C46C500 >> 11) / 2**53


def test_an_output_replaces_only_its_own_kind(tmp_path):
    (tmp_path / "old.csv").write_text("listener,block\n", encoding="utf-8")
    check_replaceable(tmp_path / "old.csv", b"listener,block")
    for path in (tmp_path / "old.csv", tmp_path):
        with pytest.raises(EarbenchError):
            check_replaceable(path, b"RIFF")
