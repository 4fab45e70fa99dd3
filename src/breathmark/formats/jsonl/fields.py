"""Checked access to the fields of a JSON record."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import isnan
from typing import Any

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.music.score import Time, ticks

NULL = type(None)
TIMES = (str, int, float, Fraction)
_TUPLET_GRID = 2**6 * 3**2 * 5 * 7
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


def _refuse(name: str, value: object, kinds: tuple[type, ...]) -> ReadError:
    wanted = " or ".join(_WORDS[kind] for kind in kinds if kind in _WORDS) or "an object"
    return ReadError(f"{name} holds {str(value)[:30]!r} where {wanted} is expected")


def _restored(value: Any, kinds: tuple[type, ...]) -> Any:
    """Where a column has gaps, pandas writes whole numbers and truth values as decimals, and a gap as NaN."""
    if type(value) is not float or float in kinds:
        return value
    if isnan(value):
        return None
    if value.is_integer() and int in kinds:
        return int(value)
    return bool(value) if bool in kinds and value in (0, 1) else value


def single(record: Mapping[str, Any], name: str, *kinds: type) -> Any:
    """An optional value of one of these types."""
    value = record.get(name)
    if value is None or (type(value) is float and isnan(value)):
        return None
    if type(value) not in kinds and type(value := _restored(value, kinds)) not in kinds:
        raise _refuse(name, value, kinds)
    return value


def text(record: Mapping[str, Any], name: str) -> str | None:
    """An optional name, which may have been written as a number."""
    value = single(record, name, str, int)
    return None if value is None else str(value)


def column(record: Mapping[str, Any], name: str, count: int | None, *kinds: type) -> Any:
    """An optional list, as a tuple, of ``count`` values of these types."""
    values = single(record, name, list, tuple)
    if values is None:
        return None
    limits.check(len(values), limits.NOTES, "notes in a voice")
    if count is not None and len(values) != count:
        raise ReadError(f"{name} has {len(values)} values for {count} notes")
    if not set(map(type, values)).issubset(kinds):
        values = [_restored(value, kinds) for value in values]
        for value in values:
            if type(value) not in kinds:
                raise _refuse(name, value, kinds)
    return tuple(values)


def required(record: Mapping[str, Any], name: str, count: int | None, *kinds: type) -> Any:
    values = column(record, name, count, *kinds)
    if values is None:
        raise ReadError(f"the record has no {name}")
    return values


@lru_cache(maxsize=65536)
def _time(value: str | float | Fraction | None) -> Time | None:
    if value is None:
        return None
    if isinstance(value, str) and (len(value) > 40 or "e" in value.lower()):
        raise ValueError(value)
    quarters = Fraction(value)
    if isinstance(value, float):
        # 0.3333 means a third, but 0.123 means just that.
        simple = quarters.limit_denominator(96)
        likely = _TUPLET_GRID % simple.denominator == 0 and round(value, 3) != round(value, 9)
        near = abs(simple - quarters) < (5e-5 if likely else 1e-9)
        quarters = simple if near else Fraction(round(quarters * 10**6), 10**6)
    if abs(quarters) > limits.QUARTERS:
        raise ValueError(value)
    return ticks(quarters)


def times(values: Sequence[Any], name: str) -> list[Any]:
    """Quarter notes, written as 1.5 or "3/2", in ticks. Nulls stay."""
    converted: list[Time | None] = []
    try:
        converted.extend(map(_time, values))
    except (ValueError, ZeroDivisionError, OverflowError, TypeError):
        fault = str(values[len(converted)])[:30]
        raise ReadError(f'{name} holds {fault!r} where a time such as "3/2" is expected') from None
    return converted


@lru_cache(maxsize=64)
def time_writer(ticks_per_quarter: int) -> Callable[[Time | None], str | None]:
    """A function from ticks to quarter notes, written as "3/2". Nulls stay."""
    return lru_cache(maxsize=8192)(lambda tick: None if tick is None else str(Fraction(tick, ticks_per_quarter)))
