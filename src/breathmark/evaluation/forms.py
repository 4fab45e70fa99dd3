"""The scoring rule for form: a span is found if its name agrees, and its first bar is within one of the analyst's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch
from breathmark.display import counted, table
from breathmark.errors import BreathmarkError
from breathmark.evaluation.cadences import Measure
from breathmark.evaluation.label_files import outcomes_of, read_by_id
from breathmark.evaluation.scoring import Counts, figure_cells, figures, hits, pooled, rounded
from breathmark.outline import Outline
from breathmark.outline.result import THEMES
from breathmark.outline.themes import HALVES
from breathmark.output import FilePath

UNNAMED = "other"
_OF_THEMES = {*THEMES, *(half for halves in HALVES.values() for half in halves)}


class FormLabels(NamedTuple):
    id: str
    work: str
    split: str
    form: str
    spans: list[tuple[str, int, int]]  # name, first bar and last bar
    outline: list[tuple[int, int, str]]  # depth, bar and the analyst's own word

    @classmethod
    def of(cls, record: dict[str, Any]) -> "FormLabels":
        spans = [(str(span["name"]), int(span["first_bar"]), int(span["last_bar"])) for span in record.get("spans", ())]
        outline = [(int(depth), int(bar), str(word)) for depth, bar, word in record.get("outline", ())]
        name = str(record["id"])
        return cls(
            name, str(record.get("work", name)), record.get("split", ""), record["form"] or UNNAMED, spans, outline
        )

    @property
    def has_themes(self) -> bool:
        """Where an analyst marks neither periods nor sentences, that says nothing."""
        return any(name in THEMES for name, _, _ in self.spans)


class Outcome(NamedTuple):
    work: str
    counts: dict[str, Counts]


def near(found: Iterable[int | Fraction], marked: Iterable[int | Fraction], reach: int = 1) -> Counts:
    """Each place is used once."""
    ours, theirs = (np.array(sorted(places), object) for places in (found, marked))
    return Counts(int(hits(ours, theirs, reach).sum()), len(ours), len(theirs))


def compare(outline: Outline, labels: FormLabels) -> Outcome:
    right, named = (outline.form or UNNAMED) == labels.form, outline.form is not None
    largest = sorted({bar for depth, bar, _ in labels.outline if depth == 1})
    names = {span.name for span in outline.spans if span.name} | {name for name, _, _ in labels.spans}
    by_name = {
        name: near(
            (span.first_bar for span in outline.spans if span.name == name),
            (first for own, first, _ in labels.spans if own == name),
        )
        for name in sorted(names if labels.has_themes else names - _OF_THEMES)
    }
    counts = {
        "pieces named rightly": Counts(right, 1, 1),
        "names that are right": Counts(right and named, named, named),
        "largest parts": near([span.first_bar for span in outline.largest][1:], largest[1:]),
        "periods and sentences": pooled(by_name[name] for name in THEMES if name in by_name),
    }
    return Outcome(labels.work, counts | by_name)


@dataclass(repr=False)
class FormEvaluation:
    """Pooled figures, each with its 95% interval from resampling whole works."""

    scores: dict[str, Measure]
    pieces: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], seed: int = 0) -> "FormEvaluation":
        works, none = [outcome.work for outcome in outcomes], Counts(0, 0, 0)
        names = dict.fromkeys(name for outcome in outcomes for name, counts in outcome.counts.items() if counts.marked)
        scores = {
            name: Measure(name, *figures([o.counts.get(name, none) for o in outcomes], works, seed)) for name in names
        }
        return cls(scores, len(outcomes))

    def to_records(self) -> list[dict[str, Any]]:
        """What ``evaluate --form --json`` prints."""
        return [rounded(score._asdict() | {"pieces": self.pieces}) for score in self.scores.values()]

    def __repr__(self) -> str:
        rows = [[f"in {counted(self.pieces, 'piece')}", "labels", "precision", "recall", "F1", "95% interval"]]
        return table(
            rows + [[name, f"{marked:,}", *figure_cells(*rest)] for name, marked, *rest in self.scores.values()]
        )


def read_labels(path: str) -> dict[str, FormLabels]:
    return read_by_id(path, FormLabels.of, "the labels of a form")


def _compared(analyses: list[Analysis], labelled: Mapping[str, FormLabels]) -> Iterator[Outcome | BreathmarkError]:
    found = zip(analyses, Analysis.outlines.each([analysis.uncorrected() for analysis in analyses]))
    return (compare(own, labelled[each.id or ""]) if isinstance(own, Outline) else own for each, own in found)


def score_forms(batch: Batch, labels: FilePath, split: str | None = None, seed: int = 0) -> FormEvaluation:
    """The shipped model on those of the batch's scores that are in ``split``."""
    return FormEvaluation.of(outcomes_of(batch, batch.map_analyses, labels, split, read_labels, _compared), seed)
