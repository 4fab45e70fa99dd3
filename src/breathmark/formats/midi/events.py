"""The bytes of a standard MIDI file, as events that know where they stand, so that marks can be spliced in."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from breathmark.errors import ReadError

NOTE_OFF, NOTE_ON, META = 0x80, 0x90, 0xFF
TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER = 1, 3, 4, 5, 6
END_OF_TRACK, TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x2F, 0x51, 0x58, 0x59
DRUM_CHANNEL = 10
_DAMAGED = "the MIDI file is damaged or incomplete"

# Tick, status, kind (of a meta event), and three offsets: past the delta time, of the data, and past the event.
Event = tuple[int, int, int, int, int, int]


class Layout(NamedTuple):
    format: int
    ticks_per_quarter: int
    by_the_clock: bool  # SMPTE time, where a second stands in for the quarter note
    tracks: list[tuple[int, int]]  # where each one's events start and end


def read_layout(data: bytes) -> Layout:
    if not data.startswith(b"MThd"):
        raise ReadError("this is not a MIDI file (no MThd header)")
    if len(data) < 14:
        raise ReadError(f"{_DAMAGED}: it ends inside its header")
    size, format, count, division = struct.unpack_from(">IHHH", data, 4)
    if format > 1 and (format, count) != (2, 1):
        raise ReadError(f"this is MIDI format {format}; save it as format 0 or 1")
    by_the_clock = division >= 0x8000
    resolution = (256 - (division >> 8)) * (division & 0xFF) if by_the_clock else division
    if resolution == 0 or size < 6:
        raise ReadError(f"{_DAMAGED}: its header gives no unit of time")
    tracks: list[tuple[int, int]] = []
    position = 8 + size
    while position + 8 <= len(data):
        name, size = struct.unpack_from(">4sI", data, position)
        position += 8 + size
        if name == b"MTrk" and position <= len(data):
            tracks.append((position - size, position))
        if len(tracks) == count:
            break
    if len(tracks) < count:
        raise ReadError(f"{_DAMAGED}: track {len(tracks) + 1} of {count} is missing or cut short")
    return Layout(format, resolution, by_the_clock, tracks)


def _number(data: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the offset past it."""
    value = 0
    for offset in range(position, position + 4):
        value = value << 7 | data[offset] & 0x7F
        if data[offset] < 0x80:
            return value, offset + 1
    raise ReadError(f"{_DAMAGED}: a number is too long", f"byte {position}")


def number_bytes(value: int) -> bytes:
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(reversed(groups))


def read_events(data: bytes, position: int, end: int) -> Iterator[Event]:
    """The events of one track."""
    tick = running = 0
    try:
        while position < end:
            if data[position] < 0x80:
                tick += data[position]
                start = position + 1
            else:
                delta, start = _number(data, position)
                tick += delta
            status, kind, body = data[start], 0, start + 1
            if status < 0xF0:
                if status >= 0x80:
                    running = status
                elif running:  # by the standard a meta event cancels it, but many programs carry on
                    status, body = running, start
                else:
                    raise ReadError(f"{_DAMAGED}: an event has no status", f"byte {start}")
                position = body + (1 if 0xC0 <= status < 0xE0 else 2)
            elif status in (META, 0xF0, 0xF7):
                kind = data[body] if status == META else 0
                size, body = _number(data, body + (status == META))
                position = body + size
            else:
                raise ReadError(f"{_DAMAGED}: {status:#04x} is not an event", f"byte {start}")
            if position > end:
                raise IndexError
            yield tick, status, kind, start, body, position
            if kind == END_OF_TRACK:
                return
    except IndexError:
        raise ReadError(f"{_DAMAGED}: a track ends inside an event", f"byte {end}") from None
