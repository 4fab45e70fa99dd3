"""The bars that a melody's staff shows: those of its part, from its first note's to its last's."""

from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from breathmark.music.bars import bar_ticks, bars_of
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Time, Timeline, common_unit, ticks
from breathmark.reporting.rhythm import UnwritableError

MOST_BARS = 20_000


class Bar(NamedTuple):
    """A stretch between barlines, in ticks from the melody's first note."""

    start: int
    end: int
    origin: int  # the notional barline: before the start in a pickup, or in the second half of a split bar
    meter: str | None


def _full_bars(timeline: Timeline, first: Time, last: Time) -> Iterator[tuple[Time, Time, Time, str | None]]:
    """Those that hold any of the time from ``first`` to ``last``. An overfull bar gets the barlines that it lacks."""
    for start, stop, _, meter, lead in bars_of(timeline, max(timeline.end, last)):
        if stop <= first or start >= last:
            continue
        if not meter:
            yield max(start, first), min(stop, last + 4 * QUARTER), max(start, first), None
            continue
        full = bar_ticks(meter)
        origin = start - lead + max(first - start + lead, 0) // full * full
        if (min(stop, last) - origin) // full > MOST_BARS:
            raise UnwritableError("it has too many bars")
        while origin < min(stop, last):
            yield max(origin, start), min(origin + full, stop), origin, meter
            origin += full


def staff_bars(melody: Melody, timeline: Timeline) -> tuple[list[Bar], int]:
    """The bars, and how many times finer than the melody's their ticks are. A repeat sign or an ending splits a bar."""
    first = ticks(melody.start)
    tick = ticks(1, melody.ticks_per_quarter)
    last = first + (melody.onset_ticks[-1] + melody.duration_ticks[-1]) * tick
    written = list(_full_bars(timeline, first, last))
    if len(written) > MOST_BARS:
        raise UnwritableError("it has too many bars")
    unit = common_unit([tick, *(time - first for bar in written for time in bar[:3])], QUARTER)
    fine = int(Fraction(tick, unit))
    signs = sorted({sign.tick * fine for sign in melody.signs})
    bars = []
    for *times, meter in written:
        start, end, origin = ((time - first) // unit for time in times)
        # A sign at the first note stands for all those before it, so it splits no opening rest.
        inside = signs[bisect_right(signs, max(start, 0)) : bisect_right(signs, end - 1)]
        bars += [Bar(*edges, origin, meter) for edges in pairwise([start, *inside, end])]
    return bars, fine
