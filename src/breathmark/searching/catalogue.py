"""A collection in the compact form in which it is searched."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from breathmark.music.arrays import Integers, ranges
from breathmark.music.melody import Melody
from breathmark.patterns.compare.differences import bar_numbers
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import NoteTable, Stretches, tabulate


class Catalogue(NamedTuple):
    table: NoteTable
    bars: NDArray[np.int16]  # each note's printed bar number, or UNKNOWN
    sizes: Integers  # each melody's number of notes
    labels: list[bytes]  # which melody each is, as JSON, which is decoded only for the matches

    @property
    def melodies(self) -> Stretches:
        return Stretches(self.table, np.cumsum(self.sizes) - self.sizes, self.sizes)

    def pick(self, melodies: Integers) -> "Catalogue":
        if np.array_equal(melodies, np.arange(len(self.sizes))):
            return self
        sizes = self.sizes[melodies]
        notes = ranges(self.melodies.first[melodies], sizes)
        table = NoteTable(*(column[notes] for column in self.table))
        return Catalogue(table, self.bars[notes], sizes, [self.labels[melody] for melody in melodies.tolist()])


EMPTY = Catalogue(NoteTable(*np.zeros((len(NoteTable._fields), 0), np.int8)), np.zeros(0, np.int16), np.arange(0), [])


def catalogue_of(melodies: Sequence[Melody], files: Sequence[str | None]) -> Catalogue:
    """The melodies, each of which came from the file of that name."""
    if not melodies:
        return EMPTY
    table, _, sizes = tabulate([Line(melody) for melody in melodies])
    bars = bar_numbers(chain.from_iterable(melody.bar for melody in melodies))
    labels = [
        orjson.dumps(
            [melody.id, None if melody.source == file else melody.source, melody.title, melody.part, melody.piece]
        )
        for melody, file in zip(melodies, files)
    ]
    return Catalogue(table, bars, sizes, labels)


def joined(catalogues: Sequence[Catalogue]) -> Catalogue:
    filled = [catalogue for catalogue in catalogues if catalogue.labels]
    if len(filled) < 2:
        return filled[0] if filled else EMPTY
    tables, bars, sizes, labels = zip(*filled)
    table = NoteTable(*map(np.concatenate, zip(*tables)))
    return Catalogue(table, np.concatenate(bars), np.concatenate(sizes), list(chain.from_iterable(labels)))
