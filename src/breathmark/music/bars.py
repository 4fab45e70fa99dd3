"""Where each note stands in its bar, from the barlines and time signatures as written."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from breathmark.music.meter import parse_meter
from breathmark.music.score import Time, Timeline, ticks


@lru_cache(maxsize=1024)
def bar_ticks(meter: str) -> Time:
    return ticks(parse_meter(meter).bar)


def _written_bars(timeline: Timeline, end: Time) -> Iterator[tuple[Time, Time, str | None, str | None]]:
    """Start, end, printed number and metre of each stretch between barlines or changes of metre."""
    numbers: dict[Time, str | None] = {0: None}
    for time, number in timeline.barlines:
        numbers[time] = number or numbers.get(time)
    changes: dict[Time, str | None] = {}
    meter = None
    for time, signature in timeline.meters:
        if signature != meter:
            changes[time] = meter = signature
    starts = sorted(time for time in numbers.keys() | changes.keys() if time < end)
    meter = None
    for start, stop in zip(starts, [*starts[1:], end]):
        meter = changes.get(start, meter)
        yield start, stop, numbers.get(start), meter


def _number_before(timeline: Timeline, short: bool) -> str | None:
    """The number of a first bar that the file leaves unnumbered."""
    if not timeline.barlines:
        return None
    following = timeline.barlines[0][1]
    if following and following.isdecimal() and len(following) < 9:
        return str(max(int(following) - 1, 0))
    return "0" if short else "1"


def place_in_bars(
    onsets: Sequence[Time], timeline: Timeline, end: Time
) -> tuple[list[Time | None], list[str | None], list[str | None]]:
    """Each onset's position in the notional full bar, its metre and its printed bar number."""
    positions: list[Time | None] = []
    meters: list[str | None] = []
    numbers: list[str | None] = []
    section_starts = {time for time, kind, _ in timeline.signs if kind != "ending"}
    ending_starts = {time for time, kind, _ in timeline.signs if kind == "ending"}
    unfilled: Time = 0  # what the bar before lacked
    current: str | None = None
    for start, stop, number, meter in _written_bars(timeline, end):
        full = bar_ticks(meter) if meter else 0
        length = stop - start
        lead: Time = 0
        completes = length == unfilled < full and start not in ending_starts
        if length < full:
            opens_section = start == 0 or (start in section_starts and start not in ending_starts)
            if completes or (opens_section and stop < end):
                lead = full - length
        unfilled = full - lead - length

        if number:
            current = number
        elif start == 0:
            current = _number_before(timeline, short=lead > 0)
        elif not completes and current and current.isdecimal() and len(current) < 9:
            current = str(int(current) + 1)

        inside = onsets[len(positions) : bisect_left(onsets, stop, len(positions))]
        origin = start - lead
        # An overfull bar is taken to lack a barline.
        positions += [(onset - origin) % full for onset in inside] if full else [None] * len(inside)
        meters += [meter] * len(inside)
        numbers += [current] * len(inside)
    return positions, meters, numbers
