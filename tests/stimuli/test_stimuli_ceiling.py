"""No stimulus gets past the ceiling, the clip check or the calibrated range."""

import numpy as np
import pytest
import soundfile
from acoustics import RATE, output, render, through_earphone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import signal

from earbench.session.output import Unplayable

TONE = {"kind": "tone", "frequency": "1000 Hz"}
NOISE = {"kind": "noise", "low": "500 Hz", "high": "4000 Hz"}
BRIEF = {"duration": "10 ms", "ramp": "2 ms"}


def between(low, high):
    return st.integers(0, 1000).map(lambda step: low + (high - low) * step / 1000)


def section(required, **optional):
    fixed = {k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in required.items()}
    return st.fixed_dictionaries(fixed, optional=optional)


MODULATION = section({"rate": between(1, 200), "depth": between(0, 100), "phase": between(0, 360)})
KINDS = st.one_of(
    section({"kind": "tone", "frequency": st.sampled_from([500.0, 2000.0, 2003.0, 8000.0])}),
    section(
        {"kind": "harmonics", "fundamental": between(125, 250), "highest": st.integers(1, 40)},
        phases=st.sampled_from(["cosine", "random", "schroeder-negative"]),
    ),
    section({"kind": "noise", "centre": 4000.0, "bandwidth": between(5, 7000)}),
    section({"kind": "clicks", "width": between(1e-4, 5e-4)}, rate=between(200, 1000)),
    section({"kind": "file", "file": "burst.wav"}),
)
SHAPES = section(
    {"duration": between(0.03, 0.2), "ramp": between(0.002, 0.01), "level": between(68, 88)},
    am=MODULATION,
    ild=between(-12, 12),
    itd=between(-1e-3, 1e-3),
    gap=section({"duration": between(0, 0.008), "ramp": 0.001}),
)
SOUNDS = st.builds(lambda kind, shape: kind | shape, KINDS, SHAPES)
MASKING = st.one_of(st.just({}), section({"masker": SOUNDS}, after_masker=between(-0.1, 0.02)))


def quieter(keys):
    return keys | {"level": keys["level"] - 20}


