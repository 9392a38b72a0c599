"""One cell of the design: from a procedure's step to a trial, and from a trial to its sound."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from pydantic import ValidationError

from earbench.core.draws import Draws
from earbench.core.errors import suggest
from earbench.core.settings import SettingError
from earbench.core.sound import Sound
from earbench.core.trial import Levels, Span, Trial
from earbench.core.units import to_samples
from earbench.design.document import explain
from earbench.design.limits import widest
from earbench.design.rig import DEFAULT_CEILING, USUAL_RATE
from earbench.design.rove import Rove
from earbench.design.sections import Feedback, Practice, Timing
from earbench.design.text import Text
from earbench.design.vary import Vary
from earbench.paradigms.base import Paradigm
from earbench.procedures.adaptive import Adaptive
from earbench.procedures.base import Procedure, Step
from earbench.stimuli.base import LONGEST_TRIAL, Stimulus

_AUDIBLE = (20.0, USUAL_RATE / 2)  # Hz


@dataclass(frozen=True)
class TrialSound:
    sound: Sound
    intervals: list[Span]
    """Each interval's onset and offset, in seconds."""


@dataclass(frozen=True)
class Condition:
    levels: Levels
    stimulus: Stimulus
    """With each roved parameter at its centre."""
    roves: dict[str, Rove]
    vary: Vary
    paradigm: Paradigm
    procedure: Procedure
    timing: Timing
    feedback: Feedback
    text: Text
    practice: Practice | None

    @cached_property
    def soa(self) -> float:
        """Seconds between the first two onsets, with each roved parameter at its centre."""
        return round(self.stimulus.total_duration + self.timing.isi, 9)

    @cached_property
    def timing_is_fixed(self) -> bool:
        """Whether every interval lasts as long as every other."""
        stimuli = map(self.stimulus.with_values, self.extremes(self.with_practice(self.reach)))
        return all(each.total_duration == self.stimulus.total_duration for each in stimuli)

    @cached_property
    def gaps(self) -> list[float]:
        between_pairs = self.timing.between_pairs or 0.0
        return [
            between_pairs if self.paradigm.paired and gap % 2 else self.timing.isi
            for gap in range(self.paradigm.interval_count - 1)
        ]

    @property
    def trial_duration(self) -> float:
        return self.paradigm.interval_count * self.stimulus.total_duration + sum(self.gaps)

    @property
    def span(self) -> Span:
        """The lowest and highest Δ, practice included. Tracks keep to `usual_limits`."""
        return self.with_practice(self.usual_limits)

    def with_practice(self, limits: Span | None = None) -> Span:
        """The span of Δ for tracks within these limits, or else the span that has to play."""
        deltas = [
            *(limits or self.procedure.span()),
            *(self.practice.deltas if self.practice else ()),
        ]
        return min(deltas), max(deltas)

    @cached_property
    def reach(self) -> Span | None:
        """The limits that the procedure and the stimulus set to a track. None without tracks."""
        if not isinstance(self.procedure, Adaptive):
            return None
        low, high = self.procedure.reach()
        # Beyond zero, a shift would grow again.
        wanted = (low if self.vary.sets else max(low, 0.0)), high
        return widest(self.procedure.span(), wanted, self._is_valid)

    @cached_property
    def usual_limits(self) -> Span | None:
        """A track's limits where there is no rig: those of the default ceiling."""
        return self.reach and widest(self.procedure.span(), self.reach, self._is_usual)

    def _is_valid(self, delta: float) -> bool:
        try:
            self._check_span((delta, delta))
        except SettingError:
            return False
        return True

    def _is_usual(self, delta: float) -> bool:
        stimuli = map(self.stimulus.with_values, self.extremes((delta, delta)))
        sounds = (each.render(USUAL_RATE, np.random.RandomState(0)) for each in stimuli)
        return all(
            round(sound.unlucky().level(), 1) <= DEFAULT_CEILING
            and all(_AUDIBLE[0] <= p.band[1] <= _AUDIBLE[1] for p in sound.parts if p.band)
            for sound in sounds
        )

    @cached_property
    def _varied(self) -> tuple[float, str]:
        return self.stimulus.parameters()[self.vary.parameter]

    @cached_property
    def _offsets(self) -> list[float]:
        return sorted(
            {offset for pattern in self.paradigm.patterns() for offset in pattern.offsets}
        )

    def _value(self, reference: float, offset: float, delta: float) -> float:
        if not self.vary.sets:
            return self.vary.apply(reference, offset * self.paradigm.size(delta), self._varied[1])
        is_target = offset == self._offsets[-1]
        return self.vary.apply(reference, delta, self._varied[1]) if is_target else reference

    def trial(self, block: int, step: Step, draws: Draws) -> Trial:
        """Draw the roves of a step. `draws` belongs to the listener's block."""
        varied = self.vary.parameter
        intervals, references = [], []
        for index, offset in enumerate(step.pattern.offsets):
            values = {
                name: rove.at(draws.uniform(step.number, name, index if rove.per_interval else 0))
                for name, rove in self.roves.items()
            }
            references.append(values.get(varied, self._varied[0]))
            values[varied] = self._value(references[-1], offset, step.delta)
            intervals.append(values)
        delta_min, delta_max = step.limits or (None, None)
        return Trial(
            block=block,
            trial=step.number,
            levels=self.levels,
            track=step.track,
            delta=step.delta,
            delta_min=delta_min,
            delta_max=delta_max,
            pattern=step.pattern.name,
            answer=None if self.paradigm.signed and step.delta == 0 else step.pattern.answer,
            reference=references[0],
            intervals=intervals,
            sound_seed=draws.index(2**32, step.number, "sound"),
        )

    def render(self, trial: Trial, rate: int) -> TrialSound:
        # RandomState, because NumPy has frozen its stream: a logged trial never changes.
        rng = np.random.RandomState(trial.sound_seed)
        whole, intervals = Sound(rate, 0), []
        for gap, values in zip([0.0, *self.gaps], trial.intervals, strict=True):
            onset = whole.length + to_samples(gap, rate)
            whole += self.stimulus.with_values(values).render(rate, rng).delayed(onset)
            intervals.append((onset / rate, whole.duration))
        return TrialSound(whole, intervals)

    def ranges(self, span: Span | None = None) -> dict[str, Span]:
        """The extremes of each parameter that changes, for Δ within `span` or the whole span."""
        ranges = {name: (rove.low, rove.high) for name, rove in self.roves.items()}
        references = ranges.get(self.vary.parameter, self._varied[:1])
        corners = product(references, self._offsets, span or self.span)
        values = [self._value(*corner) for corner in corners]
        return ranges | {self.vary.parameter: (min(values), max(values))}

    def extremes(
        self, span: Span | None = None, frequencies: Iterable[float] = ()
    ) -> Iterator[Mapping[str, float]]:
        """Parameter values at each corner of `ranges`, and at any of `frequencies` between."""
        units = {name: unit for name, (_, unit) in self.stimulus.parameters().items()}
        probes = {
            name: sorted(
                {low, high, *(f for f in frequencies if units[name] == "Hz" and low < f < high)}
            )
            for name, (low, high) in self.ranges(span).items()
        }
        return (dict(zip(probes, values, strict=True)) for values in product(*probes.values()))

    def check(self) -> None:
        """Raise SettingError unless the sections fit together and every trial can be built."""
        parameters = self.stimulus.parameters()
        if self.vary.parameter not in parameters:
            remedy = suggest(self.vary.parameter, parameters)
            raise SettingError(f"the stimulus has no such quantity. {remedy}", "vary", "parameter")
        self.vary.check(*self._varied)
        if self.vary.sets and len(self._offsets) != 2:
            raise SettingError(
                f"{self.paradigm.kind} needs Δ as a difference, not as a value to set. "
                "Use m-afc or yes-no, or vary in a relative unit such as dB.",
                "vary",
            )
        if self.paradigm.paired and self.timing.between_pairs is None:
            raise SettingError("this task has pairs. Add the gap.", "timing", "between_pairs")
        if self.paradigm.signed and self.practice and 0 in self.practice.deltas:
            raise SettingError("Δ = 0 has no right answer. Remove it.", "practice", "deltas")
        try:
            self.procedure.check(self.paradigm)
        except SettingError as error:
            raise SettingError(str(error), "procedure", *error.keys) from None
        if (
            isinstance(self.procedure, Adaptive)
            and not self.vary.sets
            and self.procedure.span()[0] < 0
        ):
            raise SettingError(
                "a track follows the size of a shift. Keep Δ at 0 or above.", "procedure"
            )
        self._check_span(self.with_practice())

    def _check_span(self, span: Span) -> None:
        longest = max(self._checked(values).total_duration for values in self.extremes(span))
        if self.paradigm.interval_count * longest + sum(self.gaps) > LONGEST_TRIAL:
            raise SettingError(f"a trial lasts over {LONGEST_TRIAL:g} s. Shorten it.", "timing")

    def _checked(self, values: Mapping[str, float]) -> Stimulus:
        try:
            return self.stimulus.with_values(values)
        except ValidationError as invalid:
            keys, message = explain(invalid)
            reached = ", ".join(f"{name} = {value:g}" for name, value in values.items())
            raise SettingError(
                f"Δ or a rove reaches {reached}, where {message}", "stimulus", *keys
            ) from None
