"""Each stimulus as it reaches the ear: through the 24-bit codes and an uneven earphone."""

import numpy as np
import pytest
from acoustics import (
    RATE,
    between,
    heard,
    output,
    partial,
    partial_level,
    render,
    right_ear_lead,
    spectrum_level,
    spl,
    stimulus,
    through_earphone,
)
from pytest import approx
from scipy import signal, special

TONE = {"kind": "tone", "frequency": "1000 Hz"}
COMPLEX = {"kind": "harmonics", "fundamental": "200 Hz", "highest": 30}
NOISE = {"kind": "noise", "low": "200 Hz", "high": "8000 Hz"}
CLICKS = {"kind": "clicks", "rate": "100 Hz"}


def plateau(pressure):
    return pressure[882:-882]


def test_a_tone_has_its_exact_samples_and_ramps_with_digital_silence_around_it():
    sound = render(**TONE, duration="100 ms").delayed(1000)
    codes = output().codes(sound + render(**TONE, level="off"))
    rise = 0.5 - 0.5 * np.cos(np.pi * np.arange(882) / 882)
    gate = np.concatenate([rise, np.ones(4410 - 2 * 882), rise[::-1]])
    sine = np.sin(2 * np.pi * 1000 * np.arange(4410) / RATE)
    expected = np.outer(gate * sine, 2**23 * 10 ** ((70 - np.array([107, 111])) / 20))
    assert sound.length == 5410
    assert np.abs(codes[1000:5410] - expected).max() <= 0.5001
    assert not codes[:1000].any() and not codes[5410:].any()


@pytest.mark.parametrize(
    "keys",
    [
        TONE,
        TONE | {"frequency": "4 kHz", "fm": {"rate": "10 Hz", "depth": "30 %"}},
        TONE | {"am": {"rate": "50 Hz", "depth": "100 %"}},
        COMPLEX,
        COMPLEX | {"phases": "random", "itd": "310 us"},
        NOISE,
        NOISE | {"spectrum": "pink"},
        NOISE | {"notch": {"centre": "2 kHz", "width": "1600 Hz"}},
        NOISE | {"am": {"rate": "50 Hz", "depth": "100 %"}},
        {"kind": "noise", "centre": "4 kHz", "bandwidth": "500 Hz", "frozen": "yes"},
    ],
)
def test_the_level_is_right_in_both_ears(keys):
    assert spl(plateau(heard(**keys, duration="1.04 s"))) == approx([70, 70], abs=0.1)


def test_each_harmonic_has_its_level_and_no_other_is_there():
    pressure = plateau(heard(**COMPLEX, lowest=3, level=None, component_level="55 dB SPL"))
    levels = np.array([partial_level(pressure, 200 * number) for number in range(1, 36)])
    assert levels[2:30] == approx(55, abs=0.1)
    assert levels[:2].max() < -20 and levels[30:].max() < -20


@pytest.mark.parametrize(
    ("phases", "degrees"),
    [
        ("sine", [0, 0, 0, 0]),
        ("cosine", [90, 90, 90, 90]),
        ("alternating", [90, 0, 90, 0]),
        ("schroeder-positive", [270, 540, 900, 1350]),  # 180° × n(n + 1) / 4
        ("schroeder-negative", [-270, -540, -900, -1350]),
    ],
)
def test_harmonics_have_their_phases(phases, degrees):
    pressure = heard(**COMPLEX | {"lowest": 2, "highest": 5, "phases": phases})
    found = np.array([partial(pressure, 200 * number) for number in range(2, 6)])
    assert np.angle(found.T * np.exp(-1j * np.radians(degrees))) == approx(0, abs=1e-3)


def long_noise(**keys):
    return heard(**NOISE | keys, duration="12 s", level=None, spectrum_level="30 dB SPL")


def test_white_noise_is_flat_at_its_spectrum_level_with_a_deep_notch():
    pressure = long_noise(notch={"centre": "3 kHz", "width": "800 Hz"})
    assert spl(pressure) == approx(30 + 10 * np.log10(7000), abs=0.1)
    for band in (250, 2550), (3450, 5500), (5500, 7950):
        assert spectrum_level(pressure, *band) == approx(30, abs=0.1)
    for band in (20, 150), (2650, 3350), (8050, 20000):
        assert spectrum_level(pressure, *band).max() < 30 - 60


def test_pink_noise_has_the_same_power_in_each_octave():
    pressure = long_noise(spectrum="pink", low="1 kHz")
    for low in 1000, 2000, 4000:
        octave = spectrum_level(pressure, low, 2 * low) + 10 * np.log10(low)
        assert octave == approx(30 + 10 * np.log10(1000 * np.log(2)), abs=0.1)