def test_whatever_is_played_is_under_the_ceiling_and_unclipped(folder):
    time = np.arange(RATE // 4) / RATE
    burst = np.sin(2 * np.pi * 2000 * time) * np.where(abs(time - 0.02) < 0.002, 1, 0.02)
    soundfile.write(folder / "burst.wav", burst, RATE)
    outcomes = []

    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    @given(SOUNDS, MASKING, st.sampled_from([80, 85, 110]), st.integers(0, 99))
    def check(keys, masking, ceiling, draw):
        sound = render(**keys, **masking, draw=draw)
        try:
            codes = output(ceiling).codes(sound)
        except Unplayable:
            outcomes.append("refused")
            return
        outcomes.append("played")
        assert np.abs(codes).max() < 2**23
        for each in filter(None, [keys, masking.get("masker")]):
            assert each["level"] + abs(each.get("ild", 0)) / 2 <= ceiling + 0.05
        pressure = through_earphone(np.pad(codes, ((2000, 2000), (0, 0))))
        decay = np.exp(-1 / (0.125 * RATE))  # A sound level meter on Fast.
        meter = signal.lfilter([1 - decay], [1, -decay], pressure**2, axis=0)
        assert 10 * np.log10(meter.max() / 20e-6**2) <= ceiling + 0.1
        assert 20 * np.log10(np.abs(pressure).max() / 20e-6) <= ceiling + 3.01 + 15.1
        # Neither rescaled nor clipped: it is ten times the same sound 20 dB down.
        quiet = {"masker": quieter(masking["masker"])} if masking else {}
        tenth = output(ceiling).codes(render(**quieter(keys), **masking | quiet, draw=draw))
        assert np.abs(codes - 10 * tenth).max() <= 6

    check()
    assert min(outcomes.count("played"), outcomes.count("refused")) > 30


@pytest.mark.parametrize(
    ("keys", "level"),
    [
        (TONE, 70),
        (TONE | BRIEF, 70),
        (TONE | {"ild": "-10 dB"}, 75),
        (TONE | {"gap": {"duration": "400 ms", "ramp": "1 ms"}}, 70),
        (TONE | BRIEF | {"masker": TONE | BRIEF | {"level": 70.0}}, 76.02),
        (TONE | BRIEF | {"masker": NOISE | BRIEF | {"level": 70.0}}, 73.01),
        (TONE | BRIEF | {"masker": TONE | BRIEF | {"level": 70.0}, "after_masker": 0.0}, 70),
        (TONE | {"ear": "left", "masker": TONE | BRIEF | {"level": 70.0, "ear": "right"}}, 70),
        # At the crest of full modulation the power is 2², against a mean of 1.5.
        (TONE | {"duration": "4 s", "am": {"rate": "0.5 Hz", "depth": "100 %"}}, 74.26),
        ({"kind": "clicks"}, 70),
    ],
)
def test_the_ceiling_sits_at_the_level_that_acoustics_gives(keys, level):
    sound = render(**keys)
    assert output(level + 0.1).codes(sound).any()
    with pytest.raises(Unplayable, match="above the rig's max_level"):
        output(level - 0.1).codes(sound)


def test_a_sound_that_would_clip_in_one_ear_is_refused():
    keys = TONE | {"frequency": "8000 Hz"}  # Full scale is 99 dB SPL on the left.
    assert output(120).codes(render(**keys, level="98.99 dB SPL")).max() > 0.99 * 2**23
    assert output(120).codes(render(**keys, level="105 dB SPL", ear="right")).any()
    with pytest.raises(Unplayable, match=r"would clip, by 1\.0 dB"):
        output(120).codes(render(**keys, level="100 dB SPL"))


@pytest.mark.parametrize("bandwidth", [10.0, 200.0, 3000.0])
def test_the_quietest_draw_of_noise_warns_of_the_loudest(bandwidth):
    keys = {"kind": "noise", "centre": "2 kHz", "bandwidth": bandwidth, "duration": "0.8 s"}
    sounds = [render(**keys, draw=draw) for draw in range(40)]
    levels = [sound.level() for sound in sounds]
    with pytest.raises(Unplayable, match="unlucky draw"):
        output(max(levels)).check_other_draws(sounds[np.argmin(levels)])
    peaks = [np.abs(output().codes(sound)).max() for sound in sounds]
    just_clipping = 70 + 20 * np.log10(2**23 / max(peaks))
    mildest = render(**keys, draw=np.argmin(peaks), level=float(just_clipping))
    assert output(140).codes(mildest).any()
    with pytest.raises(Unplayable, match=r"unlucky draw.*would clip"):
        output(140).check_other_draws(mildest)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (NOISE | {"low": "100 Hz"}, "reach 100 Hz, and the left ear is calibrated from 125"),
        ({"kind": "harmonics", "fundamental": "500 Hz", "highest": 25}, "reach 12500 Hz"),
        (TONE | {"frequency": "11 kHz", "fm": {"rate": 5.0, "depth": 10.0}}, "reach 12100 Hz"),
        (TONE | {"masker": NOISE | BRIEF | {"level": 0.0, "high": "13 kHz"}}, "reach 13000 Hz"),
        ({"kind": "clicks", "width": "10 us"}, "of a sound's power lies outside"),
        (TONE | {"frequency": "12 kHz", "am": {"rate": "11 kHz", "depth": 9.0}}, "half the sample"),
        (NOISE | {"low": "30 kHz", "high": "40 kHz"}, "half the sample rate"),
    ],
)
def test_uncalibrated_and_aliased_frequencies_are_refused(keys, message):
    with pytest.raises(Unplayable, match=message):
        output().codes(render(**keys))


@pytest.mark.parametrize(("frequency", "weight"), [(125, -16.1), (1000, 0.0), (4000, 1.0)])
def test_exposure_is_a_weighted(frequency, weight):
    sound = render("tone", frequency=float(frequency), duration="2 s", ramp="0 s")
    assert 10 * np.log10(sound.exposure() / 2 / 20e-6**2) == approx(70 + weight, abs=0.1)
