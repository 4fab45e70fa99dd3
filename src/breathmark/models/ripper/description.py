"""Description lengths in bits, by which RIPPER stops, chooses between rules and deletes them (Quinlan 1995)."""

from collections.abc import Iterable
from math import log2
from typing import NamedTuple

_NEARLY_ONE = 1 - 1e-12


class Tally(NamedTuple):
    """The cases that a rule, or a list of rules, decides."""

    positives: int = 0
    total: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.positives + other.positives, self.total + other.total)

    def minus(self, other: "Tally") -> "Tally":
        return Tally(self.positives - other.positives, self.total - other.total)

    @property
    def mostly_wrong(self) -> bool:
        return 0 < self.total >= 2 * self.positives


def subset_bits(total: float, chosen: float, chance: float) -> float:
    """To say which ``chosen`` of ``total`` things, each having this chance."""
    return (-chosen * log2(chance) if chance else 0) - (total - chosen) * log2(1 - min(chance, _NEARLY_ONE))


class Coder(NamedTuple):
    cases: Tally  # the whole training set
    possible_conditions: int

    def theory(self, conditions: int) -> float:
        """To state one rule. It is halved, since many conditions say the same."""
        if not conditions:
            return 0
        length = log2(conditions) + (2 * log2(log2(conditions)) if conditions > 1 else 0)
        return 0.5 * (length + subset_bits(self.possible_conditions, conditions, conditions / self.possible_conditions))

    def data(self, rules: Tally) -> float:
        """To list the errors of rules that cover these cases."""
        covered, false_positives = rules.total, rules.total - rules.positives
        false_negatives, uncovered = self.cases.minus(rules)
        share, errors = self.cases.positives / self.cases.total, false_positives + false_negatives
        if covered > uncovered:
            expected = share * errors, float(false_negatives)
        else:
            expected = float(false_positives), (1 - share) * errors
        sides = zip((covered, uncovered), (false_positives, false_negatives), expected)
        return log2(self.cases.total + 1) + sum(subset_bits(n, wrong, guess / n) for n, wrong, guess in sides if n)

    def saving(self, rules: Tally, rule: Tally, conditions: int) -> float | None:
        """From deleting one of the rules; None if it should stay."""
        saving = self.data(rules) + self.theory(conditions) - self.data(rules.minus(rule))
        return saving if saving >= 0 or rule.mostly_wrong else None

    def data_after_deleting(self, rules: Tally, candidates: Iterable[tuple[Tally, int]]) -> float:
        """The data's length, less the savings, once each of the candidates that should go has gone."""
        saved = 0.0
        for rule, conditions in candidates:
            if (saving := self.saving(rules, rule, conditions)) is not None:
                saved += saving
                rules = rules.minus(rule)
        return self.data(rules) - saved
