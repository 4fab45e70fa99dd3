"""Reading a rule set: the paper's form, or Weka's, as a person may have edited it."""

import re
from difflib import get_close_matches
from typing import cast

from breathmark import limits
from breathmark.descriptors.table import FEATURES
from breathmark.errors import BreathmarkError
from breathmark.formats.text import decode
from breathmark.models.ripper.cases import Operator
from breathmark.models.ripper.rules import FORMAT, Condition, Rule, RuleSet
from breathmark.models.tabular import DECIMALS

MOST_BYTES = limits.MEGABYTE
_LONGEST_BOM = 4
_COUNT = r"([0-9]{1,12})(?:\.0*)?"
_FORMAT = re.compile(r"format ?[:=]? ?([0-9]{1,9}) ?", re.I)
_LABEL = re.compile(r"rule\b ?([\w.-]*) ?: ?", re.I)
_CONDITION = re.compile(r"\(? ?(\w+) ?(<=|>=|==|=(?!>)|<|>) ?([^ ()]+?)(?= |\)|=>|$) ?\)? ?")
_AND = re.compile(r"and\b ?", re.I)
_VERDICT = re.compile(rf"=> ?(?:\w+ ?= ?)?(\w+) ?(?:\( ?{_COUNT} ?/ ?{_COUNT} ?\) ?)?")
_NUMBER = re.compile(r"([-+]?(?:[0-9]{1,12}\.?[0-9]*|\.[0-9]+))(?:/([1-9][0-9]{0,8}))?")
# The last two are the names in van Kranenburg's own files.
_CLASSES = {"boundary": True, "noboundary": False, "midcadence": True, "nocadence": False}
_NAMES = {name.lower(): name for name in FEATURES}
_EXAMPLE = "(IOIbeatfractionthird >= 2) and (contourthird = -) => class=boundary"


def _condition(written: str, operator: str, value: str, line: int) -> Condition:
    name = _NAMES.get(written.lower())
    if name is None:
        near = get_close_matches(written.lower()[:60], _NAMES, 1)
        hint = f" (did you mean {_NAMES[near[0]]}?)" if near else ""
        raise BreathmarkError(f"there is no feature called {written[:60]!r}{hint}")
    operator = operator.replace("==", "=")
    if names := FEATURES[name].values:
        known = [text.lower() for text in names]
        if operator != "=" or value.lower() not in known:
            raise BreathmarkError(f"{name} can only be = to one of: {', '.join(names)}")
        return Condition(name, "=", known.index(value.lower()), line)
    if not (number := _NUMBER.fullmatch(value)):
        raise BreathmarkError(f"{name} needs a number such as 1.5 or 2/3, not {value[:30]!r}")
    return Condition(name, cast(Operator, operator), round(float(number[1]) / int(number[2] or 1), DECIMALS), line)


class _Reader:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.conditions: list[Condition] = []
        self.name = ""

    def _close_rule(self, verdict: str, covered: str | None, wrong: str | None) -> None:
        if verdict.lower() not in _CLASSES:
            raise BreathmarkError(f"the class must be boundary or noboundary, not {verdict[:30]!r}")
        if self.rules and not self.rules[-1].conditions:
            raise BreathmarkError("this rule is never reached: move it above the rule that has no conditions")
        counts = (int(covered), int(wrong)) if covered and wrong else (None, 0)
        if counts[1] > (counts[0] or 0):
            raise BreathmarkError("in (a/b), the b wrong notes are among the a notes, so b cannot be larger")
        name = self.name or str(len(self.rules))
        self.rules.append(Rule(name, tuple(self.conditions), _CLASSES[verdict.lower()], *counts))
        self.conditions, self.name = [], ""

    def expect_new_rule(self) -> None:
        if self.conditions:
            place = f"line {self.conditions[-1].line}"
            raise BreathmarkError("the rule has no verdict: end it with => class=boundary", place)

    def take(self, text: str, start: int, line: int) -> int:
        """Read what comes next in a line, and return where it ends."""
        if match := _FORMAT.match(text, start):
            if int(match[1]) > FORMAT:
                raise BreathmarkError(f"the file has format {match[1]}, which needs a newer breathmark")
        elif match := _LABEL.match(text, start):
            self.expect_new_rule()
            self.name = match[1]
        elif match := _VERDICT.match(text, start):
            self._close_rule(*match.groups())
        elif match := _CONDITION.match(text, start):
            self.conditions.append(_condition(match[1], match[2], match[3], line))
        elif not (match := _AND.match(text, start)):
            raise BreathmarkError(f"cannot read {text[start : start + 30]!r}: a rule looks like {_EXAMPLE}")
        return match.end()


def read_rules(data: bytes) -> RuleSet:
    """Without a default rule, no phrase ends where no rule matches."""
    written = decode(data[:MOST_BYTES]).lines() if len(data) > _LONGEST_BOM else []
    lines = [" ".join(line.partition("#")[0].split()) for line in written]
    if not any("=>" in text or _FORMAT.fullmatch(text) or _LABEL.match(text) for text in lines):
        raise BreathmarkError("this is neither a model file nor a rule set")
    limits.check(len(data), MOST_BYTES, "bytes in a rule set")
    reader = _Reader()
    for line, text in enumerate(lines, 1):
        start = 0
        try:
            while start < len(text):
                start = reader.take(text, start, line)
        except BreathmarkError as error:
            raise BreathmarkError(error.cause, error.place or f"line {line}") from None
    reader.expect_new_rule()
    if not (rules := reader.rules):
        raise BreathmarkError("the rule set has no rules")
    return RuleSet([*rules, Rule("default", (), False)] if rules[-1].conditions else rules)
