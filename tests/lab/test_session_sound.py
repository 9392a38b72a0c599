"""What reaches the card in a real session, measured on the booth's recording."""

import csv
import io
import time

import numpy as np
import pytest
import soundfile
from booth import EXAMPLES, VirtualBooth, in_booth, logged, make_lab
from labs import RIG, Scripted, enrolled_log
from recording import bursts, db_spl, measure_tone
from support import ROOT, earbench

from earbench import load_experiment, render
from earbench.design.frozen import freeze
from earbench.session.loop import run_session
from earbench.session.progress import Progress
from earbench.store.study import Study

pytestmark = in_booth


def exported(lab, experiment):
    return list(csv.DictReader(io.StringIO(earbench("export", experiment, cwd=lab).stdout)))


def answered_bursts(recording, log):
    """Without the presentations that a busy machine's dropouts have voided."""
    found, rate = bursts(recording)
    events = [event for event in logged(log, "trial", "void") for _ in event["intervals"]]
    pairs = zip(found, events, strict=True)  # No other burst: all else is digital zero.
    return [burst for burst, event in pairs if event["event"] == "trial"], rate


def check_anchor_trials(recording, log, rows):
    found, rate = answered_bursts(recording, log)
    tones = [measure_tone(burst, rate) for burst in found]
    for row, first, second in zip(rows, tones[::2], tones[1::2], strict=True):
        soa = round((float(row["isi"]) + 0.1) * 44100)
        assert second.onset - first.onset == pytest.approx(soa, abs=0.01)
        frequencies = float(row["reference"]) * 2 ** (np.array([0, float(row["delta"])]) / 12)
        for tone, frequency in zip((first, second), frequencies, strict=True):
            assert (tone.length, tone.rise, tone.fall) == pytest.approx((4410, 882, 882), abs=0.01)
            assert abs(1200 * np.log2(tone.frequency / frequency)) < 0.1
            assert db_spl(tone, EXAMPLES / "readings.csv") == pytest.approx([70, 70], abs=0.05)
            assert tone.worst_residual < 0.6  # Rounding alone: no dither, click or cut.
    return found


def test_the_examples_play_exactly_what_is_logged(tmp_path):
    lab, recording = make_lab(tmp_path), tmp_path / "booth.wav"
    keys = ["1", "2", "KP_1", "KP_2", "KP_End", "KP_Down"] * 2
    with VirtualBooth(lab, record=recording) as booth:
        run = booth.start("run", "short-anchors.yaml", "P01", *RIG, "--new")
        for key in keys:
            booth.answer(key)
        assert "has finished" in booth.leave(run)
    rows = exported(lab, "short-anchors")
    assert [row["response"] for row in rows] == ["1", "2"] * 6
    assert {row["feedback"] for row in rows if row["delta"] == "0.0"} == {"wrong"}
    assert len({row["reference"] for row in rows}) == 7  # One fixed tone, six roved.
    found = check_anchor_trials(recording, lab / "results/short-anchors/P01.jsonl", rows)

    last = rows[-1]
    place = ("--block", last["block"], "--trial", last["trial"])
    result = earbench("render", "short-anchors", "P01", *place, "-o", "trial.wav", cwd=lab)
    assert "checksum matches" in result.stdout
    assert soundfile.info(lab / "trial.wav").subtype == "PCM_24"
    rendered, _ = bursts(lab / "trial.wav")
    for own, heard in zip(rendered, found[-2:], strict=True):
        assert np.array_equal(own.samples, heard.samples)


def test_a_ten_second_trial_of_the_papers_protocol(tmp_path):
    lab, recording = make_lab(tmp_path), tmp_path / "booth.wav"
    protocol = load_experiment(ROOT / "experiments" / "perceptual-anchors.yaml")
    ids = (f"P{number}" for number in range(100))
    listener = next(each for each in ids if protocol.block_order(each, 1)[0]["isi"] == 10)
    thresholds = ("--left", "5,5,0,0,10,15", "--right", "0,5,5,0,5,10")
    earbench("screen", "perceptual-anchors", listener, *thresholds, cwd=lab)
    with VirtualBooth(lab, record=recording) as booth:
        run = booth.start("run", "perceptual-anchors", listener, *RIG, "--new")
        booth.answer("1")
        booth.press("Escape")
        run.finish()
    (row,) = exported(lab, "perceptual-anchors")
    assert row["isi"] == "10.0"
    check_anchor_trials(recording, lab / f"results/perceptual-anchors/{listener}.jsonl", [row])


