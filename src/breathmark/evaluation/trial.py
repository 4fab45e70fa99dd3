"""Running models on labelled melodies, and the table of how they did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from breathmark.display import table
from breathmark.errors import BreathmarkError, printable
from breathmark.evaluation.corpus import Labelled, group_of
from breathmark.evaluation.scoring import Counts, calibration_error, count, figure_cells, figures, hits, rounded
from breathmark.music.arrays import Flags, Floats
from breathmark.music.clock import Clock
from breathmark.music.melody import Melody
from breathmark.phrases.segmenter import Segmenter


class Outcome(NamedTuple):
    """How one model did on one melody. The arrays leave out the last note."""

    item: Labelled
    counts: Counts
    probability: Floats
    truth: Flags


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


def _within(tolerance: float, found: Melody, marked: Melody, tempo: float | None) -> Counts:
    """A boundary's time is that of the next phrase's first note."""
    clock = Clock.of_melody(marked, tempo)
    ours, theirs = (clock.seconds([own.time_in_score(first) for first, _ in own.spans[1:]]) for own in (found, marked))
    return Counts(int(hits(ours, theirs, tolerance).sum()), len(ours), len(theirs))


def run_trial(segmenter: Segmenter, items: Sequence[Labelled], tolerance: float | None = None) -> list[Outcome]:
    """The model sees neither phrase marks nor breath marks. With no ``tolerance``, only the exact note counts."""
    outcomes = []
    for item, result in zip(items, segmenter([item.melody.unmarked() for item in items])):
        if isinstance(result, BreathmarkError):
            raise result
        notes, marked = len(item.melody), item.melody.phrase_ends or ()
        truth = np.zeros(notes, bool)
        truth[list(marked)] = True
        if tolerance is None:
            counts = count(result.phrase_ends, marked, notes)
        else:
            counts = _within(tolerance, result.melody, item.melody, segmenter.options.get("tempo"))
        outcomes.append(Outcome(item, counts, result.probability[:-1], truth[:-1]))
    return outcomes


def score_of(model: str, style: str, outcomes: Sequence[Outcome], seed: int = 0) -> Accuracy:
    items, counts, probability, truth = zip(*outcomes)
    calibration = calibration_error(np.concatenate(probability), np.concatenate(truth))
    return Accuracy(model, style, len(items), *figures(counts, list(map(group_of, items)), seed), calibration)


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
        return [rounded(score._asdict()) for score in self.scores]

    def __repr__(self) -> str:
        rows = [["model", "style", "melodies", "precision", "recall", "F1", "95% interval", "calibration error"]]
        for model, style, melodies, _, *accuracy, error in self.scores:
            rows.append([printable(model), printable(style), f"{melodies:,}", *figure_cells(*accuracy), f"{error:.3f}"])
        return table(rows)
