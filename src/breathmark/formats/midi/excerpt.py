"""Stretches of a whole score as MIDI files: every track, with its programs, controllers and velocities."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from breathmark.formats.midi.chunks import read_layout
from breathmark.formats.midi.clip import keys_and_words
from breathmark.formats.midi.events import (
    CONTROL,
    INSTRUMENT_NAME,
    KEY_SIGNATURE,
    LYRIC,
    META,
    NOTE_OFF,
    NOTE_ON,
    SYSTEM,
    TEMPO,
    TEXT,
    TIME_SIGNATURE,
    TRACK_NAME,
    meta_bytes,
    read_events,
)
from breathmark.formats.midi.instruments import DRUM_CHANNEL
from breathmark.formats.midi.rendering import RESOLUTION, Timed, meter_events, midi_file, note_events, tempo_event
from breathmark.music.heads import heads_of, onset_of, release_of
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at
from breathmark.music.score import QUARTER, Score, Time

_PORT, _AFTERTOUCH = 0x21, 0xA0
_SETTINGS = TRACK_NAME, INSTRUMENT_NAME, TEMPO, TIME_SIGNATURE, KEY_SIGNATURE, _PORT
_IN_SEQUENCES = 6, 38, 98, 99, 100, 101  # controllers whose earlier values still count


class _Track(NamedTuple):
    notes: list[tuple[int, int, bytes]]  # the first tick, the last, and the event that strikes it
    settings: list[Timed]  # which hold until the next of their kind
    words: list[Timed]


def _rendered(score: Score, melody: Melody) -> bytes:
    """Notation has no programs or velocities, so each staff is a plain track."""

    def tick(time: Time) -> int:
        return round(time * RESOLUTION / QUARTER)

    timeline = score.timeline
    tracks = [[tempo_event(0, tempo)] if (tempo := melody.tempo or timeline.tempo) else []]
    tracks[0] += (event for time, meter in timeline.meters for event in meter_events(tick(time), meter))
    tracks[0] += keys_and_words(melody, [tick(onset_of(melody, note)) for note in range(len(melody))])
    for number, part in enumerate(part for part in score.parts if any(voice.notes for voice in part.voices)):
        heads, _ = heads_of(part.voices).sounding()
        notes = zip(map(tick, heads.onset.tolist()), map(tick, heads.end.tolist()), heads.pitch.clip(0, 127).tolist())
        name = meta_bytes(TRACK_NAME, (part.name or "").encode(errors="replace"))
        tracks.append([(0, name), *note_events(notes, number % 15 + (number % 15 >= DRUM_CHANNEL))])
    return midi_file(tracks, RESOLUTION)


def _tracks(data: bytes) -> list[_Track]:
    spans = read_layout(data).tracks
    tracks, events = [_Track([], [], []) for _ in spans], read_events(data, spans)
    down: dict[tuple[int, int, int], deque[tuple[int, bytes]]] = defaultdict(deque)
    for track, tick, status, start, body, stop, first, second in zip(*(column.tolist() for column in events)):
        event = data[start:stop] if status >= SYSTEM else bytes([status]) + data[body:stop]
        held = down[track, status & 15, first]
        if status & 0xF0 == NOTE_ON and second:
            held.append((tick, event))
        elif status & 0xF0 in (NOTE_ON, NOTE_OFF):
            tracks[track].notes.extend((on, tick, struck) for on, struck in ([held.popleft()] if held else ()))
        elif status == META and first == LYRIC:
            tracks[track].words.append((tick, event))
        elif first in _SETTINGS if status == META else status & 0xF0 != _AFTERTOUCH:
            tracks[track].settings.append((tick, event))
    for (track, _, _), held in down.items():
        tracks[track].notes.extend((on, int(events.tick.max()), struck) for on, struck in held)
    return tracks


def _in_force(settings: Sequence[Timed], until: int) -> list[bytes]:
    def kind(index: int, event: bytes) -> object:
        each_counts = SYSTEM <= event[0] < META or (event[0] & 0xF0 == CONTROL and event[1] in _IN_SEQUENCES)
        return index if each_counts else event[: 1 + (event[0] == META or event[0] & 0xF0 == CONTROL)]

    latest = {kind(index, event): index for index, (tick, event) in enumerate(settings) if tick <= until}
    return [settings[index][1] for index in sorted(latest.values())]


def _cut(track: _Track, start: int, stop: int, to: int) -> Iterator[Timed]:
    """What sounds from ``start`` to ``stop``, moved ``to`` another tick. A note held from before is struck again."""
    yield from ((tick - start + to, event) for tick, event in track.settings if start < tick < stop)
    yield from ((tick - start + to, event) for tick, event in track.words if start <= tick < stop)
    notes = [
        (max(on, start) - start + to, min(off, stop) - start + to, event)
        for on, off, event in track.notes
        if start <= on < stop or (on < start < (on + 3 * off) // 4 and event[0] & 15 != DRUM_CHANNEL)
    ]
    yield from ((max(off, on + 1), bytes([NOTE_OFF | event[0] & 15, event[1], 0])) for on, off, event in notes)
    yield from ((on, event) for on, _, event in notes)


class Excerpts:
    """Of one score, along one of its melodies."""

    def __init__(self, score: Score, melody: Melody) -> None:
        data = score.midi or _rendered(score, melody)
        self._melody, self._tracks, self._quarter = melody, _tracks(data), read_layout(data).ticks_per_quarter
        if score.midi and melody.place:
            self._ticks = [(place[1], place[-1]) for place in melody.place]
        else:
            times = ((onset_of(melody, note), release_of(melody, note)) for note in range(len(melody)))
            self._ticks = [(round(on * RESOLUTION / QUARTER), round(off * RESOLUTION / QUARTER)) for on, off in times]

    def _in_file(self, ticks: int) -> int:
        return round(ticks * self._quarter / self._melody.ticks_per_quarter)

    def _stretch(self, run: range) -> tuple[int, int]:
        """The accompaniment goes on until the melody does, for a bar at most."""
        last = run[-1]
        latest = self._ticks[last][1] + self._in_file(bar_ticks_at(self._melody, last))
        return self._ticks[run.start][0], min(latest, self._ticks[last + 1][0] if self._ticks[last + 1 :] else latest)

    def of(self, runs: Sequence[range], remark: bytes) -> bytes:
        """The ``remark`` is the first event. Silence before the first note keeps it at its place in the bar."""
        tracks: list[list[Timed]] = [[] for _ in self._tracks]
        tracks[0].append((0, meta_bytes(TEXT, remark)))
        to = self._in_file(self._melody.position_ticks[runs[0].start] or 0)
        for number, (start, stop) in enumerate(map(self._stretch, runs)):
            for events, track in zip(tracks, self._tracks):
                events += ((to if number else 0, event) for event in _in_force(track.settings, start))
                events += _cut(track, start, stop, to)
            to += stop - start
        return midi_file(tracks, self._quarter)
