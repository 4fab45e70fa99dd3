"""The paper's two ways of making five folds. Neither keeps the variants of a tune together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FOLDS = 5


def stratified_folds(labels: NDArray[np.bool_], seed: int) -> NDArray[Any]:
    """By row, as Weka does, so that one melody is on both sides."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % FOLDS
    return folds


def melody_folds(melodies: NDArray[Any], seed: int) -> NDArray[Any]:
    """By melody, given each row's."""
    return (np.random.default_rng(seed).permutation(melodies.max() + 1) % FOLDS)[melodies]
