import hashlib

import numpy as np
import pytest
import soundfile
from acoustics import (
    RATE,
    between,
    experiment,
    heard,
    output,
    partial,
    partial_level,
    render,
    right_ear_lead,
    spl,
)
from pytest import approx

from earbench import EarbenchError
from earbench.design.frozen import check_unchanged, freeze
from earbench.session.preflight import check_playable
from earbench.store.study import Study

WORD = "{kind: file, file: word.wav, ramp: 10 ms, level: 60 dB SPL}"


def sines(rate, *frequencies):
    time = np.arange(rate // 2) / rate
    return sum(0.1 * np.sin(2 * np.pi * frequency * time) for frequency in frequencies)


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [("a.wav", 44100, "PCM_16"), ("é b.FLAC", 48000, "PCM_24"), ("c.wav", 16000, "FLOAT")],
)
def test_a_file_keeps_its_pitch_length_phase_and_spectrum(folder, name, rate, subtype):
    soundfile.write(folder / name, sines(rate, 500, 2000, 7000), rate, subtype)
    pressure = heard("file", file=name, duration=None)
    assert len(pressure) == RATE // 2
    assert spl(between(pressure, 0.02, 0.48)) == approx([70, 70], abs=0.1)
    for hertz in 500, 2000, 7000:
        assert partial_level(pressure, hertz) == approx(70 - 10 * np.log10(3), abs=0.1)
        assert np.angle(partial(pressure, hertz)) == approx(0, abs=1e-3)
    assert partial_level(pressure, 16000 - 7000).max() < -20  # Where an image would be.


def test_what_the_rig_cannot_play_does_not_alias(folder):
    soundfile.write(folder / "a.wav", sines(96000, 1000, 2000, 3000, 4000, 40000), 96000, "FLOAT")
    assert partial_level(heard("file", file="a.wav"), RATE - 40000).max() < -30


def test_a_mono_file_goes_to_the_named_ear_and_takes_an_itd(folder):
    soundfile.write(folder / "a.wav", sines(48000, 500, 900), 48000)
    for ear, sounding in ("left", [1, 0]), ("right", [0, 1]), ("both", [1, 1]):
        assert list(output().codes(render("file", file="a.wav", ear=ear)).any(axis=0)) == sounding
    pressure = heard("file", file="stimuli\\a.wav", itd="15 us")
    assert right_ear_lead(pressure, 300, 1100) == approx(15e-6, abs=0.05e-6)


def test_a_stereo_file_keeps_its_ears_and_their_difference(folder):
    soundfile.write(folder / "a.wav", np.c_[sines(RATE, 500) / 10, sines(RATE, 3000)], RATE)
    pressure = heard("file", file="a.wav")
    assert partial_level(pressure, 500)[0] == approx(50, abs=0.1)
    assert partial_level(pressure, 3000)[1] == approx(70, abs=0.1)


def test_a_part_of_a_file_has_the_level(folder):
    soundfile.write(folder / "a.wav", np.r_[sines(RATE, 500), sines(RATE, 3000) / 10], RATE)
    pressure = heard("file", file="a.wav", start="0.6 s", duration=None)
    assert len(pressure) == 0.4 * RATE
    assert partial_level(pressure, 3000) == approx(70, abs=0.1)


def test_a_study_refuses_a_changed_file_and_a_session_keeps_the_one_it_read(folder):
    soundfile.write(folder / "word.wav", sines(RATE, 500), RATE)
    masked = f"{{kind: clicks, duration: 1 s, level: 50 dB SPL, masker: {WORD}}}"
    loaded, study = experiment(masked), Study("study", "real")
    freeze(study, loaded)
    digest = hashlib.sha256((folder / "word.wav").read_bytes()).hexdigest()
    assert study.protocol().versions[0].files == {"stimuli/word.wav": digest}

    def samples():
        stimulus = loaded.conditions[0].stimulus.with_values({"masker.level": 50.0})
        return stimulus.render(RATE, np.random.RandomState(0)).samples()

    before = samples()
    soundfile.write(folder / "word.wav", sines(RATE, 600), RATE)
    assert np.array_equal(samples(), before)
    with pytest.raises(EarbenchError, match=r"stimuli/word\.wav: its contents have changed"):
        check_unchanged(study, experiment(masked))


@pytest.mark.parametrize(
    ("samples", "change", "message"),
    [
        (sines(RATE, 500), ("word.wav", "wrod.wav"), "stimulus.file.*Did you mean 'word.wav'"),
        (sines(RATE, 500), ("word.wav", "../word.wav"), "has to be in stimuli/"),
        (sines(RATE, 500), ("word.wav", "[a.wav, b.wav]"), "one sound file"),
        (sines(RATE, 500), ("}", ", duration: 1 s}"), "stimulus.duration.*only 0.5 s"),
        (sines(RATE, 500), ("}", ", start: 1 s}"), "stimulus.start.*lasts 0.5 s"),
        (sines(RATE, 500), ("10 ms", "300 ms"), "two ramps are longer"),
        (np.zeros((999, 2)), ("}", ", ear: left}"), "stereo file needs both ears"),
        (np.zeros((999, 3)), (), "3 channels"),
        (np.zeros(0), (), "lasts 0 s"),
        (np.zeros(999), (), "silent"),
        (np.full(999, np.nan), (), "damaged"),
        (sines(RATE, 60, 1000), (), "50% of a sound's power lies outside"),
        (b"RIFF, and then no sound", (), "cannot be read as WAV or FLAC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_message(folder, samples, change, message):
    if isinstance(samples, bytes):
        (folder / "word.wav").write_bytes(samples)
    else:
        soundfile.write(folder / "word.wav", samples, RATE, "FLOAT")
    with pytest.raises(EarbenchError, match=message):
        check_playable(experiment(WORD.replace(*change) if change else WORD), output())


@pytest.mark.parametrize("name", ["word.wav", "word.flac"])
def test_a_file_that_was_copied_in_part_is_refused(folder, name):
    soundfile.write(folder / name, sines(RATE, 500, 1234), RATE)
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(EarbenchError, match="damaged"):
        check_playable(experiment(WORD.replace("word.wav", name)), output())
