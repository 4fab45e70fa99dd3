"""The notes of one voice, and the order of the voices on a staff."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter, itemgetter

from breathmark.music.score import BREATH, HIDDEN, TIE, Lyrics, Note, Time, Timeline, Voice

_LONGEST_ORNAMENT = 256
_VOICES_WITH_PLAYBACK = 8
_ONSET, _PITCH = attrgetter("onset"), attrgetter("pitch")
_FIELDS = attrgetter(*Note.__slots__)


def joined_lyrics(first: Lyrics, second: Lyrics) -> Lyrics:
    """The first's syllables, and the second's in the verses where the first has none."""
    return tuple(a or b for a, b in zip_longest(first, second)) if first and second else first or second


def copied(note: Note) -> Note:
    return Note(*_FIELDS(note))


def with_chord(head: Note, chord: Iterable[Note]) -> Note:
    """A mark or a syllable is written on one head of a chord, and holds for all."""
    head = copied(head)
    for other in chord:
        if other.marks or other.lyrics:
            head.marks |= other.marks & ~(TIE | HIDDEN)
            head.lyrics = joined_lyrics(head.lyrics, other.lyrics)
    return head


def repeat_bar(voice: Voice, start: Time, end: Time, shift: Time) -> list[Note]:
    """Fill a voice's last bar with the notes that lie ``shift`` before it, and give these copies."""
    while voice.rests and voice.rests[-1][0] >= start:
        voice.rests.pop()
    first = len(voice.notes)
    while first and voice.notes[first - 1].onset >= start - shift:
        first -= 1
    copies = [
        replace(note, onset=note.onset + shift, marks=note.marks & ~BREATH, lyrics=())
        for note in voice.notes[first:]
        if note.onset + shift < end
    ]
    voice.notes += copies
    return copies


def top_line(notes: Iterable[Note]) -> list[Note]:
    """One note at a time: a chord gives its top note, with the marks and words of the whole chord."""
    line: list[Note] = []
    last_onset: Time | None = None
    for note in sorted(notes, key=_ONSET):
        if note.duration <= 0:
            continue
        if note.onset != last_onset:
            line.append(note)
            last_onset = note.onset
            continue
        top, other = (note, line[-1]) if note.pitch > line[-1].pitch else (line[-1], note)
        line[-1] = with_chord(top, [other]) if other.marks or other.lyrics else top
    return line


def _drop_spelled_out(hiding: Voice, printing: Voice, *, above: bool) -> None:
    hidden = sorted([note for note in hiding.notes if note.marks & HIDDEN], key=_ONSET)
    shown = sorted([note.onset for note in hiding.notes if not note.marks & HIDDEN])
    dropped: set[int] = set()
    vacated: set[Time] = set()
    for note in printing.notes:
        end = note.onset + note.duration
        first, last = bisect_left(hidden, note.onset, key=_ONSET), bisect_left(hidden, end, key=_ONSET)
        run = hidden[first:last] if last - first <= _LONGEST_ORNAMENT and not note.marks & HIDDEN else []
        if run and run[0].onset < run[-1].onset and any(each.pitch == note.pitch for each in run):
            dropped.update(map(id, run))
            if above and bisect_left(shown, note.onset) == bisect_left(shown, end):
                vacated.add(note.onset)
    raised = [note for note in printing.notes if note.onset in vacated]
    hiding.notes[:] = sorted([note for note in hiding.notes if id(note) not in dropped] + raised, key=_ONSET)
    printing.notes[:] = [note for note in printing.notes if note.onset not in vacated]


def drop_playback(voices: Sequence[Voice]) -> None:
    """Take out hidden notes that spell out another voice's ornament. The printed note goes to the upper of the two."""
    staff = voices[:_VOICES_WITH_PLAYBACK] if len(voices) > 1 else ()
    for index, hiding in enumerate(staff):
        if [note for note in hiding.notes if note.marks & HIDDEN]:
            for other, printing in enumerate(staff):
                if other != index:
                    _drop_spelled_out(hiding, printing, above=index < other)


def top_down(voices: Mapping[str, Voice]) -> list[Voice]:
    """The voices that have notes, by number, unless the second plainly lies above the first."""
    ordered = [voices[name] for name in sorted(voices, key=lambda name: (len(name), name))]
    drop_playback(ordered)
    ordered = [voice for voice in ordered if voice.notes]
    if len(ordered) > 1:
        rising = (sorted(voice.notes, key=_PITCH) for voice in ordered[:2])
        first, second = ({note.onset: note.pitch for note in notes if note.duration > 0} for notes in rising)
        if 3 * sum(second.get(onset, -1) > pitch for onset, pitch in first.items()) > 2 * len(first):
            ordered[:2] = ordered[1], ordered[0]
    return ordered


def mark_barline(notes: Sequence[Note], timeline: Timeline, time: Time, marks: int) -> None:
    """A fermata or breath mark on a barline falls on the voice's last note before it, if that is in the bar."""
    last = next((note for note in reversed(notes) if note.onset < time), None)
    bar = bisect_left(timeline.barlines, time, key=itemgetter(0))
    if last and (not bar or last.onset >= timeline.barlines[bar - 1][0]):
        last.marks |= marks


def bar_finder(timeline: Timeline) -> Callable[[Time], int]:
    """A function that says in which bar, counted in any way, a time lies."""
    starts = [time for time, _ in timeline.barlines]
    return lambda time: bisect_right(starts, time)
