"""A WAV or FLAC file."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PlainValidator, model_validator

from earbench.core.settings import SettingError
from earbench.core.sound import Samples
from earbench.core.units import Seconds, to_samples
from earbench.stimuli._frame import Frame
from earbench.stimuli._recording import Recording, find_recording
from earbench.stimuli.base import LONGEST_TRIAL, Duration, Stimulus


class SoundFile(Stimulus):
    """`level` is the RMS of all that is played, before the ramps, in the louder channel."""

    kind = "file"

    file: Annotated[Recording, PlainValidator(find_recording)]
    start: Annotated[Seconds, Field(ge=0)] = 0.0
    duration: Duration = LONGEST_TRIAL
    """The default is the rest of the file."""

    def model_post_init(self, context: Any) -> None:
        rest = self.file.duration - self.start
        if rest < 0.001:
            raise SettingError(f"the file lasts {self.file.duration:g} s. Start earlier.", "start")
        if "duration" not in self.model_fields_set:
            vars(self)["duration"] = rest
        elif self.duration > rest + 0.5 / self.file.rate:
            raise SettingError(f"the file has only {rest:g} s to play. Shorten it.", "duration")

    @model_validator(mode="after")
    def _channels_have_ears(self) -> Self:
        if self.file.channels == 2 and self.ear != "both":
            cause = "a stereo file needs both ears. Remove this key, or save one channel as mono."
            raise SettingError(cause, "ear")
        return self

    def carrier(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        wave = self.file.at(frame.rate)[to_samples(self.start, frame.rate) :][: frame.length]
        wave = np.pad(wave, ((0, frame.length - len(wave)), (0, 0)))  # Rounding can leave one.
        rms = float(np.sqrt(np.max(np.mean(wave**2, axis=0))))
        # Resampling leaves a trace in digital silence, which must not be raised to the level.
        if rms < 1e-6:
            raise self.file.refusal("the part to be played is silent", "Check the file.")
        return frame.extended(wave / rms)

    def files(self) -> list[Path]:
        return [self.file.path, *super().files()]