@pytest.mark.parametrize("kind", ["4iax", "4iax-modified"])
def test_dual_pairs_have_the_logged_pattern_and_exact_gaps(tmp_path, kind):
    lab, recording = make_lab(tmp_path), tmp_path / "booth.wav"
    (lab / "pairs.yaml").write_text(
        f"""
stimulus:
  kind: tone
  frequency: {{log_uniform: [500 Hz, 2000 Hz]}}
  duration: 100 ms
  ramp: 20 ms
  level: 70 dB SPL
vary: {{parameter: frequency, unit: semitones}}
paradigm: {{kind: {kind}}}
procedure: {{kind: constant, deltas: [2], repeats: 3}}
timing: {{isi: 50 ms, between_pairs: 210 ms, after_response: 0.3 s}}
model: {{kind: d-prime, strategy: differencing}}
""",
        encoding="utf-8",
    )
    with VirtualBooth(lab, record=recording) as booth:
        run = booth.start("run", "pairs.yaml", "P01", *RIG, "--new")
        for _ in range(3):
            booth.answer("1")
        booth.leave(run)
    found, rate = answered_bursts(recording, lab / "results/pairs/P01.jsonl")
    tones = [measure_tone(burst, rate) for burst in found]
    rows = exported(lab, "pairs")
    assert len(tones) == 4 * len(rows) == 12
    for index, row in enumerate(rows):
        own = tones[4 * index : 4 * index + 4]
        assert np.diff([tone.onset for tone in own]) == pytest.approx([6615, 13671, 6615], abs=0.01)
        semitones = [12 * np.log2(tone.frequency / float(row["reference"])) for tone in own]
        expected = [{"A": 1, "B": -1, "C": 0}[letter] for letter in row["pattern"]]
        assert semitones == pytest.approx(expected, abs=0.001)
        assert row["correct"] == str(int(expected[0] != expected[1]))


def test_escape_fades_the_sound_and_keeps_the_data(tmp_path):
    lab, recording = make_lab(tmp_path), tmp_path / "booth.wav"
    text = (lab / "short-anchors.yaml").read_text(encoding="utf-8")
    (lab / "long.yaml").write_text(text.replace("100 ms", "1.5 s"), encoding="utf-8")
    log = lab / "results" / "long" / "P01.jsonl"
    with VirtualBooth(lab, record=recording) as booth:
        run = booth.start("run", "long.yaml", "P01", *RIG, "--new")
        booth.answer("2")
        time.sleep(0.6)
        booth.press("Escape")
        assert "stopped with Escape" in run.finish()
    assert [event["event"] for event in logged(log)][-2:] == ["trial", "ended"]
    found, rate = bursts(recording)
    assert len(found) == 2 * len(logged(log, "trial", "void")) + 1
    cut = found[-1].samples[:, 0]
    assert 0.1 * rate < len(cut) < 1.2 * rate
    # A click would spread energy far from the tone: cutting at a zero crossing gives about −60 dB.
    spectrum = np.abs(np.fft.rfft(np.pad(cut, 4410))) ** 2
    far = np.fft.rfftfreq(len(cut) + 8820, 1 / rate) > 5000
    assert 10 * np.log10(spectrum[far].sum() / spectrum.sum()) < -95


@pytest.mark.parametrize("name", ["gap-detection", "itd-discrimination"])
def test_a_bundled_experiment_plays_what_render_rebuilds(tmp_path, monkeypatch, name):
    lab, recording = make_lab(tmp_path), tmp_path / "booth.wav"
    monkeypatch.chdir(lab)
    # Past practice and two trials into the track, so that the session also has to resume one.
    experiment, study = load_experiment(name), Study(name)
    log = enrolled_log(experiment)
    run_session(Progress(freeze(study, experiment), log), Scripted(right=True, stop_after=10))
    path = study.save(log)
    with VirtualBooth(lab, record=recording) as booth:
        run = booth.start("run", name, "P01", *RIG)
        booth.answer("1")
        booth.press("Escape")
        run.finish()
    *earlier, trial = logged(path, "trial")
    assert len(earlier) == 2 and abs(trial["delta"]) < abs(earlier[0]["delta"])
    waveform = render(name, "P01", block=trial["block"], trial=trial["trial"])
    heard = np.rint(soundfile.read(recording)[0] * 2**23).astype(np.int32)
    assert waveform.as_played and waveform.codes.tobytes() in heard.tobytes()
