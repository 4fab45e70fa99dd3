"""One way of explaining a piece."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR, Choice, Clues, Judge
from breathmark.outline.piece import Piece, shifted
from breathmark.outline.starts import start_odds


class Part(NamedTuple):
    name: str | None
    first: int  # edges
    stop: int
    chance: float = 1.0  # that it starts there, if what holds it is right
    evidence: str = ""
    parts: Sequence["Part"] = ()
    letter: str = ""
    verses: int | None = None  # that are sung to it


class Plan(NamedTuple):
    form: str | None
    parts: Sequence[Part]
    clues: dict[str, float]  # for the form as a whole; forms may share one whose name has a colon
    evidence: str = ""


class Hearing:
    """A piece, and who decides about it."""

    def __init__(self, piece: Piece, judge: Judge) -> None:
        self.piece, self.judge, self.grid, self.count = piece, judge, piece.grid, piece.count

    @cached_property
    def starts(self) -> Array:
        return start_odds(self.piece, self.judge)

    @cached_property
    def plainly(self) -> Array:
        """From 0 to 1, how sure it is that something starts at each edge."""
        return (self.starts / 3 + 1).clip(0, 1)

    def next_place(
        self, question: str, edges: Array, clues: Clues, sought: dict[str, Array], none: Clues
    ) -> Choice | None:
        """The first of several like places, if there is one. It counts against passing over what is ``sought``."""
        passed = {f"{name} not passed": values for name, values in sought.items()}
        clues = {**clues, **{name: -np.maximum.accumulate(shifted(own, -2)) for name, own in passed.items()}}
        none = {PRIOR: 1, **none, **{name: -own.max(initial=0) for name, own in passed.items()}}
        return self.judge.place(question, edges, clues, none)

    def between(self, first: float, stop: float) -> Array:
        """The inner edges from ``first`` on, and before ``stop``."""
        return np.arange(max(int(first), 1), min(int(stop), self.count))


def in_a_row(starts: Iterable[tuple[str | None, Choice | None]], stop: int) -> list[Part]:
    """Each of those that are found lasts until the next."""
    found = [(name, choice) for name, choice in starts if choice] + [(None, Choice(stop, 1))]
    return [
        Part(name, one.edge, next.edge, one.chance)
        for (name, one), (_, next) in pairwise(found)
        if one.edge < next.edge
    ]


def off(value: Array, usual: float) -> Array:
    """A clue that is best at the usual proportion."""
    return -np.square(np.log(np.maximum(value, 0.02) / usual))


def standing_out(values: Array) -> Array:
    """An ornamented return is not very like its model, but far more so than the rest of the piece is."""
    return ((values - values.mean()) / (values.std() + 0.05)).clip(0, 4)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
