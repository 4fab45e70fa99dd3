"""From times as played to note values. Times here are in quarter notes, as floats, until they are put on a grid."""

from functools import cache
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Floats, Integers
from breathmark.music.score import QUARTER

# Divisions of a quarter note, simplest first, and how many nats of better fit each needs before it is believed.
_DIVISIONS = {1: 0.0, 2: 0.5, 4: 2.0, 3: 3.5, 6: 5.0, 8: 6.0, 12: 9.0, 16: 10.0, 5: 10.0, 7: 11.0, 24: 13.0, 48: 17.0}
# Where in a quarter note onsets fall, in twenty-fourths; each of the others has a small share.
_COMMON_PLACES = {0: 0.45, 12: 0.25, 6: 0.06, 18: 0.08, 8: 0.035, 16: 0.045}
_RARE_SHARE, _STRAY_SHARE = 0.003, 0.026
_BINS = 96
_EXACT = 0.004
_JITTERS = (_EXACT, 0.012, 0.025, 0.04, 0.06)
_LAGS = np.arange(6 - _BINS + 1, 7)  # in bins
_NEAR_LAGS = 13  # the last, which players' own lag explains
_SHORTEST_REST = 0.11
_MERGED = 8  # the cost, in nats, of putting two notes of a line on one onset


class Click(NamedTuple):
    """How a performance lies on the file's own beats."""

    jitter: float  # the standard deviation of an onset
    lag: float  # how far behind the beat it is as a whole

    @property
    def off_the_beat(self) -> bool:
        """Whether it keeps to the file's tempo but not to its beats, as when it was lined up with a recording."""
        return bool(self.lag < _LAGS[-_NEAR_LAGS] / _BINS)


@cache
def _evidence() -> Floats:
    """By jitter, lag and bin of a quarter note, the log odds that an onset there was played to a click."""
    jitter = np.array(_JITTERS)[:, None, None]
    shares = np.array([_COMMON_PLACES.get(place, _RARE_SHARE) for place in range(24)])
    distances = (np.arange(_BINS)[:, None] / _BINS - np.arange(24) / 24 + 0.5) % 1 - 0.5
    bells = shares * np.exp(-0.5 * (distances / jitter) ** 2) / (jitter * np.sqrt(2 * np.pi))
    return np.log(_STRAY_SHARE + bells.sum(axis=2))[:, (np.arange(_BINS) - _LAGS[:, None]) % _BINS]


def find_click(onsets: Floats) -> Click | None:
    """From the different onsets of a file. None if the music was played with no regard to the file's beats."""
    counts = np.bincount(np.rint(onsets * _BINS).astype(np.int64) % _BINS, minlength=_BINS)
    if counts[0] and counts[::4].sum() == len(onsets):
        return Click(_EXACT, 0)
    odds = _evidence() @ counts - 2 * (_LAGS != 0)
    # Music that leans on its offbeats must not be taken for music that lies beside the file's beats.
    odds[:, :-_NEAR_LAGS] -= 10 + 0.4 * len(onsets)
    jitter, lag = np.unravel_index(odds.argmax(), odds.shape)
    # An invented metre does more harm than a lost one, so a click needs more than even odds.
    needed = 0.1 * len(onsets) + min(0.3 * len(onsets), 3)
    return Click(_JITTERS[jitter], int(_LAGS[lag]) / _BINS) if odds.max() > needed else None


def _on_grid(onsets: Floats, line: Integers, jitter: float, merging: float) -> Integers:
    """Onsets in ticks. Each quarter note of each line gets the simplest grid that fits it."""
    beat = onsets.astype(np.int64)
    phase = (onsets - beat).round(4)
    same_line = np.append(line[1:] == line[:-1], False)
    inside = same_line & (np.roll(beat, -1) == beat)
    crowded = same_line & ~inside & (np.roll(onsets, -1) < beat + 1 + 2 * jitter)
    opens = np.roll(~inside, 1)
    divisions = np.array(list(_DIVISIONS))
    steps = np.rint(phase * divisions[:, None])
    costs = ((phase - steps / divisions[:, None]) / jitter) ** 2 / 2
    if merging:
        costs += merging * ((inside & (np.roll(steps, -1, axis=1) == steps)) | crowded & (steps == divisions[:, None]))
    costs = np.add.reduceat(costs, np.flatnonzero(opens), axis=1) + np.array(list(_DIVISIONS.values()))[:, None]
    division = divisions[costs.argmin(axis=0)][opens.cumsum() - 1]
    return beat * QUARTER + np.rint(phase * division).astype(np.int64) * QUARTER // division


