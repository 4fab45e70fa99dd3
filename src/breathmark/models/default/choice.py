"""Choosing one level for a whole melody."""

import numpy as np

from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array

_FIRMNESS = 0.5  # the chosen level's say in a boundary; the rest is the chance that any editor would mark it


def choose_levels(notes: Notes, probability: Array, levels: Array, threshold: float) -> tuple[Array, Array]:
    """For each melody, the level whose boundaries gain most in F1; and the levels, still nested round that one."""
    eased = _FIRMNESS * levels + (1 - _FIRMNESS) * np.interp(probability, [0, threshold, 1], [0, 0.5, 1])
    gains = np.add.reduceat((eased > 0.5) * (probability - threshold), notes.starts, axis=1)
    # Of levels that come to the same, the one that is nearest the editors' leaves room on both sides.
    chosen = (gains - 1e-3 * np.add.reduceat(np.abs(levels - probability), notes.starts, axis=1)).argmax(axis=0)
    own, level = eased[notes.spread(chosen), np.arange(notes.count)], np.arange(len(levels))[:, None]
    coarser, finer = level < notes.spread(chosen), level > notes.spread(chosen)
    return chosen, np.where(coarser, np.minimum(levels, own), np.where(finer, np.maximum(levels, own), own))
