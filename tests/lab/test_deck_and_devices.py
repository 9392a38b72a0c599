"""The audio callback's logic and the choice of device, for host APIs that the booth lacks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earbench import EarbenchError
from earbench.lab.deck import Deck, LatenessDetector
from earbench.lab.devices import OutputDevice, choose_output
from earbench.lab.messages import Finished, Play, Started

RATE = 48000


def run_deck(codes, at, periods, outputs=(1, 2), before=lambda deck, index: None, dropouts=()):
    reports, blocks, frames = [], [], 0
    deck = Deck(RATE, outputs, tail=0.01, report=reports.append)
    deck.load(Play(codes.copy(), at))
    for index, period in enumerate(periods):
        before(deck, index)
        blocks.append(np.zeros((period, max(outputs), 3), np.uint8))
        deck.fill(blocks[-1], frames / RATE, index in dropouts)
        frames += period
    played = np.concatenate(blocks).astype(int) @ [1, 2**8, 2**16]
    return played - (played >= 2**23) * 2**24, reports


@given(
    st.integers(0, 900),
    st.lists(st.integers(1, 700), max_size=8),
    st.sampled_from([(1, 2), (4, 3)]),
)
def test_a_buffer_comes_out_whole_on_time_and_in_its_own_channels(start, periods, outputs):
    codes = np.random.default_rng(0).integers(-(2**23), 2**23, (1000, 2), dtype=np.int32)
    played, reports = run_deck(codes, start / RATE, [*periods, *[512] * 7], outputs)
    expected = np.zeros_like(played)
    expected[start : start + 1000, [outputs[0] - 1, outputs[1] - 1]] = codes
    assert np.array_equal(played, expected)
    assert reports == [Started(pytest.approx(start / RATE)), Finished(dropout=False)]


def test_a_hush_fades_within_10_ms():
    codes = np.full((RATE, 2), 10**6, np.int32)
    played, reports = run_deck(
        codes, 0, [128] * 20, before=lambda d, index: index == 3 and d.hush()
    )
    assert played[383, 0] == 10**6 and not played[384 + 480 :].any()
    assert np.abs(np.diff(played[:, 0])).max() < 10**6 * np.pi / 2 / 479
    assert reports[-1] == Finished(dropout=False, cut_short=True)


@pytest.mark.parametrize(("period", "counts"), [(1, False), (3, True), (6, True), (12, False)])
def test_a_dropout_counts_only_if_it_can_have_hit_the_buffer(period, counts):
    codes = np.ones((1000, 2), np.int32)
    _, reports = run_deck(codes, 520 / RATE, [256] * 14, dropouts={period})
    assert reports[-1].dropout == counts


@pytest.mark.parametrize("drift", [-2e-4, 0, 2e-4])
def test_late_callbacks_are_told_from_jitter_and_drift(drift):
    count, period = 30_000, 0.02  # Ten minutes.
    times = np.arange(count) * period * (1 + drift) + np.random.default_rng(1).uniform(
        0, 0.008, count
    )
    times[9_000:] += 0.03
    times[20_000:] += 0.5
    detector = LatenessDetector(RATE)
    assert [n for n, now in enumerate(times) if detector.is_late(now, 960)] == [9_000, 20_000]


OUTPUTS = [
    OutputDevice(name, host_api, 2, RATE, index)
    for index, (name, host_api) in enumerate(
        [
            ("Speakers (Realtek Audio)", "Windows WASAPI"),
            ("Headphones (Scarlett 2i2 4th Ge", "MME"),
            ("Headphones (Scarlett 2i2 4th Gen)", "Windows DirectSound"),
            ("Headphones (Scarlett 2i2 4th Gen)", "Windows WASAPI"),
            ("pulse", "ALSA"),
            ("USB: Audio (hw:1,0)", "ALSA"),
            ("DAC", "Core Audio"),
            ("DAC", "Core Audio"),
        ]
    )
]


@pytest.mark.parametrize("index", [3, 5])
def test_an_exact_path_is_chosen_by_name_wherever_it_is_listed(index):
    wanted = OUTPUTS[index]
    assert choose_output(OUTPUTS[::-1], wanted.name, wanted.host_api) == wanted


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (1, r"may resample.*Use 'Headphones \(Scarlett 2i2 4th Gen\)' on 'Windows WASAPI'\. "),
        (2, r"may resample.*Use 'Headphones \(Scarlett 2i2 4th Gen\)' on 'Windows WASAPI'\. "),
        (4, r"may resample.*\(hw:1,0\)"),
        (6, "2 outputs are called"),
    ],
)
def test_a_doubtful_path_is_refused_and_the_right_one_named(index, message):
    with pytest.raises(EarbenchError, match=message):
        choose_output(OUTPUTS, OUTPUTS[index].name, OUTPUTS[index].host_api)


def test_an_unplugged_card_does_not_hand_over_to_the_speakers():
    with pytest.raises(EarbenchError, match="there is no output"):
        choose_output(OUTPUTS[:1], OUTPUTS[3].name, OUTPUTS[3].host_api)
