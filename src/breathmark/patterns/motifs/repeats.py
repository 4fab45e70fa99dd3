"""Short passages that recur exactly, in any key and note value, upright, inverted or backwards."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log2
from typing import NamedTuple

from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.motifs.texture import Texture

SHORTEST_MOTIF, LONGEST_MOTIF = 3, 16
_SHORTEST_TURNED = 6
_TURNED_WORTH = 0.5
Move = tuple[int, float] | None  # the interval to the next note and this note's pace; None where a motif must stop


class Repeat(NamedTuple):
    notes: int
    bits: float  # saved at each recurrence, by pointing to the passage instead of spelling it out
    places: list[tuple[int, int, bool]]  # line, first note, and whether it is inverted or backwards

    def worth(self, covered: list[set[int]]) -> float:
        """The bits that naming this passage would save, counting only places that are still mostly free."""
        shares = [
            (1 - len(covered[line].intersection(range(first, first + self.notes))) / self.notes, turned)
            for line, first, turned in self.places
        ]
        count = sum(share * (_TURNED_WORTH if turned else 1) for share, turned in shares if share > 0.5)
        return self.bits * (count - 1)


def _breaks(line: Line) -> set[int]:
    """The notes that a motif does not go on from: a phrase's last, and those before a long rest."""
    melody = line.melody
    usual = sorted(line.values)[len(melody) // 2]
    rests = {note for note, value in enumerate(line.values) if value - melody.duration_ticks[note] > 2 * usual}
    return {*rests, *(melody.phrase_ends or ()), len(melody) - 1}


def _moves(passage: Passage, stops: list[bool], sign: int) -> list[Move]:
    steps, values = passage.steps, passage.values
    return [
        None if stop else (sign * (steps[note + 1] - steps[note]), values[note] / values[note - 1])
        for note, stop in enumerate(stops)
    ]


class _Strands:
    """Each line four times over, end to end: upright and inverted, forwards and backwards."""

    def __init__(self, texture: Texture) -> None:
        self.moves: list[Move] = []
        self.origins: list[tuple[int, int, int]] = []  # line, note, and 0 upright, 1 inverted, 2 or 3 backwards
        upright: list[tuple[int, float]] = []
        for number, line in enumerate(texture.lines):
            whole, breaks = line.passage(0, len(line.melody) - 1), _breaks(line)
            for way, passage in enumerate((whole, whole, *[whole.backwards()] * 2)):
                stops = [(note - 1 if way > 1 else note) in breaks or (way > 1 and not note) for note in passage.notes]
                moves = _moves(passage, stops, -1 if way % 2 else 1)
                self.moves += moves
                self.origins += [(number, note, way) for note in passage.notes]
                upright += [move for move in moves if move and not way]
        self.pointer = log2(len(upright) + 1)
        # A step in the scale, or an even run, says less than a leap or a dotted note.
        self.bits = [
            {part: 1 + log2(len(upright) / count) for part, count in Counter(parts).items()} for parts in zip(*upright)
        ]

    def repeat(self, starts: list[int], notes: int) -> Repeat | None:
        places: list[tuple[int, int, bool]] = []
        taken: set[tuple[int, int]] = set()
        model, *_ = ordered = sorted(starts, key=lambda start: self.origins[start][2])
        for start in ordered:
            line, note, way = self.origins[start]
            first = note - notes + 1 if way > 1 else note
            free = (line, first) not in taken and (line, first + notes - 2) not in taken
            if free and (not way or notes >= _SHORTEST_TURNED):
                taken.update((line, note) for note in range(first, first + notes - 1))
                places.append((line, first, bool(way)))
        if len(places) < 2:
            return None
        intervals, paces = zip(*filter(None, self.moves[model : model + notes - 1]))
        bits = sum(self.bits[0][interval] for interval in intervals) + sum(self.bits[1][pace] for pace in paces[1:])
        return Repeat(notes, bits - self.pointer, places) if bits > self.pointer else None


def repeats(texture: Texture) -> Iterator[Repeat]:
    """The repeated passages that cannot be made longer without losing a place. The first place is upright."""
    strands = _Strands(texture)
    moves, origins = strands.moves, strands.origins
    openings = defaultdict(list)
    for start, move in enumerate(moves):
        if move:
            openings[move[0]].append(start)
    pending = [(starts, 2) for starts in openings.values()]
    while pending:
        starts, notes = pending.pop()
        if len(starts) < 2 or all(origins[start][2] for start in starts):
            continue
        longer = defaultdict(list)
        if notes < LONGEST_MOTIF:
            for start in starts:
                longer[moves[start + notes - 1]].append(start)
        pending += [(group, notes + 1) for move, group in longer.items() if move]
        if notes < SHORTEST_MOTIF or (len(longer) == 1 and None not in longer):
            continue
        leading = {(before := moves[start - 1]) and (before[0], moves[start]) for start in starts}
        if (len(leading) > 1 or None in leading) and (repeat := strands.repeat(starts, notes)):
            yield repeat
