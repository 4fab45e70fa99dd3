"""Many melodies end to end, so that a feature is a few NumPy calls for all of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.melody import Melody
from breathmark.music.meter import beat_strength, parse_meter

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Metre(NamedTuple):
    """Each note's time signature and place in it; NaN with no metre. Lengths are in quarter notes."""

    numerator: Floats
    denominator: Floats
    bar: Floats
    beat: Floats
    position: Floats
    strength: Floats
    on_beat: Floats


@lru_cache(maxsize=65536)
def _metre_at(signature: str | None, position: int | None, quarter: int) -> tuple[float, ...]:
    if signature is None:
        return (np.nan,) * len(Metre._fields)
    numerator, denominator, bar, beat = parse_meter(signature)
    if numerator == 3:
        beat = bar / 3  # the paper's tables count 3/8 in three
    meter = numerator, denominator, float(bar), float(beat)
    if position is None:
        return (*meter, np.nan, np.nan, np.nan)
    place = Fraction(position, quarter)
    return (*meter, float(place), beat_strength(signature, place), float(place % beat == 0))


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Like ``np.unique``, whose first call spends longer on imports than a song takes to phrase."""
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def numbered(texts: Sequence[str]) -> tuple[list[str], Integers]:
    """The different texts, so that each is looked at once, and which of them each of these is."""
    numbers = defaultdict[str, int](count().__next__)
    which = np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))
    return list(numbers), which


def ranges(starts: Integers, sizes: Integers) -> Integers:
    """Several ranges of numbers, one after another."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def stretches_of_time(times: Integers, counted: Integers, most: int) -> list[Integers]:
    """The rows of ``times`` in even stretches, each with at most about so many of the sorted ``counted`` times."""
    cuts = [part[0] for part in np.array_split(counted, -(-len(counted) // most))]
    stretch = np.searchsorted(cuts, times, "right")
    return [np.flatnonzero(stretch == each) for each in distinct(stretch)]


def portions(melodies: Sequence[Melody], notes: int) -> Iterator[Sequence[Melody]]:
    """Runs of melodies with about so many notes each."""
    start = held = 0
    for stop, melody in enumerate(melodies, 1):
        held += len(melody)
        if held >= notes or stop == len(melodies):
            yield melodies[start:stop]
            start, held = stop, 0


class Runs:
    """Sequences of these ``lengths``, end to end in flat arrays."""

    def __init__(self, lengths: Integers) -> None:
        self.lengths = lengths
        self.lasts = np.cumsum(lengths) - 1
        self.starts = self.lasts + 1 - lengths
        self.count = int(lengths.sum())

    def spread(self, per_melody: Any) -> NDArray[Any]:
        return np.repeat(per_melody, self.lengths, axis=0)

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Each melody's part of the last axis."""
        return [values[..., start : last + 1] for start, last in zip(self.starts.tolist(), self.lasts.tolist())]

    def marked(self, per_melody: Iterable[Iterable[int]]) -> Flags:
        """True on these notes of each melody."""
        flags = np.zeros(self.count, bool)
        flags[[start + note for start, notes in zip(self.starts.tolist(), per_melody) for note in notes]] = True
        return flags

    def shifted(self, values: NDArray[Any], offset: int) -> Floats:
        """For each note, the value of the note ``offset`` later in the same melody."""
        there = self.remaining >= offset if offset > 0 else self.index >= -offset
        return np.where(there, np.roll(values, -offset), np.nan)

    def following(self, values: NDArray[Any], at_end: Any) -> NDArray[Any]:
        """Each note's successor's value."""
        shifted = np.concatenate([values[1:], values[:1]])
        shifted[self.lasts] = at_end
        return shifted

    def preceding(self, values: NDArray[Any], at_start: Any) -> NDArray[Any]:
        shifted = np.concatenate([values[-1:], values[:-1]])
        shifted[self.starts] = at_start
        return shifted

    def total_before(self, values: NDArray[Any]) -> NDArray[Any]:
        """The sum of whole-number values over the earlier notes of the same melody."""
        total = np.cumsum(values) - values
        return total - self.spread(total[self.starts])

    def anywhere(self, flags: NDArray[Any]) -> Flags:
        """For each note, whether its melody has any value but 0."""
        return self.spread(np.logical_or.reduceat(flags, self.starts))

    def median(self, values: Integers) -> Integers:
        """The median of whole numbers below a million in size, over each note's melody."""
        keys = np.sort((self.melody << 21) + values + (1 << 20))
        return self.spread((keys[self.starts + self.lengths // 2] & ((1 << 21) - 1)) - (1 << 20))

    @cached_property
    def melody(self) -> Integers:
        """Each note's melody."""
        return self.spread(np.arange(len(self.lengths)))

    @cached_property
    def index(self) -> Integers:
        """Each note's number within its melody."""
        return np.arange(self.count) - self.spread(self.starts)

    @cached_property
    def remaining(self) -> Integers:
        return self.spread(self.lengths - 1) - self.index


class NoteArrays(Runs):
    """One value a note in each array, made when first asked for. Times are in quarter notes; NaN is undefined.

    No value depends on another melody, not even by rounding.
    """

    def __init__(self, melodies: Sequence[Melody]) -> None:
        super().__init__(np.array([len(melody.pitch) for melody in melodies], np.int64))
        self.melodies = melodies

    def flat(self, columns: Iterable[Iterable[Any]], dtype: type = np.int64) -> NDArray[Any]:
        return np.fromiter(chain.from_iterable(columns), dtype, self.count)

    def evidence(self, name: str, absent: int = 0) -> Integers:
        """One kind of `Melody.evidence`, with ``absent`` throughout the melodies that lack it."""
        values = np.full(self.count, absent)
        for melody, start in zip(self.melodies, self.starts.tolist()):
            if name in melody.evidence:
                values[start : start + len(melody)] = melody.evidence[name]
        return values

    def by_meter(self, measure: Callable[[str | None], Any]) -> NDArray[Any]:
        """For each note, a number or a row of numbers that depends only on its time signature."""
        signatures: dict[str | None, int] = {}
        numbers, counts = [], []
        for melody in self.melodies:
            meters = melody.meter
            steady = meters.count(meters[0]) == len(meters)
            for meter, notes in [(meters[0], len(meters))] if steady else zip(meters, repeat(1)):
                numbers.append(signatures.setdefault(meter, len(signatures)))
                counts.append(notes)
        return np.repeat(np.array(list(map(measure, signatures)))[numbers], counts, axis=0)

    @cached_property
    def position(self) -> Floats:
        """In the bar."""
        return self.flat((melody.position_ticks for melody in self.melodies), np.float64) / self.quarter

    @cached_property
    def pitch(self) -> Integers:
        return self.flat(melody.pitch for melody in self.melodies)

    @cached_property
    def interval(self) -> Floats:
        """Semitones from the note before."""
        return self.pitch - self.shifted(self.pitch, -1)

    @cached_property
    def quarter(self) -> Integers:
        return self.spread([melody.ticks_per_quarter for melody in self.melodies])

    @cached_property
    def onset_ticks(self) -> Integers:
        return self.flat(melody.onset_ticks for melody in self.melodies)

    @cached_property
    def duration_ticks(self) -> Integers:
        """A note that overlaps the next is cut short."""
        written = self.flat(melody.duration_ticks for melody in self.melodies)
        return np.where(self.remaining > 0, np.minimum(written, np.diff(self.onset_ticks, append=0)), written)

    @cached_property
    def gap_ticks(self) -> Integers:
        """To the next onset, or to the end of any final rest."""
        gaps = np.diff(self.onset_ticks, append=0)
        gaps[self.lasts] = self.duration_ticks[self.lasts] + [melody.final_rest_ticks for melody in self.melodies]
        return gaps

    @cached_property
    def onset(self) -> Floats:
        return self.onset_ticks / self.quarter

    @cached_property
    def duration(self) -> Floats:
        return self.duration_ticks / self.quarter

    @cached_property
    def rest(self) -> Floats:
        """The silence after each note."""
        return (self.gap_ticks - self.duration_ticks) / self.quarter

    @cached_property
    def ioi(self) -> Floats:
        """The inter-onset interval; undefined for a last note unless a rest follows it."""
        return np.where((self.remaining > 0) | (self.rest > 0), self.gap_ticks / self.quarter, np.nan)

    @cached_property
    def metre(self) -> Metre:
        places = chain.from_iterable(zip(m.meter, m.position_ticks, repeat(m.ticks_per_quarter)) for m in self.melodies)
        numbers: dict[tuple[str | None, int | None, int], int] = {}
        rows = np.array([numbers.setdefault(place, len(numbers)) for place in places], np.intp)
        return Metre(*np.array([_metre_at(*place) for place in numbers]).T[:, rows])

    @cached_property
    def beat_clock(self) -> Floats:
        """Beats since the melody's first note. Where there is no metre, quarter notes are counted."""
        beat = np.nan_to_num(self.metre.beat, nan=1)
        clock = self.onset_ticks / (self.quarter * beat)
        for melody in distinct(self.melody[beat != self.spread(beat[self.starts])]):
            first, last = self.starts[melody], self.lasts[melody]
            steps = self.gap_ticks[first:last] / (self.quarter[first] * beat[first:last])
            clock[first + 1 : last + 1] = np.cumsum(steps)
        return clock
