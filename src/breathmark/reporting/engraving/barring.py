"""The bars that staves show, from their first note's to their last's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from breathmark.music.bars import bar_ticks, bars_of
from breathmark.music.score import QUARTER, Time, Timeline
from breathmark.reporting.engraving.rhythm import UnwritableError
from breathmark.reporting.engraving.staves import Staves

MOST_BARS = 20_000
_MOST_QUARTERS = 40_000
_LONG_BAR = 32  # onsets


class Bar(NamedTuple):
    """A stretch between barlines, in the score's ticks."""

    start: Time
    end: Time
    origin: Time  # the notional barline: before the start in a pickup, or in the second half of a split bar
    meter: str | None
    runs_on: bool = False  # no barline ends it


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


def _unseen_barlines(start: Time, end: Time, onsets: Sequence[Time], phrase_starts: Sequence[Time]) -> list[Time]:
    """A long bar is cut, though never in a tuplet: a line may break there, and Verovio's time grows with its square."""
    cuts, since = [], 0
    for onset in onsets[bisect_left(onsets, start) : bisect_left(onsets, end)]:
        due = since >= 3 * _LONG_BAR or (since >= _LONG_BAR and onset in phrase_starts)
        if due and (onset - start) % (QUARTER // 16) == 0:
            cuts.append(onset)
            since = 0
        since += 1
    return cuts


def staff_bars(music: Staves) -> list[Bar]:
    """A repeat sign or an ending splits a bar."""
    voices = [voice.chords for staff in music.staves for voice in staff.voices]
    onsets = sorted({chord.onset for chords in voices for chord in chords})
    last = max(chords[-1].end for chords in voices)
    if last - onsets[0] > _MOST_QUARTERS * QUARTER:
        raise UnwritableError("it is too long to engrave")
    written = list(_full_bars(music.timeline, onsets[0], last))
    if len(written) > MOST_BARS:
        raise UnwritableError("it has too many bars")
    if (written[-1][1] - last) % (QUARTER // 8):  # a played piece stops wherever its last key is let go
        written[-1] = written[-1][0], last, *written[-1][2:]
    signs = sorted({time for time, _, _ in music.timeline.signs})
    bars = []
    for start, end, origin, meter in written:
        inside = signs[bisect_right(signs, start) : bisect_left(signs, end)]
        unseen = _unseen_barlines(start, end, onsets, music.phrase_starts)
        edges = pairwise(sorted({start, *inside, *unseen, end}))
        bars += [Bar(first, stop, origin, meter, stop in unseen and stop not in inside) for first, stop in edges]
    return bars
