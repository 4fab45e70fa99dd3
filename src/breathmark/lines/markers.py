"""Markers stand at a time and not on a note, so they are put on a line once that is known."""

from bisect import bisect_left
from collections.abc import Sequence

from breathmark.music.score import BREATH, Note
from breathmark.music.voices import copied

_EARLY = 0.0625  # seconds


def with_markers(notes: list[Note], phrase_starts: Sequence[float]) -> list[Note]:
    """With a breath before each phrase. The first phrase's marker stands for the melody's end."""
    if not phrase_starts:
        return notes
    notes, starts = list(notes), [note.seconds or 0 for note in notes]
    for time in phrase_starts:
        first = bisect_left(starts, time)
        # A marker that was dragged onto the beat still belongs to a note that was played a little early.
        if first and time not in starts[first : first + 1] and time - starts[first - 1] < _EARLY:
            first -= 1
        notes[first - 1] = last = copied(notes[first - 1])
        last.marks |= BREATH
    return notes