def test_fresh_noise_differs_in_all_but_its_energy_and_frozen_noise_stays():
    narrow = {"kind": "noise", "centre": "1 kHz", "bandwidth": "50 Hz"}
    first, second = (render(**narrow, draw=draw).samples() for draw in (1, 2))
    assert abs(np.corrcoef(first[:, 0], second[:, 0])[0, 1]) < 0.5
    assert spl(first) == approx(spl(second), abs=1e-6)
    frozen = [render(**narrow, draw=draw, frozen="yes").samples() for draw in (1, 2)]
    assert np.array_equal(*frozen)
    assert not np.allclose(frozen[0], render(**narrow, frozen="yes", seed="5").samples())


def test_noise_is_its_seeds_white_samples_between_its_edges():
    """Stored studies are rendered again from their seeds, so this recipe must never change."""
    spectrum = np.fft.rfft(np.random.RandomState(7).standard_normal(49152))
    hertz = np.fft.rfftfreq(49152, 1 / RATE)
    expected = np.fft.irfft(spectrum * ((hertz >= 200) & (hertz <= 8000)))[2205:][:22050]
    expected *= 20e-6 * 10 ** (70 / 20) / np.sqrt(np.mean(expected**2))
    assert render(**NOISE, ramp="0 ms", draw=7).samples()[:, 0] == approx(expected, abs=1e-12)


@pytest.mark.parametrize(("rate", "depth"), [(20, 100), (20, 3), (700, 50)])
def test_am_sidebands_give_the_depth(rate, depth):
    pressure = plateau(heard(**TONE, am={"rate": f"{rate} Hz", "depth": f"{depth} %"}))
    for sideband in 1000 - rate, 1000 + rate:
        relative = partial_level(pressure, sideband) - partial_level(pressure, 1000)
        assert relative == approx(20 * np.log10(depth / 200), abs=0.02)


def test_the_envelope_of_modulated_noise_has_the_depth():
    am = {"rate": "16 Hz", "depth": "40 %"}
    envelope = np.abs(signal.hilbert(plateau(heard(**NOISE, duration="4 s", am=am)), axis=0))
    depth = np.sqrt(2) * np.abs(partial(envelope, 16)) / envelope.mean(axis=0)
    assert depth == approx(0.4, abs=0.01)


def test_noise_filtered_after_modulation_has_no_sidebands_and_nearly_all_its_depth():
    keys = {"low": "1 kHz", "duration": "4 s", "am": {"rate": "350 Hz", "depth": "50 %"}}
    plain, cut = (plateau(heard(**NOISE | keys, filter_after_am=yes)) for yes in (False, True))
    assert spl(cut) == approx(70, abs=0.1)
    assert (spectrum_level(cut, 700, 950) < spectrum_level(plain, 700, 950) - 50).all()
    # The power's component at the rate is 2m / (1 + m²/2) of its mean, less the band's edges.
    depth = np.sqrt(2) * np.abs(partial(cut**2, 350)) / np.mean(cut**2, axis=0)
    assert depth == approx(1 / 1.125 * (1 - 350 / 7000), abs=0.03)


@pytest.mark.parametrize("carrier", [TONE, NOISE, NOISE | {"filter_after_am": True}])
@pytest.mark.parametrize("phase", ["0 deg", "90 deg", "200 deg"])
def test_modulation_adds_no_energy_even_over_part_of_a_cycle(carrier, phase):
    am = {"rate": "2.7 Hz", "depth": "100 %", "phase": phase}
    assert spl(heard(**carrier, am=am)) == approx(spl(heard(**carrier)), abs=0.01)


def test_fm_has_its_bessel_sidebands():
    pressure = plateau(heard(**TONE, fm={"rate": "50 Hz", "depth": "10 %"}))
    for order in range(-4, 5):
        expected = 70 + 20 * np.log10(abs(special.jv(order, 100 / 50)))
        assert partial_level(pressure, 1000 + 50 * order) == approx(expected, abs=0.1)


def test_fm_across_an_uneven_earphone_makes_no_am():
    pressure = heard(**TONE | {"frequency": "4 kHz"}, fm={"rate": "5 Hz", "depth": "20 %"})
    envelope = np.abs(signal.hilbert(pressure, axis=0))[2000:-2000]
    assert np.ptp(20 * np.log10(envelope), axis=0).max() < 0.05


def test_a_gap_is_digital_silence_and_leaves_the_rest_alone():
    def codes(gap):
        return output().codes(render(**NOISE, gap={"duration": gap, "ramp": "1 ms", "at": "0.2 s"}))

    whole, gapped = output().codes(render(**NOISE)), codes("6 ms")
    assert np.array_equal(codes("0 ms"), whole)
    assert not between(gapped, 0.1976, 0.2024).any()
    for stretch in (0, 0.1964), (0.2036, 0.5):
        assert np.array_equal(between(gapped, *stretch), between(whole, *stretch))
    gain = gapped[:, 0] / np.where(whole[:, 0], whole[:, 0], np.nan)
    assert np.nansum(1 - gain) / RATE == approx(0.006, abs=1e-6)
    assert np.sum(gain < 0.5) / RATE == approx(0.006, abs=1 / RATE)


