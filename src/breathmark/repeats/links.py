"""For each note of a batch, the nearest places at which the notes round it recur, and for how long."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Runs
from breathmark.repeats.index import RunIndex, equal_pairs

RUN_LENGTHS = (2, 3, 4, 6, 8, 12, 16, 24)
LEVELS = len(RUN_LENGTHS) + 1


class Link(NamedTuple):
    """For each note, another like it (itself if there is none), and how long the match is, as a level."""

    partner: NDArray[Any]
    level: NDArray[Any]


class Links(NamedTuple):
    ending_earlier: Link  # the run that ends here also ends at the partner
    ending_later: Link
    starting_earlier: Link  # the run that starts at the next note also starts after the partner
    starting_later: Link
    opening: NDArray[Any]  # the level at which the melody's opening returns at the next note
    closing: NDArray[Any]  # the level at which the melody's close ends here


def find_links(notes: Runs, symbols: NDArray[Any]) -> Links:
    count = len(symbols)
    # One spare row at the end takes what would fall before the very first note.
    links = [Link(np.arange(count + 1), np.zeros(count + 1, np.int8)) for _ in range(4)]
    opening, closing = np.zeros(count + 1, np.int8), np.zeros(count, np.int8)
    first, last = notes.spread(notes.starts), notes.spread(notes.lasts)
    index, rows = RunIndex(symbols), np.arange(count)
    for level, length in enumerate(RUN_LENGTHS, 1):
        rows = rows[notes.index[rows] >= length - 1]
        keys = np.zeros(count, np.uint64)  # of the run that ends with each note
        keys[rows] = index.at(rows - (length - 1), length)
        earlier, later = equal_pairs(keys[rows], rows, notes.melody)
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
        opening[before_later[keys[later] == keys[first[later] + length - 1]]] = level
        closing[earlier[keys[earlier] == keys[last[earlier]]]] = level
        # A run repeats only if the shorter one that ends with it does.
        repeated = np.zeros(count, bool)
        repeated[earlier] = repeated[later] = True
        rows = np.flatnonzero(repeated)
    for link in links[2:]:
        # What precedes a melody's first note is, for this purpose, its last.
        link.level[notes.lasts] = 0
        link.partner[:count] = np.where(link.partner[:count] < first, last, link.partner[:count])
        link.partner[notes.lasts] = notes.lasts
    a, b, c, d = (Link(partner[:count], level[:count]) for partner, level in links)
    return Links(a, b, c, d, opening[:count], closing)
