"""What the session and the audio process say to each other.

Times are from `time.perf_counter`, whose clock all processes share.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Open:
    """The first message. Without a name it opens the default output, at that output's rate."""

    name: str | None = None
    host_api: str = ""
    rate: int = 0
    outputs: tuple[int, int] = (1, 2)
    inputs: tuple[int, int] | None = None
    """Channels to record while a buffer plays."""


@dataclass(frozen=True)
class Play:
    codes: NDArray[np.int32]
    at: float


@dataclass(frozen=True)
class Hush:
    """Fade out the buffer that is playing, or drop the one that is waiting."""


@dataclass(frozen=True)
class Ready:
    rate: int


@dataclass(frozen=True)
class Alive:
    pass


@dataclass(frozen=True)
class Started:
    onset: float
    """When the buffer's first sample reaches the converter."""


@dataclass(frozen=True)
class Finished:
    """Each Play gets one, once its last sample has left the card."""

    dropout: bool
    cut_short: bool = False
    recording: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Failed:
    cause: str
    remedy: str


Report = Ready | Alive | Started | Finished | Failed
