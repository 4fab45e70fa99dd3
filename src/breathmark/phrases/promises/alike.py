"""Equal music is phrased alike, unless its words or its setting clearly call for something else."""

import numpy as np

from breathmark.descriptors.syllables import closing_mark
from breathmark.music.arrays import Integers, NoteArrays
from breathmark.phrases.places import Places
from breathmark.repeats.index import Keys, RunIndex, equal_pairs, first_of_chain, first_statements, mixed

AROUND = 12  # notes on each side. With fewer, editors often differ; more would change nothing on `dev`
_SHORTEST_PERIOD = 8  # notes; in a shorter figure that goes round and round, some place must differ from the rest
_DISPUTED = 0.6  # between two probabilities
_SETTING = ("slur", "line_end", "accompaniment")


def _words_and_setting(notes: NoteArrays, rows: Integers) -> Keys:
    """At these rows: whether the words pause, whether a capital follows, and what the rest of the score says."""
    setting = np.zeros(len(rows), np.uint64)
    bounds = np.searchsorted(rows, [*notes.starts.tolist(), notes.count]).tolist()
    for melody, start, low, high in zip(notes.melodies, notes.starts.tolist(), bounds, bounds[1:]):
        if low == high or not (melody.syllables or melody.evidence or melody.fermatas):
            continue
        places = rows[low:high] - start
        columns = [np.array(melody.evidence[name])[places] for name in _SETTING if name in melody.evidence]
        columns.append(np.bincount(np.array(melody.fermatas, int), minlength=len(melody))[places])
        if texts := melody.syllables:
            cues = [
                bool(closing_mark(texts[n] or "")) + 2 * (texts[n + 1] or "")[:1].isupper() for n in places.tolist()
            ]
            columns.append(np.array(cues))
        setting[low:high] = mixed(*columns)
    return setting


def _linked(notes: NoteArrays, keys: Keys, rows: Integers) -> Integers:
    """For each row of the batch, the first of these ``rows`` in its melody that has its key."""
    earlier, later = equal_pairs(keys[rows], rows, notes.melody)
    apart = later - earlier >= _SHORTEST_PERIOD
    return first_statements(notes.count, earlier[apart], later[apart])


def _alike(places: Places) -> Integers:
    """For each place, the first in its melody that has the same notes round it, and the same constraints."""
    rows = np.flatnonzero((places.index >= AROUND - 1) & (places.remaining >= AROUND))
    position = np.nan_to_num(places.position).view(np.int64)
    index = RunIndex(places.pitch, places.gap_ticks, places.duration_ticks, position)
    # Where a phrase must take its upbeat with it, equal music elsewhere need not.
    turning = places.marked([n for turn in route.turns if turn.whole for n in turn.notes] for route in places.routes)
    keys = (places.known + 2 * places.barred + 4 * turning).astype(np.uint64)
    keys[rows] += index.at(rows - (AROUND - 1), 2 * AROUND)
    like = _linked(places, keys, rows)
    disputed = np.zeros(places.count, bool)
    disputed[like[np.abs(places.probability - places.probability[like]) > _DISPUTED]] = True
    if not len(parted := np.flatnonzero(disputed[like])):
        return like
    keys[parted] += _words_and_setting(places, parted)
    return _linked(places, keys, rows)


def pool_alike(places: Places) -> None:
    """Places that are alike share one decision, by the mean of their chances."""
    places.like = first_of_chain(np.where(places.as_written, _alike(places), places.first_time))
    later = np.flatnonzero(places.like != np.arange(places.count))
    firsts, kind, others = np.unique(places.like[later], return_inverse=True, return_counts=True)
    for row in places.chances if len(later) else ():
        row[firsts] = (row[firsts] + np.bincount(kind, row[later])) / (others + 1)
        row[later] = row[firsts][kind]
