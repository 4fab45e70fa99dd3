"""Every decision about form is a choice among answers, by a few weighted clues."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array

# By name, a value for each answer. More of a clue speaks for an answer, unless its name starts with `PRIOR`.
Clues = Mapping[str, Array | float]
Weights = Mapping[str, Mapping[str, float]]  # by question and clue
PRIOR = "prior"
_BOLD = 0.5  # a place is given if it is half as likely as none, since a missed one is an error too
_LEAST = 0.003  # chance for a place to be thought of


class Choice(NamedTuple):
    edge: int
    chance: float  # that it is right within a bar


def kind_of(question: str) -> str:
    return question.partition(":")[0]


class Judge:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def scores(self, question: str, clues: Clues, shape: int | tuple[int, ...]) -> Array:
        total, weights = np.zeros(shape), self.weights.get(kind_of(question), {})
        for name, values in clues.items():
            total += weights.get(name, 0) * values
        return total

    def chances(self, question: str, answers: Array, clues: Clues, none: Clues | None = None) -> Array:
        """Of the answers along the last axis, which exclude one another. With clues for ``none``, it is last."""
        scores = self.scores(question, clues, answers.shape if none is None else answers[..., :-1].shape)
        if none is not None:
            scores = np.concatenate([scores, self.scores(question, none, answers[..., -1:].shape)], axis=-1)
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def log_odds(self, question: str, edges: Array, clues: Clues) -> Array:
        """For each of these edges on its own."""
        return self.scores(question, {**clues, PRIOR: 1}, len(edges))

    def places(self, question: str, edges: Array, clues: Clues, none: Clues | None = None) -> Iterator[Choice]:
        """The likeliest of some edges in a row, then the next. With clues for ``none``, only those that beat it."""
        if not len(edges):
            return
        answers = edges if none is None else np.append(edges, -1)
        chances = self.chances(question, answers, clues, none)
        left, least = chances[: len(edges)].copy(), _LEAST if none is None else chances[-1] * _BOLD
        while True:
            best = int(left.argmax())
            near = left[max(best - 1, 0) : best + 2]
            if near.sum() <= least:
                return
            yield Choice(int(edges[best]), float(near.sum()))
            near[:] = 0

    def place(self, question: str, edges: Array, clues: Clues, none: Clues | None = None) -> Choice | None:
        return next(self.places(question, edges, clues, none), None)
