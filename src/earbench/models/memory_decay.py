"""The model of Mathias, Varghese, Micheyl and Shinn-Cunningham (2020)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from earbench.models.base import Model

PARAMETERS = ("a", "b", "d", "l", "s")


def _logistic(latent: ArrayLike) -> Any:
    return np.exp(-np.logaddexp(0.0, np.negative(latent)))


def _logit(probability: ArrayLike) -> Any:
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


class MemoryDecay(Model):
    kind = "memory-decay"

    by: str
