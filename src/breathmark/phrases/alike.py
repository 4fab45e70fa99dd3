"""Which places of a melody are alike: the same music round them, and the same words and setting."""

import re

import numpy as np

from breathmark.models.default.repetition import equal_neighbours
from breathmark.music.arrays import Integers, NoteArrays

AROUND = 12  # notes on each side. With fewer, editors often differ; more would change nothing on `dev`
_SHORTEST_PERIOD = 8  # notes; in a shorter figure that goes round and round, some place must differ from the rest
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PAUSE = re.compile(r"[.,;:!?—–]\W*$")
_SETTING = ("slur", "line_end", "cadence_type", "accompaniment")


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
        columns.append(np.isin(places, melody.fermatas))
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


def alike_places(notes: NoteArrays, marks: Integers) -> Integers:
    """For the place after each note, the first in its melody that is like it and has the same ``marks``."""
    like = np.arange(notes.count)
    rows = np.flatnonzero((notes.index >= AROUND - 1) & (notes.remaining >= AROUND))
    if not len(rows):
        return like
    runs = _mixed(notes.pitch, notes.gap_ticks, notes.duration_ticks, np.nan_to_num(notes.position).view(np.int64))
    runs = _mixed(runs[:-2], runs[1:-1], runs[2:])
    for length in (3, 6, 12):
        runs = _mixed(runs[:-length], runs[length:])
    hashes = np.zeros(notes.count, np.int64)
    hashes[rows] = runs[rows - (AROUND - 1)]
    rows = np.union1d(*equal_neighbours(hashes[rows].view(np.uint64), rows, notes.melody))
    if not len(rows):
        return like
    whole = _mixed(hashes[rows], marks[rows], _words_and_setting(notes, rows))
    earlier, later = equal_neighbours(whole.view(np.uint64), rows, notes.melody)
    apart = later - earlier >= _SHORTEST_PERIOD
    like[later[apart]] = earlier[apart]
    return first_of_chain(like)
