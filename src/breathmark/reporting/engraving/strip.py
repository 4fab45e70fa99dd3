"""Music drawn as one endless line, in pieces that can be laid out in lines of any width.

Lengths are in Verovio's units, `SPACE` to the distance between staff lines; the top line is at y = 0.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

SPACE = 180
HEAD_WIDTH, STEM_WIDTH = 226, 18
THIN_REACH, THICK_REACH = 14, 45  # of a barline, from its middle to its edge
# How unwelcome it is to start a line at a slice, other than at the start of a phrase.
AT_BARLINE, THROUGH_TIE, WITHIN_BAR, WITHIN_GROUP = 0, 2, 8, 20


class Mark(NamedTuple):
    """Something that keeps its shape when a line is stretched."""

    x: int
    svg: str  # drawn with x as its origin
    ink: int = -1  # the head that it lights up with


class Span(NamedTuple):
    """Something that stretches with the line, and is cut off at its ends: a beam, a tie, a bracket."""

    first: int  # the slices that it reaches over
    last: int
    svg: str
    ink: int = -1  # for a beam, that of its first note


@dataclass
class Slice:
    """The least that stays together on a line: the heads and rests of one moment, and what belongs to them."""

    time: float  # in quarters from the start of the score
    left: int
    right: int
    top: int = 0
    cost: int = WITHIN_BAR
    head: int = 0  # which of the strip's heads opens a line that starts here
    marks: list[Mark] = field(default_factory=list)


class Head(NamedTuple):
    """What opens a line, such as a clef and a key signature."""

    width: int
    svg: str


class Ink(NamedTuple):
    """Where a head is drawn. One that is split at a barline or a beat is drawn more than once."""

    first: int  # slices
    last: int
    left: int
    right: int
    anchor: int


class Words(NamedTuple):
    """One verse under one staff."""

    verse: int
    staff: int  # the height of its top line
    baseline: int
    syllables: list[tuple[int, int, int]]  # the slice of each, its anchor, and how far beyond that it reaches


class NotePlace(NamedTuple):
    opening: int  # the slice that starts the line if a phrase starts with this note
    first: int  # the slices of its first and last head
    last: int
    left: int
    right: int


@dataclass
class Strip:
    slices: list[Slice]
    heads: list[Head]
    rules: list[int]  # the heights of the staff lines
    bottom: int
    end: float  # in quarters
    spans: list[Span] = field(default_factory=list)
    inks: dict[int, Ink] = field(default_factory=dict)
    words: list[Words] = field(default_factory=list)
    roll: str | None = None  # why it is a piano roll, if it is one
