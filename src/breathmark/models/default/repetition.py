"""Where a melody repeats itself. Runs of notes are hashed and sorted, so no pair of notes is ever compared."""

from typing import NamedTuple

import numpy as np

from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array

RUN_LENGTHS = (2, 3, 4, 6, 8, 12, 16, 24)
LEVELS = len(RUN_LENGTHS) + 1
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ROW_MASK = np.uint64((1 << 24) - 1)


class Link(NamedTuple):
    """For each note, another like it (itself if there is none), and how long the match is, as a level."""

    partner: Array
    level: Array


class Repeats(NamedTuple):
    ending_earlier: Link  # the run that ends here also ends at the partner
    ending_later: Link
    starting_earlier: Link  # the run that starts at the next note also starts after the partner
    starting_later: Link
    opening: Array  # the level at which the melody's opening returns at the next note
    closing: Array  # the level at which the melody's close ends here


def equal_neighbours(hashes: Array, rows: Array, melody: Array) -> tuple[Array, Array]:
    """Among ``rows``, each pair in one melody with the same hash and no such row between."""
    keys = np.sort((hashes * _MIXER) & ~_ROW_MASK | rows.astype(np.uint64))
    same = np.flatnonzero((keys[1:] ^ keys[:-1]) <= _ROW_MASK)
    earlier, later = (keys[same] & _ROW_MASK).astype(np.intp), (keys[same + 1] & _ROW_MASK).astype(np.intp)
    together = np.flatnonzero(melody[earlier] == melody[later])
    return earlier[together], later[together]


def find_repeats(notes: Notes, symbols: Array) -> Repeats:
    count = len(symbols)
    # One spare row at the end takes what would fall before the very first note.
    links = [Link(np.arange(count + 1), np.zeros(count + 1, np.int8)) for _ in range(4)]
    opening, closing = np.zeros(count + 1, np.int8), np.zeros(count, np.int8)
    first, last = notes.spread(notes.starts), notes.spread(notes.lasts)
    hashes = (symbols.astype(np.uint64) + np.uint64(1)) * _MIXER
    hashes ^= hashes >> np.uint64(29)
    rows, covered = np.arange(count), 1
    for level, length in enumerate(RUN_LENGTHS, 1):
        # A run repeats only if the shorter run that ends with it does, and so does the one that it starts with.
        rows = rows[notes.index[rows] >= length - 1]
        longer = (hashes[rows] ^ hashes[rows] >> np.uint64(31)) * _MIXER + hashes[rows - (length - covered)]
        hashes[rows], covered = longer, length
        earlier, later = equal_neighbours(longer, rows, notes.melody)
        if not len(earlier):
            break
        before_earlier, before_later = earlier - length, later - length
        pairs = (
            (later, earlier),
            (earlier, later),
            (before_later, before_earlier),
            (before_earlier, before_later),
        )
        for link, (here, there) in zip(links, pairs):
            link.partner[here], link.level[here] = there, level
        opening[before_later[hashes[later] == hashes[first[later] + length - 1]]] = level
        closing[earlier[hashes[earlier] == hashes[last[earlier]]]] = level
        repeated = np.zeros(count, bool)
        repeated[earlier] = repeated[later] = True
        rows = np.flatnonzero(repeated)
        # Runs that occur once must differ from everything in the next round.
        single = np.flatnonzero(~repeated)
        hashes[single] = single
    for link in links[2:]:
        # What precedes a melody's first note is, for this purpose, its last.
        link.level[notes.lasts] = 0
        link.partner[:count] = np.where(link.partner[:count] < first, last, link.partner[:count])
        link.partner[notes.lasts] = notes.lasts
    return Repeats(*(Link(p[:count], level[:count]) for p, level in links), opening[:count], closing)  # type: ignore[call-arg, arg-type]
