"""A stimulus parameter that is drawn anew for each trial or interval."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from earbench.core.settings import KeyPath, SettingError, Settings, plain_key
from earbench.design.document import Document, value_at, with_value
from earbench.stimuli.base import Stimulus

MOST_ROVES = 5

_Ends = Annotated[tuple[str, ...], Field(min_length=2, max_length=2)]


class _Written(Settings):
    uniform: _Ends | None = None
    log_uniform: _Ends | None = None
    per: Literal["trial", "interval"] = "trial"

    @model_validator(mode="after")
    def _one_distribution(self) -> Self:
        if bool(self.uniform) == bool(self.log_uniform):
            raise SettingError("a rove needs either uniform or log_uniform. Keep one.")
        return self


@dataclass(frozen=True)
class Rove:
    low: float
    high: float
    logarithmic: bool
    per_interval: bool

    def at(self, fraction: float) -> float:
        """Between whole-number ends, such as a harmonic's, the value is a whole number too."""
        whole = isinstance(self.low, int)
        high = self.high + whole
        if self.logarithmic:
            value = self.low * float((high / self.low) ** fraction)
        else:
            value = self.low + (high - self.low) * fraction
        return min(math.floor(value), self.high) if whole else value


def read_stimulus(document: Document) -> tuple[Stimulus, dict[str, Rove]]:
    """The stimulus with each roved parameter at its centre, and the roves by parameter."""
    at: KeyPath = ("stimulus",)
    tree = value_at(document.tree, at)
    written = {
        path: document.validate(_Written, value_at(tree, path), at + path)
        for path in _roved_paths(tree, ())
    }
    if len(written) > MOST_ROVES:
        raise document.error(at, f"over {MOST_ROVES} parameters are roved. Fix some of them.")

    def at_end(end: int) -> Stimulus:
        fixed = tree
        for path, rove in written.items():
            fixed = with_value(fixed, path, (rove.uniform or rove.log_uniform or ())[end])
        return document.validate(Stimulus, fixed, at)

    lowest, highest = at_end(0), at_end(1)
    roves = {}
    for path, rove in written.items():
        name = ".".join(plain_key(str(key)) for key in path)
        if name not in lowest.parameters():
            raise document.error(at + path, "only a number can be roved. Give one value.")
        low, high = (stimulus.parameters()[name][0] for stimulus in (lowest, highest))
        if not low < high:
            raise document.error(at + path, "a rove runs from low to high. Swap its ends.")
        if rove.log_uniform and low <= 0:
            raise document.error(at + path, "log_uniform needs ends above 0. Use uniform.")
        roves[name] = Rove(low, high, bool(rove.log_uniform), rove.per == "interval")
    return lowest.with_values({name: rove.at(0.5) for name, rove in roves.items()}), roves


def _roved_paths(tree: Any, path: KeyPath) -> list[KeyPath]:
    if not isinstance(tree, dict):
        return []
    # By the end of the key, so that a misspelt one gets a suggestion.
    keys = [plain_key(key) for key in tree]
    if path and "kind" not in keys and any(key.endswith("form") for key in keys):
        return [path]
    return [found for key, value in tree.items() for found in _roved_paths(value, (*path, key))]
