"""Bars for music whose file draws none, or whose user overrules them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.music.bars import bar_ticks, bars_of, place_in_bars
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score, Time, Timeline, common_unit, ticks


class Stretch(NamedTuple):
    """A run of equal bars."""

    start: Time
    bar: Time  # the length of each; 0 with no metre
    meter: str | None
    number: int  # of the first


def barlines_of(stretches: Sequence[Stretch], onsets: Sequence[Time]) -> list[tuple[Time, str | None]]:
    """Only the bars that hold one of these sorted onsets get a barline, so that a long silence costs nothing."""
    barlines: dict[Time, str | None] = {}
    stops = [bisect_left(onsets, stretch.start) for stretch in stretches[1:]]
    for (start, bar, _, number), stop in zip(stretches, [*stops, len(onsets)]):
        barlines[start] = str(number)
        index = bisect_left(onsets, start)
        while bar and index < stop:
            count = (onsets[index] - start) // bar
            barlines[start + count * bar] = str(number + count)
            index = bisect_left(onsets, start + (count + 1) * bar, index)
    return list(barlines.items())


def regular_bars(runs: Sequence[tuple[Time, str | None]]) -> list[Stretch]:
    """Numbered bars from the first downbeat and the metre of each run. What comes before the first is an upbeat."""
    first, meter = runs[0]
    upbeat = first % bar_ticks(meter) if meter else first
    runs = [(upbeat, meter), *runs[1:]]
    stretches = [Stretch(0, upbeat, meter, 0)] if upbeat else []
    number = 1
    for (start, meter), (stop, _) in zip(runs, [*runs[1:], runs[-1]]):
        bar = bar_ticks(meter)
        stretches.append(Stretch(start, bar, meter, number))
        number -= (start - stop) // bar if bar else -1
    return stretches


def with_bars(timeline: Timeline, stretches: Sequence[Stretch], onsets: Sequence[Time]) -> Timeline:
    meters = [(stretch.start, stretch.meter) for stretch in stretches]
    return replace(timeline, barlines=barlines_of(stretches, onsets), meters=meters, upbeats=[], faint=[])


def _overruling(
    bars: Sequence[tuple[Time, str | None]], first: Time, meter: str | None, pickup: Fraction | None
) -> list[Stretch] | None:
    """From the downbeat and metre of each of the file's bars, and the first note's time. None if only names change."""
    start, stated = bars[max(bisect_right([start for start, _ in bars], first) - 1, 0)]
    if not (opening := meter or stated):
        raise ReadError("there is no metre to count the pickup in; give --meter too")
    if pickup is None:
        if all(bar_ticks(each) == bar_ticks(opening) for _, each in bars):
            return None
        # An upbeat stays one.
        return regular_bars([(start + bar_ticks(stated) if stated and start < 0 else max(start, 0), opening)])
    downbeat = first + ticks(pickup)
    if (
        stated == opening
        and (downbeat - start) % bar_ticks(opening) == 0
        and all(each == (meter or each) for _, each in bars)
    ):
        return None
    changes = [now for before, now in pairwise(bars) if not meter and now[1] != before[1] and now[0] > downbeat]
    return regular_bars([(downbeat, opening), *changes])


def _overruled_timeline(
    timeline: Timeline, onsets: Sequence[Time], meter: str | None, pickup: Fraction | None
) -> Timeline:
    end = max(timeline.end, onsets[-1] + 1, *(time + 1 for time, _ in timeline.barlines[-1:]))
    bars = [(start - lead, stated) for start, _, _, stated, lead in bars_of(timeline, end)]
    if stretches := _overruling(bars, onsets[0], meter, pickup):
        return with_bars(timeline, stretches, onsets)
    return replace(timeline, meters=[(0, meter)]) if meter else timeline


def overruled_score(score: Score, meter: str | None, pickup: Fraction | None) -> Score:
    """With the user's metre, or pickup: the quarter notes from the first note to the next barline."""
    if not (onsets := sorted({note.onset for note in score.notes})):
        return score
    parts = [replace(part, timeline=_overruled_timeline(part.timeline, onsets, meter, pickup)) for part in score.parts]
    return replace(score, parts=parts)


def overruled_melody(melody: Melody, meter: str | None, pickup: Fraction | None) -> Melody:
    """Likewise for a melody that comes without its score."""
    unit = ticks(1, melody.ticks_per_quarter)
    onsets = [ticks(melody.start) + tick * unit for tick in melody.onset_ticks]
    places = zip(onsets, melody.position_ticks, melody.meter)
    bars = {onset - (position or 0) * unit if stated else 0: stated for onset, position, stated in places}
    if not (stretches := _overruling(sorted(bars.items()), onsets[0], meter, pickup)):
        return replace(melody, meter=(meter,) * len(melody)) if meter else melody
    timeline = with_bars(Timeline(), stretches, onsets)
    positions, meters, numbers = place_in_bars(onsets, timeline, max(onsets[-1], stretches[-1].start) + 1)
    finer = common_unit([unit, *filter(None, positions)], QUARTER)
    scale = unit // finer
    return replace(
        melody,
        onset_ticks=tuple(tick * scale for tick in melody.onset_ticks),
        duration_ticks=tuple(tick * scale for tick in melody.duration_ticks),
        position_ticks=tuple(None if position is None else position // finer for position in positions),
        ticks_per_quarter=melody.ticks_per_quarter * scale,
        final_rest_ticks=melody.final_rest_ticks * scale,
        signs=tuple(sign._replace(tick=sign.tick * scale) for sign in melody.signs),
        meter=tuple(meters),
        bar=tuple(numbers),
        meter_inferred=melody.meter_inferred and not (meter and pickup is not None),
    )
