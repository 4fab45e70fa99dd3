"""Which places of a melody are alike: the same music round them, and the same words and setting."""

import re

import numpy as np

from breathmark.music.arrays import Floats, Integers, NoteArrays

AROUND = 12  # notes on each side. With fewer, editors often differ; more would change nothing on `dev`
_SHORTEST_PERIOD = 8  # notes; in a shorter figure that goes round and round, some place must differ from the rest
_DISPUTED = 0.6  # between two probabilities
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PAUSE = re.compile(r"[.,;:!?—–]\W*$")
_SETTING = ("slur", "line_end", "accompaniment")


def _mixed(*columns: Integers) -> Integers:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= hashes >> np.uint64(29)
        hashes += column.view(np.uint64)
        hashes *= _MIXER
    return hashes.view(np.int64)


def _words_and_setting(notes: NoteArrays, rows: Integers) -> Integers:
    """At these rows: whether the words pause, whether a capital follows, and what the rest of the score says."""
    setting = np.zeros(len(rows), np.int64)
    bounds = np.searchsorted(rows, [*notes.starts.tolist(), notes.count]).tolist()
    for melody, start, low, high in zip(notes.melodies, notes.starts.tolist(), bounds, bounds[1:]):
        if low == high or not (melody.syllables or melody.evidence or melody.fermatas):
            continue
        places = rows[low:high] - start
        columns = [np.array(melody.evidence[name])[places] for name in _SETTING if name in melody.evidence]
        columns.append(np.bincount(np.array(melody.fermatas, int), minlength=len(melody))[places])
        if texts := melody.syllables:
            cues = [
                bool(_PAUSE.search(texts[n] or "")) + 2 * (texts[n + 1] or "")[:1].isupper() for n in places.tolist()
            ]
            columns.append(np.array(cues))
        setting[low:high] = _mixed(*(column.astype(np.int64) for column in columns))
    return setting


def first_of_chain(like: Integers) -> Integers:
    """Follow each row's link to its end."""
    while ((further := like[like]) != like).any():
        like = further
    return like


def _linked(notes: NoteArrays, hashes: Integers, rows: Integers) -> Integers:
    """For each row of the batch, the first of these ``rows`` in its melody that has its hash."""
    from breathmark.models.default.repetition import equal_neighbours  # other models start sooner without it

    earlier, later = equal_neighbours(hashes[rows].view(np.uint64), rows, notes.melody)
    apart = later - earlier >= _SHORTEST_PERIOD
    like = np.arange(notes.count)
    like[later[apart]] = earlier[apart]
    return first_of_chain(like)


def alike_places(notes: NoteArrays, marks: Integers, probability: Floats) -> Integers:
    """For the place after each note, the first in its melody that is like it and has the same ``marks``.

    Other words or another setting part two places only if the model hears them quite differently.
    """
    rows = np.flatnonzero((notes.index >= AROUND - 1) & (notes.remaining >= AROUND))
    if not len(rows):
        return np.arange(notes.count)
    runs = _mixed(notes.pitch, notes.gap_ticks, notes.duration_ticks, np.nan_to_num(notes.position).view(np.int64))
    runs = _mixed(runs[:-2], runs[1:-1], runs[2:])
    for length in (3, 6, 12):
        runs = _mixed(runs[:-length], runs[length:])
    hashes = np.zeros(notes.count, np.int64)
    hashes[rows] = runs[rows - (AROUND - 1)] + marks[rows]
    like = _linked(notes, hashes, rows)
    disputed = np.zeros(notes.count, bool)
    disputed[like[np.abs(probability - probability[like]) > _DISPUTED]] = True
    if not len(parted := np.flatnonzero(disputed[like])):
        return like
    hashes[parted] += _words_and_setting(notes, parted)
    return _linked(notes, hashes, rows)
