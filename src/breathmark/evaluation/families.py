"""Scoring a grouping against experts' tune families."""

from collections.abc import Sequence

import numpy as np

from breathmark.music.arrays import Floats, Integers


def b_cubed(found: Integers, named: Sequence[str]) -> tuple[float, float, float]:
    """Precision, recall and F1 (Bagga and Baldwin 1998), on the melodies whose family has a name."""

    def sizes(*columns: Integers) -> Floats:
        _, kind, counts = np.unique(np.column_stack(columns), axis=0, return_inverse=True, return_counts=True)
        return counts[kind.ravel()].astype(float)

    known = np.array(named) != ""
    ours, theirs = found[known], np.unique(np.array(named)[known], return_inverse=True)[1]
    shared = sizes(ours, theirs)
    precision, recall = float(np.mean(shared / sizes(ours))), float(np.mean(shared / sizes(theirs)))
    return precision, recall, 2 * precision * recall / (precision + recall)
