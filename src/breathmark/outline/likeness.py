"""How alike any two runs of bars are, at the same pitch or moved by some steps of the scale."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array

STEPS = 7
Where = Array | int


def unit(vectors: Array) -> Array:
    """Each bar's vector with length 1, or 0."""
    size = np.sqrt(np.square(vectors).reshape(len(vectors), -1).sum(axis=1)).clip(1e-6)
    return (vectors / size.reshape(-1, *[1] * (vectors.ndim - 1))).astype(np.float32)


def products(pitches: Array, moves: int = STEPS) -> Array:
    """By move, bar and bar: for vectors whose last axis is the step."""
    flat = pitches.reshape(len(pitches), -1)
    moved = pitches[..., (np.arange(STEPS) + np.arange(moves)[:, None]) % STEPS]
    return flat @ np.moveaxis(moved, -2, 0).reshape(moves, len(flat), -1).transpose(0, 2, 1)


class Table(NamedTuple):
    """Each is by edge and edge."""

    same: Array
    moved: Array
    anyhow: Array


class Likeness:
    """It is about 0 for unrelated music, and 1 for the same. Bars that lie outside the piece count as 0."""

    def __init__(self, pairs: Array) -> None:
        """``pairs`` is by move, bar and bar. The first move is none."""
        self.pairs, self.count = pairs[0].copy(), pairs.shape[1]
        self._totals = totals = np.zeros((len(pairs), self.count + 1, self.count + 1), np.float32)
        self._inside = np.arange(self.count + 1)
        totals[:, 1:, 1:] = pairs
        for bar in range(1, self.count):
            totals[:, bar + 1, 1:] += totals[:, bar, :-1]

    def _mean(self, moves: slice | int, one: Where, other: Where, bars: Where) -> Array:
        first = np.maximum(-np.minimum(one, other), 0)
        stop = np.minimum(bars, self.count - np.maximum(one, other))
        a, b, c, d = (self._inside.take(at + by, mode="clip") for by in (first, stop) for at in (one, other))
        if isinstance(moves, slice):
            a, b, c, d = np.broadcast_arrays(a, b, c, d)
        return (self._totals[moves, c, d] - self._totals[moves, a, b]) * ((first < stop) / np.maximum(bars, 1))

    def same(self, one: Where, other: Where, bars: Where) -> Array:
        """Of so many bars from ``one`` and from ``other``, at the same pitch."""
        return self._mean(0, one, other, bars)

    def anyhow(self, one: Where, other: Where, bars: Where) -> Array:
        return self._mean(slice(None), one, other, bars).max(axis=0)

    def by_move(self, bars: int) -> Array:
        """By move, edge and edge: of so many bars from each."""
        table = np.zeros_like(self._totals)
        np.subtract(self._totals[:, bars:, bars:], self._totals[:, :-bars, :-bars], out=table[:, :-bars, :-bars])
        table /= bars
        return table

    def table(self, bars: int) -> Table:
        table = self.by_move(bars)
        moved = table[1:].max(axis=0)
        return Table(table[0].copy(), moved, np.maximum(table[0], moved))

    @cached_property
    def twos(self) -> Table:
        return self.table(2)

    @cached_property
    def fours(self) -> Table:
        return self.table(4)

    @cached_property
    def lags(self) -> Array:
        """How much later the second edge of a table is."""
        edges = np.arange(self.count + 1, dtype=np.int16)
        return edges - edges[:, None]
