"""Dividing notes into shorter ones: light ornaments, and whole tunes recast as reels and jigs."""

import numpy as np

from breathmark.models.default.notes import ABSENT, Notes
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

_FIGURE_STEPS = np.array([-5, -4, -3, -2, -2, -1, 0, 1, 2, 2, 3, 4, 5])
_FEWEST_TUNES = 4


def _divided(notes: Notes, ends: Array, parts: Array, steps: Array) -> tuple[Notes, Array]:
    """Each note in so many equal parts. The later ones lie ``steps[note, part % 4]`` semitones away."""
    runs = Runs(parts)
    rows, part, inner = runs.melody, runs.index, runs.remaining > 0
    longer = notes.take(rows, np.add.reduceat(parts, notes.starts))
    longer.duration /= parts[rows]
    longer.gap = np.where(inner, longer.duration, longer.gap - part * longer.duration)
    longer.position += part * longer.duration
    longer.pitch += (part > 0) * steps[rows, part % 4]
    longer.sign[inner] = longer.fermata[inner] = longer.words[inner, 1:] = 0
    longer.words[inner, 0] = np.minimum(longer.words[inner, 0], 1)
    return longer, ends[rows] & ~inner


def ornamented(notes: Notes, ends: Array, chosen: Array, random: np.random.Generator) -> tuple[Notes, Array]:
    """Split a few of the chosen notes in two, the second a neighbour or a repetition."""
    split = chosen & (random.random(len(ends)) < np.where(ends, 0.015, 0.04))
    return _divided(notes, ends, 1 + split, random.integers(-2, 3, (len(ends), 4)))


def as_dance_tunes(notes: Notes, ends: Array, random: np.random.Generator) -> tuple[Notes, Array] | None:
    """The melodies in duple time whose phrases take four bars, in running quavers. None if there are too few.

    No collection has reels and jigs, whose phrases hold some 25 notes; without these the model would halve them.
    """
    bar = notes.bar[notes.starts]
    bars = np.add.reduceat(notes.gap, notes.starts) / np.maximum(bar, 1e-9) / np.add.reduceat(ends, notes.starts)
    suits = notes.has_steady_bars() & np.isin(notes.beats[notes.starts], (2, 4)) & (np.abs(bars - 4) < 0.4)
    if suits.sum() < _FEWEST_TUNES:
        return None
    rows = np.flatnonzero(notes.spread(suits))
    notes, ends = notes.take(rows, notes.lengths[suits]), ends[rows]
    count = len(notes.lengths)
    notes.words[:] = notes.fermata[:] = 0
    notes.evidence[:] = ABSENT
    notes.duration = notes.gap.copy()
    notes.beats = np.where(notes.compound, notes.beats, notes.spread(random.choice([2, 4, 4], count)))
    quaver = notes.bar / np.where(notes.compound, 3 * notes.beats, 8)

    # Like notes in like places get the same figure, so that a passage that returned still does.
    figures = random.random((1024, 5))
    likeness = notes.pitch * 131 + notes.following(notes.pitch, 0) * 17 + np.rint(notes.position / quaver).astype(int)
    figure = figures[likeness % len(figures)]
    quavers = np.clip(np.rint(notes.gap / quaver).astype(int), 1, 8)
    runs = figure[:, 4] < notes.spread(random.uniform(0.3, 0.95, count)) * np.where(ends, 0.4, 1)
    parts = np.where(runs, quavers, np.where((quavers >= 4) & ~ends, 2, 1))
    notes, ends = _divided(notes, ends, parts, _FIGURE_STEPS[(figure[:, :4] * len(_FIGURE_STEPS)).astype(int)])
    notes.stretch(0.5 * notes.bar**-1 * np.where(notes.compound, 3 * notes.beats, 8))
    return notes, ends
