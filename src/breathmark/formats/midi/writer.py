"""Phrases and sections into a MIDI file, as markers in its first track. Other events keep their bytes and times."""

from collections import deque
from collections.abc import Callable

from breathmark.formats.marks import Marks, melodies_in
from breathmark.formats.midi.chunks import read_layout, rewrapped
from breathmark.formats.midi.events import END_OF_TRACK, MARKER, META, TEXT, meta_bytes, number_bytes, read_events
from breathmark.formats.midi.markers import label_text, marked_kind, marked_part, marker_text
from breathmark.formats.midi.rendering import Timed
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.melody import Melody
from breathmark.music.provenance import all_marked, noted_part, write_note


def _marks(melody: Melody, karaoke: bool) -> list[Timed]:
    assert melody.place is not None
    # Karaoke players would sing a text event that lacks the tag for information.
    note = ("@I" if karaoke else "") + write_note(melody, all_marked(melody))
    starts = sorted({(end + 1) % len(melody) for end in (*(melody.phrase_ends or ()), *melody.breaths)})
    return [
        (0, meta_bytes(TEXT, note.encode())),
        *(
            (melody.place[first][1], meta_bytes(MARKER, marker_text(n, melody.part_number)))
            for n, first in enumerate(starts, 1)
        ),
    ]


def _spliced(data: bytes, start: int, end: int, added: list[Timed], is_old: Callable[[int, bytes], bool]) -> bytes:
    """A track's events, less the old marks and with the new."""
    pending = deque(added)
    pieces = []
    now = 0  # the tick of the last event written
    moved = False  # whether the event before is no longer the one that it was
    position = start

    def add_until(tick: float) -> None:
        nonlocal now, moved
        while pending and pending[0][0] <= tick:
            time, event = pending.popleft()
            pieces.append(number_bytes(time - now) + event)
            now, moved = time, True

    needs_status = False
    columns = (column.tolist() for column in read_events(data, [(start, end)]))
    for _, tick, status, event_start, body, stop, kind, _ in zip(*columns):
        if status == META and is_old(kind, data[body:stop]):
            position, moved = stop, True
            continue
        # At one tick, marks follow the meta events, such as the track's name, and precede the notes.
        count = len(pending)
        add_until(float("inf") if (status, kind) == (META, END_OF_TRACK) else tick - (status == META))
        needs_status = needs_status or len(pending) < count
        tick = max(tick, now)
        pieces.append(number_bytes(tick - now) if moved else data[position:event_start])
        if status < 0xF0:
            # A meta event cancels running status.
            pieces.append(bytes([status]) if needs_status and body == event_start else b"")
            needs_status = False
        pieces.append(data[event_start:stop])
        now, moved, position = tick, False, stop
    add_until(float("inf"))
    return b"".join([*pieces, data[position:end]])


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    melodies = melodies_in(marks)
    data = source.data
    parts = {melody.part_number for melody in melodies}

    labels = {kind: own for piece in marks.values() for kind, own in piece.labels.items()}

    def is_old(kind: int, text: bytes) -> bool:
        part = marked_part(text) if kind == MARKER else noted_part(text.decode("latin-1")) if kind == TEXT else None
        return (part is not None and part in parts) or (kind == MARKER and marked_kind(text) in labels)

    karaoke = b"@KMIDI" in data or source.name.lower().endswith(".kar")
    added = [
        (
            label.place[1],
            meta_bytes(MARKER, label_text(label.words, label.corrected.by if label.corrected else "model")),
        )
        for own in labels.values()
        for label in own
    ]
    added = sorted(
        [*added, *(event for melody in melodies for event in _marks(melody, karaoke))], key=lambda event: event[0]
    )
    pieces: list[bytes] = []
    layout = read_layout(data)
    position, limit = layout.whole
    for index, (start, end) in enumerate(layout.tracks):
        # A sequencer may have moved earlier marks to any track.
        if index == 0 or any(data.find(words, start, end) >= 0 for words in (b"breathmark", b"Phrase ", b"(from the ")):
            events = _spliced(data, start, end, [] if index else added, is_old)
            pieces += data[position : start - 4], len(events).to_bytes(4), events
            position = end
    return rewrapped(data, layout, b"".join([*pieces, data[position:limit]]))
