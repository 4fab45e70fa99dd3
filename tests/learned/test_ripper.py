"""The algorithm, against arithmetic done by hand, an exhaustive search, and Weka's published results."""

from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.models.ripper.cases import OPERATIONS, Cases
from breathmark.models.ripper.description import Coder, Tally, subset_bits
from breathmark.models.ripper.learning import deciding_rule, grown, learn, pruned, without_redundancy


def cases_of(rows, nominal=None):
    """The last value of each row is its label."""
    table = np.array(rows, float)
    return Cases(table[:, :-1], nominal or [0] * (table.shape[1] - 1), table[:, -1] == 1)


def test_gain_of_a_threshold_by_hand():
    cases = cases_of([(1, 0), (2, 0), (3, 0), (4, 1), (5, 0), (6, 1), (7, 1), (np.nan, 1)])
    best = cases.best_test(cases.all)
    assert (best.test, best.positives) == ((0, ">=", 6), 2)
    assert best.gain == pytest.approx(2 * (log2(3 / 3) - log2(5 / 9)))


def test_ties_go_to_the_earlier_column_and_the_lower_value():
    cases = cases_of([(1, 1, 1), (2, 2, 0), (3, 3, 0), (4, 4, 1)])
    assert cases.best_test(cases.all).test == (0, "<=", 1)


def test_possible_conditions_count_declared_values_and_both_sides_of_numbers():
    assert cases_of([(0, 1.5, 1), (1, 2.5, 0), (1, 2.5, 0), (0, np.nan, 0)], [3, 0]).possible_conditions == 3 + 2 * 2


def exhaustive_search(values, nominal, labels):
    best, accuracy = (1e-9, None), (labels.sum() + 1) / (len(labels) + 1)
    for column, cells in enumerate(values.T):
        for value in np.unique(cells[~np.isnan(cells)]):
            for operator in ["="] if nominal[column] else [">=", "<="]:
                kept = OPERATIONS[operator](cells, value)
                positives = (kept & labels).sum()
                gain = positives * (log2((positives + 1) / (kept.sum() + 1)) - log2(accuracy))
                if gain > best[0] + 1e-9:
                    best = gain, (column, operator, value)
    return best[1]


@given(st.integers(0, 2**32), st.integers(5, 400), st.sampled_from([0.02, 0.3, 1]))
def test_the_search_finds_what_trying_every_condition_does(seed, size, share):
    random = np.random.default_rng(seed)
    values = np.column_stack(
        [random.random(size), *random.integers(0, [[3], [6], [90]], (3, size)), random.normal(size=size)]
    )
    labels = random.random(size) < 0.15 + 0.4 * (values[:, random.integers(5)] > 0.6)
    values[random.random(values.shape) < 0.1] = np.nan
    order = np.argsort(~labels, kind="stable")
    values, labels, nominal = values[order], labels[order], [0, 3, 0, 0, 0]
    chosen = random.random(size) < share
    best = Cases(values, nominal, labels).best_test(sum(1 << int(row) for row in np.flatnonzero(chosen)))
    assert (best and best.test) == exhaustive_search(values[chosen], nominal, labels[chosen])


def test_growing_stops_when_the_best_condition_keeps_too_few_positives():
    cases = cases_of([(1, 1, 1)] * 4 + [(1, 0, 1)] + [(1, 0, 0)] * 4 + [(0, 1, 0)] * 20, [2, 2])
    assert grown(cases, (), cases.all, 4) == ((0, "=", 1), (1, "=", 1))
    assert grown(cases, (), cases.all, 5) == ((0, "=", 1),)
    assert grown(cases, (), cases.all, 6) == ()


def test_pruning_by_hand():
    cases = cases_of([(1, 1, 1)] * 3 + [(1, 0, 1)] * 3 + [(1, 0, 0)] * 2 + [(0, 0, 0)] * 8, [2, 2])
    rule = grown(cases, (), cases.all, 1)
    assert rule == ((0, "=", 1), (1, "=", 1))
    # By precision the prefixes are worth 7/10 and 4/5; by accuracy, 14/16 and 13/16.
    assert pruned(cases, rule, cases.all, by_accuracy=False) == rule
    assert pruned(cases, rule, cases.all, by_accuracy=True) == rule[:1]
    useless = (rule[0]._replace(value=0),)
    assert pruned(cases, useless, cases.all, by_accuracy=False) == ()


