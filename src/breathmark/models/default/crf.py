"""A semi-Markov CRF over whole phrases. Its marginals are the probabilities, and also the training gradient.

Each note predicts how well it would close a phrase of each length, in notes and in bars. Phrases of more
than `REACH` notes share one score, so that there is no longest phrase and the cost stays linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from breathmark.models.default.features import BAR, Features
from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array

REACH = 40
_IMPOSSIBLE = -1e9


def _bar_buckets() -> Array:
    """From a length in twelfths of a bar to its bucket. Whole bars stand apart from what is near them."""
    bars, rest = np.divmod(np.arange(12 * 17), 12)
    return np.where(bars < 8, 4 * bars + (rest + 3) // 4, 16 + 2 * bars + (rest > 0))


_BAR_BUCKETS = _bar_buckets()
BAR_LENGTHS = int(_BAR_BUCKETS[-1]) + 1
# A note's outputs: for each length in notes, for any longer phrase, and for each length in bars.
OUTPUTS = REACH + 1 + BAR_LENGTHS


class Lattice(NamedTuple):
    """Column ``k`` of row ``j`` is the phrase of ``k + 1`` notes that ends at ``j``; the last is any longer."""

    scores: Array
    bar_cells: Array  # which of the flattened outputs gave each phrase its score for bars


class Marginals(NamedTuple):
    boundaries: Array
    phrases: Array  # laid out like a lattice
    log_total: Array  # for each melody


def _looking_back(padded: Array) -> Array:
    """Row ``j`` holds values ``j``, ``j - 1`` … of an array that has ``REACH`` spare values in front."""
    return sliding_window_view(padded, REACH + 1)[:, ::-1]


def lattice(outputs: Array, notes: Notes, features: Features) -> Lattice:
    starts = _looking_back(np.pad((features.clock * 12 + BAR // 2) // BAR, (REACH, 0)))[:, :REACH]
    twelfths = ((features.clock_after * 12 + BAR // 2) // BAR)[:, None] - starts
    cells = _BAR_BUCKETS.take(twelfths, mode="clip")
    cells += (np.arange(len(outputs)) * OUTPUTS + REACH + 1)[:, None]
    scores = outputs[:, : REACH + 1].copy()
    scores[:, :REACH] += outputs.take(cells)
    np.putmask(scores, np.arange(REACH + 1) > notes.index[:, None], _IMPOSSIBLE)
    return Lattice(scores, cells)


def marginals(scores: Array, notes: Notes) -> Marginals:
    count = len(scores)
    starts = notes.starts[notes.longest_first]
    active = notes.still_going.tolist()

    # Forward: the log weight of all ways to reach each note as a phrase's first, and that weight summed so far.
    arriving, arrived = np.zeros(REACH + count), np.zeros(REACH + count)
    history = _looking_back(arriving)
    leaving = np.empty(count)
    shares = np.zeros((count + REACH + 1, REACH + 1), np.float32)
    for step, melodies in enumerate(active):
        rows = starts[:melodies] + step
        if step:
            arriving[rows + REACH] = here = leaving[rows - 1]
            arrived[rows + REACH] = np.logaddexp(arrived[rows + (REACH - 1)], here)
        ways = history[rows]
        ways[:, REACH] = arrived[rows]
        ways += scores[rows]
        best = ways.max(axis=1, keepdims=True)
        ways -= best
        weights = np.exp(np.maximum(ways, -60, out=ways), dtype=np.float32)
        total = weights.sum(axis=1, keepdims=True)
        shares[rows] = weights / total
        leaving[rows] = (best + np.log(total))[:, 0]

    # Backward: each boundary hands its probability to the boundaries that may precede it.
    row_step, column_step = shares.strides
    starting_at = as_strided(shares, (count + 1, REACH + 1), (row_step, row_step + column_step))
    shares[:count][scores <= _IMPOSSIBLE / 2] = 0
    newest = np.exp(arriving - arrived)[REACH:]
    boundaries = np.ones(count)
    unclaimed = np.zeros(len(starts))  # the probability of long phrases that start at or before this step
    for step in range(len(active) - 1, -1, -1):
        melodies = active[step]
        rows = starts[:melodies] + step
        shares[rows] *= boundaries[rows, None]
        if step:
            phrases = starting_at[rows]
            long = unclaimed[:melodies] + phrases[:, REACH]
            claimed = long * newest[rows]
            unclaimed[:melodies] = long - claimed
            boundaries[rows - 1] = phrases[:, :REACH].sum(axis=1) + claimed
    return Marginals(boundaries, shares[:count], leaving[notes.lasts])


def loss_and_gradient(
    outputs: Array, notes: Notes, features: Features, ends: Array, taught: Array | None = None
) -> tuple[float, Array]:
    """The negative log likelihood of the true boundaries, and its gradient by the outputs.

    Phrase probabilities that are ``taught`` make up their share of the gradient's target, and the truth the rest.
    """
    scores, cells = lattice(outputs, notes, features)
    _, phrases, log_total = marginals(scores, notes)
    lasts = np.flatnonzero(ends)
    columns = np.minimum(np.diff(lasts, prepend=-1) - 1, REACH)
    phrases[lasts, columns] -= 1 if taught is None else 1 - taught[-1].sum()  # some phrase ends on the last note
    if taught is not None:
        phrases -= taught
    gradient = np.bincount(cells.ravel(), phrases[:, :REACH].ravel(), outputs.size).reshape(outputs.shape)
    gradient[:, : REACH + 1] = phrases
    return float(log_total.sum() - scores[lasts, columns].sum()), gradient
