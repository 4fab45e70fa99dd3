"""All the notes of a score as arrays, with their ties joined."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.music.arrays import distinct
from breathmark.music.bars import place_in_bars
from breathmark.music.heads import Heads, heads_of
from breathmark.music.meter import parse_meter
from breathmark.music.pitch import fifths_from_c
from breathmark.music.score import QUARTER, Score, Time, ticks
from breathmark.networks.recurrence import Array

_LONGEST_BAR = 24  # quarters; anything longer is heard as having no metre
_NO_METRE = (4 * QUARTER, QUARTER)
_SPREAD = QUARTER // 12
_NOT_EDGES = ("ending", "to_coda")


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


def _as_meant(heads: Heads) -> Heads:
    """A player spreads a chord and lets notes overlap. Each chord gets one onset, and each note is cut a little."""
    times = distinct(heads.onset)
    chords = times[np.diff(times, prepend=-_SPREAD) >= _SPREAD]
    onset = chords[np.searchsorted(chords, heads.onset, "right") - 1]
    return heads._replace(onset=onset, end=heads.end - _SPREAD)


def _whole(times: Sequence[Time]) -> Array:
    return np.array(times, float).round().astype(np.int64)


Moment = tuple[Fraction, str | None, Fraction | None]


class Reading:
    """A score's texture, and the way back from its times to bars and beats."""

    def __init__(self, score: Score) -> None:
        parts = [part for part in score.parts if any(voice.notes for voice in part.voices)]
        voices = [voice for part in parts for voice in part.voices]
        limits.check(sum(len(voice.notes) for voice in voices), limits.NOTES, "notes in a piece")
        if not voices or not ((heads := heads_of(voices)).end > heads.onset).any():
            raise ReadError("the score has no notes")
        limits.check(heads.end.max() // QUARTER, limits.QUARTERS, "quarter notes in a piece")
        timeline = self._timeline = score.timeline
        written = score.notes if score.voiced else []  # a MIDI file's notes are slow to make, and are not spelt
        self._exact = {round(note.onset): note.onset for note in written if type(note.onset) is Fraction}
        fifths = np.array([note.spelling and fifths_from_c(note.spelling) for note in written], float)
        first = heads.first_heads()
        rows = np.flatnonzero((first == np.arange(len(first))) & (heads.end > heads.onset))
        np.maximum.at(heads.end, first, heads.end)
        np.bitwise_or.at(heads.marks, first, heads.marks)
        heads = _as_meant(heads.take(rows)) if timeline.performed else heads.take(rows)

        self._ticks, at = np.unique(heads.onset, return_inverse=True)
        limits.check(len(self._ticks), limits.ONSETS, "onsets in a piece whose harmony is analysed")
        end = max(timeline.end, int(heads.end.max()), int(self._ticks[-1]) + 1)
        self._end = end
        self._positions, self._meters, self._bars = place_in_bars(self._ticks.tolist(), timeline, end)
        units = [None if timeline.performed else _bar_and_beat(meter) for meter in self._meters]
        positions = _whole([-1 if unit is None else place or 0 for unit, place in zip(units, self._positions)])
        bar, beat = np.array([unit or _NO_METRE for unit in units]).T
        # The lowest part is the least likely to be written for a transposing instrument.
        keys = parts[-1].timeline.keys
        signatures = np.array([None, *(key.fifths for _, key in keys)], float)
        notes = Notes(
            heads.onset,
            np.maximum(heads.end, heads.onset + 1),
            heads.pitch.clip(0, 127),
            fifths[rows] if written else np.full(len(rows), np.nan),
            np.repeat(np.arange(len(parts)), [len(part.voices) for part in parts])[heads.voice],
            heads.marks,
            positions[at],
            bar[at],
            beat[at],
            signatures[np.searchsorted(_whole([time for time, _ in keys]), heads.onset, "right")],
        )
        edges = _whole([time for time, kind, _ in timeline.signs if kind not in _NOT_EDGES])
        self.texture = Texture(notes.in_order(), edges)

    def moment(self, tick: int) -> Moment:
        """The onset in quarters, with every written bar counted once; the bar; and the beat, from 1."""
        index, time = int(np.searchsorted(self._ticks, tick)), self._exact.get(tick, int(tick))
        position = self._positions[index]
        return _moment(
            time, position if position is None else position + time - int(tick), self._meters[index], self._bars[index]
        )

    def moment_at(self, onset: Fraction) -> Moment:
        """The same for any time, whether a note starts then or not."""
        time = ticks(onset)
        return _moment(time, *next(zip(*place_in_bars([time], self._timeline, max(self._end, time + 1)))))


def _moment(time: Time, position: Time | None, meter: str | None, bar: str | None) -> Moment:
    beat = None if position is None or meter is None else 1 + Fraction(position, QUARTER) / _counted_beat(meter)
    return Fraction(time, QUARTER), bar, beat
