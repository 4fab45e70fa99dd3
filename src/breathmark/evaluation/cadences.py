"""The scoring rule for cadences and keys: a hit lies within a quarter note of a label, and each is used once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from breathmark.analysis.batch import Batch
from breathmark.display import counted, table
from breathmark.errors import BreathmarkError
from breathmark.evaluation.analyses import Labels, read_labels
from breathmark.evaluation.label_files import outcomes_of
from breathmark.evaluation.scoring import Counts, calibration_error, figure_cells, figures, hits, pooled, rounded
from breathmark.harmony import Harmony, harmonies_of
from breathmark.music.labels import CADENCE_TYPES
from breathmark.music.score import QUARTER, Score
from breathmark.networks.recurrence import Array
from breathmark.output import FilePath


class Outcome(NamedTuple):
    """How one score's analysis compares with its labels."""

    work: str
    counts: dict[str, Counts]  # for "any", "typed", each type, and "key", which counts onsets
    probability: Array  # of each candidate for a cadence, however faint
    truth: Array


def _counts(found: Array, marked: Array) -> Counts:
    return Counts(int(hits(found, np.sort(marked)).sum()), len(found), len(marked))


def compare(analysis: Harmony, labels: Labels) -> Outcome:
    curves = analysis.curves
    times = np.array([round(cadence.onset * QUARTER) for cadence in analysis.cadences], np.int64)
    ours, theirs = np.array([cadence.type for cadence in analysis.cadences], str), np.array(labels.types, str)
    by_type = {name: _counts(times[ours == name], labels.cadences[theirs == name]) for name in CADENCE_TYPES}
    right = curves.key == labels.keys[labels.chord_at(curves.ticks)] if len(labels.keys) else np.zeros(0, bool)
    counts = {
        "any": _counts(times, labels.cadences),
        "typed": pooled(by_type.values()),
        **by_type,
        "key": Counts(int(right.sum()), len(right), len(right)),
    }
    # A label goes to the likeliest candidate near it.
    truth = np.zeros(len(curves.ticks), bool)
    for first, stop in np.searchsorted(curves.ticks, labels.cadences[:, None] + [-QUARTER, QUARTER + 1]):
        if first < stop:
            truth[first + curves.cadence[first:stop].argmax()] = True
    candidates = curves.cadence > 0
    return Outcome(labels.work, counts, curves.cadence[candidates], truth[candidates])


class Measure(NamedTuple):
    measure: str
    marked: int
    precision: float
    recall: float
    f1: float  # for the key, the share of onsets at which it is right
    f1_low: float
    f1_high: float


@dataclass(repr=False)
class CadenceEvaluation:
    """Pooled figures, each with its 95% interval from resampling whole works."""

    scores: dict[str, Measure]
    pieces: int
    calibration_error: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], seed: int = 0) -> "CadenceEvaluation":
        works, scores = [outcome.work for outcome in outcomes], {}
        for name in outcomes[0].counts:
            scores[name] = Measure(name, *figures([outcome.counts[name] for outcome in outcomes], works, seed))
        probability = np.concatenate([outcome.probability for outcome in outcomes])
        return cls(scores, len(outcomes), calibration_error(probability, np.concatenate([o.truth for o in outcomes])))

    def to_records(self) -> list[dict[str, Any]]:
        """What ``evaluate --cadences --json`` prints."""
        errors = {"any": self.calibration_error}
        return [
            rounded(score._asdict() | {"pieces": self.pieces, "calibration_error": errors.get(name)})
            for name, score in self.scores.items()
        ]

    def __repr__(self) -> str:
        *cadences, key = self.scores.values()
        rows = [["cadence", "labels", "precision", "recall", "F1", "95% interval"]]
        rows += [[name, f"{marked:,}", *figure_cells(*accuracy)] for name, marked, *accuracy in cadences]
        return (
            f"{table(rows)}\nIn {counted(self.pieces, 'piece')}, the key is right at {key.f1:.3f} of the onsets"
            f" ({key.f1_low:.3f}-{key.f1_high:.3f}), and the calibration error is {self.calibration_error:.3f}."
        )


def _compared(scores: list[Score], labelled: Mapping[str, Labels]) -> Iterator[Outcome | BreathmarkError]:
    return (compare(each, labelled[each.id]) if isinstance(each, Harmony) else each for each in harmonies_of(scores))


def score_cadences(batch: Batch, labels: FilePath, split: str | None = None, seed: int = 0) -> CadenceEvaluation:
    """The shipped model on those of the batch's scores that are in ``split``."""
    return CadenceEvaluation.of(outcomes_of(batch, batch.map_scores, labels, split, read_labels, _compared), seed)
