"""Cross-validation: dealing melodies into folds, and the one loop over them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.evaluation.corpus import Labelled, group_of
from breathmark.networks.recurrence import Array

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


def cross_validated(
    items: Sequence[Item] | Array, folds: Sequence[int] | Array, learn: Callable[[Any], Learned]
) -> Iterator[tuple[Learned, Any]]:
    """For each fold, what ``learn`` makes of the items of all the others, and the fold's own items."""

    def chosen(flags: Array) -> Any:
        return items[flags] if isinstance(items, np.ndarray) else list(compress(items, flags))

    for held in np.unique(folds):
        yield learn(chosen(np.not_equal(folds, held))), chosen(np.equal(folds, held))
