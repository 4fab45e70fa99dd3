"""The batched alignment against a plain search of every way to pair the notes."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.patterns.compare.alignment import Cost, Readings, Scoring, align, likely_shifts
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import tabulate
from support import tune

SCORING = Scoring(pitch=Cost(1.5, 3), run=0.25, skip=0.3)
LINES = st.lists(st.integers(60, 66), min_size=1, max_size=6)


def total(source, target, pairs):
    notes = sum(1 - min(abs(source[i] - target[j]) / 2, 1.5) for i, j in pairs)
    return notes + sum(0.25 * ((i + 1, j + 1) == (k, m)) - 0.3 * (m - j - 1) for (i, j), (k, m) in pairwise(pairs))


def best_total(source, target):
    return max(
        total(source, target, list(zip(rows, columns)))
        for size in range(len(source) + 1)
        for rows in combinations(range(len(source)), size)
        for columns in combinations(range(len(target)), size)
    )


def sides(pairs):
    return [tabulate([Line(tune(pitch)) for pitch in side]) for side in zip(*pairs)]


@given(st.lists(st.tuples(LINES, LINES), min_size=1, max_size=4))
def test_totals_and_note_pairs_are_the_best_possible(pairs):
    seen = []
    for numbers, alignments in align(*sides(pairs), Readings(), SCORING):
        for index, number in enumerate(numbers):
            best = best_total(*pairs[number])
            assert alignments.totals[index] == pytest.approx(best, abs=1e-3)
            assert max(total(*pairs[number], alignments.note_pairs(index)), 0) == pytest.approx(best, abs=1e-3)
            seen.append(number)
    assert sorted(seen) == list(range(len(pairs)))


@given(LINES, LINES)
def test_with_jumps_the_notes_may_be_paired_in_any_order(source, target):
    def step(before, after):
        (i, j), (k, m) = before, after
        return max(0.25 * ((i + 1, j + 1) == (k, m)) - 0.3 * (m - j - 1) if m > j else -1, -0.5)

    def score(pairs):
        return sum(total(source, target, [pair]) for pair in pairs) + sum(step(*two) for two in pairwise(pairs))

    source = source[:4]
    choices = product([None, *range(len(target))], repeat=len(source))
    best = max(score([(i, j) for i, j in enumerate(choice) if j is not None]) for choice in choices)
    ((_, alignments),) = align(*sides([(source, target)]), Readings(), SCORING._replace(jump=0.5))
    assert alignments.totals[0] == pytest.approx(best, abs=1e-3)
    assert max(score(alignments.note_pairs(0)), 0) == pytest.approx(best, abs=1e-3)


def test_the_likeliest_shift_is_that_of_most_figures():
    source = [60, 62, 64, 60, 67, 65]
    target = [50, *(pitch + 5 for pitch in source), *(pitch - 1 for pitch in source[:3])]
    shifts, votes = likely_shifts(*sides([(source, target)]), Readings(), 2)
    assert np.hstack([shifts, votes]).tolist() == [[5, 4], [-1, 1]]
