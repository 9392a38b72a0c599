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
from earbench.core.trial import Levels, Trial
from earbench.core.units import to_samples
from earbench.design.document import explain
from earbench.design.rove import Rove
from earbench.design.sections import Feedback, Practice, Timing
from earbench.design.text import Text
from earbench.design.vary import Vary
from earbench.paradigms.base import Paradigm
from earbench.procedures.base import Procedure, Step
from earbench.stimuli.base import LONGEST_TRIAL, Stimulus

Span = tuple[float, float]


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
        stimuli = map(self.stimulus.with_values, self.extremes())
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
        """The lowest and highest Δ, practice included."""
        deltas = [*self.procedure.span(), *(self.practice.deltas if self.practice else ())]
        return min(deltas), max(deltas)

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
        return Trial(
            block=block,
            trial=step.number,
            levels=self.levels,
            track=step.track,
            delta=step.delta,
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
        if not isinstance(parameters.get(self.vary.parameter, (None,))[0], float):
            known = [name for name, (value, _) in parameters.items() if isinstance(value, float)]
            remedy = suggest(self.vary.parameter, known)
            raise SettingError(f"the stimulus has no such quantity. {remedy}", "vary", "parameter")
        self.vary.check(self._varied[1])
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
        longest = max(self._checked(values).total_duration for values in self.extremes())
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
