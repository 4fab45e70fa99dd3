"""The voices of one staff. In a hymnal two share it: as separate voices, as chords, or by turns."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter

from breathmark.lines.assembly import assemble
from breathmark.music.heads import release_of
from breathmark.music.provenance import apply_notes, noted_part
from breathmark.music.score import BREATH, PHRASE_END, Note, Part, Time, Timeline, Voice
from breathmark.music.voices import bar_finder, with_chord

# A staff is shared if this much of its top voice has a second note under it, and its chords are mostly pairs.
_ACCOMPANIED_SHARE = 0.5
_PAIR_SHARE = 0.75


def _overlap_test(spans: Iterable[tuple[Time, Time]]) -> Callable[[Time], bool]:
    """A function that says whether a time lies in any of these spans."""
    ordered = sorted(spans)
    starts = [start for start, _ in ordered]
    reaches = list(accumulate((end for _, end in ordered), max))
    return lambda time: (count := bisect_right(starts, time)) > 0 and reaches[count - 1] > time


def _lower_heads(top: Voice, second: Voice, timeline: Timeline) -> list[Note]:
    """What the lower voice sings of the top voice's notes; nothing if the staff is not shared that way."""
    if len({note.onset for note in top.notes}) == len(top.notes):
        return []
    chords: dict[Time, list[Note]] = defaultdict(list)
    for note in top.notes:
        chords[note.onset].append(note)
    sounds = _overlap_test([(note.onset, note.onset + note.duration) for note in second.notes])
    alone = {onset: heads for onset, heads in chords.items() if not sounds(onset)} if second.notes else chords
    sizes = [len(heads) for heads in alone.values() if len(heads) > 1]
    accompanied = len(chords) - len(alone) + len(sizes)
    if not sizes or accompanied < _ACCOMPANIED_SHARE * len(chords) or sizes.count(2) < _PAIR_SHARE * len(sizes):
        return []

    # A single head is a unison, except where the lower voice is written out and silent.
    bar_of, rests = bar_finder(timeline), _overlap_test(second.rests)
    chordal = {bar_of(onset) for onset, heads in alone.items() if len(heads) > 1}
    written_out = {bar_of(note.onset) for note in second.notes} - chordal
    lower = []
    for onset, heads in alone.items():
        if len(heads) > 1 or not (rests(onset) or bar_of(onset) in written_out):
            head = with_chord(min(reversed(heads), key=attrgetter("pitch")), heads)
            head.lyrics = ()
            lower.append(head)
    return lower


def _added_breaths(notes: list[Note], timeline: Timeline, number: str, comments: Sequence[str]) -> set[Time]:
    """The onsets of the heads on which annotate put a breath mark for this voice."""
    melody = assemble(notes, timeline, part_number=number)
    onsets = sorted(note.onset for note in notes)
    added = set(melody.breaths) - set(apply_notes(melody, comments, lambda *_: True).breaths)
    return {onsets[bisect_left(onsets, release_of(melody, note)) - 1] for note in added}


def _with_mark(notes: list[Note], mark: int, onsets: set[Time], *, on: bool) -> list[Note]:
    return [
        replace(note, marks=note.marks | mark if on else note.marks & ~mark) if note.onset in onsets else note
        for note in notes
    ]


def _with_own_marks(
    upper: list[Note], lower: list[Note], shared: set[Time], part: Part, number: int, comments: Sequence[str]
) -> list[list[Note]]:
    """Take from each voice what annotate wrote on the ``shared`` onsets for the other."""
    numbers = str(number), f"{number}.2"
    added = [_added_breaths(notes, part.timeline, own, comments) for notes, own in zip((upper, lower), numbers)]
    noted = {noted_part(comment) for comment in comments if "from the file" not in comment}
    voices = []
    for own, other, notes in (0, 1, upper), (1, 0, lower):
        notes = _with_mark(notes, BREATH, (added[other] - added[own]) & shared, on=False)
        if numbers[other] in noted and numbers[own] not in noted:
            # The lower voice's marks stand among the upper's notes, even where those are not shared.
            notes = _with_mark(notes, PHRASE_END, shared if own else {note.onset for note in upper}, on=False)
        voices.append(notes)
    return voices


def voices_of(part: Part, number: int, comments: Sequence[str]) -> list[Voice]:
    """The voices of part ``number``, with a lower one drawn out of the top one's chords where they share the staff.

    A mark on a chord is for both voices, unless the file says whose it is.
    """
    voices = [voice for voice in part.voices if voice.notes]
    if not voices:
        return []
    top, second = voices[0], voices[1] if len(voices) > 1 else Voice()
    drawn = _lower_heads(top, second, part.timeline)
    if drawn:
        upper, lower = top.notes, sorted([*second.notes, *drawn], key=attrgetter("onset"))
        if comments and not part.phrase_ends:
            upper, lower = _with_own_marks(upper, lower, {note.onset for note in drawn}, part, number, comments)
        voices[:2] = replace(top, notes=upper), replace(second, notes=lower)
    for index, ends in part.phrase_ends.items():
        if 0 < index <= len(voices):
            notes = [replace(note, marks=note.marks & ~PHRASE_END) for note in voices[index - 1].notes]
            voices[index - 1] = replace(voices[index - 1], notes=_with_mark(notes, PHRASE_END, ends, on=True))
    return voices
