"""The one alignment: which notes of two passages correspond, and how well.

It is a weighted Needleman-Wunsch alignment with a cost for opening a gap. Many pairs are aligned at once,
so arrays are indexed by source note, target note and pair, in that order.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Integers
from breathmark.patterns.compare.table import DOUBLE, UNKNOWN, Stretches

Floats = NDArray[np.float32]
STEP = 12 / 7  # semitones
_CELLS_AT_ONCE = 400_000
_STEP_COST = 2500  # cells that take as long as the calls for one row; a group that small is padded into the next
_LAST_NOTE_WEIGHT, _LENGTH_WEIGHT = 0.5, 0.35
_RUNS = 65 * np.arange(31, 34, dtype=np.int16)[:, None, None]  # as `_figures` numbers them
_IMPOSSIBLE = np.float32(-1e4)


class Cost(NamedTuple):
    """What a difference between two notes takes from a perfect match of 1."""

    most: float = 0
    reached_at: float = 1  # it grows evenly up to this difference


class Scoring(NamedTuple):
    """The costs are in the units of `NoteTable`."""

    pitch: Cost = Cost()
    interval: Cost = Cost()  # from the note before, in semitones
    value: Cost = Cost()
    pace: Cost = Cost()  # a note's value against the one before, which is the same at any speed
    position: Cost = Cost()
    place: Cost = Cost()
    run: float = 0  # added when the notes before correspond too
    skip: float = 0  # for each target note left out inside the match
    jump: float = 0  # for going on anywhere in the target, as where parts change places; 0 forbids it
    opening: float = 0  # the first notes count this much more, and the last this much less
    first_value: float = 1  # the weight of the source's first note value
    as_theme: bool = False  # the source's long notes count most, and its last note least


class Readings(NamedTuple):
    """For each pair, how the source is transformed before it is aligned. One value may stand for all."""

    within_key: Any = False
    inverted: Any = False
    backwards: Any = False
    shift: Any = 0  # steps or semitones, added after any inversion about 0
    stretch: Any = 0  # added to the note values

    @property
    def devices(self) -> Any:
        """How many are at work; the more of them, the likelier a match by chance."""
        return sum((self.shift != 0, self.inverted, self.backwards, self.stretch != 0))

    def pick(self, which: Any) -> "Readings":
        return Readings(*(part[which] if np.ndim(part) else part for part in self))


def _laid(stretches: Stretches, readings: Readings) -> tuple[Integers, NDArray[np.bool_], NDArray[np.int16]]:
    """Each passage's rows in its table, padded with its last; which of them are padding; and their heights."""
    table, first, size = stretches
    count = np.arange(size.max())[:, None]
    offset = np.minimum(count, size - 1)
    rows = first + (offset if readings.backwards is False else np.where(readings.backwards, size - 1 - offset, offset))
    heights = np.where(readings.within_key, table.step.take(rows), table.pitch.take(rows)).astype(np.int16)
    return (
        rows,
        count >= size,
        heights if readings.inverted is False else np.where(readings.inverted, -heights, heights),
    )


def _cost(source: NDArray[Any], target: NDArray[Any], cost: Cost) -> Floats:
    slope = np.float32(cost.most / cost.reached_at)
    difference = (source.astype(np.float32) * slope)[:, None] - target.astype(np.float32) * slope
    return np.minimum(np.abs(difference, out=difference), np.float32(cost.most), out=difference)