def test_description_lengths_by_hand():
    assert subset_bits(8, 2, 0.25) == pytest.approx(2 * 2 + 6 * log2(4 / 3))
    assert subset_bits(8, 0, 0) == 0
    coder = Coder(Tally(positives=20, total=100), possible_conditions=16)
    assert coder.theory(0) == 0
    assert coder.theory(1) == pytest.approx(0.5 * (4 + 15 * log2(16 / 15)))
    assert coder.theory(4) == pytest.approx(0.5 * (2 + 2 * 1 + 4 * 2 + 12 * log2(4 / 3)))
    few = log2(101) + subset_bits(20, 5, 5 / 20) + subset_bits(80, 5, 0.8 * 10 / 80)
    assert coder.data(Tally(15, 20)) == pytest.approx(few)
    many = log2(101) + subset_bits(60, 42, 0.2 * 44 / 60) + subset_bits(40, 2, 2 / 40)
    assert coder.data(Tally(18, 60)) == pytest.approx(many)


def test_a_rule_goes_if_it_costs_more_than_it_saves_or_is_half_wrong():
    coder = Coder(Tally(200, 1000), possible_conditions=100)
    assert coder.saving(Tally(150, 160), Tally(100, 105), 2) is None
    assert coder.saving(Tally(150, 160), Tally(1, 1), 4) > 0
    assert coder.saving(Tally(150, 300), Tally(100, 200), 1) is not None


def test_a_looser_bound_is_dropped():
    rule = ((0, ">=", 1), (1, "=", 0), (0, "<=", 9), (0, ">=", 3))
    assert without_redundancy(rule) == rule[1:]


def test_planted_rules_are_recovered_through_noise():
    random = np.random.default_rng(1)
    values = random.integers(0, [10, 3, 10, 10, 2], (6000, 5)).astype(float)
    truth = ((values[:, 0] >= 7) & (values[:, 1] == 2)) | ((values[:, 2] <= 1) & (values[:, 3] >= 5))
    labels = truth ^ (random.random(6000) < 0.03)
    rules = learn(values, [0, 3, 0, 0, 2], labels)
    assert sorted(map(sorted, rules)) == [[(0, ">=", 7), (1, "=", 2)], [(2, "<=", 1), (3, ">=", 5)]]
    assert ((deciding_rule(rules, values) < 2) == truth).all()


def test_noise_gives_no_rules():
    random = np.random.default_rng(2)
    assert learn(random.random((3000, 6)), [0] * 6, random.random(3000) < 0.1) == []


def test_the_check_values_of_the_chorales(corpora):
    head, body = (corpora / "ismir2020" / "chor-elementaryrhythm.arff").read_text().split("@data")
    codes = {"-": 0, "=": 1, "+": 2, "False": 0, "True": 1, "?": np.nan, "nocadence": 0, "midcadence": 1}
    table = np.array([[codes.get(cell, cell) for cell in line.split(",")] for line in body.split()], float)
    nominal = [line.count(",") + 1 if "{" in line else 0 for line in head.splitlines() if "@attribute" in line]
    values, labels = table[:, :-1], table[:, -1] == 1
    assert (len(labels), labels.sum()) == (17362, 1907)
    learned = [learn(values, nominal[:-1], labels, seed=seed) for seed in range(10)]
    found = np.array([deciding_rule(rules, values) < len(rules) for rules in learned])
    # Weka's one run has 5 rules, with 1,085 true and 130 false positives.
    assert 4 <= np.mean([len(rules) for rules in learned]) <= 9
    assert 2 * (found & labels).sum() / (found.sum() + 10 * 1907) >= 2 * 1085 / (1085 + 130 + 1907)
