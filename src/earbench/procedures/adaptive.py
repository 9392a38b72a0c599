"""What adaptive procedures share: interleaved tracks that keep within the limits of Δ."""

from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import Field

from earbench.core.draws import Draws
from earbench.core.sigmoid import Scale
from earbench.core.trial import Span, Trial
from earbench.paradigms.base import Paradigm
from earbench.procedures.base import Procedure, Run, Step

MOST_TRACK_TRIALS = 500
MOST_TRACKS = 10

Limit = Literal["upper", "lower"]
TrackTrials = Annotated[int, Field(ge=1, le=MOST_TRACK_TRIALS)]


@dataclass(frozen=True)
class Outcome:
    """A track has a threshold only if it is finished, and no limit held it."""

    threshold: float | None = None
    sd: float | None = None
    """A factor, on a log scale."""
    limit: Limit | None = None
    reversals: tuple[int, ...] = ()
    """The trials at which the track turned, from 0."""


class Track(Protocol):
    """Levels are sizes of Δ. In a signed task, the sign is drawn afterwards."""

    def narrowed(self, limits: Span) -> Span:
        """The lowest and highest level that the track can present within these limits."""

    def propose(self, limits: Span) -> float: ...

    def allows(self, level: float, limits: Span) -> bool:
        """Whether the track could have proposed this level now."""

    def record(self, level: float, correct: bool, limits: Span) -> None: ...

    def outcome(self) -> Outcome: ...

    @property
    def remaining(self) -> int:
        """Trials left, exactly or as an estimate. 0 means finished."""


class Adaptive(Procedure):
    """A kind gives `track`, `reach`, `span`, `axis` and `target`."""

    tracks: Annotated[int, Field(ge=1, le=MOST_TRACKS)] = 1

    def track(self, index: int, chance: float) -> Track:
        """A new track. They count from 0."""
        raise NotImplementedError

    def reach(self) -> Span:
        """How far the tracks may go, if the stimulus and the rig allow."""
        raise NotImplementedError

    @property
    def axis(self) -> Scale:
        raise NotImplementedError

    def target(self, chance: float) -> float:
        """The proportion correct that a track's threshold stands for."""
        raise NotImplementedError

    @property
    def track_count(self) -> int:
        return self.tracks

    def begin(self, paradigm: Paradigm, draws: Draws, limits: Span | None = None) -> Run:
        tracks = [self.track(index, paradigm.chance) for index in range(self.track_count)]
        return _Interleaved(tracks, paradigm, draws, limits or self.reach())


def limit_at(level: float, limits: Span) -> Limit | None:
    """The limit that a level lies at or beyond. Tables may have rounded both."""
    low, high = limits
    if level >= high - 1e-6 * abs(high):
        return "upper"
    return "lower" if level <= low + 1e-6 * abs(low) else None


class _Interleaved(Run):
    def __init__(self, tracks: list[Track], paradigm: Paradigm, draws: Draws, limits: Span) -> None:
        self._tracks = tracks
        self._paradigm = paradigm
        self._draws = draws
        self._limits = limits
        self._number = 1
        self._voids = 0
        self._chosen: tuple[int, float, Span] | None = None  # Track, level and limits.

    def next(self) -> Step | None:
        if self._chosen is None:
            if (index := self._due()) is None:
                return None
            limits = self._tracks[index].narrowed(self._limits)
            self._chosen = index, self._tracks[index].propose(limits), limits
        index, level, limits = self._chosen
        # A spoilt trial gets a new pattern, since the listener may have heard the old one.
        delta, pattern = self._paradigm.draw(level, self._draws.within(self._number, self._voids))
        return Step(self._number, delta, pattern, index + 1, limits)

    def resume_at(self, trial: Trial) -> bool:
        """The logged limits count, because another rig or calibration may have set them."""
        index, level = self._due(), self._paradigm.size(trial.delta)
        if index is None or trial.delta_min is None or trial.delta_max is None:
            return False
        limits = trial.delta_min, trial.delta_max
        self._chosen = index, level, limits
        in_turn = (trial.trial, trial.track) == (self._number, index + 1)
        return in_turn and self._tracks[index].allows(level, limits)

    def record(self, correct: bool | None) -> None:
        assert self._chosen
        index, level, limits = self._chosen
        # Only Δ = 0 has no right answer. Counting it as wrong sends the track back up.
        self._tracks[index].record(level, bool(correct), limits)
        self._number += 1
        self._chosen = None

    def void(self) -> None:
        self._voids += 1
        self._chosen = None

    @property
    def remaining(self) -> int:
        return sum(track.remaining for track in self._tracks)

    def _due(self) -> int | None:
        live = [index for index, track in enumerate(self._tracks) if track.remaining]
        return live[self._draws.index(len(live), self._number, "track")] if live else None
