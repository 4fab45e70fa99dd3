"""Choosing cuts in many stretches of music at once, in time that is linear in the notes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from breathmark.music.arrays import Flags, Floats, Integers, Runs

_REACH = 36  # candidates that one piece may span
_BINS = 12  # candidates that are kept for each length of a piece, where there are more than can be reached
_BLOCK = 256  # candidates after which a long stretch is cut at a good place, so that its parts are solved side by side


def phrases_of(ends: Flags) -> Runs:
    return Runs(np.diff(np.flatnonzero(ends), prepend=-1))


def best_of_each(values: NDArray[Any], runs: Runs) -> Integers:
    """The row of the first greatest value in each run."""
    best = np.flatnonzero(values == runs.spread(np.maximum.reduceat(values, runs.starts)))
    return best[np.searchsorted(best, runs.starts)]


def _thinned(merit: Floats, clock: Floats, fixed: Flags) -> Integers:
    """The best candidate in each small step of the clock, in stretches that have many."""
    lanes = phrases_of(fixed)
    bins = np.floor(_BINS * (clock - lanes.spread(clock[lanes.starts])))
    apart = lanes.spread(lanes.lengths <= _REACH) | fixed | lanes.following(fixed | (bins != np.roll(bins, 1)), True)
    return best_of_each(merit, phrases_of(apart))


def _anchored(merit: Floats, fixed: Flags) -> Flags:
    lanes = phrases_of(fixed)
    if lanes.lengths.max() < 2 * _BLOCK:
        return fixed
    step = lanes.index % _BLOCK
    rows = np.flatnonzero((step >= _BLOCK // 2) & (lanes.remaining + step >= 3 * _BLOCK // 2))
    anchored = fixed.copy()
    anchored[rows[best_of_each(merit[rows], phrases_of(step[rows] == _BLOCK - 1))]] = True
    return anchored


def best_cuts(
    candidates: Flags, fixed: Flags, merit: Floats, starts: Floats, stops: Floats, cost: Callable[[Floats], Floats]
) -> Flags:
    """The ``fixed`` rows, and the candidates that give the most merit for the least ``cost`` of the pieces' lengths.

    A piece lasts from its first row's start to its last row's stop, on a clock on which the wanted length is 1.
    """
    rows = np.flatnonzero(candidates | fixed)
    rows = rows[_thinned(merit[rows], stops[rows], fixed[rows])]
    lanes = phrases_of(_anchored(merit[rows], fixed[rows]))
    reach = min(_REACH, int(lanes.lengths.max()))

    def looking_back(padded: Floats) -> Floats:
        return sliding_window_view(padded, reach)[:, ::-1]

    # Column k of a row is the piece that spans it and the k candidates before it.
    beginnings = np.append(np.zeros(reach - 1), starts[np.append(0, rows[:-1] + 1)])
    costs = cost((stops[rows, None] - looking_back(beginnings)).astype(np.float32))
    np.putmask(costs, np.arange(reach) > lanes.index[:, None], np.inf)
    arriving, leaving, back = np.zeros(reach - 1 + len(rows)), merit[rows], np.zeros(len(rows), int)
    history = looking_back(arriving)
    order = np.argsort(-lanes.lengths, kind="stable")
    firsts, each = lanes.starts[order], np.arange(len(order))
    for step, going in enumerate(np.searchsorted(-lanes.lengths[order], -np.arange(lanes.lengths.max())).tolist()):
        here = firsts[:going] + step
        if step:
            arriving[here + (reach - 1)] = leaving[here - 1]
        totals = history[here] - costs[here]
        back[here] = best = totals.argmax(axis=1)
        leaving[here] += totals[each[:going], best]
    cuts, here = np.zeros(len(fixed), bool), lanes.lasts
    while len(here):
        cuts[rows[here]] = True
        here = (here - back[here] - 1)[lanes.index[here] > back[here]]
    return cuts


def unevenness(lengths: Floats) -> Floats:
    """What a phrase costs for missing the wanted length, against a boundary's log probability: 10 for twice as long."""
    lengths = np.maximum(lengths, 1e-9)
    cost: Floats = 5 * np.log2(lengths) ** 2 * np.maximum(lengths, 0.5)
    return cost
