"""What the audio callback does: start a buffer on time, copy it out, fade it, notice dropouts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earbench.lab.messages import Finished, Play, Report, Started

_FADE = 0.01  # s
_CLOCK_DRIFT = 1e-3  # Ten times what a card's clock and the computer's differ by.


@dataclass
class _Cue:
    play: Play
    end: int
    position: int | None = None
    """Frames since the buffer's start, once it has started."""
    hushed: bool = False
    fading: bool = False
    dropout: bool = False


class Deck:
    def __init__(
        self, rate: int, outputs: tuple[int, int], tail: float, report: Callable[[Report], None]
    ) -> None:
        """`tail` is how long after a buffer a dropout can still have hit it."""
        self._rate = rate
        self._columns = [channel - 1 for channel in outputs]
        self._tail = round(tail * rate)
        self._report = report
        length = round(_FADE * rate)
        self._fade = np.cos(np.pi / 2 * np.arange(1, length + 1) / length)[:, np.newaxis] ** 2
        self._cue: _Cue | None = None

    @property
    def busy(self) -> bool:
        return self._cue is not None

    def load(self, play: Play) -> None:
        assert not self.busy
        self._cue = _Cue(play, end=len(play.codes))

    def hush(self) -> None:
        if cue := self._cue:
            cue.hushed = True

    def fill(self, out: NDArray[np.uint8], heard_at: float, dropout: bool) -> None:
        """Write to a zeroed period of (frames, channels, 3 bytes), which sounds at `heard_at`."""
        if not (cue := self._cue):
            return
        if cue.position is None:
            if cue.hushed:
                self._finish(cue)
                return
            wait = max(0, round((cue.play.at - heard_at) * self._rate))
            if wait >= len(out):
                return
            cue.position, out = 0, out[wait:]
            self._report(Started(heard_at + wait / self._rate))
        else:
            cue.dropout |= dropout  # A flag is about the periods before this one.
        if cue.position >= cue.end + self._tail:
            self._finish(cue)
            return
        if cue.hushed and not cue.fading:
            cue.fading, cue.end = True, min(cue.end, cue.position + len(self._fade))
            rest = cue.play.codes[cue.position : cue.end]
            rest[:] = np.rint(rest * self._fade[: len(rest)])
        codes = cue.play.codes[cue.position : min(cue.position + len(out), cue.end)]
        packed = np.ascontiguousarray(codes, dtype="<i4").view(np.uint8).reshape(-1, 2, 4)
        out[: len(codes), self._columns] = packed[:, :, :3]
        cue.position += len(out)

    def _finish(self, cue: _Cue) -> None:
        self._cue = None
        self._report(Finished(cue.dropout, cut_short=cue.end < len(cue.play.codes)))


class LatenessDetector:
    """Finds dropouts on a host API that reports none, from the frame count and the clock."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._due: float | None = None
        self._period = 0.0

    def is_late(self, now: float, frames: int) -> bool:
        """Whether this callback comes after the card has used up the one period it had in hand."""
        duration = frames / self._rate
        self._period = max(self._period, duration)
        late = self._due is not None and now - self._due > self._period
        on_time = now if late or self._due is None else min(now, self._due)
        self._due = on_time + duration * (1 + _CLOCK_DRIFT)
        return late
