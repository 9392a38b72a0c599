"""The model of Mathias, Varghese, Micheyl and Shinn-Cunningham (2020)."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, field_validator, model_validator

from earbench.core.errors import suggest
from earbench.core.settings import SettingError, Settings, plain_key
from earbench.core.units import Number, find_unit
from earbench.models.base import Model

Parameter = Literal["a", "b", "d", "l", "s"]
PARAMETERS: tuple[str, ...] = get_args(Parameter)
MEANINGS = {
    "a": "chance of 'second' on a lapse",
    "b": "bias",
    "d": "decay rate",
    "l": "lapse rate",
    "s": "sensory noise",
}
PAPER_SD = 0.5**0.5


def _logistic(latent: Any) -> Any:
    return np.exp(-np.logaddexp(0.0, np.negative(latent)))


def _logit(probability: Any) -> Any:
    return np.log(probability) - np.log1p(np.negative(probability))


LINKS: dict[str, Callable[[ArrayLike], Any]] = {
    "a": _logistic,
    "b": np.positive,
    "d": np.exp,
    "l": _logistic,
    "s": np.exp,
}
INVERSE_LINKS: dict[str, Callable[[ArrayLike], Any]] = {
    "a": _logit,
    "b": np.positive,
    "d": np.log,
    "l": _logit,
    "s": np.log,
}


def probability_second(delta: Any, soa: Any, *, a: Any, b: Any, d: Any, l: Any, s: Any) -> Any:  # noqa: E741
    """The chance of answering "second". All arguments are floats or arrays that broadcast."""
    from scipy.special import ndtr

    return l * a + (1 - l) * ndtr((delta - b) / np.sqrt(2 * s**2 + d * soa))


def _parameters(written: Any) -> Any:
    """One parameter, a list of them, or `all`."""
    if not isinstance(written, str | list):
        return written
    names = {plain_key(str(name)) for name in ([written] if isinstance(written, str) else written)}
    for name in names - {*PARAMETERS, "all"}:
        raise ValueError(f"'{name}' is not a parameter. Use a, b, d, l, s, or all.")
    return tuple(name for name in PARAMETERS if names & {name, "all"})


Parameters = Annotated[tuple[Parameter, ...], BeforeValidator(_parameters)]
Spread = Annotated[Number, Field(ge=1e-4, le=1e4)]


class Prior(Settings):
    """Normal priors for one parameter, on its latent scale. The defaults are the paper's."""

    mean: Annotated[Number, Field(ge=-1e4, le=1e4)] = 0.0
    condition_sd: Spread = PAPER_SD
    listener_sd: Spread | None = PAPER_SD
    """None, written `learned`, estimates it."""
    spread_scale: Spread = PAPER_SD
    """The scale of the half-normal prior on each learned SD."""

    @field_validator("listener_sd", mode="before")
    @classmethod
    def _learned(cls, written: Any) -> Any:
        if written is None:
            raise ValueError("this key has no value. Give a number, or `learned`.")
        return None if plain_key(str(written)) in ("learned", "learnt") else written


class Covariate(Settings):
    """x = (value − centre) / scale. With `log2`, x = log₂(value / centre) / scale."""

    column: str
    affects: Annotated[Parameters, Field(min_length=1)]
    log2: bool = False
    equals: str | None = None
    """Makes the value 1 where the column has this text, and 0 elsewhere."""
    centre: Number | None = None
    scale: Annotated[Number, Field(gt=0)] | None = None
    degree: Annotated[int, Field(ge=1, le=3)] = 1
    prior_sd: Spread = PAPER_SD

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.equals is not None and (self.log2 or self.degree > 1):
            raise SettingError("this gives only 0 and 1. Remove `log2` and `degree`.", "equals")
        if self.log2 and self.centre is not None and self.centre <= 0:
            raise SettingError("with `log2` this must be above 0. Change it.", "centre")
        return self

    def term(self, power: int) -> str:
        name = self.column if self.equals is None else f"{self.column}={self.equals}"
        return name if power == 1 else f"{name}^{power}"


class MemoryDecay(Model):
    kind = "memory-decay"

    by: str
    priors: dict[Parameter, Prior] = Field(default_factory=dict)
    listener_by_condition: Parameters = ()
    covariates: Annotated[tuple[Covariate, ...], Field(max_length=20)] = ()

    @field_validator("priors", mode="before")
    @classmethod
    def _by_parameter(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        named = [(name, prior) for key, prior in written.items() for name in _parameters(str(key))]
        if len(dict(named)) < len(named):
            raise ValueError("a parameter's priors are given twice. Keep one.")
        return dict(named)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        terms = [(name, each.term(1)) for each in self.covariates for name in each.affects]
        for name, term in terms:
            if terms.count((name, term)) > 1:
                raise SettingError(f"'{term}' affects {name} twice. Keep one.", "covariates")
        for linked in "adls":
            if abs(self.prior(linked).mean) > 20:
                cause = "this is on the latent scale, a logit or a natural log. Keep it within ±20."
                raise SettingError(cause, "priors", linked, "mean")
        return self

    def prior(self, parameter: Any) -> Prior:
        return self.priors.get(parameter) or Prior()

    def check(
        self, factors: Mapping[str, Sequence[str | float]], unit: str, paradigm_kinds: Set[str]
    ) -> None:
        if self.by not in factors:
            remedy = suggest(self.by, factors) if factors else "Add it under `factors`."
            raise SettingError(f"there is no factor '{self.by}'. {remedy}", "by")
        if paradigm_kinds != {"two-interval"}:
            cause = "this model describes the two-interval task. Use d-prime or psychometric."
            raise SettingError(cause, "kind")
        unstated = [name for name in ("b", "d", "s") if name not in self.priors]
        if unstated and find_unit(unit) != find_unit("semitones"):
            raise SettingError(
                f"the default priors suit semitones, but Δ is in {unit or 'plain numbers'}. "
                f"State the priors of {', '.join(unstated)}.",
                "priors",
            )
