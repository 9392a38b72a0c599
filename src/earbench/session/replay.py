"""Rebuilding the waveform of a logged trial."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earbench.core.errors import EarbenchError
from earbench.core.files import check_replaceable, write_whole
from earbench.design.frozen import find_study, frozen_versions
from earbench.design.rig import USUAL_RATE
from earbench.session.output import Codes, Output, checksum
from earbench.store.calibration import Calibration
from earbench.store.events import Answered, Visit
from earbench.store.log import LogFile
from earbench.store.records import Origin

UNCALIBRATED_FULL_SCALE = 106.0  # dB SPL. It makes a 70 dB tone −36 dBFS, which is quiet.


@dataclass(frozen=True)
class Waveform:
    codes: Codes
    """24-bit samples, shaped (frames, 2)."""
    rate: int
    origin: Origin
    as_played: bool | None = None
    """Whether the checksum is the one that was logged. None if the trial was never played."""

    def save(self, path: Path) -> None:
        """Write a 24-bit WAV file."""
        import soundfile

        mark = "earbench trial"
        check_replaceable(path, mark.encode())
        wav = io.BytesIO()
        with soundfile.SoundFile(wav, "w", self.rate, 2, "PCM_24", format="WAV") as file:
            file.comment = f"{mark}, {self.origin} data"
            file.write(self.codes << 8)  # libsndfile keeps the top three bytes.
        write_whole(path, wav.getvalue())


def render(
    experiment: str | Path, listener: str, *, block: int, trial: int, simulated: bool = False
) -> Waveform:
    """The codes of an answered trial, from the frozen protocol and that visit's calibration.

    >>> render("perceptual-anchors", "S01", block=1, trial=1, simulated=True).rate
    44100
    """
    study = find_study(experiment, simulated=simulated)
    versions = frozen_versions(study)
    log = LogFile(study.find(listener))
    found = [e for e in log.all(Answered) if (e.block, e.trial) == (block, trial)]
    if not found:
        cause = f"{log.listener} has no answered trial {trial} in block {block}"
        raise EarbenchError(cause, file=log.path, remedy="`earbench export` lists the trials.")
    event = found[-1]
    if not 1 <= event.protocol <= len(versions):
        cause = f"this has no version {event.protocol}, under which the trial was played"
        raise EarbenchError(cause, file=study.protocol_path, remedy="Restore it from a backup.")
    version, frozen = versions[event.protocol - 1], study.protocol()
    assert frozen
    for name, digest in version.file_hashes.items():
        if frozen.versions[event.protocol - 1].files.get(name) != digest:
            cause = "this file has changed since the trial was played"
            raise EarbenchError(cause, file=version.files[name], remedy="Put the earlier one back.")
    visit = next((each for each in log.all(Visit) if each.visit == event.visit), None)
    calibration = (visit and visit.calibration) or Calibration.assumed(
        UNCALIBRATED_FULL_SCALE, version.sample_rate or USUAL_RATE
    )
    output = Output(calibration, ceiling=np.inf)
    codes = output.codes(version.condition(event.levels).render(event, output.rate).sound)
    as_played = event.playback.checksum == checksum(codes) if event.playback else None
    return Waveform(codes, output.rate, study.origin, as_played)
