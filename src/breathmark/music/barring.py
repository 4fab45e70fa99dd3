"""Bars for music whose file draws none, or whose user overrules them."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from breathmark.music.score import Time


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