def _note_scores(sources: Stretches, targets: Stretches, readings: Readings, scoring: Scoring) -> Floats:
    rows, spare_rows, source_heights = _laid(sources, readings)
    columns, spare_columns, target_heights = _laid(targets, Readings(readings.within_key))
    unit = np.where(readings.within_key, STEP, 1)
    before, after = (source_heights + readings.shift) * unit, target_heights * unit
    scores = np.where(spare_rows, _IMPOSSIBLE, np.float32(1))[:, None] + spare_columns * _IMPOSSIBLE
    if scoring.pitch.most:
        scores -= _cost(before, after, scoring.pitch)
    if scoring.interval.most:
        leading = np.diff(after, axis=0, prepend=np.inf)
        scores[1:] -= _cost(np.diff(before, axis=0), leading, scoring.interval)
    values = sources.table.value[rows].astype(np.float32) + readings.stretch, targets.table.value[columns]
    if scoring.value.most:
        cost = _cost(*values, scoring.value)
        cost[sources.size - 1, :, np.arange(len(sources.size))] = 0  # it depends on what follows
        cost[0] *= scoring.first_value
        scores -= cost
    if scoring.pace.most and len(rows) > 1:
        paces = np.diff(values[0], axis=0), np.diff(values[1].astype(np.float32), axis=0, prepend=np.inf)
        cost = _cost(*paces, scoring.pace)
        cost[sources.size - 2, :, np.arange(len(sources.size))] = 0
        scores[1:] -= cost
    if scoring.position.most:
        positions = sources.table.position[rows], targets.table.position[columns]
        # Without comparable bars, the note values stand for the rhythm.
        metred = (positions[0][0] != UNKNOWN) & (positions[1][0] != UNKNOWN)
        metred &= np.logical_not(readings.backwards) & (readings.stretch == 0)
        scores -= _cost(
            np.where(metred, positions[0], values[0]), np.where(metred, positions[1], values[1]), scoring.position
        )
    if scoring.place.most:
        places = sources.table.place[rows], targets.table.place[columns]
        phrased = (places[0][0] != UNKNOWN) & (places[1][0] != UNKNOWN)
        scores -= _cost(places[0] * phrased, places[1] * phrased, scoring.place)
    if scoring.opening:
        for side, axis in ((sources, 1), (targets, 0)):
            progress = np.minimum(np.arange(side.size.max())[:, None] + 0.5, side.size) / side.size
            scores *= np.expand_dims(np.sqrt(1 + scoring.opening * (1 - 2 * progress), dtype=np.float32), axis)
    if scoring.as_theme:
        scores *= _theme_weights(values[0], sources.size)[:, None]
    return scores


def _theme_weights(values: Floats, sizes: Integers) -> Floats:
    """For each source note; they add up to the number of notes."""
    row = np.arange(len(values))[:, None]
    inner = row < sizes - 1
    weights = np.exp2(_LENGTH_WEIGHT * values / DOUBLE)
    weights *= (sizes - _LAST_NOTE_WEIGHT) / (weights * inner).sum(axis=0)
    return np.where(inner, weights, _LAST_NOTE_WEIGHT).astype(np.float32)


def _running_best(totals: Floats) -> Floats:
    """As ``np.maximum.accumulate``, which takes one number at a time. Doubling the reach takes whole rows."""
    if totals.size < _STEP_COST:
        return np.maximum.accumulate(totals, axis=0)
    reach = 1
    while reach < len(totals):
        totals, before = totals.copy(), totals
        np.maximum(before[reach:], before[:-reach], out=totals[reach:])
        reach *= 2
    return totals


class Alignments:
    """The best alignments of some pairs of passages. The target's notes before and after the match are free."""

    def __init__(self, sources: Stretches, targets: Stretches, readings: Readings, scoring: Scoring) -> None:
        self.scoring = scoring
        # matched[i, j] is the best total of an alignment that ends by matching notes i and j.
        self.matched = matched = _note_scores(sources, targets, readings, scoring)
        self.in_run = np.zeros(matched.shape, bool)
        self._ramp = ramp = np.arange(matched.shape[1], dtype=np.float32)[:, None] * np.float32(scoring.skip)
        best = np.zeros_like(matched[0])
        leap = np.zeros_like(best[0])
        for row in range(1, len(matched)):
            if scoring.skip:
                np.maximum(best, _running_best(matched[row - 1] + ramp) - ramp, out=best)
            else:
                np.maximum(best, _running_best(matched[row - 1]), out=best)
            if scoring.jump:
                np.maximum(leap, matched[row - 1].max(axis=0) - np.float32(scoring.jump), out=leap)
                np.maximum(best, leap, out=best)
                matched[row, 0] += leap
            run = matched[row - 1, :-1] + np.float32(scoring.run)
            np.greater_equal(run, best[:-1], out=self.in_run[row, 1:])
            matched[row, 1:] += np.maximum(run, best[:-1], out=run)
        self.by_end = matched.max(axis=0)  # for each target note, the best total that ends on it
        self.totals = np.maximum(self.by_end.max(axis=0), 0)

    def note_pairs(self, pair: int, end: int | None = None) -> list[tuple[int, int]]:
        """The corresponding notes, counted in the order in which they were read. ``end`` is the target's last."""
        matched, in_run = self.matched[:, :, pair], self.in_run[:, :, pair]
        column = int(self.by_end[:, pair].argmax()) if end is None else end
        row = int(matched[:, column].argmax())
        pairs = [(row, column)]
        while row and (column or self.scoring.jump):
            if in_run[row, column]:
                row, column = row - 1, column - 1
            else:
                earlier = matched[:row, :column] + self._ramp[:column, 0] - self._ramp[column - 1, 0]
                if self.scoring.jump:
                    leaps = matched[:row] - np.float32(self.scoring.jump)
                    np.maximum(leaps[:, :column], earlier, out=leaps[:, :column])
                    earlier = leaps
                row, column = divmod(int(earlier.argmax()), earlier.shape[1])
                if earlier[row, column] <= 0:
                    break
            pairs.append((row, column))
        return pairs[::-1]


