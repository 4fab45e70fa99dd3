"""Where a theme comes back, in any key, a phrase starts."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import sub

from breathmark.music.key import diatonic_steps
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at

THEME_NOTES = 16
_FEWEST_NOTES, _FEWEST_BARS = 10, 2  # a slow theme is known sooner, if its rhythm is kept too
_UPBEAT_NOTES = 3
_MOST_THEMES = 100


def _moves(heights: Sequence[int], octave: int) -> bytes:
    return bytes([move % octave for move in map(sub, heights[1:], heights)])


def _places(text: bytes, start: int, size: int) -> Iterator[int]:
    """The later places of a stretch of text. Of those that overlap, as in an ostinato, only the first is given."""
    wanted, place = text[start : start + size], start
    while (found := text.find(wanted, place + 1)) > 0:
        if found > place + size:
            yield found
        place = found


class Themes:
    """A melody, ready to be asked where the music that starts on some note comes back."""

    def __init__(self, melody: Melody) -> None:
        self.melody = melody
        self._semitones = _moves(melody.pitch, 12)

    @cached_property
    def _steps(self) -> bytes:
        return _moves(diatonic_steps(self.melody).tolist(), 7)

    def _rhythm(self, first: int, notes: int) -> tuple[int | None, ...]:
        onsets = self.melody.onset_ticks[first : first + notes]
        return self.melody.position_ticks[first], *map(sub, onsets[1:], onsets)

    def _head_notes(self, start: int) -> int:
        onsets = self.melody.onset_ticks
        stop = bisect_left(onsets, onsets[start] + _FEWEST_BARS * bar_ticks_at(self.melody, start))
        return min(max(stop - start, _FEWEST_NOTES), THEME_NOTES)

    def marks(self, start: int) -> Iterator[Hashable]:
        """What a theme is known by: its semitones in any rhythm, and its steps in its own. A return has either."""
        if start + THEME_NOTES <= len(self.melody):
            yield self._semitones[start : start + THEME_NOTES - 1]
        if start + (notes := self._head_notes(start)) <= len(self.melody):
            yield self._steps[start : start + notes - 1], self._rhythm(start, notes)

    def returns(self, start: int) -> list[int]:
        """The later notes from which the music has one of this theme's `marks`."""
        if start + 2 * _FEWEST_NOTES > len(self.melody):
            return []
        notes = self._head_notes(start)
        rhythm = self._rhythm(start, notes)
        found = {note for note in _places(self._steps, start, notes - 1) if self._rhythm(note, notes) == rhythm}
        return sorted(found.union(_places(self._semitones, start, THEME_NOTES - 1)))


def _splits_a_word(melody: Melody, note: int) -> bool:
    """Whether a phrase that started on this note would start inside a word or a melisma."""
    syllables = melody.syllables
    if not syllables:
        return False
    sung = next((before for before in range(note - 1, max(note - THEME_NOTES, -1), -1) if syllables[before]), None)
    return sung is not None and (not syllables[note] or not (melody.word_end is None or melody.word_end[sung]))


def _has_upbeat(melody: Melody, first: int, note: int) -> bool:
    """Whether the notes from ``first`` lead in to a theme: they are few and short, and a pause comes before them."""
    onsets = melody.onset_ticks
    lead = onsets[note] - onsets[first]
    pause = onsets[first] - onsets[first - 1] > onsets[note] - onsets[note - 1]
    return pause and note - first <= _UPBEAT_NOTES and 2 * lead <= bar_ticks_at(melody, note)


def with_returns(
    melody: Melody, ends: Sequence[int], fixed: Collection[int] = (), themes: Iterable[int] = ()
) -> list[int]:
    """The boundaries, with one before each return of the opening and of the themes that start on the notes ``themes``.

    A boundary less than a bar away moves there, unless it is ``fixed`` or comes before an added upbeat.
    """
    finder = Themes(melody)
    onsets = melody.onset_ticks
    starts = [0, *(end + 1 for end in ends)]
    settled = {0, len(melody), *(end + 1 for end in fixed)}
    known: set[int] = set()
    for theme in sorted({0, *themes})[:_MOST_THEMES]:
        if theme in known or starts[bisect_left(starts, theme)] != theme:
            continue
        settled.add(theme)
        for note in finder.returns(theme):
            known.add(note)
            after = bisect_left(starts, note)
            if starts[after] != note:
                bar = bar_ticks_at(melody, note)
                sides = starts[after - 1 : after + 1]
                near = [start for start in sides if start < len(melody) and abs(onsets[start] - onsets[note]) < bar]
                if settled.intersection(near) or _has_upbeat(melody, sides[0], note) or _splits_a_word(melody, note):
                    continue
                starts[after - 1 : after + 1] = sorted({*sides, note}.difference(near))
            settled.add(note)
    return [start - 1 for start in starts[1:]]
