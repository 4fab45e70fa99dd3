"""The CRF against the sum over every segmentation, written out."""

from itertools import pairwise, product

import numpy as np
import pytest

from breathmark.models.default.crf import LONGEST, OUTPUTS, Candidates, Lattice, level_marginals, marginals
from breathmark.models.default.features import note_features
from breathmark.models.default.notes import gather_notes
from breathmark.training.objective import gradient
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
def test_marginals_of_a_batch_at_each_level(seed):
    _, lattice, outputs = random_problem([12, 1, 16, 2], seed, reach=3, kept=0.5)
    scores, runs = lattice.scores(outputs), lattice.candidates
    offsets = np.random.default_rng(seed).normal(size=(2, runs.count))
    for found, offset in zip(level_marginals(scores, offsets, runs).boundaries, offsets):
        parts = np.split(scores + offset[:, None], runs.starts[1:])
        assert found == pytest.approx(np.concatenate([enumerated(p, range(len(p) - 1)) for p in parts]), abs=1e-5)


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
    notes, lattice, lengths = random_problem([60, 9], seed=1, reach=6, kept=0.5)
    random, rows = np.random.default_rng(2), lattice.candidates.rows
    ends = np.isin(np.arange(69), [*rows[[1, 4, 15]], 59, 68])
    outputs = lengths, random.normal(size=(4, len(rows))) * 0.3, random.normal(size=(4, 2))
    directions = [random.normal(size=output.shape) * 0.003 for output in outputs]
    before, here, after = (
        gradient(lattice, [output + step * way for output, way in zip(outputs, directions)], notes, ends)
        for step in (-1, 0, 1)
    )
    slope = sum((by * way).sum() for by, way in zip(here[1:], directions))
    assert (after.loss - before.loss) / 2 == pytest.approx(slope, abs=1e-4)
