"""The paper's two ways of making five folds. Neither keeps the variants of a tune together."""

import numpy as np

from breathmark.networks.recurrence import Array

FOLDS = 5


def stratified_folds(labels: Array, seed: int) -> Array:
    """By row, as Weka does, so that one melody is on both sides."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), int)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % FOLDS
    return folds


def melody_folds(melodies: Array, seed: int) -> Array:
    """By melody, given each row's."""
    return (np.random.default_rng(seed).permutation(melodies.max() + 1) % FOLDS)[melodies]
