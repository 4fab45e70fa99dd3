"""The CRF against the sum over every segmentation, written out."""

from itertools import pairwise, product

import numpy as np
import pytest

from breathmark.models.default.crf import OUTPUTS, REACH, lattice, loss_and_gradient, marginals
from breathmark.models.default.features import note_features
from breathmark.models.default.notes import gather_notes
from support import tune


def random_problem(lengths, seed):
    random = np.random.default_rng(seed)
    notes = gather_notes([tune([60] * n, random.integers(1, 4, n).tolist(), meter="3/4") for n in lengths])
    return notes, note_features(notes, np.zeros(len(lengths), int)), random.normal(size=(sum(lengths), OUTPUTS))


def enumerated(scores, candidates):
    """Each note's probability when only the candidates and the last note can end phrases."""
    weights, total = np.zeros(len(scores)), 0.0
    for chosen in product([False, True], repeat=len(candidates)):
        ends = [note for note, taken in zip(candidates, chosen) if taken] + [len(scores) - 1]
        weight = np.exp(sum(scores[end, min(end - before - 1, REACH)] for before, end in pairwise([-1, *ends])))
        weights[ends] += weight
        total += weight
    return weights / total


@pytest.mark.parametrize("seed", range(3))
def test_marginals_of_a_batch(seed):
    notes, features, outputs = random_problem([7, 1, 10, 2], seed)
    scores = lattice(outputs, notes, features).scores
    expected = [enumerated(part, range(len(part) - 1)) for part in np.split(scores, notes.starts[1:])]
    assert marginals(scores, notes).boundaries == pytest.approx(np.concatenate(expected), abs=1e-5)


def test_phrases_longer_than_the_reach():
    candidates = [3, 20, 47, 60, 101, 103, 140]
    notes, features, outputs = random_problem([150], seed=0)
    outputs[np.setdiff1d(np.arange(149), candidates), : REACH + 1] -= 50
    scores = lattice(outputs, notes, features).scores
    assert marginals(scores, notes).boundaries == pytest.approx(enumerated(scores, candidates), abs=1e-5)


def test_the_gradient_matches_finite_differences():
    notes, features, outputs = random_problem([60, 9], seed=1)
    ends = np.isin(np.arange(69), [4, 59, 63, 68])
    direction = np.random.default_rng(2).normal(size=outputs.shape) * 0.01
    losses = [loss_and_gradient(outputs + step * direction, notes, features, ends)[0] for step in (-1, 1)]
    gradient = loss_and_gradient(outputs, notes, features, ends)[1]
    assert (losses[1] - losses[0]) / 2 == pytest.approx((gradient * direction).sum(), abs=1e-4)
