"""All the notes of a score as arrays, with their ties joined."""

from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.music.bars import place_in_bars
from breathmark.music.meter import parse_meter
from breathmark.music.pitch import fifths_from_c
from breathmark.music.score import QUARTER, TIE, Score, Time
from breathmark.networks.recurrence import Array

_LONGEST_BAR = 24  # quarters; anything longer is heard as having no metre
_NO_METRE = (4 * QUARTER, QUARTER)
_NOT_EDGES = ("ending", "to_coda")


class Moment(NamedTuple):
    """A place in a score, as the file counts it and as a musician does."""

    onset: Fraction  # quarters from the start, with every written bar counted once
    bar: str | None
    beat: Fraction | None  # from 1


@dataclass(frozen=True)
class Notes:
    """A value for each note, in order of onset and then of pitch. Times are whole ticks."""

    onset: Array
    end: Array
    pitch: Array
    fifths: Array  # the spelling, as fifths above C; NaN where there is none
    staff: Array
    marks: Array
    position: Array  # in the bar; -1 with no metre
    bar: Array  # the length of a full bar
    beat: Array
    signature: Array  # NaN where there is none

    def __getitem__(self, chosen: Array) -> "Notes":
        return Notes(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def in_order(self) -> "Notes":
        """Sorted, with one note for a unison, since a MIDI file may not be able to hold both."""
        notes = self[np.lexsort((-self.end, self.pitch, self.onset))]
        firsts = run_starts(notes.onset * 128 + notes.pitch)
        return replace(notes[firsts], marks=np.bitwise_or.reduceat(notes.marks, firsts))


class Texture(NamedTuple):
    notes: Notes
    edges: Array  # the times of double bars, repeat signs and jumps


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return np.flatnonzero(changed)


@lru_cache(maxsize=256)
def _counted_beat(meter: str) -> Fraction:
    """3/8 is counted in three here, since its harmony moves inside the bar."""
    _, _, bar, beat = parse_meter(meter)
    return beat / 3 if bar == beat and parse_meter(meter).numerator == 3 else beat


@lru_cache(maxsize=256)
def _bar_and_beat(meter: str | None) -> tuple[int, int] | None:
    if meter is None or not 1 < parse_meter(meter).bar <= _LONGEST_BAR:
        return None
    return round(parse_meter(meter).bar * QUARTER), round(_counted_beat(meter) * QUARTER)


def _whole(times: list[Time]) -> Array:
    return np.array(times, float).round().astype(np.int64)


def _joined(notes: Notes) -> Notes:
    """Each chain of tied heads as one note."""
    notes = notes[np.lexsort((notes.onset, notes.pitch, notes.staff))]
    line = (notes.staff * 128 + notes.pitch) << 44
    tied = notes.marks & TIE > 0
    carries_on = np.isin(line + notes.onset, (line + notes.end)[tied])
    # Of two voices in unison, only one head carries the tie on.
    carries_on[1:] &= (line + notes.onset)[1:] != (line + notes.onset)[:-1]
    firsts = np.flatnonzero(~carries_on)
    ends, marks = np.maximum.reduceat(notes.end, firsts), np.bitwise_or.reduceat(notes.marks, firsts)
    return replace(notes[firsts], end=ends, marks=marks & ~TIE)


class Reading:
    """A score's texture, and the way back from its times to bars and beats."""

    def __init__(self, score: Score) -> None:
        staves = [
            heads
            for part in score.parts
            if (heads := [note for voice in part.voices for note in voice.notes if note.duration > 0])
        ]
        heads = [note for staff in staves for note in staff]
        if not heads:
            raise ReadError("the score has no notes")
        limits.check(len(heads), limits.NOTES, "notes in a piece")
        onsets, ends = [note.onset for note in heads], [note.onset + note.duration for note in heads]
        limits.check(max(ends) // QUARTER, limits.QUARTERS, "quarter notes in a piece")
        timeline = score.timeline
        self._times = sorted(set(onsets))
        self._ticks = _whole(self._times)
        self._positions, self._meters, self._bars = place_in_bars(self._times, timeline, max(timeline.end, *ends))
        units = [None if timeline.performed else _bar_and_beat(meter) for meter in self._meters]
        positions = _whole([-1 if unit is None else place or 0 for unit, place in zip(units, self._positions)])
        bar, beat = np.array([unit or _NO_METRE for unit in units]).T
        onset = _whole(onsets)
        at = np.searchsorted(self._ticks, onset)
        # The lowest part is the least likely to be written for a transposing instrument.
        keys = score.parts[-1].timeline.keys
        signatures = np.array([None, *(key.fifths for _, key in keys)], float)
        notes = Notes(
            onset,
            np.maximum(_whole(ends), onset + 1),
            np.array([note.pitch for note in heads]).clip(0, 127),
            np.array([note.spelling and fifths_from_c(note.spelling) for note in heads], float),
            np.repeat(np.arange(len(staves)), [len(staff) for staff in staves]),
            np.array([note.marks for note in heads]),
            positions[at],
            bar[at],
            beat[at],
            signatures[np.searchsorted(_whole([time for time, _ in keys]), onset, "right")],
        )
        edges = _whole([time for time, kind, _ in timeline.signs if kind not in _NOT_EDGES])
        self.texture = Texture(_joined(notes).in_order(), edges)

    def moment(self, tick: int) -> Moment:
        index = int(np.searchsorted(self._ticks, tick))
        position, meter = self._positions[index], self._meters[index]
        beat = None if position is None or meter is None else 1 + Fraction(position, QUARTER) / _counted_beat(meter)
        return Moment(Fraction(self._times[index], QUARTER), self._bars[index], beat)
