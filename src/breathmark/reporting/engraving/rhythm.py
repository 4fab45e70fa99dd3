"""Lengths as note values: dots, ties and tuplets that show the beat."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from math import lcm
from typing import NamedTuple

from breathmark.music.meter import dotted, parse_meter
from breathmark.music.score import QUARTER, Time

_BASES = [Fraction(2) ** power for power in range(3, -7, -1)]  # from the breve to the 256th note
_VALUES = {dotted(base, dots): (base, dots) for base in _BASES for dots in range(3)}
_LARGEST_TUPLET = 31
_FINEST = QUARTER // 32


class UnwritableError(Exception):
    """The music has no sensible staff notation."""


class Tuplet(NamedTuple):
    start: float  # tells neighbouring tuplets apart
    notes: int
    in_time_of: int


class Value(NamedTuple):
    """One note head or rest. Times are in quarters."""

    position: float
    base: float
    dots: int
    tuplet: Tuplet | None


def _odd_part(number: int) -> int:
    return number // (number & -number)


def _binary(time: Fraction) -> bool:
    return _odd_part(time.denominator) == 1


@lru_cache(maxsize=1024)
def beat_edges(meter: str) -> tuple[Fraction, ...]:
    """Where the beats that beams show begin and end. Fast beats go in twos, with a three last."""
    parsed = parse_meter(meter)
    unit = Fraction(4, parsed.denominator)
    if "+" in meter and unit < 1:
        lengths = [int(count) * unit for count in meter.split("/")[0].split("+")]
    elif parsed.beat == unit < 1 and parsed.numerator > 1:
        pairs, odd = divmod(parsed.numerator, 2)
        lengths = [2 * unit] * (pairs - odd) + [3 * unit] * odd
    else:
        lengths = [parsed.beat] * parsed.beats
    return tuple(accumulate(lengths, initial=Fraction(0)))


def _longest_first(length: Fraction) -> Iterator[Fraction]:
    """Tied values for a length that no metre divides."""
    while length not in _VALUES:
        part = next((base for base in _BASES if base < length), None)
        if part is None:
            raise UnwritableError("its lengths are finer than note values")
        yield part
        length -= part
    yield length


def _stands_alone(start: Fraction, end: Fraction, rest: bool, beats: Sequence[Fraction]) -> bool:
    """Whether one symbol may cover this time without hiding the beat."""
    if end - start not in _VALUES:
        return False
    base, dots = _VALUES[end - start]
    index = bisect_right(beats, start)
    beat_start, beat = beats[index - 1], beats[index] - beats[index - 1]
    offset = start - beat_start
    if end <= beat_start + beat:
        if rest:
            return end - start == beat or (not dots and offset % base == 0)
        return dots < 2 or offset == 0
    if beat.numerator % 3 == 0 or beats[-1] != beat * (len(beats) - 1):
        whole_beats = offset == 0 and end in beats and dots < 2
        return whole_beats and (not rest or start % (end - start) == 0)
    if rest:
        return not dots and start % base == 0
    hides_middle = len(beats) == 5 and start < beats[2] < end
    if offset == 0:
        return (start == 0 or end in beats or not hides_middle) and (dots < 2 or base <= beat)
    return offset == beat / 2 and (end - start) / beat in (1, Fraction(3, 2)) and not hides_middle


def _strongest_point(start: Fraction, end: Fraction, beats: Sequence[Fraction]) -> Fraction:
    inside = [edge for edge in beats if start < edge < end]
    if inside:
        if len(beats) == 5 and beats[2] in inside:
            return beats[2]
        return inside[-1] if start in beats else inside[0]
    index = bisect_right(beats, start)
    origin, beat = beats[index - 1], beats[index] - beats[index - 1]
    step = beat / 3 if beat.numerator % 3 == 0 else beat / 2
    while (point := start + step - (start - origin) % step) >= end:
        step /= 2
    return point


def _plain_lengths(start: Fraction, end: Fraction, rest: bool, beats: Sequence[Fraction]) -> Iterator[Fraction]:
    if not beats or end > beats[-1] or end - start < _BASES[-1] or not (_binary(start) and _binary(beats[1])):
        yield from _longest_first(end - start)
    elif _stands_alone(start, end, rest, beats):
        yield end - start
    else:
        point = _strongest_point(start, end, beats)
        yield from _plain_lengths(start, point, rest, beats)
        yield from _plain_lengths(point, end, rest, beats)


def _tuplet_over(points: Sequence[Fraction]) -> Tuplet | None:
    notes = _odd_part(lcm(*((point - points[0]).denominator for point in points)))
    if notes > _LARGEST_TUPLET:
        raise UnwritableError("its lengths are not note values")
    return Tuplet(float(points[0]), notes, 1 << notes.bit_length() - 1) if notes > 1 else None


def _closed_groups(points: Sequence[Fraction], beats: Sequence[Fraction]) -> Iterator[Sequence[Fraction]]:
    """Cut a run of odd times, adding ties, until each part is plain or one readable tuplet."""
    start, end = points[0], points[-1]
    span = end - start
    steps = lcm(*(((point - start) / span).denominator for point in points))
    regular = _odd_part(span.numerator) == 1 or (span.numerator == 3 and steps % 3 != 0)
    # Over more than a quarter, a subdivided tuplet is harder to read than a tie, unless it has many notes.
    simple = _odd_part(steps) < 15 if span <= 1 else steps in (3, 5, 7) or steps <= len(points) + 1
    if len(points) == 2 or span <= _BASES[-2] or (regular and simple):
        yield points
        return
    inside = beats and end <= beats[-1] and _binary(start) and _binary(beats[1])
    cut = _strongest_point(start, end, beats) if inside else start + next(base for base in _BASES if base < span)
    if regular and span <= 1 and steps <= _LARGEST_TUPLET and steps % 2 and _odd_part(steps) != 15:
        yield points  # no cut would leave anything simpler
        return
    yield from _closed_groups([*(point for point in points if point < cut), cut], beats)
    yield from _closed_groups([cut, *(point for point in points if point > cut)], beats)


def _groups(edges: Sequence[Fraction], beats: Sequence[Fraction]) -> Iterator[Sequence[Fraction]]:
    """The bar as stretches that are each one plain length or one tuplet."""
    first = 0
    while first < len(edges) - 1:
        start = edges[first]
        closing = None
        for last in range(first + 1, len(edges)):
            if _binary(edges[last] - start):
                closing = last
            if closing or (not beats and edges[last] - start > 4):
                break
        if closing is None or (beats and not _binary(start) and closing > first + 1):
            # A tuplet that stays incomplete, such as a pickup.
            closing = first + 1
            while closing + 1 < len(edges) and not _binary(edges[closing]) and edges[closing] - start < 1:
                if _binary(edges[closing + 1] - edges[closing]):
                    break
                closing += 1
            yield edges[first : closing + 1]
        else:
            yield from _closed_groups(edges[first : closing + 1], beats)
        first = closing


@lru_cache(maxsize=16384)
def _values(ticks: tuple[Time, ...], rests: tuple[bool, ...], meter: str | None) -> list[tuple[int, Value]]:
    edges = [Fraction(tick, QUARTER) for tick in ticks]
    beats = beat_edges(meter) if meter else ()
    values = []
    for points in _groups(edges, beats):
        tuplet = _tuplet_over(points)
        scale = Fraction(tuplet.notes, tuplet.in_time_of) if tuplet else 1
        for start, end in pairwise(points):
            event = bisect_right(edges, start) - 1
            lengths = (
                _longest_first((end - start) * scale) if tuplet else _plain_lengths(start, end, rests[event], beats)
            )
            position = start
            for length in lengths:
                base, dots = _VALUES[length]
                values.append((event, Value(float(position), float(base), dots, tuplet)))
                position += length / scale
    return values


def rounded(ticks: Sequence[Time]) -> tuple[int, ...]:
    """The nearest edges that plain values can have. The first and the last stay as far apart as they can."""
    edges = [round(tick / _FINEST) for tick in ticks]
    for index in range(1, len(edges)):
        edges[index] = max(edges[index], edges[index - 1] + 1)
    edges[-1] = max(round(ticks[-1] / _FINEST), edges[0] + len(edges) - 1)
    for index in reversed(range(1, len(edges) - 1)):
        edges[index] = min(edges[index], edges[index + 1] - 1)
    return tuple(edge * _FINEST for edge in edges)


def note_values(ticks: tuple[Time, ...], rests: tuple[bool, ...], meter: str | None) -> Iterator[tuple[int, Value]]:
    """The symbols of one bar, each with the number of the note or rest that it belongs to.

    ``ticks`` are the edges of those, from the notional barline.
    """
    # No tuplet reaches across a plain time, and the stretches between those recur far more often than whole bars.
    plain = _odd_part(QUARTER)
    cuts = [0, *(edge for edge in range(1, len(rests)) if ticks[edge] % plain == 0), len(rests)]
    for first, stop in pairwise(cuts):
        for event, value in _values(ticks[first : stop + 1], rests[first:stop], meter):
            yield first + event, value
