"""The memory-decay likelihood and its gradient, laid out for speed.

Cells that share their five latents and their SOA form a row, so links are computed once a row.
Rows are worked on in blocks that fit the processor's cache, in single precision, which leaves the
log likelihood within three parts in ten million of the exact one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earbench.inference.density import Array

Indexes = NDArray[np.intp]

_POINTS = 32  # Evaluated at once.
_BLOCK_CELLS = 1400
_NARROW = 3
_WIDEST = 32
_ROW_COST = 2  # A row's own work, in cells.
# The normal tail of Abramowitz and Stegun (1964), 26.2.17, whose error is below 7.5e-8. It costs a
# tenth of SciPy's, which would take three quarters of the whole fit.
_TAIL_SCALE = 0.2316419
_TAIL = (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530)
_LOG_ROOT_TAU = float(np.log(2 * np.pi) / 2)


@dataclass(frozen=True)
class Cells:
    """Counts of the answers to trials that are alike to the model. The first axis is the cell.

    Each of the five latents is a weighted sum of effects: `effects` has their indexes and `weights`
    their weights, both shaped (cells, 5, terms).
    """

    delta: Array
    soa: Array
    first: Array
    second: Array
    effects: Indexes
    weights: Array


class Likelihood:
    """The log likelihood of the trials as a density over the effects."""

    def __init__(self, cells: Cells) -> None:
        self._blocks = [_Block(cells, members) for members in _layout(cells)]

    def __call__(self, effects: Array) -> tuple[Array, Array]:
        total = np.zeros(len(effects))
        gradient = np.zeros(effects.shape[::-1])
        columns = effects.T.astype(np.float32)
        for first in range(0, len(effects), _POINTS):
            some = slice(first, first + _POINTS)
            for block in self._blocks:
                block.add(columns[:, some], total[some], gradient[:, some])
        return total, gradient.T


def _layout(cells: Cells) -> Iterator[Indexes]:
    """Each block's cells, shaped (slots, rows). An empty slot is -1."""
    count = len(cells.soa)
    keys = np.column_stack(
        [cells.effects.reshape(count, -1), cells.weights.reshape(count, -1), cells.soa]
    )
    order = np.lexsort(keys.T[::-1])
    breaks = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    starts = np.concatenate([[0], breaks])
    sizes = np.diff(starts, append=count)
    # A covariate can make some rows much narrower than others. Each kind gets the width that
    # costs it least, and a wider row is cut in several.
    narrow = sizes <= _NARROW
    for kind in (narrow, ~narrow) if 100 < narrow.sum() < len(sizes) else (sizes > 0,):
        widths = np.arange(1, _WIDEST + 1)
        costs = [(-(-sizes[kind] // width)).sum() * (width + _ROW_COST) for width in widths]
        width = widths[np.argmin(costs)]
        rows = [
            order[first : min(first + width, start + size)]
            for start, size in zip(starts[kind], sizes[kind], strict=True)
            for first in range(start, start + size, width)
        ]
        members = np.full((width, len(rows)), -1)
        for column, row in enumerate(rows):
            members[: len(row), column] = row
        yield from np.array_split(members, -(-members.size // _BLOCK_CELLS), axis=1)


class _Block:
    def __init__(self, cells: Cells, members: Indexes) -> None:
        filled, leaders = members >= 0, members[0]
        self._constants = [
            values.astype(np.float32)[..., None]
            for values in (
                cells.soa[leaders],
                cells.delta[members],
                cells.first[members] * filled,
                cells.second[members] * filled,
            )
        ]
        self._tiled: dict[int, list[Any]] = {}

        # One small design matrix for each latent, over just the effects that this block uses.
        effects, weights = cells.effects[leaders], cells.weights[leaders]
        used = [np.unique(effects[:, latent][weights[:, latent] != 0]) for latent in range(5)]
        sizes = np.array([len(own) for own in used])
        self._effects = np.concatenate(used)
        self._slots = np.flatnonzero(np.arange(sizes.max()) < sizes[:, None])
        self._padded = np.stack([np.resize(own, sizes.max()) for own in used])
        self._design = np.zeros((5, len(leaders), sizes.max()), np.float32)
        for latent, own in enumerate(used):
            matches = effects[:, latent, :, None] == own
            self._design[latent, :, : len(own)] = (matches * weights[:, latent, :, None]).sum(1)
        self._transposed = self._design.transpose(0, 2, 1).copy()

    def add(self, effects: Any, total: Array, gradient: Array) -> None:
        """Add this block's share, for `effects` shaped (effects, points)."""
        points = effects.shape[1]
        if points not in self._tiled:  # NumPy is slow to broadcast along a short last axis.
            self._tiled = {points: [values.repeat(points, -1) for values in self._constants]}
        soa, delta, first, second = self._tiled[points]

        latent = self._design @ effects[self._padded]
        # Rows 0 and 3 are a and l. Their complements are exact even close to 1.
        odds = np.exp(latent[::3])
        rest = 1 / (1 + odds)
        (a, lapse), (not_a, attend) = odds * rest, rest
        memory = np.exp(latent[2]) * soa
        sensory = 2 * np.exp(2 * latent[4])
        precision = 1 / (memory + sensory)
        slope = np.sqrt(precision)
        guess_second, guess_first = lapse * a, lapse * not_a

        z = delta - latent[1]
        z *= slope
        bell, tail = _bell_and_tail(z)
        above = (z > 0).astype(np.float32)
        heard = np.abs(above - tail)
        p = heard * attend
        p += guess_second
        above -= 1
        above += tail
        q = np.abs(above, out=above)
        q *= attend
        q += guess_first

        terms = np.log(p)
        terms *= second
        other = np.log(q, out=tail)
        other *= first
        terms += other
        total += terms.sum(axis=0).sum(axis=0, dtype=float)

        score = np.divide(second, p, out=p)  # The derivative by p.
        score -= np.divide(first, q, out=q)
        heard *= score
        bell *= score
        z *= bell
        by_p = score.sum(axis=0)
        by_variance = z.sum(axis=0) * attend * precision
        latent[0] = by_p * guess_second * not_a
        latent[1] = -bell.sum(axis=0) * attend * slope
        latent[2] = -0.5 * by_variance * memory
        latent[3] = (by_p * a - heard.sum(axis=0)) * lapse * attend
        latent[4] = -by_variance * sensory
        gradient[self._effects] += (self._transposed @ latent).reshape(-1, points)[self._slots]


def _bell_and_tail(z: Any) -> tuple[Any, Any]:
    """The normal density at z, and the mass beyond |z|."""
    size = np.abs(z)
    np.minimum(size, 10, out=size)  # Further out, subnormal numbers would slow the processor.
    bell = size * size
    bell *= -0.5
    bell -= _LOG_ROOT_TAU
    np.exp(bell, out=bell)
    size += 1 / _TAIL_SCALE
    t = np.divide(1 / _TAIL_SCALE, size, out=size)
    tail = _TAIL[0] * t
    for coefficient in _TAIL[1:]:
        tail += coefficient
        tail *= t
    tail *= bell
    return bell, tail
