"""Stretches of a melody that come back varied. The index says at which distances to look."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Integers, distinct
from breathmark.music.key import diatonic_steps
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at
from breathmark.repeats.index import RunIndex, commonest, first_and_latest

THEME_BARS = 4
# Set by hand. Sections are found within 0.003 as well on `form`'s `train` and `dev` with 2, with 4 or 8, and with 1.
_SMOOTHED_BARS = 5  # on either side, so that a reprise may stray for some bars
_FIGURE = 6  # moves from one pitch to another
_SHARE_OF_OPENING = 0.6  # of its notes that sound again
# These only bound the work.
_MOST, _DISTANCES_TRIED, _MOST_THEME_NOTES = 12, 24, 64


class Reprise(NamedTuple):
    """Music that comes back later, in any key and perhaps varied. Times are in ticks."""

    start: int
    stop: int
    later: int  # by how much
    moved: int  # by how many steps, in any octave


def _likely_distances(onsets: Integers, steps: Integers) -> list[tuple[int, int]]:
    """The times and steps by which most figures are moved when they recur. Repeated notes count as one."""
    notes = np.flatnonzero(np.diff(steps, prepend=steps[0] - 1))
    figures = RunIndex(np.diff(steps[notes]) % 7).every(_FIGURE)
    earlier, later = (notes[side] for side in first_and_latest(figures))
    distances = 7 * (onsets[later] - onsets[earlier]) + (steps[later] - steps[earlier]) % 7
    return [divmod(distance, 7) for distance in commonest(distances, _DISTANCES_TRIED, fewest_votes=3).tolist()]


def _likely_returns(onsets: Integers, steps: Integers, bar: int) -> list[tuple[int, int]]:
    """The whole numbers of bars after which most of the opening's notes sound again, however ornamented."""
    opening = np.flatnonzero(onsets[:_MOST_THEME_NOTES] < THEME_BARS * bar)
    later = bar * distinct(onsets // bar)[THEME_BARS:]
    sounding = np.searchsorted(onsets, later[:, None] + onsets[opening], "right") - 1
    shares = ((steps[sounding] - steps[opening]) % 7 == 0).mean(axis=1)
    best = np.argsort(-shares, kind="stable")[:_MOST]
    return [(time, 0) for time in later[best[shares[best] > _SHARE_OF_OPENING]].tolist()]


def reprises(melody: Melody) -> Iterator[Reprise]:
    """At each likely distance, the stretches in which the same notes mostly sound at the same times."""
    onsets, steps = np.array(melody.onset_ticks), diatonic_steps(melody)
    times, bar = np.append(onsets, melody.end_tick), bar_ticks_at(melody, 0)
    weights = np.minimum(np.diff(times), melody.ticks_per_quarter)
    before, after = (np.searchsorted(onsets, onsets + side * _SMOOTHED_BARS * bar) for side in (-1, 1))
    distances = list(dict.fromkeys([*_likely_returns(onsets, steps, bar), *_likely_distances(onsets, steps)]))
    laters, shifts = np.array(distances, np.int64).reshape(-1, 2, 1).swapaxes(0, 1)
    sounding = np.searchsorted(onsets, onsets + laters, "right") - 1
    same = (steps[sounding] % 7 == (steps + shifts) % 7) & (onsets + laters < melody.end_tick)
    total = np.zeros((len(distances), len(times)), np.int64)
    np.cumsum(np.where(same, weights, -weights), axis=1, out=total[:, 1:])
    rows, edges = np.diff(total[:, after] > total[:, before], prepend=False, append=False).nonzero()
    found = zip(rows[::2].tolist(), *times[edges].reshape(-1, 2).T.tolist())
    for row, runs in groupby((run for run in found if run[2] - run[1] >= 2 * bar), itemgetter(0)):
        later, shift = distances[row]
        for _, start, stop in islice(runs, _MOST):
            # Music that goes on repeating itself, as strophes do, is one reprise after another.
            for time in range(start if start >= 2 * bar else 0, stop, later)[:_MOST]:
                yield Reprise(time, min(time + later, stop), later, shift)
