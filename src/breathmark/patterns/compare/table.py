"""The notes of many melodies as flat arrays, from which passages are drawn for alignment."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Floats, Integers, NoteArrays, Runs
from breathmark.music.meter import parse_meter
from breathmark.patterns.compare.passage import Line, Passage

DOUBLE = 12  # the difference in `NoteTable.value` between a note and one twice as long
BAR = 96  # the unit of `NoteTable.position`
PHRASE = 100  # the unit of `NoteTable.place`
UNKNOWN = -1


class NoteTable(NamedTuple):
    """A byte a note in each column, so that a whole archive's index stays small."""

    pitch: NDArray[np.int8]
    step: NDArray[np.int8]
    value: NDArray[np.int8]  # the logarithm of the time until the next note
    position: NDArray[np.int8]  # in the bar, or UNKNOWN
    place: NDArray[np.int8]  # in the phrase, by time, or UNKNOWN


class Stretches(NamedTuple):
    """Passages of a table."""

    table: NoteTable
    first: Integers
    size: Integers

    def pick(self, which: Any) -> "Stretches":
        return Stretches(self.table, self.first[which], self.size[which])


def _places(notes: NoteArrays) -> Floats:
    phrases = Runs(np.array([last - first + 1 for melody in notes.melodies for first, last in melody.spans]))
    start, stop = (phrases.spread(notes.onset_ticks[edges]) for edges in (phrases.starts, phrases.lasts))
    place = np.rint(PHRASE * (notes.onset_ticks - start) / np.maximum(stop - start, 1))
    return np.where(notes.spread([melody.phrase_ends is None for melody in notes.melodies]), UNKNOWN, place)


def tabulate(lines: Sequence[Line]) -> Stretches:
    """A table of these melodies, with a stretch for each."""
    notes = NoteArrays([line.melody for line in lines])
    bar = notes.by_meter(lambda meter: float(parse_meter(meter).bar) if meter else np.nan)
    columns = (
        notes.pitch,
        notes.flat(line.steps for line in lines),
        np.rint(DOUBLE * np.log2(notes.flat(line.values for line in lines) / notes.quarter)),
        np.nan_to_num(np.floor(BAR * notes.position / bar + 1e-6) % BAR, nan=UNKNOWN),
        _places(notes),
    )
    table = NoteTable(*(np.clip(column, -128, 127).astype(np.int8) for column in columns))
    return Stretches(table, notes.starts, notes.lengths)


def joined(parts: Sequence[Stretches]) -> Stretches:
    """One table of several, each of which its stretches cover whole."""
    sizes = np.concatenate([part.size for part in parts])
    table = NoteTable(*map(np.concatenate, zip(*(part.table for part in parts))))
    return Stretches(table, np.cumsum(sizes) - sizes, sizes)


class Tabulated:
    """Some melodies in one table, which is made once for all of their passages."""

    def __init__(self, lines: Iterable[Line]) -> None:
        distinct = list(dict.fromkeys(lines))
        self.whole = tabulate(distinct)
        self.starts = dict(zip(distinct, self.whole.first.tolist()))

    def stretches(self, passages: Sequence[Passage]) -> Stretches:
        first = [self.starts[passage.line] + passage.notes[0] for passage in passages]
        return Stretches(self.whole.table, np.array(first), np.array(list(map(len, passages))))
