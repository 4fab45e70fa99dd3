"""RIPPER (Cohen 1995) for two classes, in the form that Weka's JRip gives it."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from breathmark.models.ripper.cases import OPERATIONS, Cases, Test
from breathmark.models.ripper.description import Coder, Tally
from breathmark.networks.recurrence import Array

Tests = tuple[Test, ...]  # one rule

MINIMUM_COVER = 32
OPTIMISATIONS = 2
_SLACK_BITS = 64


def grown(cases: Cases, rule: Tests, growing: int, minimum: int) -> Tests:
    """Add the best test for as long as it gains, and keeps the minimum of positive cases."""
    growing = cases.covered(rule, growing)
    while cases.count(growing)[0] >= minimum and (best := cases.best_test(growing)) and best.positives >= minimum:
        rule += (best.test,)
        growing &= cases.passing(best.test)
    return rule


def pruned(cases: Cases, rule: Tests, pruning: int, *, by_accuracy: bool) -> Tests:
    """The shortest of the best prefixes, by the precision of what it covers or its accuracy on all the cases."""
    all_positives, size = cases.count(pruning)
    if not size:
        return rule
    best, kept = (all_positives + 1) / (size + 2), 0
    for length, test in enumerate(rule, 1):
        pruning &= cases.passing(test)
        positives, total = cases.count(pruning)
        true_negatives = size - all_positives - (total - positives)
        worth = (positives + true_negatives) / size if by_accuracy else (positives + 1) / (total + 2)
        if worth > best:
            best, kept = worth, length
    return rule[:kept]


def without_redundancy(rule: Tests) -> Tests:
    """Of two bounds on one side of a column, the later is always the tighter."""
    return tuple(test for index, test in enumerate(rule) if all(test[:2] != later[:2] for later in rule[index + 1 :]))


class _Learner:
    def __init__(self, cases: Cases, minimum: int, seed: int) -> None:
        self.cases, self.minimum = cases, minimum
        self.coder = Coder(Tally(*cases.count(cases.all)), cases.possible_conditions)
        self.random = np.random.default_rng(seed)

    def _tallies(self, rules: Sequence[Tests], left: int) -> list[Tally]:
        """What each rule decides, where the first match decides."""
        tallies = []
        for rule in rules:
            decided = self.cases.covered(rule, left)
            tallies.append(Tally(*self.cases.count(decided)))
            left ^= decided
        return tallies

    def _length(self, rule: Tests, later: Sequence[Tests], left: int) -> float:
        """Of the list with this rule next, for the cases that earlier rules have left."""
        tallies = self._tallies([rule, *later], left)
        total = reduce(Tally.plus, tallies, self._decided(left))
        return self.coder.data_after_deleting(total, zip(tallies[1:], map(len, later))) + self.coder.theory(len(rule))

    def _decided(self, left: int) -> Tally:
        return Tally(*self.cases.count(self.cases.all ^ left))

    def extended(self, rules: list[Tests], left: int) -> list[Tests]:
        """Add rules for the positive cases that are left."""
        cases, rules = self.cases, list(rules)
        length = shortest = 0.0
        while left & cases.positive:
            pruning = cases.third(left, self.random)
            rule = pruned(cases, grown(cases, (), left ^ pruning, self.minimum), pruning, by_accuracy=False)
            length += self._length(rule, [], left) - self.coder.data(self._decided(left))
            shortest = min(shortest, length)
            decided = cases.covered(rule, left)
            tally = Tally(*cases.count(decided))
            if length > shortest + _SLACK_BITS or not tally.positives or tally.mostly_wrong:
                break
            rules.append(rule)
            left ^= decided
        return rules

    def _improved(self, old: Tests, later: Sequence[Tests], left: int) -> Tests:
        """The best of a rule, its revision and its replacement."""
        cases = self.cases
        pruning = cases.third(left, self.random)
        growing = left ^ pruning
        for rule in later:
            pruning ^= cases.covered(rule, pruning)
        rivals = [pruned(cases, grown(cases, r, growing, self.minimum), pruning, by_accuracy=True) for r in (old, ())]
        return min(dict.fromkeys([old, *rivals]), key=lambda rule: self._length(rule, later, left))

    def optimised(self, rules: list[Tests]) -> list[Tests]:
        cases, rules, left = self.cases, list(rules), self.cases.all
        for position, old in enumerate(rules):
            if left & cases.positive and cases.covered(old, left):
                rules[position] = self._improved(old, rules[position + 1 :], left)
                left ^= cases.covered(rules[position], left)
        rules = self.extended(rules, left)
        tallies = self._tallies(rules, cases.all)
        total = reduce(Tally.plus, tallies, Tally())
        for position in reversed(range(len(rules))):
            if self.coder.saving(total, tallies[position], len(rules[position])) is not None:
                total = total.minus(tallies[position])
                del rules[position]
        return rules


def learn(
    values: Array,
    nominal: Sequence[int],
    labels: Array,
    *,
    seed: int = 0,
    minimum: int = MINIMUM_COVER,
    optimisations: int = OPTIMISATIONS,
) -> list[Tests]:
    """Ordered rules for the rows whose label is true. ``nominal`` is each column's number of values, or 0.

    A test must keep ``minimum`` positive cases of the two thirds that a rule grows on.
    """
    if not labels.any():
        return []
    learner = _Learner(Cases(values, nominal, labels), minimum, seed)
    rules = learner.extended([], learner.cases.all)
    for _ in range(optimisations):
        rules = learner.optimised(rules)
    return [without_redundancy(rule) for rule in rules]


def deciding_rule(rules: Sequence[Tests], values: Array) -> Array:
    """For each row, the number of the first rule that it matches; ``len(rules)`` if there is none."""
    columns = np.ascontiguousarray(values.T)
    decided = np.full(len(values), len(rules))
    for number in reversed(range(len(rules))):
        matches = np.ones(len(values), bool)
        for column, operator, value in rules[number]:
            matches &= OPERATIONS[operator](columns[column], value)
        decided[matches] = number
    return decided
