"""A semi-Markov CRF over whole phrases. Its marginals are the probabilities, and also the training gradient.

Each candidate for a boundary predicts how well it would close a phrase of each length, in notes and in bars. Phrases
over more candidates than a model's reach share one score, so that there is no longest phrase and the cost stays linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from breathmark.models.default.features import BAR, Features
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

LONGEST = 40  # notes; longer phrases share one output
_IMPOSSIBLE = -1e9


def _bar_buckets() -> Array:
    """From a length in twelfths of a bar to its bucket. Whole bars stand apart from what is near them."""
    bars, rest = np.divmod(np.arange(12 * 17), 12)
    return np.where(bars < 8, 4 * bars + (rest + 3) // 4, 16 + 2 * bars + (rest > 0))


_BAR_BUCKETS = _bar_buckets()
BAR_LENGTHS = int(_BAR_BUCKETS[-1]) + 1
# A note's outputs: for each length in notes, for any longer phrase, and for each length in bars.
OUTPUTS = LONGEST + 1 + BAR_LENGTHS


class Marginals(NamedTuple):
    boundaries: Array
    phrases: Array  # laid out like a lattice
    log_total: Array  # for each melody


class Candidates(Runs):
    """The notes that may end phrases, with each melody's last among them."""

    def __init__(self, notes: Runs, chosen: Array) -> None:
        self.rows = np.flatnonzero(chosen)
        super().__init__(np.diff(np.searchsorted(self.rows, notes.lasts), prepend=-1))
        self.first_rows = self.preceding(self.rows + 1, notes.starts)  # of the shortest phrase that each ends


def _looking_back(padded: Array, reach: int) -> Array:
    """Row ``j`` holds values ``j``, ``j - 1`` … of an array that has ``reach`` spare values in front."""
    return sliding_window_view(padded, reach + 1)[:, ::-1]


class Lattice:
    """Column ``k`` of row ``j`` is the phrase of ``k + 1`` candidates that ends at ``j``; the last is any longer."""

    def __init__(self, candidates: Candidates, features: Features, reach: int) -> None:
        def spans(starts: Array, stops: Array) -> Array:
            return stops[:, None] - _looking_back(np.pad(starts, (reach, 0)), reach)[:, :reach]

        rows, firsts = candidates.rows, candidates.first_rows
        twelfths = ((clock * 12 + BAR // 2) // BAR for clock in (features.clock[firsts], features.clock_after[rows]))
        origins = (np.arange(len(rows)) * OUTPUTS)[:, None]
        self.candidates = candidates
        # Which of the flattened outputs give each phrase its score.
        self.note_cells = np.minimum(spans(firsts, rows), LONGEST) + origins
        self.bar_cells = _BAR_BUCKETS.take(spans(*twelfths), mode="clip") + (origins + LONGEST + 1)

    def scores(self, outputs: Array) -> Array:
        scores = np.column_stack([outputs.take(self.note_cells) + outputs.take(self.bar_cells), outputs[:, LONGEST]])
        np.putmask(scores, np.arange(scores.shape[1]) > self.candidates.index[:, None], _IMPOSSIBLE)
        return scores

    def outputs_gradient(self, by_scores: Array) -> Array:
        size, near = len(by_scores) * OUTPUTS, by_scores[:, :-1].ravel()
        gradient = np.bincount(self.note_cells.ravel(), near, size) + np.bincount(self.bar_cells.ravel(), near, size)
        gradient[LONGEST::OUTPUTS] += by_scores[:, -1]
        return gradient.reshape(-1, OUTPUTS)


def marginals(scores: Array, runs: Runs) -> Marginals:
    count, reach = len(scores), scores.shape[1] - 1
    order = np.argsort(-runs.lengths, kind="stable")
    starts = runs.starts[order]
    active = np.searchsorted(-runs.lengths[order], -np.arange(runs.lengths.max())).tolist()

    # Forward: the log weight of all ways to reach each note as a phrase's first, and that weight summed so far.
    arriving, arrived = np.zeros(reach + count), np.zeros(reach + count)
    history = _looking_back(arriving, reach)
    leaving = np.empty(count)
    shares = np.zeros((count + reach + 1, reach + 1), np.float32)
    for step, melodies in enumerate(active):
        rows = starts[:melodies] + step
        if step:
            arriving[rows + reach] = here = leaving[rows - 1]
            arrived[rows + reach] = np.logaddexp(arrived[rows + (reach - 1)], here)
        ways = history[rows]
        ways[:, reach] = arrived[rows]
        ways += scores[rows]
        best = ways.max(axis=1, keepdims=True)
        ways -= best
        weights = np.exp(np.maximum(ways, -60, out=ways), dtype=np.float32)
        total = weights.sum(axis=1, keepdims=True)
        shares[rows] = weights / total
        leaving[rows] = (best + np.log(total))[:, 0]

    # Backward: each boundary hands its probability to the boundaries that may precede it.
    row_step, column_step = shares.strides
    starting_at = as_strided(shares, (count + 1, reach + 1), (row_step, row_step + column_step))
    shares[:count][scores <= _IMPOSSIBLE / 2] = 0
    newest = np.exp(arriving - arrived)[reach:]
    boundaries = np.ones(count)
    unclaimed = np.zeros(len(starts))  # the probability of long phrases that start at or before this step
    for step in range(len(active) - 1, -1, -1):
        melodies = active[step]
        rows = starts[:melodies] + step
        shares[rows] *= boundaries[rows, None]
        if step:
            phrases = starting_at[rows]
            long = unclaimed[:melodies] + phrases[:, reach]
            claimed = long * newest[rows]
            unclaimed[:melodies] = long - claimed
            boundaries[rows - 1] = phrases[:, :reach].sum(axis=1) + claimed
    return Marginals(boundaries, shares[:count], leaving[runs.lasts])


def loss_and_gradient(
    lattice: Lattice, outputs: Array, marked: Array, taught: Array, shares: tuple[Array, Array]
) -> tuple[float, Array, Array]:
    """The marks' negative log likelihood, the gradient by the outputs, and each candidate's probability.

    The ``marked`` candidates and the ``taught`` probabilities each make up their share of a candidate's target.
    """
    scores = lattice.scores(outputs)
    boundaries, phrases, log_total = marginals(scores, lattice.candidates)
    lasts = np.flatnonzero(marked)
    columns = np.minimum(np.diff(lasts, prepend=-1) - 1, scores.shape[1] - 1)
    # Teachers say nothing of lengths, so their part is spread over a candidate's phrases as these are likely.
    phrases *= (shares[0] + shares[1] * (boundaries - taught) / np.maximum(phrases.sum(axis=1), 1e-30))[:, None]
    phrases[lasts, columns] -= shares[0][lasts]
    return float(log_total.sum() - scores[lasts, columns].sum()), lattice.outputs_gradient(phrases), boundaries
