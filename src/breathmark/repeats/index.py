"""The one index of exact repeats. Runs of notes are hashed and sorted, so no pair of notes is ever compared."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Integers

Keys = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, the usual multiplier for hashing
_UNMIXER = np.uint64(pow(int(_MIXER), -1, 2**64))
_ROW_MASK = np.uint64((1 << 24) - 1)


def mixed(*columns: NDArray[Any]) -> Keys:
    """One key for each row of these columns of whole numbers."""
    keys = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        keys += column.astype(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
    return keys


class RunIndex:
    """Gives any run of rows a key, at a cost that does not depend on its length. Equal runs have equal keys."""

    def __init__(self, *columns: NDArray[Any]) -> None:
        self.count = count = len(columns[0])
        self._sums = np.zeros(count + 1, np.uint64)
        np.cumsum(mixed(*columns) * np.full(count, _MIXER).cumprod(), out=self._sums[1:])
        self._scales = np.full(count, _UNMIXER).cumprod()

    def at(self, starts: Integers, length: int | Integers) -> Keys:
        return (self._sums[starts + length] - self._sums[starts]) * self._scales[starts]

    def every(self, length: int) -> Keys:
        """The keys of all runs of this length, by their first row."""
        return self.at(np.arange(max(self.count - length + 1, 0)), length)


def equal_pairs(
    keys: Keys, rows: Integers | None = None, groups: Integers | None = None, reach: int = 1
) -> tuple[Integers, Integers]:
    """The earlier and the later of the ``rows`` that have one key, with fewer than ``reach`` such rows between.

    ``groups`` has a number for every row, such as its melody's, and no pair joins two.
    """
    ordered = np.sort((keys * _MIXER) & ~_ROW_MASK | (np.arange(len(keys)) if rows is None else rows).astype(np.uint64))
    same = [np.flatnonzero((ordered[apart:] ^ ordered[:-apart]) <= _ROW_MASK) for apart in range(1, reach + 1)]
    sides = np.concatenate(same), np.concatenate([found + apart for apart, found in enumerate(same, 1)])
    earlier, later = ((ordered[side] & _ROW_MASK).astype(np.int64) for side in sides)
    together = slice(None) if groups is None else np.flatnonzero(groups[earlier] == groups[later])
    return earlier[together], later[together]


def first_of_chain(like: Integers) -> Integers:
    """Follow each row's link to its end."""
    while ((further := like[like]) != like).any():
        like = further
    return like


def first_statements(count: int, earlier: Integers, later: Integers) -> Integers:
    """For each of so many rows, the first that these pairs lead back to."""
    like = np.arange(count)
    like[later] = earlier
    return first_of_chain(like)


def first_and_latest(keys: Keys) -> tuple[Integers, Integers]:
    """As `equal_pairs`, with each row set against its last two statements, and against its first."""
    first, (earlier, later) = first_statements(len(keys), *equal_pairs(keys)), equal_pairs(keys, reach=2)
    apart = first != np.arange(len(keys))
    apart[later[earlier == first[later]]] = False
    far = np.flatnonzero(apart)
    return np.append(earlier, first[far]), np.append(later, far)


def commonest(values: Integers, most: int, fewest_votes: int = 1) -> Integers:
    """Such as the distances at which most repeats lie. Of two with as many votes, the smaller comes first."""
    distinct, votes = np.unique(values, return_counts=True)
    best = np.argsort(-votes, kind="stable")[:most]
    return distinct[best[votes[best] >= fewest_votes]]
