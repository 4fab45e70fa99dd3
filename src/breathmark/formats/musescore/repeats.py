"""Signs that stand for the notes of the bar before, or of the two or four bars before."""

from collections.abc import Sequence

from breathmark.formats.xmltree import Element, line_of
from breathmark.music.score import Time, Voice
from breathmark.music.voices import repeat_bar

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


def repeat(voice: Voice, start: Time, end: Time, shift: Time, measure: Element, chords: list[Element]) -> int:
    """Fill a bar with the notes that lie ``shift`` before it, and count them. Their chords' element is the bar."""
    onset, copies = None, repeat_bar(voice, start, end, shift)
    for note in copies:
        if note.onset != onset:
            chords.append(measure)
        onset, note.place = note.onset, (line_of(measure), len(chords))
    return len(copies)
