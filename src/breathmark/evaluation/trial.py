"""Running models on labelled melodies, and the table of how they did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.display import table
from breathmark.errors import BreathmarkError, printable
from breathmark.evaluation.corpus import Labelled, group_of
from breathmark.evaluation.scoring import Counts, calibration_error, count, f1_interval, pooled
from breathmark.phrases.segmenter import Segmenter


class Outcome(NamedTuple):
    """How one model did on one melody. The arrays leave out the last note."""

    item: Labelled
    counts: Counts
    probability: NDArray[np.float64]
    truth: NDArray[np.bool_]


class Accuracy(NamedTuple):
    model: str
    style: str
    melodies: int
    boundaries: int
    precision: float
    recall: float
    f1: float
    f1_low: float
    f1_high: float
    calibration_error: float


def run_trial(segmenter: Segmenter, items: Sequence[Labelled]) -> list[Outcome]:
    """The model sees neither phrase marks nor breath marks."""
    outcomes = []
    for item, result in zip(items, segmenter([item.melody.unmarked() for item in items])):
        if isinstance(result, BreathmarkError):
            raise result
        notes, marked = len(item.melody), item.melody.phrase_ends or ()
        truth = np.zeros(notes, bool)
        truth[list(marked)] = True
        outcomes.append(Outcome(item, count(result.phrase_ends, marked, notes), result.probability[:-1], truth[:-1]))
    return outcomes


def score_of(model: str, style: str, outcomes: Sequence[Outcome], seed: int = 0) -> Accuracy:
    items, counts, probability, truth = zip(*outcomes)
    total = pooled(counts)
    interval = f1_interval(counts, [group_of(item) for item in items], seed)
    calibration = calibration_error(np.concatenate(probability), np.concatenate(truth))
    return Accuracy(
        model,
        style,
        len(items),
        total.marked,
        total.precision,
        total.recall,
        total.f1,
        *interval,
        calibration,
    )


def scores_by_style(model: str, outcomes: Sequence[Outcome], seed: int = 0) -> list[Accuracy]:
    """A score for each style, then one for all together."""
    styles = sorted({outcome.item.row.style for outcome in outcomes} - {""})
    scores = [score_of(model, s, [o for o in outcomes if o.item.row.style == s], seed) for s in styles]
    return [*scores, score_of(model, "all", outcomes, seed)]


@dataclass(repr=False)
class Evaluation:
    scores: list[Accuracy]
    problems: list[BreathmarkError]

    def score(self, style: str = "all", model: str | None = None) -> Accuracy:
        """One row; of the first model unless another is named."""
        for score in self.scores:
            if score.style == style and model in (None, score.model):
                return score
        raise KeyError(style)

    def to_records(self) -> list[dict[str, Any]]:
        """What ``evaluate --json`` prints."""
        rounded = ([round(value, 4) if isinstance(value, float) else value for value in row] for row in self.scores)
        return [dict(zip(Accuracy._fields, row)) for row in rounded]

    def __repr__(self) -> str:
        rows = [("model", "style", "melodies", "precision", "recall", "F1", "95% interval", "calibration error")]
        rows += [
            (
                *(
                    printable(s.model),
                    printable(s.style),
                    f"{s.melodies:,}",
                    f"{s.precision:.3f}",
                    f"{s.recall:.3f}",
                ),
                *(f"{s.f1:.3f}", f"{s.f1_low:.3f}-{s.f1_high:.3f}", f"{s.calibration_error:.3f}"),
            )
            for s in self.scores
        ]
        return table(rows)
