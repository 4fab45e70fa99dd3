"""The notes of one voice, and the order of the voices on a staff."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from operator import attrgetter

from breathmark.music.score import TIE, Lyrics, Note, Time, Timeline, Voice


def joined_lyrics(first: Lyrics, second: Lyrics) -> Lyrics:
    """The first's syllables, and the second's in the verses where the first has none."""
    return tuple(a or b for a, b in zip_longest(first, second)) if first and second else first or second


def copied(note: Note) -> Note:
    return Note(*attrgetter(*Note.__slots__)(note))


def top_line(notes: Iterable[Note]) -> list[Note]:
    """One note at a time: a chord gives its top note, with the marks and words of the whole chord."""
    line: list[Note] = []
    last_onset: Time | None = None
    for note in sorted(notes, key=attrgetter("onset")):
        if note.duration <= 0:
            continue
        if note.onset != last_onset:
            line.append(note)
            last_onset = note.onset
            continue
        top, other = (copied(note), line[-1]) if note.pitch > line[-1].pitch else (copied(line[-1]), note)
        top.marks |= other.marks & ~TIE
        top.lyrics = joined_lyrics(top.lyrics, other.lyrics)
        line[-1] = top
    return line


def top_down(voices: Mapping[str, Voice]) -> list[Voice]:
    """The voices that have notes, by number, unless the second plainly lies above the first."""
    ordered = [voices[name] for name in sorted(voices, key=lambda name: (len(name), name)) if voices[name].notes]
    if len(ordered) > 1:
        first, second = ({note.onset: note.pitch for note in top_line(voice.notes)} for voice in ordered[:2])
        if 3 * sum(second.get(onset, -1) > pitch for onset, pitch in first.items()) > 2 * len(first):
            ordered[:2] = ordered[1], ordered[0]
    return ordered


def bar_finder(timeline: Timeline) -> Callable[[Time], int]:
    """A function that says in which bar, counted in any way, a time lies."""
    starts = [time for time, _ in timeline.barlines]
    return lambda time: bisect_right(starts, time)
