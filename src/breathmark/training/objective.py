"""What the default network is asked to do, as a gradient for each of its outputs.

An editor marks one level and does not say which. So each level is credited with a melody as far as it explains the
marks, and as far as its usual length suits theirs, which keeps the levels apart and in order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.models.default import Hierarchy
from breathmark.models.default.crf import Lattice, level_marginals
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

USUAL_LENGTHS = (40, 19, 9.5, 5)  # notes in a phrase of each level
_SPREAD = 0.45  # of an editor's mean length about the level's, in doublings
_UNWANTED_WEIGHT = 0.1  # teachers also teach the levels that no editor would mark
_NOTES_A_CHOICE = 3  # neighbouring boundaries speak for a level together, not each on its own


class Lesson(NamedTuple):
    """What some teachers hear."""

    heard: Hierarchy
    share: Array  # of each melody's target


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
    lattice: Lattice, outputs: tuple[Array, Array, Array], notes: Runs, ends: Array, lessons: Sequence[Lesson] = ()
) -> Gradient:
    """Of the marks' negative log likelihood, by the lengths, the offsets and the log odds of the levels.

    Each lesson makes up its share of the target, and the marks the rest. Marks that the sieve dropped are left out.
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
    marks_share = np.ones(len(notes.lengths)) - sum(lesson.share for lesson in lessons)
    credit, chance = np.exp(joint - likelihood) * marks_share, np.exp(wanted)

    by_lessons, by_wanted = np.zeros(offsets.shape), chance * marks_share - credit
    for (levels, choice), share in lessons:
        taught = levels[:, candidates.rows]
        if len(levels) == len(offsets):
            by_lessons += (share * (choice + _UNWANTED_WEIGHT))[:, candidates.melody] * (boundaries - taught)
            by_wanted += share * (chance - choice)
            continue
        # A teacher of one level can only say what all levels should come to together.
        weight = chance[:, candidates.melody]
        overall = (weight * boundaries).sum(axis=0)
        weight *= share[candidates.melody] * (overall - taught[0]) / (overall * (1 - overall) + 1e-4)
        by_lessons += weight * (boundaries * (1 - boundaries) + 1e-4)
        by_wanted += np.add.reduceat(weight * (boundaries - overall), candidates.starts, axis=1) / _NOTES_A_CHOICE

    # Teachers say nothing of lengths, so their part is spread over a candidate's phrases as these are likely.
    weight = credit[:, candidates.melody]
    spread = weight + by_lessons / np.maximum(phrases.sum(axis=2), 1e-30)
    by_scores = np.einsum("lc,lck->ck", spread.astype(np.float32), phrases)
    by_scores[lasts, columns] -= marks_share[candidates.melody[lasts]]
    by_offsets = weight * (boundaries - marked) + by_lessons
    return Gradient(-float(likelihood.sum()), lattice.outputs_gradient(by_scores), by_offsets, by_wanted)
