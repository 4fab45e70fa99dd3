"""Prediction by partial match, as IDyOM does it (Pearce 2005): PPM* with interpolated smoothing and exclusion.

All notes are predicted at once, one context length after another. Notes that share a context are sorted together,
and a running total over them gives the counts that each would have found at its own moment.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Flags, Integers

Table = NDArray[np.float32]  # a column for each symbol
_BLOCK_ROWS = 1024


class Contexts(NamedTuple):
    """Learned contexts of one length, and how often each symbol followed them."""

    keys: Integers  # sorted: the number of the context that is one shorter, times the alphabet's size, plus a symbol
    counts: Table


class Symbols(NamedTuple):
    """Melodies end to end, as numbers below ``size``."""

    values: Integers
    note: Integers  # its number within its melody, which no context leaves
    size: int


class _Level(NamedTuple):
    """The notes that have a context of one length, sorted by context, then by fold, then by time."""

    rows: Integers
    group: Integers  # from 0; equal for the same context, and without folds the same melody
    stored: Integers  # the context's number in the memory, or -1


def _numbered(sorted_keys: Integers) -> Integers:
    return np.cumsum(np.diff(sorted_keys, prepend=sorted_keys[:1]) != 0)


def _levels(symbols: Symbols, memory: Sequence[Contexts], order: int, folds: Integers | None) -> Iterator[_Level]:
    if folds is None:
        rows, group = np.arange(len(symbols.note)), np.cumsum(symbols.note == 0) - 1
    else:
        rows, group = np.argsort(folds, kind="stable"), np.zeros(len(folds), np.int64)
    stored = np.full(len(rows), 0 if memory else -1)
    yield _Level(rows, group, stored)
    for length in range(1, order + 1):
        # A context that occurs once, and is not in the memory, predicts nothing; nor does any longer one.
        useful = (symbols.note[rows] >= length) & ((np.bincount(group)[group] > 1) | (stored >= 0))
        rows, group, stored = rows[useful], group[useful], stored[useful]
        if not len(rows):
            return
        earliest = symbols.values[rows - length]
        if length < len(memory) and len(known := memory[length].keys):
            keys = stored * symbols.size + earliest
            place = np.minimum(np.searchsorted(known, keys), len(known) - 1)
            stored = np.where(known[place] == keys, place, -1)
        else:
            stored = np.full(len(rows), -1)
        keys = group * symbols.size + earliest
        by_key = np.argsort(keys, kind="stable")
        rows, group, stored = rows[by_key], _numbered(keys[by_key]), stored[by_key]
        yield _Level(rows, group, stored)


def learn(symbols: Symbols, order: int, least_melodies: int = 1) -> list[Contexts]:
    """The contexts up to ``order`` symbols long that occur in so many melodies."""
    melody = np.cumsum(symbols.note == 0)
    rows = np.arange(len(melody))
    keys = np.zeros(len(rows), np.int64)
    memory: list[Contexts] = []
    for length in range(order + 1):
        by_key = np.argsort(keys, kind="stable")
        rows, keys = rows[by_key], keys[by_key]
        number = _numbered(keys)
        new_melody = (np.diff(number, prepend=-1) != 0) | (np.diff(melody[rows], prepend=-1) != 0)
        common = (np.bincount(number, new_melody) >= (least_melodies if length else 0))[number]
        rows, keys = rows[common], keys[common]
        if not len(rows):
            break
        number = _numbered(keys)
        counts = np.bincount(number * symbols.size + symbols.values[rows], minlength=(number[-1] + 1) * symbols.size)
        memory.append(Contexts(np.unique(keys), counts.reshape(-1, symbols.size).astype(np.float32)))
        longer = symbols.note[rows] > length
        rows = rows[longer]
        keys = number[longer] * symbols.size + symbols.values[rows - length - 1]
    return memory


def _counts(level: _Level, symbols: Symbols, asked: Flags, folds: Integers | None, weights: Flags | None) -> Table:
    """For each asked note, how often each symbol has followed its context so far, or does so in another fold."""
    wanted = np.zeros(level.group[-1] + 1, bool)
    wanted[level.group[asked]] = True
    kept = wanted[level.group]
    rows, group, places = level.rows[kept], level.group[kept], np.flatnonzero(asked[kept])
    running = np.zeros((len(rows) + 1, symbols.size), np.float32)
    running[np.arange(1, len(running)), symbols.values[rows]] = 1 if weights is None else weights[rows]
    # In blocks, since NumPy walks down one column at a time and a long table would fall out of the cache.
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = running[start : start + _BLOCK_ROWS + 1]
        np.cumsum(block, axis=0, out=block)
    counts = running[places]
    counts -= running[np.searchsorted(group, group[places])]
    if folds is not None:
        within = group * (folds.max() + 1) + folds[rows]
        counts += running[np.searchsorted(group, group[places], "right")]
        counts -= running[np.searchsorted(within, within[places], "right")]
    return counts


def _repeated(level: _Level | None, symbols: Symbols, *, with_symbol: bool) -> Flags:
    """For every note, whether its context of this length came before, if need be with the same continuation."""
    repeated = np.zeros(len(symbols.values), bool)
    if level:
        keys = level.group * symbols.size + symbols.values[level.rows] if with_symbol else level.group
        repeated[level.rows] = True
        repeated[level.rows[np.unique(keys, return_index=True)[1]]] = False
    return repeated


class _Step(NamedTuple):
    """What contexts of one length predict."""

    rows: Integers
    counts: Table
    escape: Table


def _row_sums(table: NDArray[Any]) -> Table:
    # Sums of whole numbers are exact in any order, and a product is several times faster than sum().
    return table @ np.ones(table.shape[1], np.float32)


def _steps(
    symbols: Symbols, memory: Sequence[Contexts], order: int, folds: Integers | None, short_term: bool
) -> Iterator[_Step]:
    """Each note takes part from the empty context up to the first that is deterministic, or the longest seen."""
    climbing = np.ones(len(symbols.values), bool)
    for length, (level, longer) in enumerate(pairwise(chain(_levels(symbols, memory, order, folds), [None]))):
        assert level
        asked = climbing[level.rows]
        if not asked.any():
            return
        rows, counts = level.rows[asked], _counts(level, symbols, asked, folds, None)
        if length < len(memory):
            stored = level.stored[asked]
            counts[stored >= 0] += memory[length].counts[stored[stored >= 0]]
        escape = distinct = _row_sums(counts > 0)
        deterministic = (distinct == 1) & (length > 0)
        climbing[rows] = (distinct > 0) & ~deterministic
        if short_term:
            excluded = _counts(level, symbols, asked, folds, ~_repeated(longer, symbols, with_symbol=True))
            shortened = deterministic & _repeated(longer, symbols, with_symbol=False)[rows]
            excluded[shortened] = counts[shortened]
            counts, escape = excluded, 1 + _row_sums(excluded == 1)
        yield _Step(rows, counts, escape)


def predict(
    symbols: Symbols,
    order: int,
    memory: Sequence[Contexts] = (),
    *,
    folds: Integers | None = None,
    short_term: bool = False,
) -> Table:
    """Each note's distribution, from the ``memory`` and the earlier notes of its melody.

    With each note's fold, it is from the other folds and the earlier notes of its own. A short-term model escapes
    by method X and uses update exclusion; a long-term one escapes by method C.
    """
    result = np.empty((len(symbols.values), symbols.size), np.float32)
    place = np.empty(len(result), np.intp)
    steps = chain(_steps(symbols, memory, order, folds, short_term), [None])
    for length, (step, longer) in enumerate(pairwise(steps)):
        assert step
        if length == 0:
            result[step.rows] = 1 / (symbols.size + 1 - _row_sums(step.counts > 0))[:, None]
        total = _row_sums(step.counts)
        if longer:
            place[step.rows] = np.arange(len(step.rows))
            shorter = place[longer.rows]
            total[shorter] -= _row_sums(step.counts[shorter] * (longer.counts > 0))
        live = np.flatnonzero(total)
        rows, escape = step.rows[live], step.escape[live, None]
        result[rows] = (step.counts[live] + escape * result[rows]) / (total[live, None] + escape)
    result /= result.sum(axis=1, keepdims=True)
    return result
