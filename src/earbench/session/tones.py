"""The pure tones of calibration, rig check and hearing screen."""

from typing import Literal

import numpy as np

from earbench.core.sound import Ear, Sound
from earbench.session.output import Codes, Output
from earbench.stimuli.tone import Tone

RAMP = 0.05  # s
TEST_LEVEL = 70.0  # dB SPL
_SUSTAINED = 30  # s


def tone(
    ear: Ear | Literal["both"], frequency: float, level: float, duration: float, rate: int
) -> Sound:
    stimulus = Tone(ear=ear, frequency=frequency, level=level, duration=duration, ramp=RAMP)
    return stimulus.render(rate, np.random.RandomState(0))


def sustained(output: Output, ear: Ear, frequency: int, level: float) -> Codes:
    """A tone long enough to read a meter by. At whole hertz, each second is like the last."""
    codes = output.codes(tone(ear, frequency, level, 1.5, output.rate))
    start, end = output.rate // 4, output.rate // 4 + output.rate
    return np.concatenate([codes[:start], *[codes[start:end]] * _SUSTAINED, codes[end:]])
