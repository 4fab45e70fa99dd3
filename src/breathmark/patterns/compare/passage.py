"""A stretch of a melody, in the terms in which passages are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from math import gcd
from operator import sub

from breathmark.music.key import diatonic_steps
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at

UP, LEVEL, DOWN = b"u", b"l", b"d"
MIRROR = bytes.maketrans(UP + DOWN, DOWN + UP)
_DIRECTION = {0: LEVEL[0]} | dict.fromkeys(range(1, 128), UP[0]) | {-size: DOWN[0] for size in range(1, 128)}


def _contour(pitch: Sequence[int]) -> bytes:
    return bytes(map(_DIRECTION.__getitem__, map(sub, pitch[1:], pitch)))


def upbeat_ticks(melody: Melody, note: int) -> int:
    """The time from a note to the next barline, if that is at most two thirds of a bar; else 0."""
    position, bar = melody.position_ticks[note] or 0, bar_ticks_at(melody, note)
    return bar - position if bar <= 3 * position < 3 * bar else 0


class Line:
    """A melody with what is derived from it once for all of its passages."""

    def __init__(self, melody: Melody) -> None:
        self.melody = melody
        onsets = melody.onset_ticks
        self.steps = tuple(diatonic_steps(melody).tolist())
        # A note's value runs to the next onset, so that a note and a rest equal a longer note.
        self.values = (*map(sub, onsets[1:], onsets), melody.duration_ticks[-1])
        self.contour = _contour(melody.pitch)

    def passage(self, first: int, last: int) -> "Passage":
        notes = slice(first, last + 1)
        melody = self.melody
        return Passage(
            self,
            range(first, last + 1),
            melody.pitch[notes],
            self.steps[notes],
            self.values[notes],
            melody.duration_ticks[notes],
            self.contour[first:last],
        )

    def selection(self, notes: Sequence[int]) -> "Passage":
        """Some of the notes, each lasting until the next of them."""
        melody = self.melody
        pitch = tuple([melody.pitch[note] for note in notes])
        onsets = [melody.onset_ticks[note] for note in notes]
        values = (*map(abs, map(sub, onsets[1:], onsets)), self.values[notes[-1]])
        return Passage(self, notes, pitch, tuple([self.steps[note] for note in notes]), values, values, _contour(pitch))


@dataclass(eq=False)
class Passage:
    line: Line = field(repr=False)
    notes: Sequence[int]  # indices in the melody
    pitch: tuple[int, ...]
    steps: tuple[int, ...]
    values: tuple[int, ...]  # ticks until the next onset
    durations: tuple[int, ...]
    contour: bytes

    def __len__(self) -> int:
        return len(self.pitch)

    @property
    def quarter(self) -> int:
        return self.line.melody.ticks_per_quarter

    @property
    def identity(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Equal for repeats within a melody. The last note's length is left out, as it depends on what follows."""
        return self.pitch, self.values[:-1]

    @cached_property
    def onsets(self) -> tuple[int, ...]:
        """In ticks from the first note."""
        return tuple(accumulate(self.values[:-1], initial=0))

    @property
    def length(self) -> int:
        """Ticks from the first onset to the end of the last note."""
        return self.onsets[-1] + self.durations[-1]

    @property
    def intervals(self) -> tuple[int, ...]:
        """In steps."""
        return tuple(map(sub, self.steps[1:], self.steps))

    @property
    def moves(self) -> bytes:
        """Its intervals in steps, whatever the octave."""
        return bytes([move % 7 for move in self.intervals])

    @property
    def running(self) -> float:
        """The share of its moves that go on by step in the same direction: 1 for a scale."""
        moves = [move for move in self.intervals if move]
        running = sum(abs(move) == 1 and move == before for before, move in pairwise(moves))
        return running / max(len(moves) - 1, 1)

    def backwards(self) -> "Passage":
        """The passage with time reversed, so that each rest follows the note that it preceded."""
        durations = self.durations[::-1]
        rests = [*map(sub, self.values[-2::-1], durations[1:]), 0]
        values = tuple([duration + rest for duration, rest in zip(durations, rests)])
        contour = self.contour[::-1].translate(MIRROR)
        return Passage(self.line, self.notes[::-1], self.pitch[::-1], self.steps[::-1], values, durations, contour)


def proportions(values: Sequence[int]) -> tuple[int, ...]:
    """A rhythm in its lowest terms."""
    unit = gcd(*values)
    return tuple([value // unit for value in values])
