"""Playing without a click: note values out of steady playing, and simulated playing to train and score with."""

from dataclasses import replace

import numpy as np

from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array

# Note values, where the commonest is 1, and the rarity of each.
_VALUES = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 4 / 3, 3 / 2, 2, 5 / 2, 3, 7 / 2, 4, 5, 6, 7, 8])
_RARITY = np.array([2, 3.5, 1, 3.5, 2.5, 0, 4, 1.5, 0.5, 3.5, 1.5, 4.5, 1.5, 3, 2.5, 4, 2.5])
_UNITS = np.exp2(np.linspace(-0.2, 0.2, 9))  # tried around the median
_PACE_ERROR, _ONSET_ERROR = 0.04, 0.018  # a share of the length, and seconds
_NEAR = 4  # notes on each side that give the local tempo
_STEADY = 1.2  # the mean misfit, in variances, up to which playing is taken for note values
_HELD = 0.7  # a player lifts each key early, so only a shorter share of the gap leaves a rest


def _nearest_values(gap: Array, unit: Array) -> tuple[Array, Array, Array]:
    """Each gap's likeliest note value, its cost, and how much of that is misfit."""
    expected = unit[:, None] * _VALUES
    variance = (_PACE_ERROR * expected) ** 2 + _ONSET_ERROR**2
    misfit = (gap[:, None] - expected) ** 2 / variance
    cost = np.minimum(misfit, 16) / 2 + _RARITY + np.log(variance) / 2
    best = cost.argmin(axis=1)
    rows = np.arange(len(gap))
    longer = np.rint(gap / unit) > _VALUES[-1]
    values = np.where(longer, 2 * np.rint(gap / unit / 2), _VALUES[best])
    return values, cost[rows, best] * ~longer, np.minimum(misfit[rows, best], 9) * ~longer


def _around(notes: Notes, values: Array) -> Array:
    total = before = after = values
    for _ in range(_NEAR):
        before, after = notes.preceding(before, 0), notes.following(after, 0)
        total = total + before + after
    return total


def _note_values(notes: Notes) -> tuple[Array, Array, Array]:
    """For each note: whether its melody is steady, and its gap and duration in quarter notes."""
    inner = notes.remaining > 0
    seconds = notes.gap / 2
    median = np.exp2(notes.median(np.rint(np.log2(seconds) * 1024).astype(np.int64)) / 1024)
    costs = [np.add.reduceat(_nearest_values(seconds, median * unit)[1] * inner, notes.starts) for unit in _UNITS]
    unit = median * notes.spread(_UNITS[np.argmin(costs, axis=0)])
    for _ in range(2):
        values = _nearest_values(seconds, unit)[0] * inner
        unit = (_around(notes, seconds * inner) + unit) / (_around(notes, values) + 1)
    values, _, misfit = _nearest_values(seconds, unit)
    steady = notes.spread(np.add.reduceat(misfit * inner, notes.starts) < _STEADY * notes.lengths)
    gap = values * np.exp2(np.rint(np.log2(median * 1.8)))
    held = notes.duration / notes.gap
    return steady, gap, gap * np.where(held < _HELD, np.maximum(np.rint(held / 0.87 * 12), 1) / 12, 1)


def steadied(notes: Notes) -> Notes:
    """The notes with plain note values in the melodies that were played steadily enough to show them."""
    rows = np.flatnonzero(notes.performed)
    if not len(rows):
        return notes
    played = notes.take(rows, notes.lengths[notes.performed[notes.starts]])
    steady, gap, duration = _note_values(played)
    notes = replace(notes, gap=notes.gap.copy(), duration=notes.duration.copy(), performed=notes.performed.copy())
    rows = rows[steady]
    notes.gap[rows], notes.duration[rows], notes.performed[rows] = gap[steady], duration[steady], False
    return notes


def performed_timing(notes: Notes, random: "np.random.Generator", freedom: Array | float = 1) -> tuple[Array, Array]:
    """Gaps and durations in seconds as a player without a click would give them.

    The tempo is anything from 60 to 160 and wanders by 3.5%, onsets are off by about 12 ms, and each note is
    held for 75 to 98% of its length. ``freedom`` multiplies the first two.
    """
    count, melodies = len(notes.gap), len(notes.lengths)
    period = notes.spread(random.uniform(12, 60, melodies))
    phase = notes.spread(random.uniform(0, 2 * np.pi, melodies))
    drift = 1 + 0.035 * freedom * np.sqrt(2) * np.sin(2 * np.pi * notes.index / period + phase)
    quarter = notes.spread(60 / random.uniform(60, 160, melodies)) * drift
    error = random.normal(0, 0.012, count) * freedom
    gap = np.maximum(notes.gap * quarter + notes.following(error, 0) - error, 0.02)
    return gap, np.minimum(notes.duration * quarter * random.uniform(0.75, 0.98, count), gap)
