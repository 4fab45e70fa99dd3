"""The words of a voice that has none printed under it."""

from bisect import bisect_left
from collections.abc import Iterable

from breathmark.lines.line import Line
from breathmark.music.score import TIE, Syllable, Time
from breathmark.music.voices import bar_finder, copied, joined_lyrics


def _lent(line: Line, lines: list[Line], verse: int) -> dict[Time, Syllable]:
    """A voice with few words or none sings those of its staff, or else of the top sung one.

    A bar in which it has words of its own is left alone.
    """

    def words_of(lines: Iterable[Line]) -> dict[Time, Syllable]:
        return {n.onset: sung for each in lines for n in each.notes if n.lyrics and (sung := n.syllable(verse))}

    own = words_of([line])
    for staff in line.staff, next((other.staff for other in lines if words_of([other])), None):
        words = words_of(other for other in reversed(lines) if other.staff == staff and other is not line)
        if len(words) > 2 * len(own):
            bar_of = bar_finder(line.timeline)
            worded = set(map(bar_of, own))
            return {onset: sung for onset, sung in words.items() if bar_of(onset) not in worded} if own else words
    return {}


def _fitted(words: dict[Time, Syllable], ends: dict[Time, Time], tied: set[Time]) -> dict[Time, Syllable]:
    """A syllable that falls within one of a voice's notes, whose ``ends`` are given, goes to the nearest free one."""
    if not (missed := sorted(words.keys() - ends.keys())):
        return words
    fitted, times, onsets = dict(words), sorted(words), sorted(ends.keys() - tied)
    starts = sorted(ends)
    for time in missed:
        index, under = bisect_left(times, time), bisect_left(starts, time) - 1
        if under < 0 or ends[starts[under]] <= time or not 0 < index < len(times) - 1:
            continue
        after = bisect_left(onsets, time)
        near = onsets[max(after - 1, 0) : after + 1]
        if free := [onset for onset in near if times[index - 1] < onset < times[index + 1] and onset not in fitted]:
            times[index] = free[0] if time - free[0] < free[-1] - time else free[-1]
            fitted[times[index]] = words[time]
    return fitted


def with_borrowed_words(line: Line, sung: list[Line], verses: int) -> Line:
    lent = [_lent(line, sung, verse) for verse in range(1, verses + 1)]
    if not any(lent):
        return line
    ends = {note.onset: note.onset + note.duration for note in line.notes}
    tied = {note.onset + note.duration for note in line.notes if note.marks & TIE}
    borrowed = [_fitted(words, ends, tied) for words in lent]
    notes = list(line.notes)
    for index, note in enumerate(notes):
        if any(lyrics := tuple([words.get(note.onset) for words in borrowed])):
            notes[index] = copied(note)
            notes[index].lyrics = joined_lyrics(note.lyrics, lyrics)
    return line._replace(notes=notes, wordless=False)
