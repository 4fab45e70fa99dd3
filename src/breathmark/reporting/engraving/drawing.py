"""Every melody gets a strip: on a staff if it can, and as a piano roll otherwise. A score may get one too."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from lxml import etree

from breathmark.music.melody import Melody
from breathmark.music.score import HIDDEN, TIE, Score, Time
from breathmark.reporting.engraving.cutting import staff_strip
from breathmark.reporting.engraving.engraver import engrave
from breathmark.reporting.engraving.line import line_strip
from breathmark.reporting.engraving.mei import to_mei
from breathmark.reporting.engraving.notation import Notation, notate
from breathmark.reporting.engraving.rhythm import UnwritableError
from breathmark.reporting.engraving.roll import roll_strip
from breathmark.reporting.engraving.staves import line_of, staves_of
from breathmark.reporting.engraving.strip import HEAD_WIDTH, THROUGH_TIE, WITHIN_GROUP, NotePlace, Strip
from breathmark.reporting.engraving.tidying import written_times

_FAILED = "the engraver failed on it"


def _engraved(notation: Notation, drawing: bytes | None) -> Strip | str:
    try:
        return staff_strip(notation, drawing) if drawing else _FAILED
    except (LookupError, ValueError, etree.XMLSyntaxError):
        return _FAILED


def draw_line(melody: Melody, score: Score, verses: bool = True) -> Strip:
    """A melody alone, with the bars of its score."""
    try:
        return line_strip(notate(line_of(melody, score, verses)))
    except UnwritableError as error:
        return roll_strip(melody, str(error))


def draw_scores(scores: Sequence[Score]) -> list[Strip | str]:
    """All the staves of each, or why they cannot be shown."""
    strips: dict[int, Strip | str] = {}
    notations: dict[int, Notation] = {}
    documents = []
    for index, score in enumerate(scores):
        try:
            notation = notate(staves_of(score))
            documents.append(to_mei(notation))
            notations[index] = notation
        except UnwritableError as error:
            strips[index] = str(error)
    for (index, notation), drawing in zip(notations.items(), engrave(documents)):
        strips[index] = _engraved(notation, drawing)
    return [strips[index] for index in range(len(scores))]


def inks_in(score: Score, melody: Melody) -> list[list[int]]:
    """The heads of a score that each note of a line through it is written with."""
    notes, struck = score.notes, defaultdict[tuple[Time, int], list[int]](list)
    for ink, note in enumerate(notes):
        if note.duration > 0 and not note.marks & HIDDEN:
            struck[note.onset, note.pitch].append(ink)
    inks: list[list[int]] = []
    for (onset, end), pitch, place in zip(written_times(melody), melody.pitch, melody.place or [()] * len(melody)):
        inks.append([])
        while onset < end and (heads := struck.get((onset, pitch))):
            # Of two in unison, a tie goes on in its own voice, whose heads are the nearest in number.
            near = inks[-1][-1] if inks[-1] else next((ink for ink in heads if notes[ink].place == place[:2]), heads[0])
            inks[-1].append(ink := min(heads, key=lambda ink: abs(ink - near)))
            onset = onset + notes[ink].duration if notes[ink].marks & TIE else end
    return inks


def places_in(strip: Strip, melody: Melody, inks: Sequence[Sequence[int]] | None = None) -> list[NotePlace]:
    """Where each note stands. Without ``inks``, the strip is the melody's own."""
    slices, places = strip.slices, list[NotePlace]()
    for note, own in enumerate(inks or ([note] for note in range(len(melody)))):
        if own:
            (first, _, left, *_), (_, last, _, right, _) = strip.inks[own[0]], strip.inks[own[-1]]
        else:  # it is not printed
            first = last = max(bisect_right(slices, melody.time_in_score(note) + 1e-5, key=lambda s: s.time) - 1, 0)
            left, right = slices[first].right - HEAD_WIDTH, slices[first].right
        # Rests stay with the phrase before them, except those that open the new phrase's bar or tuplet.
        earliest = places[-1].last + 1 if places else 0
        opening = next((n for n in range(first, earliest - 1, -1) if slices[n].cost <= THROUGH_TIE), first)
        while opening > earliest and slices[opening].cost == WITHIN_GROUP and slices[opening - 1].marks[0].ink < 0:
            opening -= 1
        places.append(NotePlace(opening if places else 0, first, last, left, right))
    return places
