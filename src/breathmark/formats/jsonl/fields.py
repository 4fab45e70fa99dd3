"""Checked access to the fields of a JSON record."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.music.score import Time, ticks

NULL = type(None)
TIMES = (str, int, float, Fraction)
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


def _refuse(name: str, value: object, kinds: tuple[type, ...]) -> ReadError:
    wanted = " or ".join(_WORDS[kind] for kind in kinds if kind in _WORDS) or "an object"
    return ReadError(f"{name} holds {str(value)[:30]!r} where {wanted} is expected")


def single(record: Mapping[str, Any], name: str, *kinds: type) -> Any:
    """An optional value of one of these types."""
    value = record.get(name)
    if value is not None and type(value) not in kinds:
        raise _refuse(name, value, kinds)
    return value


def column(record: Mapping[str, Any], name: str, count: int | None, *kinds: type) -> Any:
    """An optional list, as a tuple, of ``count`` values of these types."""
    values = single(record, name, list, tuple)
    if values is None:
        return None
    limits.check(len(values), limits.NOTES, "notes in a voice")
    if count is not None and len(values) != count:
        raise ReadError(f"{name} has {len(values)} values for {count} notes")
    if not set(map(type, values)).issubset(kinds):
        raise _refuse(name, next(value for value in values if type(value) not in kinds), kinds)
    return tuple(values)


def required(record: Mapping[str, Any], name: str, count: int | None, *kinds: type) -> Any:
    values = column(record, name, count, *kinds)
    if values is None:
        raise ReadError(f"the record has no {name}")
    return values


@lru_cache(maxsize=65536)
def _time(value: str | float | Fraction) -> Time:
    if isinstance(value, str) and (len(value) > 40 or "e" in value.lower()):
        raise ValueError(value)
    quarters = Fraction(value)
    if isinstance(value, float):
        # 0.3333 means a third, but 0.123 means just that.
        simple = quarters.limit_denominator(96)
        quarters = simple if abs(simple - quarters) < 5e-5 else Fraction(round(quarters * 10**6), 10**6)
    if abs(quarters) > limits.QUARTERS:
        raise ValueError(value)
    return ticks(quarters)


def times(values: Iterable[Any], name: str) -> list[Any]:
    """Quarter notes, written as 1.5 or "3/2", in ticks. Nulls stay."""
    converted = []
    for value in values:
        try:
            converted.append(None if value is None else _time(value))
        except (ValueError, ZeroDivisionError, OverflowError, TypeError):
            raise ReadError(f'{name} holds {str(value)[:30]!r} where a time such as "3/2" is expected') from None
    return converted
