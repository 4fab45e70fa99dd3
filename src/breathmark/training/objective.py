"""What the default network is asked to do, as a gradient for each of its outputs.

An editor marks one level and does not say which. So each level is credited with a melody as far as it explains the
marks, and as far as its usual length suits theirs, which keeps the levels apart and in order.
"""

from typing import NamedTuple

import numpy as np

from breathmark.models.default import Hierarchy
from breathmark.models.default.crf import Lattice, level_marginals
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

USUAL_LENGTHS = (40, 19, 9.5, 5)  # notes in a phrase of each level
_SPREAD = 0.45  # of an editor's mean length about the level's, in doublings
_UNWANTED_WEIGHT = 0.1  # teachers also teach the levels that no editor would mark


class Gradient(NamedTuple):
    loss: float
    lengths: Array
    offsets: Array
    wanted: Array


def _suitability(notes: Runs, ends: Array, levels: int) -> Array:
    if levels == 1:
        return np.zeros((1, len(notes.lengths)))
    mean_length = np.clip(notes.lengths / np.add.reduceat(ends, notes.starts), min(USUAL_LENGTHS), max(USUAL_LENGTHS))
    return -0.5 * (np.log2(np.divide.outer(USUAL_LENGTHS, mean_length)) / _SPREAD) ** 2


def gradient(
    lattice: Lattice,
    outputs: tuple[Array, Array, Array],
    notes: Runs,
    ends: Array,
    taught: Hierarchy | None = None,
    taught_share: float = 0,
) -> Gradient:
    """Of the marks' negative log likelihood, by the lengths, the offsets and the log odds of the levels.

    What is ``taught`` makes up its share of the target. Marks that the sieve dropped are left out.
    """
    lengths, offsets, wanted = outputs
    candidates, scores = lattice.candidates, lattice.scores(lengths)
    boundaries, phrases, log_total = level_marginals(scores, offsets, candidates)
    marked = ends[candidates.rows]
    lasts = np.flatnonzero(marked)
    columns = np.minimum(np.diff(lasts, prepend=-1) - 1, scores.shape[1] - 1)
    marks = np.zeros(offsets.shape)
    marks[:, lasts] = scores[lasts, columns] + offsets[:, lasts]
    wanted = wanted - np.logaddexp.reduce(wanted)
    joint = np.add.reduceat(marks, candidates.starts, axis=1) - log_total + wanted
    joint += _suitability(notes, ends, len(offsets))
    likelihood = np.logaddexp.reduce(joint)
    credit = np.exp(joint - likelihood) * (1 - taught_share)

    weight = credit[:, candidates.melody]
    by_scores = np.einsum("lc,lck->ck", weight.astype(np.float32), phrases)
    by_scores[lasts, columns] -= 1 - taught_share
    by_lengths, by_offsets = lattice.outputs_gradient(by_scores), weight * (boundaries - marked)
    if taught:
        weight = taught_share * (taught.wanted + _UNWANTED_WEIGHT)[:, candidates.melody]
        by_offsets += weight * (boundaries - taught.levels[:, candidates.rows])
        credit += taught_share * taught.wanted
    return Gradient(-float(likelihood.sum()), by_lengths, by_offsets, np.exp(wanted) - credit)
