"""The scoring rule: the exact note, the melody's last note left out, counts pooled over the corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Flags, Floats
from breathmark.music.score import QUARTER

# A larger group is a chain of loosely linked tunes, so each of its melodies is resampled alone.
LARGEST_TRUE_GROUP = 1000
_RESAMPLES = 1000
_LEAST_CALIBRATED = 0.05


class Counts(NamedTuple):
    hits: int
    found: int
    marked: int

    @property
    def precision(self) -> float:
        return self.hits / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.marked if self.marked else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.found + self.marked) if self.hits else 0.0


def count(found: Iterable[int], marked: Iterable[int], notes: int) -> Counts:
    ours, theirs = set(found) - {notes - 1}, set(marked) - {notes - 1}
    return Counts(len(ours & theirs), len(ours), len(theirs))


def hits(found: NDArray[Any], marked: NDArray[Any], reach: float = QUARTER) -> Flags:
    """Which of the times found are hits. Both are in order, so taking the earliest free label matches the most."""
    matched, free = np.zeros(len(found), bool), 0
    for index, time in enumerate(found):
        free = max(free, int(np.searchsorted(marked, time - reach)))
        if free < len(marked) and marked[free] <= time + reach:
            matched[index] = True
            free += 1
    return matched


def pooled(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(Counts(0, 0, 0), *counts)))


def f1_interval(counts: Sequence[Counts], groups: Sequence[str], seed: int = 0) -> tuple[float, float]:
    """The 95% bootstrap interval, resampling whole groups, since variants of a tune succeed or fail together."""
    sizes = Counter(groups)
    units = [group if sizes[group] <= LARGEST_TRUE_GROUP else f"\0{index}x" for index, group in enumerate(groups)]
    unit_of = np.unique(units, return_inverse=True)[1]
    totals = np.array([np.bincount(unit_of, column) for column in np.array(counts).T])
    random = np.random.default_rng(seed)
    draws = (random.integers(totals.shape[1], size=totals.shape[1]) for _ in range(_RESAMPLES))
    low, high = np.percentile([Counts(*totals[:, draw].sum(axis=1)).f1 for draw in draws], [2.5, 97.5])
    return float(low), float(high)


def figures(each: Sequence[Counts], groups: Sequence[str], seed: int) -> tuple[int, float, float, float, float, float]:
    """How many were marked; the pooled precision, recall and F1; and the two ends of F1's interval."""
    total = pooled(each)
    return total.marked, total.precision, total.recall, total.f1, *f1_interval(each, groups, seed)


def figure_cells(precision: float, recall: float, f1: float, low: float, high: float) -> list[str]:
    return [f"{precision:.3f}", f"{recall:.3f}", f"{f1:.3f}", f"{low:.3f}-{high:.3f}"]


def rounded(record: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in record.items()}


def calibration_error(probability: Floats, truth: Flags) -> float:
    """The mean distance between probability and outcome, in ten bins, over notes given 0.05 or more."""
    counted = probability >= _LEAST_CALIBRATED
    bins = np.minimum((probability[counted] * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, probability[counted] - truth[counted])).sum() / max(counted.sum(), 1))
