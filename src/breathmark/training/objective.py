"""What the default network is asked to do: to say where an editor would mark, and what each level would be."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

USUAL_LENGTHS = (40, 19, 9.5, 5)  # notes in a phrase of each level
_SPREAD = 0.45  # of an editor's mean length about the level's, in doublings


def levels_loss(log_odds: Tensor, candidates: Runs, marked: Array, mean_lengths: Array) -> Tensor:
    """The marks' negative log likelihood, where ``log_odds`` has a row for each level.

    An editor marks one level and does not say which. So each level is credited with a melody as far as it explains the
    marks, and as far as its usual length suits theirs, which keeps the levels apart and in order.
    """
    truth = torch.from_numpy(marked).float().expand_as(log_odds)
    each = functional.binary_cross_entropy_with_logits(log_odds, truth, reduction="none")
    misfit = torch.zeros(len(each), len(mean_lengths)).index_add(1, torch.from_numpy(candidates.melody), each)
    doublings = np.log2(np.divide.outer(USUAL_LENGTHS, np.clip(mean_lengths, min(USUAL_LENGTHS), max(USUAL_LENGTHS))))
    return -torch.logsumexp(-misfit - torch.from_numpy(0.5 * (doublings / _SPREAD) ** 2), dim=0).sum()
