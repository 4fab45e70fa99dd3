"""The CRF against the sum over every segmentation, written out."""

from itertools import pairwise, product

import numpy as np
import pytest

from breathmark.models.default.crf import LONGEST, OUTPUTS, Candidates, Lattice, loss_and_gradient, marginals
from breathmark.models.default.features import note_features
from breathmark.models.default.notes import gather_notes
from support import tune


def random_problem(lengths, seed, reach=LONGEST, kept=1.0):
    random = np.random.default_rng(seed)
    notes = gather_notes([tune([60] * n, random.integers(1, 4, n).tolist(), meter="3/4") for n in lengths])
    candidates = Candidates(notes, (random.random(notes.count) < kept) | (notes.remaining == 0))
    lattice = Lattice(candidates, note_features(notes, np.zeros(len(lengths), int)), reach)
    return notes, lattice, random.normal(size=(candidates.count, OUTPUTS))


def enumerated(scores, candidates):
    """Each note's probability when only the candidates and the last note can end phrases."""
    weights, total = np.zeros(len(scores)), 0.0
    for chosen in product([False, True], repeat=len(candidates)):
        ends = [note for note, taken in zip(candidates, chosen) if taken] + [len(scores) - 1]
        weight = np.exp(
            sum(scores[end, min(end - before - 1, scores.shape[1] - 1)] for before, end in pairwise([-1, *ends]))
        )
        weights[ends] += weight
        total += weight
    return weights / total


@pytest.mark.parametrize("seed", range(3))
def test_marginals_of_a_batch(seed):
    _, lattice, outputs = random_problem([12, 1, 16, 2], seed, reach=3, kept=0.5)
    scores, runs = lattice.scores(outputs), lattice.candidates
    expected = [enumerated(part, range(len(part) - 1)) for part in np.split(scores, runs.starts[1:])]
    assert marginals(scores, runs).boundaries == pytest.approx(np.concatenate(expected), abs=1e-5)


def test_a_phrase_is_scored_by_its_length_in_notes_whatever_the_sieve_dropped():
    _, lattice, outputs = random_problem([30], seed=0, kept=0.4)
    outputs[:] = 0
    outputs[:, : LONGEST + 1] = np.arange(1, LONGEST + 2)
    rows = lattice.candidates.rows.tolist()
    assert lattice.scores(outputs)[-1, : len(rows)].tolist() == [29 - row for row in reversed([-1, *rows[:-1]])]


def test_phrases_longer_than_the_reach():
    candidates = [3, 20, 47, 60, 101, 103, 140]
    notes, lattice, outputs = random_problem([150], seed=0)
    outputs[np.setdiff1d(np.arange(149), candidates), : LONGEST + 1] -= 50
    scores = lattice.scores(outputs)
    assert marginals(scores, notes).boundaries == pytest.approx(enumerated(scores, candidates), abs=1e-5)


def test_the_gradient_matches_finite_differences():
    _, lattice, outputs = random_problem([60, 9], seed=1, reach=6, kept=0.5)
    count = lattice.candidates.count
    marked = np.isin(np.arange(count), [1, 4, 15, *lattice.candidates.lasts])
    direction = np.random.default_rng(2).normal(size=outputs.shape) * 0.01
    before, here, after = (
        loss_and_gradient(lattice, outputs + step * direction, marked, np.zeros(count), np.tile([[1], [0]], count))
        for step in (-1, 0, 1)
    )
    assert (after[0] - before[0]) / 2 == pytest.approx((here[1] * direction).sum(), abs=1e-4)


def test_a_teacher_pulls_each_candidate_towards_its_own_probability():
    _, lattice, outputs = random_problem([30], seed=3, reach=6, kept=0.5)
    count = lattice.candidates.count
    taught, marked = np.linspace(0, 1, count), np.arange(count) == count - 1
    _, gradient, chance = loss_and_gradient(lattice, outputs, marked, taught, np.tile([[0], [1]], count))
    assert gradient[:, : LONGEST + 1].sum(axis=1) == pytest.approx(chance - taught, abs=1e-5)
