"""Which printed syllable a voice is reading at a time. In a hymnal, one line of words serves four voices."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from breathmark.music.heads import onset_of, release_of
from breathmark.music.melody import Melody, Place
from breathmark.music.score import Note, Score, Syllable, Time
from breathmark.music.voices import bar_finder


class Printed(NamedTuple):
    part: int  # from 1
    head: Note
    syllable: Syllable


class Underlay:
    def __init__(self, score: Score) -> None:
        self._score = score
        self._lines: dict[int, list[list[Printed]]] = {}

    @cached_property
    def _bar_of(self) -> Callable[[Time], int]:
        return bar_finder(self._score.timeline)

    def _lines_of(self, verse: int) -> list[list[Printed]]:
        if verse not in self._lines:
            lines = (
                [Printed(number, head, sung) for head in voice.notes if head.lyrics and (sung := head.syllable(verse))]
                for number, part in enumerate(self._score.parts, 1)
                for voice in part.voices
            )
            self._lines[verse] = [sorted(line, key=_onset) for line in lines if line]
        return self._lines[verse]

    def before(self, time: Time, verse: int, staff: str, heads: Collection[Place]) -> Printed | None:
        """For the voice with these ``heads``: its own latest syllable; or, if it has few, that of the nearest words."""
        lines = self._lines_of(verse)
        begun = [(line[count - 1], len(line)) for line in lines if (count := bisect_left(line, time, key=_onset))]
        if not begun:
            return None
        most, latest = max(map(len, lines)), max(_onset(printed) for printed, _ in begun)

        def nearness(printed: Printed, count: int) -> tuple[bool, bool, bool]:
            current = 2 * count >= most or self._bar_of(_onset(printed)) == self._bar_of(latest)
            return current, printed.head.place in heads, str(printed.part) == staff

        return max(begun, key=lambda each: nearness(*each))[0]

    def under(self, melody: Melody, note: int, verse: int, heads: Collection[Place]) -> list[Printed]:
        """What a voice reads as a note ends, and as it starts. It may hold its word while the words move on."""
        times = release_of(melody, note), onset_of(melody, note) + 1
        return [printed for time in times if (printed := self.before(time, verse, melody.staff, heads))]


def _onset(printed: Printed) -> Time:
    return printed.head.onset
