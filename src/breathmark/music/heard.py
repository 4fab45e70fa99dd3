"""Written phrases as they are heard, where repeats and endings part the two."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.playing import along, bar_ticks_at, melody_passes


def _notes(melody: Melody, start: int, stop: int) -> range:
    return range(bisect_left(melody.onset_ticks, start), bisect_left(melody.onset_ticks, stop))


class Fork(NamedTuple):
    """A place that is reached by skipping written music: a later ending, or a coda."""

    before: int  # the note that is played before it
    first: int  # its own first note
    since: int  # the time from which the music has run on as written
    left: int  # and the time at which it skips
    start: int  # its own time
    ending: int | None  # its number, if it is an ending


def forks_of(melody: Melody) -> list[Fork]:
    """In written order."""
    if not melody.signs or not any(sign.kind in ("ending", "da_capo", "dal_segno") for sign in melody.signs):
        return []
    numbers = {sign.tick: min(sign.passes) for sign in melody.signs if sign.kind == "ending" and sign.passes}
    forks: dict[int, Fork] = {}
    before, since, left, furthest = -1, 0, 0, 0
    for start, stop in (stretch for one in melody_passes(melody) for stretch in one.stretches):
        notes = _notes(melody, start, stop)
        if start >= furthest and start > left and 0 <= before < notes.start - 1 and notes.start < len(melody):
            forks[notes.start] = Fork(before, notes.start, since, left, start, numbers.get(start))
        since = since if start == left else start
        before, left, furthest = notes[-1] if notes else before, stop, max(stop, furthest)
    return list(forks.values())


class WholePhrase(NamedTuple):
    """What stands between two written boundaries, as the phrase that is heard."""

    first: int  # after any upbeat that closes an earlier ending, and so is heard with the repeat
    last: int
    number: int  # from 1; a later ending has that of the phrase that it completes
    runs: tuple[range, ...]  # its notes: for a later ending, those that lead to it, and then its own
    completes: int | None = None  # for a later ending or a coda, the index of the phrase that it completes
    ending: int | None = None  # and the ending's number
    skip: tuple[int, int] = (0, 0)  # from when to when the written music between its two runs is not played

    @property
    def notes(self) -> list[int]:
        return [note for run in self.runs for note in run]

    @property
    def name(self) -> str:
        """Such as ``2``, or ``2, ending 2``."""
        if self.completes is None:
            return str(self.number)
        return f"{self.number}, ending {self.ending}" if self.ending else f"{self.number}, again"

    @property
    def skipped(self) -> int:
        return self.skip[1] - self.skip[0]

    def cut_from(self, melody: Melody) -> Melody:
        """It as a melody of its own."""
        first = self.runs[0][0]
        excerpt = melody.with_marks(phrase_ends=(self.last,)).excerpt(first, self.last)
        if self.completes is None:
            return excerpt
        left, start = (time - melody.onset_ticks[first] for time in self.skip)
        return along(excerpt.with_marks(signs=()), [(0, left), (start, excerpt.end_tick)]).melody


def _closing(melody: Melody, ends: Sequence[int], fork: Fork) -> int:
    """The phrase that holds a later ending, even if the boundary before it has strayed into it."""
    index = bisect_left(ends, fork.first)
    strayed = index == bisect_left(ends, fork.before) and index + 1 < len(ends)
    return index + (strayed and melody.onset_ticks[ends[index + 1]] - fork.start < fork.start - fork.left)


def whole_phrases(melody: Melody, ends: Sequence[int] | None = None) -> list[WholePhrase]:
    """One for each of the ``ends``, which are the melody's own by default. The page has a twin, in endings.js."""
    ends = ends or melody.phrase_ends or (len(melody) - 1,)
    forks = {_closing(melody, ends, fork): fork for fork in forks_of(melody)}
    phrases: list[WholePhrase] = []
    count = 0
    for index, (first, last) in enumerate(zip((0, *(end + 1 for end in ends)), ends)):
        fork = forks.get(index)
        leading = bisect_left(ends, fork.before) if fork else index
        if fork and leading < index and fork.start - melody.onset_ticks[first] <= bar_ticks_at(melody, first):
            first = max(first, fork.first)
        if fork and leading < index and ends[leading] != fork.before:
            lead = phrases[leading]
            # What stands before the opening repeat sign does not lead to a later ending.
            again = max(lead.first, min(melody.note_before(fork.since) + 1, fork.before))
            runs = (range(again, fork.before + 1), range(fork.first, last + 1))
            # An ending that runs far on into what follows is no mere close.
            if melody.onset_ticks[last] - fork.start < fork.start - fork.left + bar_ticks_at(melody, last):
                phrases.append(
                    WholePhrase(
                        max(first, fork.first), last, lead.number, runs, leading, fork.ending, (fork.left, fork.start)
                    )
                )
                continue
        count += 1
        phrases.append(WholePhrase(first, last, count, (range(first, last + 1),)))
    return phrases


class Performance(NamedTuple):
    phrases: list[tuple[int, list[int]]]  # each phrase as played: the written one that it mostly is, and its notes
    sections: list[range]  # the notes of the section, for each pass through one


def _is_upbeat(melody: Melody, notes: Sequence[int]) -> bool:
    return sum(melody.duration_ticks[note] for note in notes) < bar_ticks_at(melody, notes[0])


def perform(melody: Melody) -> Performance:
    """The phrases and sections in the order of playing. A second ending completes the phrase that leads to it."""
    phrase_of = [phrase for phrase, (first, last) in enumerate(melody.spans) for _ in range(first, last + 1)]
    order: list[int] = []
    turns: set[int] = set()  # how many notes have been played at each end of a repeated section, and at each jump
    sections = []
    for section, stretches in melody_passes(melody):
        if not (notes := [note for stretch in stretches for note in _notes(melody, *stretch)]):
            continue
        if order and notes[0] != order[-1] + 1:
            turns.add(len(order))
        repeated = section.repeated or any(passes for _, _, passes in section.stretches)
        if repeated:
            turns.update((len(order), len(order) + len(notes)))
        order += notes
        if repeated or not _is_upbeat(melody, notes):
            sections.append(_notes(melody, section.stretches[0][0], section.stretches[-1][1]))
    ends = {last for _, last in melody.spans}
    phrases = []
    start = 0
    for stop, note in enumerate(order, 1):
        if note in ends or stop == len(order) or (stop in turns and not _is_upbeat(melody, order[start:stop])):
            notes = order[start:stop]
            phrases.append((Counter(phrase_of[note] for note in notes).most_common(1)[0][0], notes))
            start = stop
    return Performance(phrases, sections)
