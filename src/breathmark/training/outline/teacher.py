"""A judge who knows an analyst's answers. It gives those, and notes the clues by which they might have been found."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from breathmark.evaluation.forms import UNNAMED, FormLabels
from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR, Clues, Judge, Weights, kind_of
from breathmark.outline.piece import Piece
from breathmark.outline.themes import HALVES, SHAPES
from breathmark.training.outline.choices import Choices

_GROUPS = "transition", "second group", "closing group"


class Answers:
    """An analyst's labels, as the edges that answer each question."""

    def __init__(self, piece: Piece, labels: FormLabels) -> None:
        self.piece, self.labels = piece, labels
        self._numbers = np.maximum.accumulate([number or 0 for number in piece.grid.numbers])

    def _edge(self, bar: int) -> int:
        return int(self._numbers.searchsorted(bar))

    def _spans(self, *names: str) -> list[tuple[int, int]]:
        return sorted((self._edge(a), self._edge(b + 1)) for name, a, b in self.labels.spans if name in names)

    def _firsts(self, *names: str) -> list[int]:
        return [first for first, _ in self._spans(*names)]

    def _refrains(self) -> list[tuple[int, int]]:
        """The first part and its returns. In ternary form only the analyst's own word shows them."""
        largest = [(bar, word) for depth, bar, word in self.labels.outline if depth == 1]
        edges, words = [self._edge(bar) for bar, _ in largest], [word.split()[0].strip("'") for _, word in largest]
        alike = [(a, b) for a, b, word in zip(edges, [*edges[1:], self.piece.count], words) if word == words[0]]
        return self._spans("refrain", "minuet") or alike

    def _verses(self) -> list[int]:
        """Some analysts start a verse with the piano's bars before it. Ours start with the singer."""
        piece, (opening, *later) = self.piece, self._firsts("verse")
        first = piece.first_sung
        near = [np.array([0, -1, 1, *(first - opening + by for by in (0, -1, 1))]) + edge for edge in later]
        return [int(edges[piece.melodies.anyhow(first, edges, 4).argmax()]) for edges in near]

    def _sonata(self) -> dict[str, list[int]]:
        edges = {name: self._firsts(name) for name in ("recapitulation", "coda")}
        edges["exposition"] = self._firsts("first group")[:1] or self._firsts("exposition")
        edges["development"] = self._firsts("development", "recapitulation")[:1]
        if self._firsts("second group"):
            edges |= {f"{again}{name}": self._firsts(name) for name in _GROUPS for again in ("", "group again:")}
        return edges

    def edges(self) -> dict[str, list[int]]:
        """For the questions of the piece's own form."""
        form = self.labels.form
        if form.startswith("sonata"):
            return self._sonata()
        if form == "variations":
            return dict.fromkeys(("first variation", "variation"), self._firsts("variation"))
        if form == "strophic":
            return {"verse": self._verses(), "postlude": self._firsts("coda")}
        if form in ("rondo", "ternary", "minuet and trio"):
            firsts, stops = map(list, zip(*self._refrains()))
            return {"first episode": stops[:1], "return": firsts, "departure": stops}
        return {}

    def starts(self) -> list[int]:
        """Nothing, unless the analyst has divided the largest parts too."""
        outline = self.labels.outline
        divided = any(depth == 2 for depth, _, _ in outline) and self.labels.form not in ("strophic", "variations")
        return [self._edge(bar) for depth, bar, _ in outline if depth <= 2 and divided]

    def themes(self) -> list[tuple[str, int, int, int]]:
        """The name of each, its first edge, the bars of its first half or 0, and its last edge."""
        seconds = self._firsts("consequent", "continuation")
        return [
            (name, first, next((edge - first for edge in seconds if first < edge < stop), 0), stop)
            for name in HALVES
            for first, stop in self._spans(name)
        ]

    def shapes(self) -> Array:
        """By bar and shape, and then for no theme. Beside a theme's first bar, either may be right."""
        right = np.zeros((self.piece.count + 1, len(SHAPES) + 1), bool)
        right[:, -1] = True
        for name, first, _, _ in self.themes():
            right[max(first - 1, 0) : first + 2, :-1] |= [own == name for own, _ in SHAPES]
        for name, first, half, _ in self.themes():
            known = (name, half) in SHAPES
            right[first] = [*(own == name and (bars == half or not known) for own, bars in SHAPES), False]
        return right[:-1]


class Teacher(Judge):
    """It goes by its weights wherever it has not been told the answer."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.edges: dict[str, list[int]] = {}  # by question; the first that is among the answers is right
        self.starts: Collection[int] = ()
        self.shapes: Array | None = None
        self.forms: Collection[str] = ()
        self.noted: defaultdict[str, list[Choices]] = defaultdict(list)

    def _right(self, question: str, answers: Array) -> Array | None:
        if question == "theme":
            return self.shapes
        if question == "form" and self.forms:
            return np.isin(answers, [*self.forms] if {*self.forms} & {*answers} else [UNNAMED])
        if question not in self.edges:
            return None
        right = answers == next((edge for edge in self.edges[question] if edge in answers), -1)
        return right if right.any() else None

    def chances(self, question: str, answers: Array, clues: Clues, none: Clues | None = None) -> Array:
        right = self._right(question, answers)
        if right is None:
            return super().chances(question, answers, clues, none)
        columns = {name: np.zeros(answers.shape) for name in {**clues, **(none or {})}}
        for name, values in clues.items():
            columns[name][..., : answers.shape[-1] - (none is not None)] = values
        for name, values in (none or {}).items():
            columns[name][..., -1:] = values
        fair = right.copy()
        if question in self.edges and answers[right][0] >= 0:
            # Analysts differ on whether a part starts with the bar of its upbeat.
            fair |= (abs(answers - answers[right][0]) == 1) & (answers >= 0)
        self.noted[kind_of(question)].append(Choices(columns, np.atleast_2d(fair)))
        return right / right.sum(axis=-1, keepdims=True)

    def log_odds(self, question: str, edges: Array, clues: Clues) -> Array:
        if self.starts:
            right = np.isin(edges, list(self.starts))
            kept = (right | ~(np.roll(right, 1) | np.roll(right, -1))) & (edges > 0) & (edges < edges[-1])
            columns = {
                name: np.outer((values + 0 * edges)[kept], [1, 0]) for name, values in {**clues, PRIOR: 1}.items()
            }
            self.noted[question].append(Choices(columns, np.column_stack([right, ~right])[kept]))
        return super().log_odds(question, edges, clues)
