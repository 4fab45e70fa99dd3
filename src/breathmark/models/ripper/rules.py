"""Rules about named features, and how they are printed."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np

from breathmark.descriptors.table import FEATURES
from breathmark.models.ripper.cases import Operator, Test
from breathmark.models.ripper.learning import deciding_rule
from breathmark.models.tabular import DECIMALS
from breathmark.networks.recurrence import Array

FORMAT = 1
_WIDTH = 100
_PREAMBLE = f"""\
# A breathmark rule set. The first rule that matches a note decides whether a phrase ends with it.
# A name's ending is a place among five notes, of which the third is the note in question.
# (a/b) says that a rule decided a notes, b of them wrongly.
format {FORMAT}"""


class Condition(NamedTuple):
    feature: str
    operator: Operator
    value: float  # of a nominal feature, its code
    line: int = 0

    def __str__(self) -> str:
        names = FEATURES[self.feature].values
        value = names[int(self.value)] if names else f"{self.value + 0:.{DECIMALS}f}".rstrip("0").rstrip(".")
        return f"({self.feature} {self.operator} {value})"

    @property
    def words(self) -> str:
        return FEATURES[self.feature].say(self.operator, self.value)


class Rule(NamedTuple):
    name: str
    conditions: tuple[Condition, ...]  # none in the default rule, which is the last
    boundary: bool
    covered: int | None = None  # how many notes it decided, where they were counted
    wrong: int = 0

    @property
    def probability(self) -> float:
        """That a phrase ends with a note that it decides."""
        error = self.wrong / self.covered if self.covered else 0.0
        return 1 - error if self.boundary else error

    @property
    def reason(self) -> str:
        """The conditions in plain English."""
        *others, last = [condition.words for condition in self.conditions] or ["no other rule matches"]
        return f"{', '.join(others)}, and {last}" if others else last

    @property
    def english(self) -> str:
        text = f"{'A' if self.boundary else 'No'} phrase ends where {self.reason}."
        if self.covered:
            text += (
                f" Right for {self.covered - self.wrong:,} of {self.covered:,} ({1 - self.wrong / self.covered:.0%})."
            )
        return text

    def to_record(self) -> dict[str, Any]:
        counts = {"covered": self.covered, "wrong": None if self.covered is None else self.wrong}
        conditions = [str(condition)[1:-1] for condition in self.conditions]
        return {"rule": self.name, "conditions": conditions, "boundary": self.boundary, "words": self.reason} | counts

    def __str__(self) -> str:
        """The paper's form, under a comment in plain English."""
        lines = [f"Rule {self.name}:", *wrap(self.english, _WIDTH, initial_indent="  # ", subsequent_indent="  # ")]
        if self.conditions:
            lines.append(" and\n".join(f"  {condition}" for condition in self.conditions))
        counts = "" if self.covered is None else f" ({self.covered}/{self.wrong})"
        return "\n".join([*lines, f"  => class={'boundary' if self.boundary else 'noboundary'}{counts}"])


class RuleSet(tuple[Rule, ...]):
    """Rules in order, the default rule last. It prints as the text of its file."""

    def __repr__(self) -> str:
        return "\n\n".join([_PREAMBLE, *map(str, self)])

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(condition.feature for rule in self for condition in rule.conditions))

    def deciding(self, values: Array, names: Sequence[str]) -> Array:
        """For each row of a table with these columns, the place of the rule that decides it."""
        column = {name: index for index, name in enumerate(names)}
        tests = [tuple(Test(column[c.feature], c.operator, c.value) for c in rule.conditions) for rule in self[:-1]]
        return deciding_rule(tests, values)

    def counted_on(self, values: Array, names: Sequence[str], labels: Array) -> "RuleSet":
        """With each rule's coverage of these rows."""
        decided = self.deciding(values, names)
        wrong = np.array([rule.boundary for rule in self])[decided] != labels
        covered, errors = (np.bincount(rows, minlength=len(self)).tolist() for rows in (decided, decided[wrong]))
        return RuleSet(rule._replace(covered=a, wrong=b) for rule, a, b in zip(self, covered, errors))
