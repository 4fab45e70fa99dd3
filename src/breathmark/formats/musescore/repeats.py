"""Signs that stand for the notes of the bar before, or of the two or four bars before."""

from collections.abc import Sequence
from dataclasses import replace

from breathmark.formats.xmltree import Element, line_of
from breathmark.music.score import BREATH, Note, Time, Voice

SIGNS = ("RepeatMeasure", "MeasureRepeat")


def repeated_bars(measures: Sequence[Element]) -> dict[int, int]:
    """For each bar under such a sign, the bar that it repeats."""
    sources: dict[int, int] = {}
    for index, measure in enumerate(measures):
        for sign in measure.iter(*SIGNS):
            count = {"2": 2, "4": 4}.get(sign.findtext("subtype", ""), 1)
            first = index - (count == 4)  # the sign for four bars stands in the second of them
            sources |= {bar: bar - count for bar in range(first, first + count) if first >= count}
    return sources


def _since(notes: list[Note], time: Time) -> list[Note]:
    first = len(notes)
    while first and notes[first - 1].onset >= time:
        first -= 1
    return notes[first:]


def repeat(voice: Voice, start: Time, end: Time, shift: Time, measure: Element, chords: list[Element]) -> int:
    """Fill a bar with the notes that lie ``shift`` before it, and count them. Their chords' element is the bar."""
    while voice.rests and voice.rests[-1][0] >= start:
        voice.rests.pop()
    onset, count = None, len(voice.notes)
    for note in _since(voice.notes, start - shift):
        if note.onset + shift < end:
            if note.onset != onset:
                chords.append(measure)
            onset, place = note.onset, (line_of(measure), len(chords))
            voice.notes.append(replace(note, onset=onset + shift, place=place, marks=note.marks & ~BREATH, lyrics=()))
    return len(voice.notes) - count
