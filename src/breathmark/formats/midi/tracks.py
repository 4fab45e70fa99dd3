"""What a track holds: the notes of each channel, and its meta events."""

from collections import defaultdict, deque
from typing import NamedTuple

from breathmark import limits
from breathmark.formats.midi.events import META, NOTE_ON, read_events


class Struck(NamedTuple):
    """A note as played, in the file's own ticks."""

    on: int
    pitch: int
    off: int


class Track(NamedTuple):
    channels: dict[int, list[Struck]]  # channels count from 1; notes are in order of time, then from the bottom up
    meta: defaultdict[int, list[tuple[int, bytes]]]  # for each kind, ticks and contents


def _paired(switches: list[tuple[int, bool]], pitch: int, quarter: int) -> list[Struck]:
    """One key's notes, from the times at which it went on and off."""
    notes = []
    sounding: deque[int] = deque()
    # Where a release is missing, waiting for it would lengthen every later note of this pitch.
    lacks_release = 2 * sum(is_on for _, is_on in switches) > len(switches)
    for tick, is_on in switches:
        if sounding and (not is_on or (lacks_release and sounding[0] < tick)):
            on = sounding.popleft()
            notes.append(Struck(on, pitch, min(tick, on + quarter) if is_on else tick))
        if is_on:
            sounding.append(tick)
    return notes + [Struck(on, pitch, on + quarter) for on in sounding]


def read_track(data: bytes, start: int, end: int, quarter: int) -> Track:
    """A note of no length is dropped, and one that is never released lasts a ``quarter``."""
    switches: defaultdict[tuple[int, int], list[tuple[int, bool]]] = defaultdict(list)
    meta: defaultdict[int, list[tuple[int, bytes]]] = defaultdict(list)
    for tick, status, kind, _, body, stop in read_events(data, start, end):
        if status < 0xA0:
            switches[status & 15, data[body]].append((tick, status >= NOTE_ON and data[body + 1] > 0))
        elif status == META:
            meta[kind].append((tick, data[body:stop]))
    channels: defaultdict[int, list[Struck]] = defaultdict(list)
    for (channel, pitch), times in switches.items():
        channels[channel + 1] += [note for note in _paired(times, pitch, quarter) if note.off > note.on]
        limits.check(len(channels[channel + 1]), limits.NOTES, "notes in a voice")
    return Track({channel: sorted(notes) for channel, notes in sorted(channels.items()) if notes}, meta)


def skyline(notes: list[Struck], spread: float) -> list[Struck]:
    """One note at a time: the top of each chord, and nothing that starts beneath a held note.

    The notes of a chord may start up to ``spread`` ticks apart.
    """
    line = notes[:1]
    for note in notes[1:]:
        last = line[-1]
        if note.on - last.on <= min(spread, (last.off - last.on) / 4):
            if note.pitch > last.pitch:
                line[-1] = note
        # A legato player releases a note a little after the next has begun.
        elif note.pitch >= last.pitch or last.off - note.on < 0.6 * min(note.on - last.on, note.off - note.on):
            line.append(note)
    return line
