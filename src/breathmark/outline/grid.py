"""A score as a row of bars, and the signs that stand between them."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.music.bars import bar_ticks, bars_of
from breathmark.music.meter import parse_meter
from breathmark.music.playing import passes_of
from breathmark.music.score import QUARTER, Heading, Time, Timeline
from breathmark.networks.recurrence import Array

MOST_BARS = 1500  # since every bar is compared with every other
_UNMETRED = 4 * QUARTER  # stands in for a bar
_NUMBER = re.compile(r"[0-9]{1,9}")
_OPENING = ("repeat_start", "repeat_end", "double_bar", "coda", "fine", "da_capo", "dal_segno")


def _first_endings(timeline: Timeline) -> list[tuple[Time, Time]]:
    """The stretches that are left out on the last time through."""
    sections = {id(section): section for section, _ in passes_of(timeline.signs, timeline.end)}.values()
    return [
        (start, stop)
        for section in sections
        for start, stop, passes in section.stretches
        if passes and (start, stop) not in section.passes()[-1]
    ]


class Grid:
    """Bars run from downbeat to downbeat, so an upbeat lies in the bar before. First endings are left out.

    An *edge* is where a bar starts, and the last is where the music ends.
    """

    def __init__(self, timeline: Timeline, first: int, end: int) -> None:
        """The notes lie from ``first`` to ``end``."""
        self.timeline, self.end = timeline, end
        skipped = _first_endings(timeline) if timeline.signs else []
        rows: list[tuple[float, float, str | None, str | None]] = []
        for start, stop, number, meter, lead in bars_of(timeline, max(timeline.end, end)):
            full = float(bar_ticks(meter) or min(stop - start, _UNMETRED))
            if not lead and not any(a <= start < b for a, b in skipped):
                # A bar that lacks its inner barlines is taken as several.
                count = int((stop - start) // full) if stop - start >= 2 * full else 1
                if len(rows) + count > MOST_BARS:
                    raise BreathmarkError(f"over the limit of {MOST_BARS:,} bars for an outline")
                rows += [(start + n * full, full, number, meter) for n in range(count)]
        sounding = [row for row in rows if first < row[0] + row[1] and row[0] < end]
        starts, lengths, numbers, self.meters = zip(*(sounding or [(first, end - first, None, None)]))
        self.starts, self.lengths = np.rint(starts).astype(np.int64), np.array(lengths, float)
        self.numbers = [int(match[0]) if (match := _NUMBER.match(number or "")) else None for number in numbers]
        self.count = len(starts)
        self.edges = np.arange(self.count + 1)
        self.headings: dict[int, list[Heading]] = {}
        for heading in timeline.headings:
            # One that stands late in a bar is over an upbeat.
            [bar], [share] = self.place(np.array([float(heading.time)]))
            self.headings.setdefault(min(int(bar) + (share > 0.4), self.count), []).append(heading)

    def place(self, times: Array) -> tuple[Array, Array]:
        """The bar of each time, and how far into it that is: below 0 in an upbeat, and from 1 in a first ending."""
        bars = (self.starts.searchsorted(times, "right") - 1).clip(0)
        return bars, (times - self.starts[bars]) / self.lengths[bars]

    def flags(self, times: Iterable[Time]) -> Array:
        """For each edge, whether it is the next after one of these times."""
        flags = np.zeros(self.count + 1)
        for time in times:
            flags[self.starts.searchsorted(float(time))] = 1
        return flags

    def signs(self, *kinds: str) -> Array:
        return self.flags(time for time, kind, _ in self.timeline.signs if kind in kinds)

    def headed(self, *kinds: str) -> Array:
        flags = np.zeros(self.count + 1)
        for edge, own in self.headings.items():
            flags[edge] = any(heading.kind in kinds for heading in own)
        return flags

    def changes(self) -> Array:
        """Where the metre or the key signature changes."""
        flags = self.flags(now[0] for was, now in pairwise(self.timeline.keys) if was[1].fifths != now[1].fifths)
        flags[1:-1] += [was != now for was, now in pairwise(self.meters)]
        return flags.clip(max=1)

    @cached_property
    def strains(self) -> list[tuple[int, int]]:
        """The first and last edge of each stretch that a repeat sign has played twice."""
        timeline = self.timeline
        sections = (section for section, _ in passes_of(timeline.signs, timeline.end) if section.repeated)
        times = dict.fromkeys((float(each.stretches[0][0]), float(each.stretches[-1][1])) for each in sections)
        return [(first, stop) for first, stop in self.starts.searchsorted(list(times)).tolist() if first < stop]

    def is_triple(self, bar: int) -> bool:
        return (meter := self.meters[bar]) is not None and parse_meter(meter).numerator == 3

    def onset(self, edge: int) -> Fraction:
        """In quarters. What starts here takes its upbeat with it, where a sign or a heading shows that."""
        if edge in (0, self.count):
            return Fraction(max(self.end, self.timeline.end) if edge else 0, QUARTER)
        times = [time for time, kind, _ in self.timeline.signs if kind in _OPENING]
        times += [heading.time for heading in self.headings.get(edge, ())]
        downbeat, earliest = int(self.starts[edge]), self.starts[edge] - self.lengths[edge - 1]
        return Fraction(min([time for time in times if earliest < time < downbeat], default=downbeat), QUARTER)

    def number(self, bar: int) -> int:
        """As printed, or else counted from 1."""
        return bar + 1 if (printed := self.numbers[bar]) is None else printed

    def bars(self, first: int, stop: int) -> str:
        """Such as ``bars 1-8``."""
        low, high = self.number(first), self.number(min(max(stop, first + 1), self.count) - 1)
        return f"bar {low}" if low == high else f"bars {low}-{high}"
