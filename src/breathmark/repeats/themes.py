"""What comes back in one melody: a theme note for note, in any key, or a longer stretch with changes."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np

from breathmark.music.key import diatonic_steps
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at
from breathmark.repeats.index import RunIndex
from breathmark.repeats.reprises import Reprise, reprises

# These define a return, and docs/form.md states them.
THEME_NOTES = 16
_FEWEST_NOTES, _FEWEST_BARS = 10, 2  # a slow theme is known sooner, if its rhythm is kept too


class Repeats:
    """A theme is known by its semitones in any rhythm, and by its steps in its own. A return has either."""

    def __init__(self, melody: Melody) -> None:
        self.melody = melody

    @cached_property
    def reprises(self) -> list[Reprise]:
        """The longest first."""
        return sorted(reprises(self.melody), key=lambda reprise: reprise.start - reprise.stop)

    @cached_property
    def _semitones(self) -> RunIndex:
        return RunIndex(np.diff(self.melody.pitch) % 12)

    @cached_property
    def _steps(self) -> RunIndex:
        return RunIndex(np.diff(diatonic_steps(self.melody)) % 7, np.diff(self.melody.onset_ticks))

    def _head_moves(self, start: int) -> int:
        onsets = self.melody.onset_ticks
        stop = bisect_left(onsets, onsets[start] + _FEWEST_BARS * bar_ticks_at(self.melody, start))
        return min(max(stop - start, _FEWEST_NOTES), THEME_NOTES) - 1

    def marks(self, starts: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
        """Each of these notes that starts a theme, with each thing by which that is known."""
        firsts, positions = np.array(starts, np.int64), self.melody.position_ticks
        whole = firsts[firsts + THEME_NOTES <= len(self.melody)]
        yield from zip(whole.tolist(), self._semitones.at(whole, THEME_NOTES - 1).tolist())
        moves = np.array(list(map(self._head_moves, starts)), np.int64)
        fits = firsts + moves < len(self.melody)
        for first, key in zip(firsts[fits].tolist(), self._steps.at(firsts[fits], moves[fits]).tolist()):
            yield first, (key, positions[first])

    def returns(self, start: int) -> list[int]:
        """The later notes from which a theme comes back. Of those that overlap, as in an ostinato, only the first."""
        if start + 2 * _FEWEST_NOTES > len(self.melody):
            return []

        def places(index: RunIndex, moves: int) -> list[int]:
            keys = index.every(moves)[start:]
            found = start + np.flatnonzero(keys == keys[0])
            apart: list[int] = found[1:][np.diff(found) > moves].tolist()
            return apart

        positions = self.melody.position_ticks
        in_rhythm = {
            note for note in places(self._steps, self._head_moves(start)) if positions[note] == positions[start]
        }
        return sorted(in_rhythm.union(places(self._semitones, THEME_NOTES - 1)))
