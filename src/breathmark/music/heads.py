"""The note heads of some voices as arrays, for work on a whole texture."""

from collections import UserList
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple, cast

import numpy as np

from breathmark.music.arrays import Floats, Integers
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, TIE, Note, Time, Voice, ticks

_PITCH, _MARKS = attrgetter("pitch"), attrgetter("marks")


class Played(NamedTuple):
    """Notes of a MIDI file. Onset and duration count in a unit of their own; on and off in the file's, as played."""

    onset: Integers
    duration: Integers
    pitch: Integers
    track: Integers
    on: Integers
    off: Integers
    seconds: Floats
    end_seconds: Floats


class _PlayedNotes(UserList[Note]):
    """A band has thousands of notes, and most are only ever seen in arrays. So they are made when first used."""

    played: Played | None = None  # a slice or a sum is a plain list again
    per_quarter = file_per_quarter = QUARTER

    @cached_property
    def data(self) -> list[Note]:  # type: ignore[override]
        onsets, durations, pitch, track, on, off, *seconds = (column.tolist() for column in self.played or ())
        if self.per_quarter != QUARTER:
            onsets, durations = ([ticks(time, self.per_quarter) for time in times] for times in (onsets, durations))
        return list(
            map(Note, onsets, durations, pitch, repeat(None), zip(track, on, off), repeat(0), repeat(()), *seconds)
        )

    def __len__(self) -> int:
        return len(self.played.onset if self.played else self.data)

    def __iter__(self) -> Iterator[Note]:
        return iter(self.data)


def played_voice(played: Played, per_quarter: int, file_per_quarter: int) -> Voice:
    notes = _PlayedNotes.__new__(_PlayedNotes)
    notes.played, notes.per_quarter, notes.file_per_quarter = played, per_quarter, file_per_quarter
    return Voice(cast(list[Note], notes), wordless=True)


class Heads(NamedTuple):
    """A value for each head, voice after voice. Times are a score's ticks, rounded to whole ones."""

    onset: Integers
    end: Integers
    held: Integers  # for how long a key was really down; in notation, the duration
    pitch: Integers
    marks: Integers
    voice: Integers  # an index into the voices

    def take(self, rows: Integers) -> "Heads":
        return Heads(*(column[rows] for column in self))

    def first_heads(self) -> Integers:
        """For each head, the row at which its chain of ties starts. Ties may cross from voice to voice."""
        first = np.arange(len(self.onset))
        tied = np.flatnonzero(self.marks & TIE)
        order = np.lexsort((self.onset, self.pitch))
        starts = (self.pitch << 44 | self.onset)[order]
        # Of heads in unison, that of the tie's own voice carries it on.
        ends = (self.pitch << 44 | self.end)[tied]
        voices = self.voice[order].tolist()
        for row, low, high in sorted(
            zip(tied.tolist(), starts.searchsorted(ends).tolist(), starts.searchsorted(ends, "right").tolist()),
            key=lambda tie: tie[1],
        ):
            if low < high:
                own = voices[low:high]
                first[order[low + (own.index(self.voice[row]) if self.voice[row] in own else 0)]] = first[row]
        return first

    def sounding(self) -> tuple["Heads", Integers]:
        """A note for each chain of tied heads, and the row of the first head of each head's chain."""
        first = self.first_heads()
        end = self.end.copy()
        np.maximum.at(end, first, self.end)
        joined = self._replace(end=end, held=self.held + end - self.end)
        return joined.take(np.flatnonzero(first == np.arange(len(first)))), first


def _whole(times: Sequence[Time] | Floats) -> Integers:
    return np.rint(np.array(times, float)).astype(np.int64)


def _columns(notes: list[Note]) -> tuple[Integers, ...]:
    if isinstance(notes, _PlayedNotes) and (played := notes.played):
        onset, end = played.onset, played.onset + played.duration
        if notes.per_quarter != QUARTER:
            onset, end = (_whole(times * (QUARTER / notes.per_quarter)) for times in (onset, end))
        held = (played.off - played.on) * QUARTER // notes.file_per_quarter
        return onset, end, held, played.pitch, np.zeros_like(onset)
    onset, end = _whole([note.onset for note in notes]), _whole([note.onset + note.duration for note in notes])
    pitch, marks = (np.fromiter(map(field, notes), np.int64, len(notes)) for field in (_PITCH, _MARKS))
    return onset, end, end - onset, pitch, marks


def heads_of(voices: Sequence[Voice]) -> Heads:
    """In the order of `Score.notes`, if these are all of a score's voices. There must be at least one."""
    columns = map(np.concatenate, zip(*(_columns(voice.notes) for voice in voices)))
    return Heads(*columns, np.repeat(np.arange(len(voices)), [len(voice.notes) for voice in voices]))  # type: ignore[call-arg]


def onset_of(melody: Melody, note: int) -> Time:
    """In the score's ticks, exactly."""
    return ticks(melody.start) + ticks(melody.onset_ticks[note], melody.ticks_per_quarter)


def release_of(melody: Melody, note: int) -> Time:
    return onset_of(melody, note) + ticks(melody.duration_ticks[note], melody.ticks_per_quarter)


def score_times(melody: Melody) -> Floats:
    """Each note's onset in the score's ticks, and then the end of the last."""
    ticks = np.array([*melody.onset_ticks, melody.onset_ticks[-1] + melody.duration_ticks[-1]])
    return np.rint(ticks * (QUARTER / melody.ticks_per_quarter) + float(melody.start * QUARTER))