def _articulation(onsets: Floats, ends: Floats, jitter: float) -> tuple[float, float]:
    """For what share of its value a line's note is usually held, and by what share that varies."""
    played = jitter > _EXACT
    gaps = onsets[1:] - onsets[:-1]
    shares = (ends - onsets)[:-1][gaps > 0] / gaps[gaps > 0]
    # In a sequenced file, three quarters of a value is a dotted note and a rest.
    held = np.sort(np.minimum(shares[shares > (0.55 if played else 0.76)], 1)).tolist() or [1]
    spread = held[3 * len(held) // 4] - held[len(held) // 4]
    return held[len(held) // 2], min(max(1.5 * spread, 0.15 if played else 0.01), 0.25)


def _values(starts: Integers, lengths: Floats, tolerance: Floats) -> Integers:
    """Durations in ticks that end on the simplest grid within the tolerance."""
    durations = np.zeros_like(starts)
    rows = np.arange(len(starts))
    for division in _DIVISIONS:
        step, start, length = QUARTER // division, starts[rows], lengths[rows]
        durations[rows] = tried = np.rint((start + length * QUARTER) / step) * step - start
        if not len(rows := rows[(tried <= 0) | (np.abs(tried / QUARTER - length) > tolerance[rows])]):
            break
    return np.maximum(durations, QUARTER // 48)


def quantise(
    onsets: Floats, ends: Floats, part: Integers, top: Integers, click: Click, spread: float
) -> tuple[Integers, Integers]:
    """The onset and duration of each note, in ticks. A grace note of a top line may come out with no duration.

    ``top`` holds the rows of each part's top line. A lower note that starts within ``spread`` of one starts with it.
    """
    onsets, ends = np.maximum(onsets - click.lag, 0), ends - click.lag
    starts = np.full(len(onsets), -1)
    starts[top] = _on_grid(onsets[top], part[top], click.jitter, _MERGED)
    lower = np.flatnonzero(starts < 0)
    following = top.searchsorted(lower)
    for partner in top[following - 1], top[np.minimum(following, len(top) - 1)]:
        chord = (part[partner] == part[lower]) & (np.abs(onsets[partner] - onsets[lower]) <= spread)
        starts[lower[chord]] = starts[partner[chord]]
    if len(lower := np.flatnonzero(starts < 0)):
        starts[lower] = _on_grid(onsets[lower], part[lower], click.jitter, 0)

    lines = np.split(top, np.flatnonzero(np.diff(part[top])) + 1)
    touches = np.array([_articulation(onsets[line], ends[line], click.jitter) for line in lines])
    usual, slack = touches.take((np.diff(part, prepend=part[0]) != 0).cumsum(), axis=0).T
    lengths = (ends - onsets) / usual
    tolerance = slack * lengths + 2 * click.jitter
    durations = _values(starts, lengths, tolerance)
    # A short silence before the line's next note is an early release, and no rest.
    now, room = top[:-1], np.diff(starts[top])
    legato = (part[now] == part[top[1:]]) & (
        room / QUARTER - lengths[now] <= np.maximum(tolerance[now], _SHORTEST_REST)
    )
    durations[now[legato]] = room[legato]
    # Whole sixteenths of the lag are put back, so that times stay near the file's own.
    back = round(4 * click.lag) * QUARTER // 4 if click.off_the_beat else 0
    return starts + max(back, -starts.min()), durations
