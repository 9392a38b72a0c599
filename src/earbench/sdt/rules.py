"""The decision rules: from one trial's observations to an answer."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earbench.core.errors import EarbenchError
from earbench.sdt._numerics import Floats, checked
from earbench.sdt.curves import same_different_criterion
from earbench.sdt.dual_pair import log_likelihood_ratio
from earbench.sdt.observers import Observer

_INTERVALS = {"yes-no": 1, "two-interval": 2, "same-different": 2, "abx": 3, "oddity": 3}


def decide(
    paradigm: str,
    observations: ArrayLike,
    dprime: ArrayLike,
    *,
    strategy: str | None = None,
    rove: ArrayLike = 0.0,
) -> NDArray[np.int64]:
    """The key, from 1, that an unbiased observer presses. Key 1 is "yes", "same" or the first.

    The last axis of `observations` has the intervals, measured from the reference in units of the
    internal noise. The two sounds lie at 0 and d′, or at ±d′/2 in 4IAX. Only `optimal` uses `rove`.

    >>> decide("4iax", [[1, -1, 1, 1], [1, 1, -1, 1]], 2, strategy="product").tolist()
    [1, 2]
    """
    y, d = np.atleast_1d(checked(observations, "an observation")), checked(dprime, "d′")
    count = y.shape[-1]
    observer = Observer.named(paradigm, strategy, intervals=count)
    wanted = count if observer.paradigm == "m-afc" else _INTERVALS.get(observer.paradigm, 4)
    if count != wanted:
        cause = f"a trial of {observer.paradigm} has {wanted} observations, not {count}"
        raise EarbenchError(cause, remedy="Put them on the last axis.")
    match observer.paradigm, observer.strategy:
        case (("two-interval" | "m-afc"), _):
            return np.asarray(y.argmax(axis=-1) + 1)
        case "oddity", "differencing":
            return np.asarray(np.abs(y - y.mean(axis=-1, keepdims=True)).argmax(axis=-1) + 1)
        case "oddity", _:
            pair_is_low = np.median(y, axis=-1) < d / 2
            return np.asarray(np.where(pair_is_low, y.argmax(axis=-1), y.argmin(axis=-1)) + 1)
        case _:
            return np.where(_evidence_for_first(observer, y, d, rove) > 0, 1, 2)


def _evidence_for_first(observer: Observer, trials: Floats, d: Floats, rove: ArrayLike) -> Floats:
    y: list[Floats] = list(np.moveaxis(trials, -1, 0))
    match observer.paradigm, observer.strategy:
        case "yes-no", _:
            return y[0] - d / 2
        case "same-different", "independent":
            return (y[0] - d / 2) * (y[1] - d / 2)
        case "same-different", _:
            return same_different_criterion(d) - np.abs(y[0] - y[1])
        case "abx", "independent":
            return (y[0] - y[1]) * (y[2] - d / 2)
        case "abx", _:
            return np.abs(y[2] - y[1]) - np.abs(y[2] - y[0])
        case _, "product":
            return y[2] * y[3] - y[0] * y[1]
        case "4iax", "independent":
            return log_likelihood_ratio(trials, d)
        case "4iax", "optimal":
            return log_likelihood_ratio(trials, d, rove=rove)
        case _:
            return np.abs(y[0] - y[1]) - np.abs(y[2] - y[3])
