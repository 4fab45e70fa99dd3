"""Note values and time signatures: bars, beats and metric weight."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from breathmark import limits

_SIGNATURE = re.compile(r"([0-9]{1,4}(?:\+[0-9]{1,4}){0,15})/([0-9]{1,4})")


def dotted(length: int | Fraction, dots: int) -> Fraction:
    return length * (2 - Fraction(1, 2**dots))


class Meter(NamedTuple):
    """A time signature. Lengths are in quarter notes."""

    numerator: int
    denominator: int
    bar: Fraction
    beat: Fraction

    @property
    def beats(self) -> int:
        return int(self.bar / self.beat)


@lru_cache(maxsize=1024)
def is_meter(text: str) -> bool:
    """Whether ``text`` is a usable signature, such as ``3/4`` or ``3+2/8``."""
    match = _SIGNATURE.fullmatch(text)
    return match is not None and all(
        0 < number <= limits.METER_NUMBER for number in (sum(map(int, match[1].split("+"))), int(match[2]))
    )


@lru_cache(maxsize=1024)
def parse_meter(text: str) -> Meter:
    """Read a signature that passes `is_meter`. 3/8 has one beat, 6/8 and 6/4 two, as in music21."""
    top, bottom = text.split("/")
    numerator, denominator = sum(map(int, top.split("+"))), int(bottom)
    unit = Fraction(4, denominator)
    compound = "+" not in top and numerator % 3 == 0 and (numerator > 3 or denominator >= 8)
    return Meter(numerator, denominator, numerator * unit, 3 * unit if compound else unit)


def _branches(count: int) -> int:
    """Into how many equal parts a span of ``count`` units divides."""
    if count & (count - 1) == 0:
        return 2
    return count // 3 if count > 3 and count % 3 == 0 else count


@lru_cache(maxsize=1024)
def metric_levels(text: str) -> tuple[Fraction, ...]:
    """The lengths of the bar and of its three levels of division."""
    meter = parse_meter(text)
    units = meter.numerator
    levels = [meter.bar]
    for depth in range(3):
        parts = 2 if depth == 0 and meter.beats in (2, 4, 8, 16) else _branches(units)
        levels.append(levels[-1] / parts)
        units = max(units // parts, 1)
    return tuple(levels)


@lru_cache(maxsize=65536)
def beat_strength(text: str, position: Fraction) -> float:
    """Metric weight: 1 on the downbeat, halved at each finer level, down to 1/16."""
    levels = metric_levels(text)
    return 0.5 ** next((depth for depth, level in enumerate(levels) if position % level == 0), len(levels))