@pytest.mark.parametrize("width", [80e-6, 250e-6])
def test_a_click_has_the_spectrum_of_its_rectangle(width):
    pressure = heard("clicks", duration="50 ms", ramp=None, width=width)
    height = np.sqrt(2) * 20e-6 * 10 ** (70 / 20)
    for hertz in 300, 700, 1500, 3000, 6000:
        found = np.exp(-2j * np.pi * hertz * np.arange(2205) / RATE) @ pressure / RATE
        expected = height * width * np.sinc(hertz * width)
        assert 20 * np.log10(np.abs(found / expected)) == approx(0, abs=0.1)
    assert pressure.max() > 3 * -pressure.min()


def test_a_click_train_does_not_jitter():
    pressure = plateau(heard("clicks", rate="130 Hz", polarity="alternating", duration="1 s"))
    lines = np.array([partial_level(pressure, 65 * number) for number in range(20, 80)])
    height = np.sqrt(2) * 10 ** (70 / 20)
    expected = np.sqrt(2) * height * 130 * 100e-6 * np.sinc(65 * np.arange(21, 80, 2) * 100e-6)
    assert lines[1::2, 0] == approx(20 * np.log10(expected), abs=0.1)
    assert lines[::2].max() < lines[1::2].min() - 60


@pytest.mark.parametrize("keys", [TONE | {"frequency": "500 Hz"}, COMPLEX, NOISE, CLICKS])
@pytest.mark.parametrize("itd", [3e-6, -37e-6, 400e-6])
def test_an_itd_is_finer_than_a_sample_and_brings_no_ild(keys, itd):
    pressure = heard(**keys, itd=itd)
    assert right_ear_lead(pressure, 300, 1100) == approx(itd, abs=0.05e-6)
    assert np.diff(spl(pressure) - spl(heard(**keys))) == approx(0, abs=0.01)


def test_a_whole_itd_delays_the_ramps_and_an_ongoing_one_does_not():
    whole = render(**NOISE, itd=-100 / RATE).samples()
    assert whole[100:, 1] == approx(whole[:-100, 0], abs=1e-9)
    assert not whole[:100, 1].any() and not whole[-100:, 0].any()
    ongoing = render(**TONE, itd="0.5 ms", itd_type="ongoing").samples()
    assert ongoing[:, 0] == approx(-ongoing[:, 1], abs=1e-7)  # Half a period.


@pytest.mark.parametrize("keys", [TONE, COMPLEX, NOISE, CLICKS])
def test_an_ild_is_split_between_the_ears_and_one_ear_leaves_the_other_silent(keys):
    change = spl(heard(**keys, ild="7 dB")) - spl(heard(**keys))
    assert change == approx([-3.5, 3.5], abs=0.01)
    for ear, sounding in ("left", [True, False]), ("right", [False, True]):
        assert list(output().codes(render(**keys, ear=ear)).any(axis=0)) == sounding


MASKER = NOISE | {"duration": "400 ms", "ramp": "10 ms", "level": "60 dB SPL"}


def test_a_signal_is_centred_in_its_masker_and_changes_nothing_of_it():
    keys = TONE | {"duration": "200 ms", "masker": MASKER}
    alone, both = (output().codes(render(**keys, level=level)) for level in ("off", "40 dB SPL"))
    added = both - alone
    assert spl(between(through_earphone(alone), 0.01, 0.39)) == approx(60, abs=0.1)
    assert spl(between(through_earphone(added), 0.12, 0.28)) == approx(40, abs=0.1)
    assert not between(added, 0, 0.1).any() and not between(added, 0.3, 0.4).any()


@pytest.mark.parametrize("level", ["50 dB SPL", "off"])
def test_a_forward_masker_is_followed_by_its_silence_and_then_the_signal(level):
    keys = TONE | {"duration": "20 ms", "ramp": "5 ms", "level": level, "after_masker": "30 ms"}
    keys |= {"masker": MASKER | {"ear": "left"}, "ear": "right"}
    codes = output().codes(render(**keys))
    assert len(codes) == 0.45 * RATE == approx(stimulus(**keys).total_duration * RATE)
    assert not between(codes, 0.4, 0.45)[:, 0].any() and not between(codes, 0, 0.43)[:, 1].any()
    assert between(codes, 0.43, 0.45).any() == (level != "off")
