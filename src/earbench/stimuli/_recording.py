"""A sound file in the lab's `stimuli/` folder."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PureWindowsPath

import numpy as np

from earbench.core.errors import EarbenchError, suggest
from earbench.core.sound import Samples, fast_length
from earbench.stimuli._folder import LAB_FOLDER, folder
from earbench.stimuli._frame import rise
from earbench.stimuli.base import LONGEST_TRIAL

_SUFFIXES = (".wav", ".flac")
_RATES = (4_000, 384_000)  # Hz
_PASSBAND = 0.9  # of half the lower sample rate


@dataclass(frozen=True)
class Recording:
    """Read once, so that a file saved over in mid-session does not change what is played."""

    name: str
    path: Path = field(repr=False)
    rate: int = field(repr=False)
    frames: int = field(repr=False)
    channels: int = field(repr=False)
    _by_rate: dict[int, Samples] = field(default_factory=dict, compare=False, repr=False)

    @property
    def duration(self) -> float:
        return self.frames / self.rate

    def at(self, rate: int) -> Samples:
        """The samples at this rate, in a column for each channel."""
        if rate not in self._by_rate:
            samples = self._read()
            if rate != self.rate:
                whole, samples = samples, _resampled(samples, self.rate, rate)
                if np.mean(samples**2) < 0.75 * np.mean(whole**2):
                    cause = f"much of this sound is too high for a sample rate of {rate} Hz"
                    raise self.refusal(cause, "Filter it, or use a rig with a higher rate.")
            self._by_rate[rate] = samples
        return self._by_rate[rate]

    def refusal(self, cause: str, remedy: str) -> EarbenchError:
        return EarbenchError(cause, file=self.path, remedy=remedy)

    def _read(self) -> Samples:
        import soundfile

        try:
            samples: Samples = soundfile.read(self.path, always_2d=True)[0]
        except soundfile.SoundFileError:
            samples = np.empty((0, 0))
        if samples.shape != (self.frames, self.channels) or not np.all(np.abs(samples) < 1e10):
            raise self.refusal("this sound file is damaged", "Save or copy it again.")
        return samples


def find_recording(name: object) -> Recording:
    """Raises ValueError, which an experiment file places at its key."""
    if isinstance(name, Recording):
        return name
    if not isinstance(name, str | Path):
        raise ValueError("this should be the name of one sound file, such as word.wav.")
    written = PureWindowsPath(name)  # It reads either kind of slash.
    if written.anchor or ".." in written.parts:
        raise ValueError("a sound file has to be in stimuli/. Copy it there, and give its name.")
    inside = Path(*written.parts[written.parts[:1] == LAB_FOLDER.parts :])
    path = folder() / inside
    if not path.is_file():
        files = (file for file in sorted(folder().rglob("*")) if file.suffix.lower() in _SUFFIXES)
        known = [file.relative_to(folder()).as_posix() for file in files]
        remedy = suggest(str(name), known[:1000]) if known else "Copy it there."
        raise ValueError(f"there is no file {path}. {remedy}")
    status = path.stat()
    return _open(inside.as_posix(), path, (path.resolve(), status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1024)
def _open(name: str, path: Path, version: object) -> Recording:
    import soundfile

    unreadable = ValueError(f"{path} cannot be read as WAV or FLAC. Save it as one of those.")
    if path.suffix.lower() not in _SUFFIXES:
        raise unreadable
    try:
        info = soundfile.info(path)
    except soundfile.SoundFileError:
        raise unreadable from None
    # libsndfile reads what there is of a short WAV file, and says so only in its log. A size
    # near 2³¹ or above is the placeholder of a program that wrote to a pipe.
    short = re.search(r"^data : (\d+) \(should be (\d+)\)", info.extra_info, re.MULTILINE)
    if short and int(short[2]) < int(short[1]) < 2e9:
        raise ValueError(f"{path} is damaged: its end is missing. Save or copy it again.")
    if info.channels > 2:
        raise ValueError(f"{path} has {info.channels} channels. Save it as mono or stereo.")
    if not _RATES[0] <= info.samplerate <= _RATES[1]:
        cause = f"{path} has a sample rate of {info.samplerate} Hz"
        raise ValueError(f"{cause}. Save it at {_RATES[0]} to {_RATES[1]} Hz.")
    if not 0.001 <= info.duration <= LONGEST_TRIAL:
        cause = f"{path} lasts {info.duration:.3g} s"
        raise ValueError(f"{cause}. Use a sound of 1 ms to {LONGEST_TRIAL:g} s.")
    return Recording(name, path, info.samplerate, info.frames, info.channels)


def _resampled(samples: Samples, old: int, new: int) -> Samples:
    """Flat over the passband, with no delay, aliases or images."""
    step = old // math.gcd(old, new)
    size = step * fast_length(math.ceil((len(samples) + old / 10) / step))
    spectrum = np.fft.rfft(samples, size, axis=0)
    edge = min(old, new) / 2
    spectrum *= rise(edge - np.fft.rfftfreq(size, 1 / old), (1 - _PASSBAND) * edge)[:, np.newaxis]
    resampled = np.fft.irfft(spectrum, size * new // old, axis=0)
    return resampled[: round(len(samples) * new / old)] * (new / old)
