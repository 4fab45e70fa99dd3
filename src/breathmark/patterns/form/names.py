"""The names of an outline, on the notes of one melody."""

from bisect import bisect_left
from fractions import Fraction
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at
from breathmark.outline import Outline


class Name(NamedTuple):
    """A name from the textbook for the notes ``first`` to ``last``, and what earns it."""

    name: str
    first: int
    last: int
    evidence: str


def _note_from(melody: Melody, onset: Fraction) -> int:
    """The first note of what starts at a time. A phrase that starts less than a bar before is its upbeat."""
    tick = float((onset - melody.start) * melody.ticks_per_quarter)
    note = bisect_left(melody.onset_ticks, tick)
    if note == len(melody):
        return note
    firsts = [
        first
        for first, _ in melody.spans
        if -1 < (melody.onset_ticks[first] - tick) / bar_ticks_at(melody, first) < 0.5
    ]
    return firsts[-1] if firsts else note


def names_in(outline: Outline, melody: Melody) -> list[Name]:
    names = [Name(outline.title, 0, len(melody) - 1, outline.evidence)] if outline.title else []
    for span in outline.themes:
        first, stop = _note_from(melody, span.onset), _note_from(melody, span.end)
        if first < stop:
            names.append(Name(span.name or "", first, stop - 1, span.evidence))
    return names
