"""The barlines and metres of an EsAC melody. A line break may hide a barline, which only the lengths reveal."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from breathmark.formats.esac.code import Event, KeyField
from breathmark.music.bars import bar_ticks
from breathmark.music.score import Time

_LINES_IN_A_BAR = 8  # bounds the search; a longer bar is still found, as an irregular one


def _hidden_barlines(edges: Sequence[Time], lengths: set[Time], end: Time) -> Iterator[Time]:
    """Of the line breaks between two written barlines, the fewest that leave the least time in irregular bars."""

    def irregular(start: Time, stop: Time) -> Time:
        short_at_an_end = (start == 0 or stop == end) and stop - start < min(lengths)
        return 0 if stop - start in lengths or short_at_an_end else stop - start

    best: list[tuple[Time, int, int]] = [(0, 0, 0)]  # irregular time, bars, and the edge before
    for last in range(1, len(edges)):
        firsts = {0, *range(max(last - _LINES_IN_A_BAR, 0), last)}
        best.append(min((best[i][0] + irregular(edges[i], edges[last]), best[i][1] + 1, i) for i in firsts))
    edge = best[-1][2]
    while edge:
        yield edges[edge]
        edge = best[edge][2]


def find_barlines(events: Sequence[Event], key: KeyField) -> list[Time]:
    """The time of every barline between the first note and the last."""
    lengths = set(map(bar_ticks, key.meters))
    end = events[-1].time + events[-1].length
    candidates = [(event.time, event.barline) for event in events[1:] if event.barline is not False]
    barlines: list[Time] = []
    edges: list[Time] = [0]
    for time, written in [*candidates, (end, True)]:
        edges.append(time)
        if written:
            if lengths and len(edges) > 2:
                barlines += _hidden_barlines(edges, lengths, end)
            barlines.append(time)
            edges = [time]
    return sorted(barlines)[:-1]


def find_meters(barlines: Sequence[Time], end: Time, key: KeyField) -> list[tuple[Time, str | None]]:
    """Each bar takes the first listed metre that it fills.

    One that fills none keeps the metre before it, as does a short last bar. A pickup takes the metre after it.
    """
    if not key.meters:
        return []
    by_length = {bar_ticks(meter): meter for meter in reversed(key.meters)}
    bars = list(pairwise([0, *barlines, end]))
    filled = (by_length[stop - start] for start, stop in bars if stop - start in by_length)
    meter = None if key.free else next(filled, key.meters[0])
    meters = []
    for start, stop in bars:
        if stop != end or stop - start >= bar_ticks(meter):
            meter = by_length.get(stop - start, None if key.free else meter)
        meters.append((start, meter))
    return meters
