"""Weights for clues, from choices whose right answers are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR


class Choices(NamedTuple):
    """Each array is by choice and answer."""

    clues: dict[str, Array]
    right: Array  # several answers may be
    trust: float = 1


def fit_weights(examples: Sequence[Choices], caution: float) -> dict[str, float]:
    """No clue may speak against an answer, which keeps weights from few examples sane."""
    names = list(dict.fromkeys(name for each in examples for name in each.clues))
    table = np.vstack(
        [np.column_stack([np.ravel(clues.get(name, 0 * right)) for name in names]) for clues, right, _ in examples]
    ).astype(float)
    right = np.concatenate([each.right.ravel() for each in examples])
    sizes = np.concatenate([np.full(len(each.right), each.right.shape[1]) for each in examples])
    trust = np.concatenate([np.full(len(each.right), each.trust) for each in examples])
    firsts = np.cumsum(sizes) - sizes
    free = np.array([name.startswith(PRIOR) for name in names])
    # Each clue is held back by its spread among the answers that have it, or by its size if it never varies.
    scale = np.array(
        [max(column[column != 0].std(), np.abs(column).max() / 4) if column.any() else 1 for column in table.T]
    )
    table /= scale
    pull = np.where(free, 0.002, caution)

    def loss(weights: Array) -> tuple[float, Array]:
        scores = table @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes)) + 1e-300
        total, wanted = np.add.reduceat(odds, firsts), np.add.reduceat(odds * right, firsts)
        slope = odds * (np.repeat(trust / total, sizes) - right * np.repeat(trust / wanted, sizes))
        return trust @ np.log(total / wanted) + pull @ weights**2 / 2, slope @ table + pull * weights

    bounds = [(None if own else 0, None) for own in free]
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, (found / scale).round(4).tolist()))
