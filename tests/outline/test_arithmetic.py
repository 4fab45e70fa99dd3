"""The sums under the outline, against plain arithmetic and another library."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.evaluation.forms import near
from breathmark.outline.judge import PRIOR, Judge
from breathmark.outline.likeness import Likeness


@given(st.integers(0, 99), st.integers(-3, 14), st.integers(-3, 14), st.integers(1, 6))
def test_the_likeness_of_two_runs_is_the_mean_of_their_bars(seed, one, other, bars):
    pairs = np.random.default_rng(seed).uniform(-1, 1, (3, 12, 12))
    inside = [(one + n, other + n) for n in range(bars) if 0 <= one + n < 12 and 0 <= other + n < 12]
    means = [sum(move[place] for place in inside) / bars for move in pairs]
    likeness = Likeness(pairs)
    assert likeness.same(one, other, bars) == pytest.approx(means[0], abs=1e-5)
    assert likeness.anyhow(one, other, bars) == pytest.approx(max(means), abs=1e-5)
    if len(inside) == bars:
        assert likeness.table(bars).moved[one, other] == pytest.approx(max(means[1:]), abs=1e-5)


@given(st.lists(st.integers(0, 9), max_size=4), st.lists(st.integers(0, 9), max_size=4))
def test_as_many_places_are_matched_as_can_be(found, marked):
    pairings = (zip(found, order) for order in permutations([*marked, *[99] * len(found)], len(found)))
    most = max(sum(abs(ours - theirs) <= 1 for ours, theirs in pairs) for pairs in pairings)
    assert near(found, marked) == (most, len(found), len(marked))


def test_a_place_has_the_chance_of_its_neighbours_too_and_may_be_nowhere():
    judge, edges = Judge({"coda": {"clue": 1, PRIOR: 1}}), np.arange(5, 10)
    clues = {"clue": np.log([1, 1, 2, 4, 2])}
    assert judge.place("coda", edges, clues) == (8, pytest.approx(0.8))
    assert judge.place("coda", edges, clues, {PRIOR: np.log(6)}) == (8, pytest.approx(0.5))
    assert judge.place("coda", edges, clues, {PRIOR: np.log(17)}) is None


def test_fitted_weights_are_those_of_logistic_regression_but_never_negative():
    linear_model = pytest.importorskip("sklearn.linear_model", reason="needs breathmark[research]")
    from breathmark.training.outline.choices import Choices, fit_weights

    random = np.random.default_rng(0)
    values = random.normal(size=(2000, 3))
    right = random.random(2000) < 1 / (1 + np.exp(-values @ [2, 0.5, -1]))
    clues = {name: np.outer(column, [1, 0]) for name, column in zip("abc", values.T)}
    weights = fit_weights([Choices(clues, np.column_stack([right, ~right]))], caution=0)
    theirs = linear_model.LogisticRegression(C=1e9, fit_intercept=False).fit(values[:, :2], right).coef_[0]
    assert list(weights.values()) == pytest.approx([*theirs, 0], abs=0.01)
