"""The index of exact repeats and the searches for a best path, against trying everything."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.networks.paths import steadiest_path
from breathmark.repeats.index import RunIndex, equal_pairs, first_statements


@given(st.lists(st.integers(-1, 1), max_size=60), st.integers(1, 8), st.integers(1, 3))
def test_the_index_finds_the_runs_that_are_equal(symbols, length, reach):
    runs = [symbols[start : start + length] for start in range(len(symbols) - length + 1)]
    keys = RunIndex(np.array(symbols, int)).every(length)
    assert first_statements(len(runs), *equal_pairs(keys)).tolist() == list(map(runs.index, runs))
    pairs = {(a, b) for b, run in enumerate(runs) for a in [a for a in range(b) if runs[a] == run][-reach:]}
    assert set(zip(*equal_pairs(keys, reach=reach))) == pairs


@given(st.lists(st.lists(st.floats(0, 3), min_size=3, max_size=3), min_size=1, max_size=5), st.floats(0, 2))
def test_the_steadiest_path_is_the_best_of_all(gains, cost):
    def worth(path):
        return sum(row[state] for row, state in zip(gains, path)) - cost * sum(a != b for a, b in pairwise(path))

    path, total = steadiest_path(np.array(gains), cost)
    assert worth(path) == pytest.approx(total)
    assert total == pytest.approx(max(map(worth, product(range(3), repeat=len(gains)))))


@pytest.mark.parametrize("rows", [128, 129, 130, 500])
@pytest.mark.parametrize("cost", [0, 1, 5, 1000])
def test_a_long_steadiest_path_has_the_best_total(rows, cost):
    gains, best = np.random.default_rng(0).normal(size=(rows, 6)), np.zeros(6)
    for row in gains:
        best = row + np.maximum(best, best.max() - cost)
    path, total = steadiest_path(gains, cost)
    assert total == pytest.approx(best.max())
    assert gains[np.arange(rows), path].sum() - cost * np.count_nonzero(np.diff(path)) == pytest.approx(total)
