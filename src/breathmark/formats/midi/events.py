"""The events of a MIDI file, as a table that knows where each stands, so that marks can be spliced in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.errors import ReadError
from breathmark.formats.midi.chunks import DAMAGED, Span
from breathmark.music.arrays import Integers

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, SYSTEM, META = 0x80, 0x90, 0xB0, 0xC0, 0xF0, 0xFF
TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER, CUE = 1, 3, 4, 5, 6, 7
END_OF_TRACK, TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x2F, 0x51, 0x58, 0x59

# Nearly all of a track is messages with two data bytes. Each has just three bytes under 0x80: the last of its
# delta time, and the data. So a run of them is passed over in one match, and taken apart by counting.
_RUN = re.compile(rb"(?:[\x80-\xff]{0,3}+[\0-\x7f][\x80-\xbf\xe0-\xef]?+[\0-\x7f][\0-\x7f])++")


class Events(NamedTuple):
    """A column for each property, with the events in the file's order."""

    track: Integers  # from 0
    tick: Integers
    status: Integers
    start: Integers  # offsets: past the delta time,
    body: Integers  # of the data,
    stop: Integers  # and past the event
    first: Integers  # the first data byte, or the kind of a meta event
    second: Integers


def _number(data: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the offset past it."""
    value = 0
    for offset in range(position, position + 4):
        value = value << 7 | data[offset] & 0x7F
        if data[offset] < 0x80:
            return value, offset + 1
    raise ReadError(f"{DAMAGED}: a number is too long", f"byte {position}")


def number_bytes(value: int) -> bytes:
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def meta_bytes(kind: int, body: bytes) -> bytes:
    return bytes([META, kind]) + number_bytes(len(body)) + body


def _scan(data: bytes, position: int, end: int, runs: list[int], singles: list[int]) -> None:
    """Add the edges of a track's runs, and the start, body and stop of each event outside them."""
    width = 0  # how many data bytes the running status takes
    try:
        while position < end:
            if width == 2 and (run := _RUN.match(data, position, end)):
                runs += run.span()
                if (position := run.end()) == end:
                    return
            start = position + 1 if data[position] < 0x80 else _number(data, position)[1]
            status, body = data[start], start + 1
            if status < SYSTEM:
                if status >= 0x80:
                    width = 1 if PROGRAM <= status < 0xE0 else 2
                elif width:  # by the standard a meta event cancels running status, but many programs carry on
                    body = start
                else:
                    raise ReadError(f"{DAMAGED}: an event has no status", f"byte {start}")
                position = body + width
            elif status in (META, SYSTEM, 0xF7):
                size, body = _number(data, body + (status == META))
                position = body + size
            else:
                raise ReadError(f"{DAMAGED}: {status:#04x} is not an event", f"byte {start}")
            if position > end:
                raise IndexError
            singles += start, body, position
            if status == META and data[start + 1] == END_OF_TRACK:
                return
    except IndexError:
        raise ReadError(f"{DAMAGED}: a track ends inside an event", f"byte {end}") from None


def read_events(data: bytes, tracks: Sequence[Span]) -> Events:
    """The events of these tracks, which are in the file's order."""
    runs: list[int] = []
    singles: list[int] = []
    for span in tracks:
        _scan(data, *span, runs, singles)
    values = np.frombuffer(data + b"\0\0", np.uint8)
    in_run = np.repeat(np.arange(len(runs) + 1) % 2 == 1, np.diff([0, *runs, len(values)]))
    low = np.flatnonzero(in_run & (values < 0x80)).reshape(-1, 3)
    offsets = np.concatenate([low + np.array([1, 0, 1]), np.array(singles, np.int64).reshape(-1, 3)])
    start, body, stop = offsets.take(offsets[:, 0].argsort(kind="stable"), axis=0).T.copy()

    track_starts = np.array([span[0] for span in tracks], np.int64)
    openings = start.searchsorted(track_starts)
    track = np.repeat(np.arange(len(tracks)), np.diff(openings, append=len(start)))
    delta_size = start - np.maximum(np.concatenate([[0], stop[:-1]]), track_starts[track])
    delta = values[start - 1].astype(np.int64)
    for place in range(1, delta_size.max(initial=1)):
        longer = np.flatnonzero(delta_size > place)
        delta[longer] += (values[start[longer] - 1 - place] & 0x7F).astype(np.int64) << 7 * place
    elapsed = np.concatenate([[0], delta.cumsum()])

    stated = values[start].astype(np.int64)
    running = np.maximum.accumulate(np.arange(len(start)) * ((stated >= 0x80) & (stated < SYSTEM)))
    status = np.where(stated >= SYSTEM, stated, stated[running])
    first, second = values[np.where(status == META, start + 1, body)], values[np.minimum(body + 1, len(data))]
    tick = elapsed[1:] - elapsed[openings][track]
    return Events(track, tick, status, start, body, stop, first.astype(np.int64), second.astype(np.int64))
