"""From a probability at every onset to a few keys and cadences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import run_starts
from breathmark.music.score import QUARTER
from breathmark.networks.logistic import logistic, with_log_odds
from breathmark.networks.paths import steadiest_path
from breathmark.networks.recurrence import Array

_MODULATION_COST = 2.0  # in beats for which a key is certain
_FAINTEST = 0.01


class Peaks(NamedTuple):
    """Candidates for a cadence, in order of time."""

    at: Array  # the index of each one's onset
    types: Array  # a row for each: the probability of each type, summed over the onsets around it

    def probability(self, calibration: Sequence[float]) -> Array:
        return logistic(with_log_odds(self.types.sum(axis=1).clip(1e-4, 0.998)), np.array(calibration))


def peaks(slices: Slices, types: Array) -> Peaks:
    """Doubt about which onset is the arrival splits a probability, so each peak takes all within a quarter of it."""
    left = types.copy()
    total = left.sum(axis=1)
    firsts, stops = np.searchsorted(slices.time, [slices.time - QUARTER, slices.time + QUARTER + 1]).tolist()
    found = {}
    for index in np.argsort(-total, kind="stable")[: np.count_nonzero(total > _FAINTEST)].tolist():
        if total[index]:
            near = slice(firsts[index], stops[index])
            found[index] = left[near].sum(axis=0)
            left[near] = total[near] = 0
    at = sorted(found)
    return Peaks(np.array(at, int), np.array([found[index] for index in at]).reshape(len(at), types.shape[1]))


def reported(slices: Slices, probability: Array, types: Array, threshold: float) -> list[int]:
    """The onsets of the cadences. Two of one type within a bar's length are one, and the likelier stays."""
    kept: list[int] = []
    for index in np.flatnonzero(probability >= threshold).tolist():
        if kept and types[index] == types[kept[-1]] and slices.time[index] - slices.time[kept[-1]] < slices.bar[index]:
            kept[-1] = max(kept[-1], index, key=probability.__getitem__)
        else:
            kept.append(index)
    return kept


def steady_keys(probability: Array, weight: Array) -> Array:
    """The key at each onset, along the path that is right for longest once each change has been paid for."""
    firsts = run_starts(probability.argmax(axis=1))
    path, _ = steadiest_path(np.add.reduceat(probability * weight, firsts), _MODULATION_COST)
    return np.repeat(path, np.diff(firsts, append=len(weight)))