def perfect_total(notes: Any, scoring: Scoring) -> Any:
    """What a passage of so many notes scores against itself."""
    return notes + (notes - 1) * scoring.run


def _like_sized(sources: Stretches, targets: Stretches) -> Iterator[Integers]:
    """The pairs in groups that need little padding and fit the processor's cache."""
    rows, columns = (np.ceil(2 * np.log2(np.maximum(side.size, 8))) for side in (sources, targets))
    order = np.lexsort((targets.size, rows))
    rows, widths, start = rows[order], targets.size[order], 0
    stops = (np.flatnonzero(np.diff(100 * rows + columns[order], append=-1)) + 1).tolist()
    for stop, further in zip(stops, [*stops[1:], 0]):
        if (
            further
            and rows[stop] == rows[start]
            and (stop - start) * (widths[further - 1] - widths[start]) < _STEP_COST
        ):
            continue
        group, start = order[start:stop], stop
        count = max(_CELLS_AT_ONCE // int(sources.size[group].max() * widths[stop - 1]), 1)
        yield from (group[first : first + count] for first in range(0, len(group), count))


def align(
    sources: Stretches, targets: Stretches, readings: Readings, scoring: Scoring
) -> Iterator[tuple[Integers, Alignments]]:
    """Align each source with its target. Yields the numbers of some pairs with their alignments."""
    for pairs in _like_sized(sources, targets):
        yield pairs, Alignments(sources.pick(pairs), targets.pick(pairs), readings.pick(pairs), scoring)


def _figures(heights: NDArray[np.int16], spare: NDArray[np.bool_], filler: int) -> NDArray[np.int16]:
    """A number for the two intervals that follow each note."""
    intervals = np.minimum(np.maximum(heights[1:] - heights[:-1], -31), 31) + 32
    return np.where(spare[2:], filler, 64 * intervals[:-1] + intervals[1:])


def likely_shifts(
    sources: Stretches, targets: Stretches, readings: Readings, count: int = 1
) -> tuple[Integers, Integers]:
    """The transpositions under which most three-note figures recur, best first, and how many do."""
    shifts = np.zeros((count, len(sources.size)), np.intp)
    votes = np.zeros_like(shifts)
    for pairs in _like_sized(sources, targets):
        reading = readings.pick(pairs)
        _, spare_rows, before = _laid(sources.pick(pairs), reading)
        _, spare_columns, after = _laid(targets.pick(pairs), Readings(reading.within_key))
        figures = _figures(before, spare_rows, -1)
        if (turned := np.logical_or(reading.inverted, reading.backwards)).any():
            # Turned in any way, a scale is still a scale, so it is no evidence of the turning.
            figures[(figures == _RUNS).any(axis=0) & turned] = -1
        same = figures[:, None] == _figures(after, spare_columns, -2)
        row, column, pair = np.unravel_index(np.flatnonzero(same), same.shape) if same.size else ((), (), ())
        if not len(pair):
            continue
        shift = after[column, pair].astype(np.intp) - before[row, pair]
        lowest, width = shift.min(), np.ptp(shift) + 1
        # A source figure votes once for a shift, however often the target has it.
        voted = np.zeros((len(before), len(pairs), width), bool)
        voted[row, pair, shift - lowest] = True
        tally = voted.sum(axis=0, dtype=np.int32)
        for rank in range(count):
            best = tally.argmax(axis=1)
            shifts[rank, pairs], votes[rank, pairs] = best + lowest, tally[np.arange(len(pairs)), best]
            tally[np.arange(len(pairs)), best] = 0
    return shifts, votes
