"""A melody drawn as one endless line, in pieces that can be laid out in lines of any width.

Lengths are in Verovio's units, `SPACE` to the distance between staff lines; the top line is at y = 0.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

SPACE = 180
# How unwelcome it is to start a line at a slice, other than at the start of a phrase.
AT_BARLINE, THROUGH_TIE, WITHIN_BAR, WITHIN_GROUP = 0, 2, 8, 20


class Mark(NamedTuple):
    """Something that keeps its shape when a line is stretched."""

    x: int
    svg: str  # drawn with x as its origin
    note: int = -1  # the note that it lights up with


class Span(NamedTuple):
    """Something that stretches with the line, and is cut off at its ends: a beam, a tie, a bracket."""

    first: int  # the slices that it reaches over
    last: int
    svg: str


@dataclass
class Slice:
    """The least that stays together on a line: a note head or a rest, and what belongs to it."""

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


class NotePlace(NamedTuple):
    opening: int  # the slice that starts the line if a phrase starts with this note
    first: int  # the slices of its first and last head
    last: int
    left: int
    right: int


@dataclass
class Strip:
    slices: list[Slice]
    notes: list[NotePlace]
    heads: list[Head]
    rules: list[int]  # the heights of the staff lines
    bottom: int
    spans: list[Span] = field(default_factory=list)
    glyphs: dict[str, str] = field(default_factory=dict)  # SVG definitions, by id
    roll: str | None = None  # why it is a piano roll, if it is one
