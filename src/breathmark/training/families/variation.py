"""Made-up variants of melodies, changed as singers and copyists change them. The rates were tried on `dev`."""

import numpy as np
from numpy.random import Generator

from breathmark.music.arrays import Floats, Integers, Runs
from breathmark.patterns.compare.table import BAR, UNKNOWN, NoteTable, Stretches
from breathmark.patterns.families.features import Notes

_LONGEST, _SHORTEST = 128, 20  # notes
_REARRANGED = 0.3  # of the melodies
_UNBARRED, _REBARRED, _EVENED = 0.1, 0.1, 0.12
_DROPPED, _ADDED, _MOVED = 0.15, 0.09, 0.1  # of the notes, on average


def _rearranged(table: NoteTable, rows: Integers, random: Generator) -> Integers:
    """Its halves exchanged, or one of them repeated or left out."""
    phrases = np.flatnonzero(table.place[rows[1:]] == 0) + 1
    if random.random() > _REARRANGED or not len(phrases):
        return rows
    one, two = np.split(rows, [phrases[np.abs(phrases - len(rows) * random.uniform(0.3, 0.7)).argmin()]])
    order = np.concatenate([(two, one), (one, rows), (rows, two), (one,), (one,), (two,)][random.integers(6)])
    return order if len(order) >= _SHORTEST else rows


def _chosen(notes: Notes, rate: float, random: Generator, by_place: Floats | float = 1) -> Integers:
    """Each melody has its own rate."""
    rates = notes.runs.spread(2 * rate * random.random(len(notes.runs.lengths)))
    return random.random(notes.runs.count) < rates * by_place


def _thinned(notes: Notes, random: Generator) -> Notes:
    runs, pitch, length, position = notes
    weakness = np.where(position == 0, 0.2, np.where(position % (BAR // 4) == 0, 0.7, 1.5))
    kept = np.flatnonzero(~_chosen(notes, _DROPPED, random, weakness) | (runs.index == 0))
    return Notes(Runs(np.bincount(runs.melody[kept])), pitch[kept], np.add.reduceat(length, kept), position[kept])


def _ornamented(notes: Notes, random: Generator) -> Notes:
    """Some notes are split in two, and some move to a neighbouring pitch of the melody's own scale."""
    parts = 1 + _chosen(notes, _ADDED, random)
    rows = np.repeat(np.arange(len(parts)), parts)
    added, runs = np.diff(rows, prepend=-1) == 0, Runs(np.bincount(notes.runs.melody[rows]))
    half = ((np.roll(notes.position, -1) - notes.position - 1) % BAR + 1)[rows] // 2
    pitch, position = notes.pitch[rows], notes.position[rows]
    split = Notes(runs, pitch, (notes.length / parts)[rows], position)
    scale = np.zeros((len(runs.lengths), 12), bool)
    scale[runs.melody, pitch % 12] = True
    onward = np.sign(np.roll(notes.pitch, -1)[rows] - pitch)
    way = np.where(added & (onward != 0), onward, random.choice([-1, 1], runs.count))
    near = pitch + way * random.choice([1, 1, 1, 3], runs.count)
    near += way * ~scale[runs.melody, near % 12]
    moved = np.where(added, random.random(runs.count) < 0.5, _chosen(split, _MOVED, random, 1 - (position == 0) / 2))
    return split._replace(
        pitch=np.where(moved & scale[runs.melody, near % 12], near, pitch),
        position=np.where(added & (position != UNKNOWN), (position + half) % BAR, position),
    )


def varied(melodies: Stretches, random: Generator) -> Notes:
    table, sizes = melodies.table, melodies.size.tolist()
    orders = [
        _rearranged(table, np.arange(at, at + size), random)[:_LONGEST] for at, size in zip(melodies.first, sizes)
    ]
    runs, rows = Runs(np.array(list(map(len, orders)))), np.concatenate(orders)
    notes = Notes.of(Stretches(NoteTable(*(column[rows] for column in table)), runs.starts, runs.lengths))
    runs, pitch, length, position = _ornamented(_thinned(notes, random), random)
    unbarred, rebarred, evened = (runs.spread(random.random(len(sizes)) < s) for s in (_UNBARRED, _REBARRED, _EVENED))
    position = np.where(unbarred | (position == UNKNOWN), UNKNOWN, (1 + rebarred) * position % BAR)
    return Notes(runs, pitch, np.where(evened, np.sqrt(length), length), position)
