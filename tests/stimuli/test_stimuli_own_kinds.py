"""A lab's own kind, starting from the example in the docs."""

import re

import numpy as np
import pytest
from acoustics import RATE, between, experiment, heard, output, render, right_ear_lead, spl
from pytest import approx
from scipy import signal
from support import ROOT, earbench

from earbench import EarbenchError
from earbench.design.frozen import check_unchanged, freeze
from earbench.session.preflight import check_playable
from earbench.store.study import Study

PAGE = (ROOT / "docs" / "stimuli.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
CHIRP, VARY = re.search(r"stimulus: (.*chirp.*)\nvary: (.*)", PAGE).groups()
RETURN = "return np.sin(2 * np.pi * (self.start * time + slope * time**2 / 2))"


@pytest.fixture
def source(folder):
    exec(EXAMPLE, {})
    return folder / "chirp.py"


def edit(source, old, new):
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))


def test_the_example_is_short_and_sweeps_at_its_level(source):
    assert len(EXAMPLE.splitlines()) < 30
    pressure = heard("chirp", start="700 Hz", end="5700 Hz")
    analytic = signal.hilbert(pressure, axis=0)
    for start in np.arange(0.02, 0.47, 0.05):
        assert spl(between(pressure, start, start + 0.05)) == approx(70, abs=0.1)
        turns = np.ptp(np.unwrap(np.angle(between(analytic, start, start + 0.05)[:, 0])))
        assert turns / (2 * np.pi * 0.05) == approx(700 + 1e4 * (start + 0.025), rel=0.002)
    delayed = render("chirp", start="400 Hz", end="1 kHz", itd="-8 us").samples()
    assert right_ear_lead(delayed, 400, 1000) == approx(-8e-6, abs=0.05e-6)


def test_the_example_runs_from_the_command_line_and_no_other_script_does(source, folder):
    (folder / "make_words.py").write_text("raise RuntimeError")
    experiment(CHIRP, VARY, "[100, 200]")
    assert "Highest level: 65.0 dB SPL" in earbench("plan", "study").stdout


def test_the_source_and_its_own_files_are_frozen(source, folder):
    (folder / "table.txt").write_text("1")
    edit(source, RETURN, f'{RETURN}\n\n    def files(self):\n        return ["stimuli/table.txt"]')
    study = Study("study", "real")
    freeze(study, experiment(CHIRP))
    assert set(study.protocol().versions[0].files) == {"stimuli/chirp.py", "stimuli/table.txt"}
    check_unchanged(study, experiment(CHIRP))
    edit(source, "np.sin", "np.cos")
    with pytest.raises(EarbenchError, match=r"stimuli/chirp\.py: its contents have changed"):
        check_unchanged(study, experiment(CHIRP))


def test_the_scale_of_a_waveform_does_not_reach_the_ear(source):
    edit(source, "return np.sin", "return 32767 * np.sin")
    pressure = heard("chirp", start="1 kHz", end="2 kHz")
    assert spl(pressure[RATE // 50 : -RATE // 50]) == approx(70, abs=0.1)


def test_a_kind_is_forgotten_outside_its_folder(source):
    experiment(CHIRP)
    source.unlink()
    with pytest.raises(EarbenchError, match="there is no kind 'chirp'"):
        experiment(CHIRP)


def test_a_file_cannot_hide_a_built_in_kind(folder):
    (folder / "clicks.py").write_text("")
    with pytest.raises(EarbenchError, match="Rename the file"):
        experiment("{kind: clicks, duration: 1 s, level: 60 dB SPL}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(Stimulus):", "(Stimulus)", "line 7: SyntaxError: expected ':'"),
        ("import numpy", "import nunpy", "line 2: ModuleNotFoundError"),
        ("import numpy as np", "raise SystemExit", "line 2: SystemExit"),
        ("self.duration", "self.length", "line 16: AttributeError"),
        ("time, rng", "time", "TypeError"),
        ('"chirp"', '"sweep"', 'kind = "chirp"'),
        ("end: Hertz", "end = 2000", "non-annotated attribute"),
        ("end: Hertz", 'end: "Hz"', "'Hz' is not defined"),
        ("end: Hertz", "end: Hertz\n    level: Hertz", "every stimulus has 'level'"),
        ("end: Hertz", "end: Hertz\n    carrier: Hertz", "every stimulus has 'carrier'"),
        ("def waveform", "def wave", "has no waveform"),
        ("Hertz, Stimulus", "Hertz\nfrom earbench.stimuli.tone import Tone as Stimulus", "Derive"),
        (RETURN, "pass", "returned nothing"),
        (RETURN, "return np.array([time, time])", r"shaped \(2, 8820\)"),
        (RETURN, "return np.exp(1j * time)", "complex128"),
        (RETURN, "return np.sin(time) / time", "NaN or infinity"),
        (RETURN, "return np.sin(np.pi * time * 44100)", "silence"),
        (RETURN, "return np.random.rand(len(time))", "from `rng`"),
    ],
)
def test_a_mistake_gets_one_message_that_names_the_file(source, old, new, message):
    edit(source, old, new)
    with pytest.raises(EarbenchError, match=rf"^stimuli.chirp\.py.*{message}"):
        check_playable(experiment(CHIRP), output())
