"""The two searches for a best path that all models share: through states, and through pieces of any length."""

import numpy as np

from breathmark.networks.recurrence import Array

_ROWS_AT_ONCE = 128


def _accumulate(gains: Array, cost: float) -> None:
    """Turn the gains after the first row into the best totals. Changes are few, and each round allows one more."""
    steady = gains.cumsum(axis=0)
    gains[:] = steady
    best = steady[:-1].max(axis=1, keepdims=True)
    for _ in range(len(best)):
        gains[1:] = steady[1:] + np.maximum.accumulate(np.maximum(best - cost - steady[:-1], 0))
        before, best = best, gains[:-1].max(axis=1, keepdims=True)
        if (best == before).all():
            return


def steadiest_path(gains: Array, cost: float) -> tuple[Array, float]:
    """Viterbi's state for each row of ``gains``, where every change has one cost; and that path's total."""
    totals = gains.astype(float)
    for start in range(0, len(totals) - 1, _ROWS_AT_ONCE):
        _accumulate(totals[start : start + _ROWS_AT_ONCE + 1], cost)
    changed = np.roll(totals < totals.max(axis=1, keepdims=True) - cost, 1, axis=0)
    since = np.maximum.accumulate(changed * np.arange(len(totals))[:, None])
    path, stop = np.empty(len(totals), int), len(totals)
    while stop:
        state = totals[stop - 1].argmax()
        path[since[stop - 1, state] : stop] = state
        stop = since[stop - 1, state]
    return path, float(totals[-1].max())


def best_pieces(worth: Array, lengths: Array) -> Array:
    """Whether a piece ends with each row, in the best division of sequences of these ``lengths``, laid end to end.

    Column ``k`` of ``worth`` is for the piece of that row and the ``k`` before it. All sequences advance together.
    """
    lasts = np.cumsum(lengths) - 1
    order = np.argsort(-lengths, kind="stable")
    rows = (lasts + 1 - lengths)[order]
    totals = np.full((len(rows), worth.shape[1]), -np.inf)  # the best before a piece of each length
    totals[:, 0] = 0
    back = np.empty(len(worth), int)
    for going in np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist():
        rows, totals = rows[:going], totals[:going]
        ways = totals + worth[rows]
        back[rows] = ways.argmax(axis=1)
        totals[:, 1:] = totals[:, :-1]
        totals[:, 0] = ways.max(axis=1)
        rows = rows + 1
    ends, steps, row = np.zeros(len(worth), bool), back.tolist(), len(worth) - 1
    while row >= 0:
        ends[row] = True
        row -= steps[row] + 1
    return ends
