"""Cross-validation: dealing melodies into folds, and the loop over them.

Only `assign_folds` keeps the variants of a tune together. The other two ways are those of van Kranenburg (2020).
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import TypeVar

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.evaluation.corpus import Labelled, group_of
from breathmark.networks.recurrence import Array

PAPERS_FOLDS = 5

Item = TypeVar("Item")
Learned = TypeVar("Learned")


def assign_folds(items: Sequence[Labelled], folds: int, seed: int) -> list[int]:
    """Each melody's fold: the table's own if it has just so many, else whole groups dealt out evenly."""
    given = sorted({item.row.fold for item in items})
    if len(given) == folds and "" not in given:
        return [given.index(item.row.fold) for item in items]
    _, group_numbers, sizes = np.unique([group_of(item) for item in items], return_inverse=True, return_counts=True)
    if not 2 <= folds <= len(sizes):
        raise BreathmarkError(f"{folds} folds cannot be made from {len(sizes)} groups of melodies")
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, filled = np.zeros(len(sizes), int), np.zeros(folds, int)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return [int(fold) for fold in fold_of[group_numbers]]


def stratified_folds(labels: Array, seed: int) -> Array:
    """By row, as Weka does, so that one melody is on both sides."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % PAPERS_FOLDS
    return folds


def melody_folds(melodies: Array, seed: int) -> Array:
    """By melody, given each row's."""
    return (np.random.default_rng(seed).permutation(melodies.max() + 1) % PAPERS_FOLDS)[melodies]


def cross_validated(
    items: Sequence[Item], folds: Sequence[int] | Array, learn: Callable[[list[Item]], Learned]
) -> Iterator[tuple[Learned, list[Item]]]:
    """For each fold, what ``learn`` makes of the items of all the others, and the fold's own items."""
    for held in np.unique(folds):
        yield learn(list(compress(items, np.not_equal(folds, held)))), list(compress(items, np.equal(folds, held)))
