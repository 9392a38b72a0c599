"""The small sections of an experiment file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from earbench.core.settings import SettingError, Settings
from earbench.core.units import DbHl, Hertz, Number, Seconds


class Timing(Settings):
    isi: Annotated[Seconds, Field(ge=0)] = 0.5
    """Silence between intervals, offset to onset."""
    between_pairs: Annotated[Seconds, Field(ge=0)] | None = None
    after_response: Annotated[Seconds, Field(ge=0.2, le=600)] = 1.0
    """From a response to the next trial. Feedback shows in the first part of it."""
    visit_length: Annotated[Seconds, Field(gt=0)] | None = None
    """After this time, a session ends with its block."""


class Feedback(Settings):
    show: bool = True
    no_difference: Literal["random", "wrong", "right", "none"] = "random"
    """What to show when a trial has no right answer."""


class Practice(Settings):
    """Easy trials with feedback, until `correct` of the last `out_of` are right."""

    deltas: Annotated[tuple[Number, ...], Field(min_length=1)]
    correct: Annotated[int, Field(ge=1)] = 8
    out_of: Annotated[int, Field(ge=1)] = 10
    max_trials: Annotated[int, Field(ge=1, le=1000)] = 40

    @model_validator(mode="after")
    def _can_be_passed(self) -> Self:
        if not self.correct <= self.out_of <= self.max_trials:
            raise SettingError("nobody could pass. Keep correct ≤ out_of ≤ max_trials.")
        return self


class Hearing(Settings):
    """The hearing screen that a listener has to pass."""

    max_level: Annotated[DbHl, Field(ge=-10, le=70)]
    frequencies: Annotated[tuple[Annotated[Hertz, Field(gt=0)], ...], Field(min_length=1)]
