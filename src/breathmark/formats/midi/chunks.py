"""Where the tracks of a MIDI file lie among its bytes."""

import re
import struct
from typing import NamedTuple

from breathmark.errors import ReadError

DAMAGED = "the MIDI file is damaged or incomplete"
_CHUNK_NAME = re.compile(rb"[A-Za-z][ -~]{3}")
_END_OF_TRACK = b"\xff\x2f\x00"
_TRACK_END = re.compile(rb"\xff\x2f\x00(?=MTrk|XF[IK]|\Z)")
_RIFF_HEADER = 12

Span = tuple[int, int]


class Layout(NamedTuple):
    ticks_per_quarter: int
    by_the_clock: bool  # SMPTE time, where a second stands in for the quarter note
    tracks: list[Span]  # where each one's events start and end
    lyrics: list[Span]  # the chunk in which a Yamaha XF file may keep its words
    whole: Span  # of the MIDI file, which a RIFF file may wrap


def _unwrapped(data: bytes) -> Span:
    position = _RIFF_HEADER
    while data.startswith(b"RIFF") and position + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, position)
        if name == b"data":
            return position + 8, min(position + 8 + size, len(data))
        position += 8 + size + size % 2
    return 0, len(data)


def rewrapped(data: bytes, layout: Layout, midi: bytes) -> bytes:
    """The file with another MIDI file in the place of its own."""
    start, end = layout.whole
    if not start:
        return midi
    body = b"".join(
        [data[8 : start - 4], struct.pack("<I", len(midi)), midi, bytes(len(midi) % 2), data[end + (end - start) % 2 :]]
    )
    return b"RIFF" + struct.pack("<I", len(body)) + body


def _track_end(data: bytes, start: int, stated: int, limit: int) -> int:
    """Programs miscount a track's length, so where that leads to no chunk, the End of Track event decides."""
    if stated <= limit and (data.endswith(_END_OF_TRACK, start, stated) or data.startswith(b"MTrk", stated)):
        return stated
    found = _TRACK_END.search(data, start, limit)
    return found.end() if found else stated


def read_layout(data: bytes) -> Layout:
    origin, limit = _unwrapped(data)
    if not data.startswith(b"MThd", origin):
        raise ReadError("this is not a MIDI file (no MThd header)")
    if limit - origin < 14:
        raise ReadError(f"{DAMAGED}: it ends inside its header")
    size, format, count, division = struct.unpack_from(">IHHH", data, origin + 4)
    if format > 1 and (format, count) != (2, 1):
        raise ReadError(f"this is MIDI format {format}; save it as format 0 or 1")
    by_the_clock = division >= 0x8000
    resolution = (256 - (division >> 8)) * (division & 0xFF) if by_the_clock else division
    if resolution == 0 or size < 6:
        raise ReadError(f"{DAMAGED}: its header gives no unit of time")
    layout = Layout(resolution, by_the_clock, [], [], (origin, limit))
    position, others, cut_short = origin + 8 + size, 0, False
    while position + 8 <= limit and _CHUNK_NAME.match(data, position):
        name, size = struct.unpack_from(">4sI", data, position)
        start = position + 8
        position = _track_end(data, start, start + size, limit) if name == b"MTrk" else start + size
        if cut_short := position > limit:
            break
        if name == b"MTrk":
            layout.tracks.extend([(start, position)] * (len(layout.tracks) < count))
        else:
            others += 1
            layout.lyrics.extend([(start, position)] * (name == b"XFKM"))
    # Some headers count a maker's own chunks among the tracks.
    if len(layout.tracks) + others * (not cut_short) < count:
        raise ReadError(f"{DAMAGED}: track {len(layout.tracks) + 1} of {count} is missing or cut short")
    return layout
