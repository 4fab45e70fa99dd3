"""Finding a melody's barlines again, from each note's place in its bar."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.reporting.rhythm import UnwritableError

MOST_BARS = 20_000


class Bar(NamedTuple):
    """A stretch between barlines, in ticks."""

    start: int
    end: int
    origin: int  # the notional barline: before the start in a pickup, or in the second half of a split bar
    meter: str | None


def fine_ticks(melody: Melody) -> int:
    """How many times finer than the melody's ticks a grid must be to hold its barlines too."""
    meters = filter(None, set(melody.meter))
    return lcm(*((parse_meter(meter).bar * melody.ticks_per_quarter).denominator for meter in meters))


def _full_bars(bar: Bar, until: int, quarter: int) -> Iterator[Bar]:
    """A bar, and as many more in its metre as reach ``until``."""
    start, _, origin, meter = bar
    if meter:
        full = int(parse_meter(meter).bar * quarter)
        if (until - origin) // full > MOST_BARS:
            raise UnwritableError("it has too many bars")
        for line in range(origin + full, until, full):
            if line > start:
                yield Bar(start, line, origin, meter)
                start = line
            origin = line
    yield Bar(start, until, origin, meter)


def _written_bars(melody: Melody, fine: int, signs: list[int]) -> Iterator[Bar]:
    quarter = melody.ticks_per_quarter * fine
    position = max(melody.position_ticks[0] or 0, 0) * fine
    opening_rest = min(position, max(int(melody.start * quarter), 0))
    bar = Bar(-opening_rest, 0, -position, melody.meter[0] if melody.position_ticks[0] is not None else None)
    for note in range(1, len(melody)):
        before, onset = melody.onset_ticks[note - 1] * fine, melody.onset_ticks[note] * fine
        place = melody.position_ticks[note]
        meter = None if place is None else melody.meter[note]
        origin = onset - max(place or 0, 0) * fine if meter else onset
        if meter == bar.meter and (origin == bar.origin if meter else melody.bar[note] == melody.bar[note - 1]):
            continue
        start = origin
        if origin <= before:
            # A short bar that opens a section: it begins at the section's sign, or else with its first note.
            sign = signs[bisect_right(signs, onset) - 1] if signs else onset
            start = sign if before < sign <= onset else onset
        yield from _full_bars(bar, start, quarter)
        bar = Bar(start, 0, origin, meter)
    end = (melody.onset_ticks[-1] + melody.duration_ticks[-1]) * fine
    closing_rest = melody.final_rest_ticks * fine
    to_barline = (bar.origin - end) % int(parse_meter(bar.meter).bar * quarter) if bar.meter else 4 * quarter
    yield from _full_bars(bar, end + min(closing_rest, to_barline), quarter)


def bars_of(melody: Melody, fine: int) -> list[Bar]:
    """The bars, on a grid ``fine`` times finer than the melody's. A repeat sign or an ending splits its bar."""
    signs = sorted({sign.tick * fine for sign in melody.signs})
    bars = []
    for bar in _written_bars(melody, fine, signs):
        # A sign at the first note stands for all those before it, so it splits no opening rest.
        inside = signs[bisect_right(signs, max(bar.start, 0)) : bisect_right(signs, bar.end - 1)]
        bars += [bar._replace(start=start, end=end) for start, end in pairwise([bar.start, *inside, bar.end])]
        if len(bars) > MOST_BARS:
            raise UnwritableError("it has too many bars")
    return bars
