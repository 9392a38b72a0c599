"""A rectangular click, or a train of them."""

import math
from functools import cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from earbench.core.settings import SettingError
from earbench.core.sound import Samples
from earbench.core.units import Hertz, Seconds
from earbench.stimuli._frame import Frame
from earbench.stimuli.base import LONGEST_TRIAL, Ramp, Stimulus

_REACH = 32  # samples that an edge rings for, on either side


class Clicks(Stimulus):
    """`level` is peak-equivalent: that of a sine whose peak is the pulse's height."""

    kind = "clicks"

    duration: Annotated[Seconds, Field(ge=0.02, le=LONGEST_TRIAL)]
    """The clicks are centred in it. An equalised click needs the room."""
    ramp: Ramp = 0.0
    width: Annotated[Seconds, Field(ge=1e-6, le=0.01)] = 100e-6
    rate: Annotated[Hertz, Field(gt=0, le=5000)] | None = None
    polarity: Literal["positive", "negative", "alternating"] = "positive"

    @model_validator(mode="after")
    def _clicks_are_apart(self) -> Self:
        if self.rate and self.width * self.rate > 0.5:
            raise SettingError("a click fills over half of its period. Shorten it.", "width")
        return self

    def carrier(self, frame: Frame, rng: np.random.RandomState) -> Samples:
        count = max(1, math.floor(self.duration * (self.rate or 0) + 1e-9))
        seconds = (np.arange(count)[:, np.newaxis] - (count - 1) / 2) / (self.rate or 1)
        middles = frame.overhang + frame.length // 2 + seconds * frame.rate
        half = self.width * frame.rate / 2
        reach = math.ceil(half) + _REACH + 1
        near = np.rint(middles).astype(int) + np.arange(-reach, reach + 1)
        up, down = (np.interp(near - middles + edge, *_step()) for edge in (half, -half))
        signs = {"positive": [1], "negative": [-1], "alternating": [1, -1]}[self.polarity]
        pulses = math.sqrt(2) * (up - down) * np.resize(signs, (count, 1))
        train = np.bincount(near.ravel(), pulses.ravel(), len(frame.time))
        return np.asarray(train, dtype=float)[:, np.newaxis]


@cache
def _step() -> tuple[Samples, Samples]:
    """A band-limited edge. Edges rounded to samples would jitter, and a train would sound rough."""
    position = np.linspace(-_REACH, _REACH, 2 * _REACH * 512 + 1)
    impulse = np.sinc(0.9 * position) * np.kaiser(len(position), 9)
    return position, (np.cumsum(impulse) - impulse / 2) / impulse.sum()
