"""Notes as a new MIDI file."""

import struct
from collections.abc import Iterable, Sequence

from breathmark.formats.midi.events import (
    END_OF_TRACK,
    NOTE_OFF,
    NOTE_ON,
    TEMPO,
    TIME_SIGNATURE,
    meta_bytes,
    number_bytes,
)
from breathmark.music.meter import parse_meter

Timed = tuple[int, bytes]  # a tick, and an event without its delta time
RESOLUTION = 960  # ticks to a quarter note
_VELOCITY = 80
_LONGEST_DELTA = 2**28 - 1


def note_events(notes: Iterable[tuple[int, int, int]], channel: int = 0) -> list[Timed]:
    """From each note's first tick, last tick and pitch. At one tick, releases come first."""
    switches = sorted(
        (tick, status, pitch) for on, off, pitch in notes for tick, status in ((on, NOTE_ON), (off, NOTE_OFF))
    )
    return [(tick, bytes([status + channel, pitch, _VELOCITY])) for tick, status, pitch in switches]


def tempo_event(tick: int, quarters_a_minute: float) -> Timed:
    return tick, meta_bytes(TEMPO, min(max(round(6e7 / quarters_a_minute), 1), 2**24 - 1).to_bytes(3))


def meter_events(tick: int, meter: str | None) -> list[Timed]:
    """None for a metre that MIDI cannot state."""
    numerator, denominator, *_ = parse_meter(meter) if meter else (0, 0)
    if not 0 < numerator < 256 or denominator.bit_count() != 1:
        return []
    return [(tick, meta_bytes(TIME_SIGNATURE, bytes([numerator, denominator.bit_length() - 1, 24, 8])))]


def midi_file(tracks: Sequence[Iterable[Timed]], ticks_per_quarter: int) -> bytes:
    """Events at one tick keep their order."""
    pieces = [b"MThd", struct.pack(">IHHH", 6, len(tracks) > 1, len(tracks), ticks_per_quarter)]
    for track in tracks:
        body, now = bytearray(), 0
        for tick, event in sorted(track, key=lambda event: event[0]):
            body += number_bytes(min(tick - now, _LONGEST_DELTA)) + event
            now = tick
        body += b"\0" + meta_bytes(END_OF_TRACK, b"")
        pieces += b"MTrk", len(body).to_bytes(4), bytes(body)
    return b"".join(pieces)
