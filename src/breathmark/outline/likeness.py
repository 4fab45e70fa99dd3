"""How alike any two runs of bars are, at the same pitch or moved by some steps of the scale."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array

STEPS = 7
Where = Array | int


def unit(vectors: Array) -> Array:
    """Each bar's vector with length 1, or 0."""
    size = np.maximum(np.sqrt(np.square(vectors).reshape(len(vectors), -1).sum(axis=1)), 1e-6)
    return (vectors / size.reshape(-1, *[1] * (vectors.ndim - 1))).astype(np.float32)


def products(pitches: Array, moves: int = STEPS) -> Array:
    """By move, bar and bar: for vectors whose last axis is the step."""
    flat = pitches.reshape(len(pitches), -1)
    steps = np.arange(flat.shape[1])
    return flat @ flat.T.take(steps - steps % STEPS + (steps + np.arange(moves)[:, None]) % STEPS, axis=0)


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
        self._flat = totals.reshape(len(pairs), -1)
        totals[:, 1:, 1:] = pairs
        for bar in range(1, self.count):
            totals[:, bar + 1, 1:] += totals[:, bar, :-1]

    def _mean(self, totals: Array, one: Where, other: Where, bars: Where) -> Array:
        """``totals`` is flat. A run that lies wholly outside ends where it starts, and so has the mean 0."""
        first = np.maximum(-np.minimum(one, other), 0)
        stop = np.maximum(np.minimum(bars, self.count - np.maximum(one, other)), first)
        cell, step = one * (self.count + 1) + other, self.count + 2
        end = cell + stop * step
        before, after = (totals.take(at, axis=-1, mode="clip") for at in (end + (first - stop) * step, end))
        return (after - before) * (1 / np.maximum(bars, 1))

    def same(self, one: Where, other: Where, bars: Where) -> Array:
        """Of so many bars from ``one`` and from ``other``, at the same pitch."""
        return self._mean(self._flat[0], one, other, bars)

    def anyhow(self, one: Where, other: Where, bars: Where) -> Array:
        return self._mean(self._flat, one, other, bars).max(axis=0)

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
