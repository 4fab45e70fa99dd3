"""The bars of a timeline, and where each note stands in its bar."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from breathmark.music.meter import parse_meter
from breathmark.music.score import Time, Timeline, ticks

# Start, end, printed number, metre, and how much of the notional full bar lies before the start.
Bar = tuple[Time, Time, str | None, str | None, Time]
_BARLINE_SIGNS = ("repeat_start", "repeat_end", "double_bar", "ending_end")
_OPENING_SIGNS = ("repeat_start", "segno", "coda")


@lru_cache(maxsize=1024)
def bar_ticks(meter: str | None) -> Time:
    """The length of a full bar; 0 with no metre."""
    return ticks(parse_meter(meter).bar) if meter else 0


def _without_faint(edges: list[Time], faint: set[Time], changes: Mapping[Time, str | None]) -> list[Time]:
    """A dotted or invisible barline is none where the music on its two sides fits into one bar."""
    times = sorted(changes)
    kept = edges[:1]
    for time, following in pairwise(edges[1:]):
        index = bisect_right(times, time)
        meter = changes[times[index - 1]] if index and time in faint and time not in changes else None
        if not meter or following - kept[-1] > bar_ticks(meter):
            kept.append(time)
    return kept + edges[-1:]


class _Upbeats:
    """Tells a short bar that leads into the next from one that is only irregular."""

    def __init__(self, timeline: Timeline, end: Time) -> None:
        self.endings = {time for time, kind, _ in timeline.signs if kind == "ending"}
        self._sections = {time for time, kind, _ in timeline.signs if kind in _BARLINE_SIGNS}
        self._closes = {time for time, kind, _ in timeline.signs if kind not in _OPENING_SIGNS}
        self._stated = set(timeline.upbeats)
        self._end = end
        self._opening: Time = 0  # the length of the piece's own upbeat

    def holds(self, start: Time, stop: Time, full: Time, *, counted: bool, completed: bool) -> bool:
        if start == 0:
            self._opening = stop
            return stop < self._end
        if start in self.endings or stop == self._end:
            return False
        if start in self._sections:
            return True
        likely = start in self._stated or (not counted and stop - start == self._opening)
        return likely and 4 * (stop - start) <= 3 * full and not completed and stop not in self._closes


@lru_cache(maxsize=4096)
def _moved(number: str | None, by: int) -> str | None:
    return str(max(int(number) + by, 0)) if number and number.isdecimal() and len(number) < 9 else None


def bars_of(timeline: Timeline, end: Time) -> list[Bar]:
    """Each stretch between barlines or changes of metre, up to ``end``."""
    numbers: dict[Time, str | None] = {0: None}
    for time, number in timeline.barlines:
        numbers[time] = number or numbers.get(time)
    changes: dict[Time, str | None] = {}
    meter = None
    for time, signature in timeline.meters:
        if signature != meter:
            changes[time] = meter = signature
    edges = sorted(numbers | changes)
    edges[bisect_left(edges, end) :] = [end]
    if timeline.faint:
        edges = _without_faint(edges, set(timeline.faint), changes)

    bars: list[Bar] = []
    upbeats = None
    meter = current = None
    full: Time = 0
    unfilled: Time = 0  # what the bar before lacked
    for start, stop in pairwise(edges):
        if start in changes:
            meter = changes[start]
            full = bar_ticks(meter)
        number, length = numbers.get(start), stop - start
        lead: Time = 0
        continues = False
        if length < full:
            upbeats = upbeats or _Upbeats(timeline, end)
            overfull = bool(bars) and start - bars[-1][0] > full
            if length == unfilled and start not in upbeats.endings and not (overfull and stop == end):
                lead, continues = full - length, not overfull
            else:
                completed = stop < end and edges[len(bars) + 2] - start == full
                counted = number is not None and number != current
                lead = full - length if upbeats.holds(start, stop, full, counted=counted, completed=completed) else 0
        # An overfull bar lacks a barline, or its last note lasts across one.
        unfilled = -(lead + length) % full if full else 0

        if number:
            current = number
        elif start == 0 and timeline.barlines:
            current = _moved(timeline.barlines[0][1], -1) or ("0" if lead else "1")
        elif not continues:
            current = _moved(current, 1) or current
        bars.append((start, stop, current, meter, lead))
    return bars


def place_in_bars(
    onsets: Sequence[Time], timeline: Timeline, end: Time
) -> tuple[list[Time | None], list[str | None], list[str | None]]:
    """Each onset's position in the notional full bar, its metre and its printed bar number."""
    numbers: list[str | None] = []
    runs: list[tuple[int, Time, str | None]] = []  # of bars in one metre that are in step: first note, downbeat
    downbeat: Time = 0
    current: str | None = ""
    full: Time = 0
    done = 0
    for start, stop, number, meter, lead in bars_of(timeline, end):
        if meter != current or (full and (start - lead - downbeat) % full):
            downbeat, current, full = start - lead, meter, bar_ticks(meter)
            runs.append((done, downbeat, meter))
        first, done = done, bisect_left(onsets, stop, done)
        numbers += [number] * (done - first)

    positions: list[Time | None] = []
    meters: list[str | None] = []
    for (first, downbeat, meter), (last, _, _) in pairwise([*runs, (done, 0, None)]):
        full = bar_ticks(meter)
        positions += [(onset - downbeat) % full for onset in onsets[first:last]] if full else [None] * (last - first)
        meters += [meter] * (last - first)
    return positions, meters, numbers
