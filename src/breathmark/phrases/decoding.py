"""The one decoder. Phrases, levels and lengths differ only in what a boundary gains, and in what a length costs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from breathmark.music.arrays import Flags, Floats, Integers, Runs
from breathmark.networks.paths import best_pieces
from breathmark.phrases.places import Places

# These keep the time linear in the notes.
_REACH = 36  # candidates that one phrase may span
_BINS = 12  # candidates that are kept for each length of a phrase, where there are more than can be reached
_BLOCK = 256  # candidates after which a long stretch is cut at a good place, so that its parts are solved side by side


def unevenness(lengths: Floats) -> Floats:
    """What a phrase costs for missing the wanted length, against a boundary's log probability: 10 for twice as long."""
    lengths = np.maximum(lengths, 1e-9)
    cost: Floats = 5 * np.log2(lengths) ** 2 * np.maximum(lengths, 0.5)
    return cost


class Pace(NamedTuple):
    """A clock on which the wanted length is 1. A phrase lasts from its first row's start to its last row's stop."""

    starts: Floats
    stops: Floats
    cost: Callable[[Floats], Floats] = unevenness
    penalty: Callable[[Integers, Integers], Floats] | None = None  # a further cost, by a phrase's first and last row


def phrases_of(ends: Flags) -> Runs:
    return Runs(np.diff(np.flatnonzero(ends), prepend=-1))


def best_of_each(values: NDArray[Any], runs: Runs) -> Integers:
    """The row of the first greatest value in each run."""
    best = np.flatnonzero(values == runs.spread(np.maximum.reduceat(values, runs.starts)))
    return best[np.searchsorted(best, runs.starts)]


def _thinned(gain: Floats, clock: Floats, fixed: Flags) -> Integers:
    """The best candidate in each small step of the clock, in stretches that have many."""
    lanes = phrases_of(fixed)
    bins = np.floor(_BINS * (clock - lanes.spread(clock[lanes.starts])))
    apart = lanes.spread(lanes.lengths <= _REACH) | fixed | lanes.following(fixed | (bins != np.roll(bins, 1)), True)
    return best_of_each(gain, phrases_of(apart))


def _anchored(gain: Floats, fixed: Flags) -> Flags:
    lanes = phrases_of(fixed)
    if lanes.lengths.max() < 2 * _BLOCK:
        return fixed
    step = lanes.index % _BLOCK
    rows = np.flatnonzero((step >= _BLOCK // 2) & (lanes.remaining + step >= 3 * _BLOCK // 2))
    anchored = fixed.copy()
    anchored[rows[best_of_each(gain[rows], phrases_of(step[rows] == _BLOCK - 1))]] = True
    return anchored


def best_cuts(gain: Floats, fixed: Flags, free: Flags, pace: Pace) -> Flags:
    """The ``fixed`` rows, and the ``free`` ones that gain most for the least cost of the phrases' lengths."""
    rows = np.flatnonzero(free | fixed)
    rows = rows[_thinned(gain[rows], pace.stops[rows], fixed[rows])]
    lanes = phrases_of(_anchored(gain[rows], fixed[rows]))
    reach = min(_REACH, int(lanes.lengths.max()))
    firsts = np.append(np.zeros(reach, int), rows[:-1] + 1)
    lengths = pace.stops[rows, None] - sliding_window_view(pace.starts[firsts], reach)[:, ::-1]
    worth = gain[rows, None] - pace.cost(lengths.astype(np.float32))
    if pace.penalty:
        worth -= pace.penalty(sliding_window_view(firsts, reach)[:, ::-1], rows[:, None])
    cuts = np.zeros(len(fixed), bool)
    cuts[rows] = best_pieces(worth, lanes.lengths)
    return cuts


def decode(
    places: Places,
    gain: Floats | Flags,
    *,
    pace: Pace | None = None,
    fixed: Flags | None = None,
    free: Flags | None = None,
) -> Flags:
    """The boundaries that gain most and keep the constraints. Places that are alike all do as the first of them.

    Another level has its own ``fixed`` boundaries, or is ``free`` to choose only among some.
    """
    required = places.known | places.closes if fixed is None else fixed
    free = ~places.barred if free is None else free
    cuts = gain > 0 if pace is None else best_cuts(gain.astype(float), required, free, pace)
    if fixed is None:  # a person's phrases are all known, and lead the voices that move with them
        cuts, free = np.where(places.given, places.known, cuts), free & ~places.given
    return cuts[places.like] & free | required
