"""Convergence diagnostics (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021), and the HDI.

ArviZ gives the same numbers, and the tests hold us to it. It takes longer to import and to loop
over the parameters than a whole fit takes.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from earbench.inference.density import Array

_BLOCK = 100_000  # Draws worked on at once: they fit the processor's cache.


@dataclass(frozen=True)
class Convergence:
    """One value for each parameter."""

    ess_bulk: Array
    ess_tail: Array
    rhat: Array


@np.errstate(all="ignore")
def convergence(draws: Array) -> Convergence:
    """Rank-normalised split R-hat and ESS of draws shaped (chains, draws, parameters)."""
    chains, length, count = draws.shape
    half = length // 2
    total = 2 * chains * half
    inverse = NormalDist().inv_cdf
    lower = [inverse((rank + 5 / 8) / (total + 1 / 4)) for rank in range(total // 2)]
    scores = np.array(lower, dtype=np.float32)
    scores = np.concatenate([scores, -scores[::-1]])
    width = max(1, _BLOCK // total)
    blocks = []
    for first in range(0, count, width):
        block = draws[:, length - 2 * half :, first : first + width]
        blocks.append(_diagnose(block.reshape(total, -1).T.copy(), scores, half))
    return Convergence(*np.concatenate(blocks, axis=1).astype(float))


def _diagnose(values: Array, scores: Array, half: int) -> Array:
    """Bulk ESS, tail ESS and R-hat of each row, which holds the half chains end to end."""
    count, total = values.shape

    def normalised(rows: Array) -> tuple[Array, Array]:
        result = np.empty(rows.shape, np.float32)
        order = rows.argsort(axis=1)
        for row, places in zip(result, order, strict=True):
            row[places] = scores
        middle = np.take_along_axis(rows, order[:, total // 2 - 1 : total // 2 + 1], axis=1)
        return result.reshape(count, -1, half), middle.mean(axis=1, keepdims=True)

    bulk, median = normalised(values)
    folded, _ = normalised(np.abs(values - median))
    tails = [(bulk <= scores[int(p * (total - 1))]).astype(np.float32) for p in (0.05, 0.95)]
    ess = _ess(np.concatenate([bulk, *tails])).reshape(3, count)
    return np.stack([ess[0], ess[1:].min(axis=0), np.maximum(_rhat(bulk), _rhat(folded))])


def _rhat(chains: Array) -> Array:
    length = chains.shape[2]
    within = chains.var(axis=2, ddof=1).mean(axis=1)
    rhat: Array = np.sqrt(1 - 1 / length + chains.mean(axis=2).var(axis=1, ddof=1) / within)
    return rhat


def _ess(chains: Array) -> Array:
    """Geyer's initial monotone sequence, for an array shaped (series, chains, draws).

    Lags are added until the sequence ends, which for good chains is quicker than an FFT.
    """
    series, count, length = chains.shape
    total = count * length
    means = chains.mean(axis=2, keepdims=True)
    centred = chains - means
    variance = np.vecdot(centred, centred).sum(axis=1) / total
    within = variance * length / (length - 1)
    pooled = variance + means[..., 0].var(axis=1, ddof=1)

    def correlation(lag: int) -> Array:
        if lag == 0:
            return np.ones(series)
        covariance = np.vecdot(centred[..., lag:], centred[..., :-lag]).sum(axis=1) / total
        rho: Array = 1 - (within[live] - covariance) / pooled[live]
        return rho

    time = np.full(series, -1.0)
    ceiling = np.full(series, np.inf)
    live = np.arange(series)
    for lag in range(0, length - 2, 2):
        even = correlation(lag)
        pair = even + correlation(lag + 1)
        going = pair > 0
        ceiling = np.minimum(ceiling, pair)
        time[live] += np.where(going, 2 * ceiling, np.maximum(even, 0))
        if not going.all():
            live, centred, ceiling = live[going], centred[going], ceiling[going]
        if not len(live):
            break
    ess: Array = total / np.maximum(time, 1 / np.log10(total))
    return ess


def bfmi(energy: Array) -> float:
    """The Bayesian fraction of missing information, over energies shaped (chains, draws)."""
    return float(np.mean(np.diff(energy, axis=1) ** 2) / energy.var())


def hdi(draws: Array, mass: float = 0.95) -> tuple[Array, Array]:
    """The ends of the narrowest interval that holds `mass` of the draws along the first axis.

    The candidates' widths are smoothed first. The raw minimum is so flat that it would wander by a
    tenth of an SD from seed to seed.
    """
    ordered = np.sort(draws, axis=0)
    inside = int(mass * len(ordered))
    lows, highs = ordered[: len(ordered) - inside], ordered[inside:]
    places = np.arange(len(lows))
    reach = np.minimum(places, places[::-1]).clip(max=len(lows) // 4)
    sums = np.cumsum(np.insert(highs - lows, 0, 0, axis=0), axis=0)
    widths = ((sums[places + reach + 1] - sums[places - reach]).T / (2 * reach + 1)).T
    best = np.argmin(widths, axis=0, keepdims=True)
    return np.take_along_axis(lows, best, axis=0)[0], np.take_along_axis(highs, best, axis=0)[0]
