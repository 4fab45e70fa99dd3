"""The notes of many melodies as flat arrays, from which passages are drawn for alignment."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.meter import parse_meter
from breathmark.patterns.compare.passage import Line

Integers = NDArray[np.intp]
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


def _joined(columns: Iterable[Iterable[Any]], dtype: type = np.float64) -> NDArray[Any]:
    return np.array(list(chain.from_iterable(columns)), dtype)


def _places(onsets: NDArray[np.float64], phrase_sizes: Sequence[int]) -> NDArray[np.float64]:
    ends = np.cumsum(phrase_sizes)
    start, stop = np.repeat(onsets[ends - phrase_sizes], phrase_sizes), np.repeat(onsets[ends - 1], phrase_sizes)
    return np.rint(PHRASE * (onsets - start) / np.maximum(stop - start, 1))


def tabulate(lines: Sequence[Line]) -> Stretches:
    """A table of these melodies, with a stretch for each."""
    melodies = [line.melody for line in lines]
    sizes = np.array([len(melody) for melody in melodies])
    quarter = np.repeat([float(melody.ticks_per_quarter) for melody in melodies], sizes)
    meters = list(chain.from_iterable(melody.meter for melody in melodies))
    bar_lengths = {meter: float(parse_meter(meter).bar) if meter else np.nan for meter in set(meters)}
    bars = quarter * np.array(list(map(bar_lengths.__getitem__, meters)))
    position = np.floor(BAR * _joined(melody.position_ticks for melody in melodies) / bars + 1e-6) % BAR
    place = _places(
        _joined(melody.onset_ticks for melody in melodies),
        [last - first + 1 for melody in melodies for first, last in melody.spans],
    )
    place[np.repeat([melody.phrase_ends is None for melody in melodies], sizes)] = UNKNOWN
    columns = (
        _joined(melody.pitch for melody in melodies),
        _joined(line.steps for line in lines),
        np.rint(DOUBLE * np.log2(_joined(line.values for line in lines) / quarter)),
        np.nan_to_num(position, nan=UNKNOWN),
        place,
    )
    table = NoteTable(*(np.clip(column, -128, 127).astype(np.int8) for column in columns))
    return Stretches(table, np.cumsum(sizes) - sizes, sizes)
