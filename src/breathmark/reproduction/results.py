"""Our figures beside the papers', and how they are printed."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from breathmark.display import table
from breathmark.evaluation.scoring import Counts

TOLERANCE = 0.03
_TITLES = {
    "1": "van Kranenburg (2020), Table 1: the three sets",
    "2": "van Kranenburg (2020), Table 2: RIPPER and the forest on each subset of the features",
    "3": "van Kranenburg (2020), Table 3: the earlier models",
    "4": "van Kranenburg (2020), Table 4: the forest, trained on one set and scored on another",
    "henel": "Henel et al. (2023)",
}
TABLES = tuple(_TITLES)


class Size(NamedTuple):
    table: str
    dataset: str
    what: str
    paper: int
    ours: int

    def to_record(self) -> dict[str, Any]:
        return self._asdict()

    def cells(self) -> list[str]:
        return [self.dataset, self.what, f"{self.paper:,}", f"{self.ours:,}"]


def _scores(counts: Counts) -> dict[str, float]:
    return {name: round(getattr(counts, name), 4) for name in ("precision", "recall", "f1")} | counts._asdict()


@dataclass
class Figure:
    table: str
    dataset: str  # on which it is scored
    model: str
    variant: str  # the features, or what it learned from
    paper: tuple[float, ...]  # precision and recall where they are published, and F1
    their_protocol: Counts
    our_protocol: Counts
    controls: dict[str, Counts] = field(default_factory=dict)  # their protocol with one thing changed

    @property
    def difference(self) -> float:
        return self.their_protocol.f1 - self.paper[-1]

    @property
    def agrees(self) -> bool:
        return abs(self.difference) <= TOLERANCE

    def to_record(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("table", "dataset", "model", "variant")},
            "paper": dict(zip(("precision", "recall", "f1")[-len(self.paper) :], self.paper)),
            "their_protocol": _scores(self.their_protocol),
            "our_protocol": _scores(self.our_protocol),
            "agrees": self.agrees,
            "controls": {change: _scores(counts) for change, counts in self.controls.items()},
        }

    def cells(self) -> list[str]:
        theirs, ours = (
            f"{c.precision:.2f} {c.recall:.2f} {c.f1:.3f}" for c in (self.their_protocol, self.our_protocol)
        )
        paper = " ".join(f"{value:.2f}" for value in self.paper)
        difference = f"{self.difference:+.3f}{'' if self.agrees else ' *'}"
        return [self.dataset, self.model, self.variant, paper, theirs, difference, ours]

    def notes(self) -> list[str]:
        cell = ", ".join(filter(None, (self.dataset, self.model, self.variant)))
        return [f"  * {cell}: {counts.f1:.3f} {change}" for change, counts in self.controls.items()]


_HEADINGS = {
    Size: ["set", "count", "paper", "ours"],
    Figure: ["set", "model", "", "paper", "their protocol", "F1 differs", "our protocol"],
}


@dataclass(repr=False)
class Reproduction:
    rows: list[Size | Figure]

    @property
    def figures(self) -> list[Figure]:
        return [row for row in self.rows if isinstance(row, Figure)]

    def __repr__(self) -> str:
        blocks = []
        for name, rows in groupby(self.rows, lambda row: row.table):
            blocks.append(_TITLES[name])
            for kind, alike in groupby(rows, type):
                listed = list(alike)
                lines = [table([_HEADINGS[kind], *(row.cells() for row in listed)], "  ")]
                blocks.append("\n".join(lines + [n for row in listed if isinstance(row, Figure) for n in row.notes()]))
        if figures := self.figures:
            blocks.append(
                f"Scores are precision, recall and F1. {sum(figure.agrees for figure in figures)} of {len(figures)} "
                f"F1 figures are within {TOLERANCE} of the paper's; * marks the others."
            )
        return "\n\n".join(blocks)
