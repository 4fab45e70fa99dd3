"""Grouper (Temperley 2001), with its metrical grid taken from the notated metre."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, NoteArrays
from breathmark.music.meter import parse_meter
from breathmark.networks.paths import best_pieces


@dataclass(frozen=True)
class GrouperParameters:
    ideal_length: float = 10.0  # notes
    longest: int = 19
    gap_weight: float = 500.0
    length_weight: float = 600.0
    half_cycle_penalty: float = 150.0
    mismatch_penalty: float = 300.0
    cycle_bars: int = 2


class Grouping(NamedTuple):
    """Each array has a value for the cut after each note."""

    ends: Flags
    gap: Floats
    parallel: Flags  # the phrase that ends here starts at the same place in the cycle as the next


def _gap_scores(notes: NoteArrays, weight: float) -> Floats:
    """A rest counts twice, and the mean inter-onset interval so far is the unit."""
    mean = (notes.onset_ticks + notes.gap_ticks) / (notes.index + 1)
    return np.where(notes.remaining > 0, weight * (2 * notes.gap_ticks - notes.duration_ticks) / mean, 0)


def _cycles(notes: NoteArrays, bars: int) -> Floats:
    """Each melody's cycle in ticks, from its opening time signature; NaN with none."""
    opening = ((next(filter(None, m.meter), None), m.ticks_per_quarter) for m in notes.melodies)
    return np.array([bars * quarter * float(parse_meter(meter).bar) if meter else np.nan for meter, quarter in opening])


def group(notes: NoteArrays, parameters: GrouperParameters | None = None, known: Flags | None = None) -> Grouping:
    """The best phrases of each melody. None runs across a ``known`` boundary."""
    p = parameters or GrouperParameters()
    gap = _gap_scores(notes, p.gap_weight)
    gap_before = np.roll(gap, 1)
    cycle = notes.spread(_cycles(notes, p.cycle_bars))
    free = np.isnan(cycle)
    cycle[free] = 1
    start_phase = np.where(free, 0, notes.onset_ticks % cycle)
    end_phase = np.where(free, 0, (notes.onset_ticks + notes.gap_ticks) % cycle)
    opens = notes.index == 0 if known is None else (notes.index == 0) | np.roll(known, 1)
    rows = np.arange(notes.count)
    room = rows - np.maximum.accumulate(np.where(opens, rows, 0)) + 1

    merit = np.empty((notes.count, min(p.longest, room.max())))
    for length in range(1, merit.shape[1] + 1):
        apart = np.abs(end_phase - np.roll(start_phase, length - 1))
        penalty = np.where(apart == 0, 0, np.where(2 * apart == cycle, p.half_cycle_penalty, p.mismatch_penalty))
        penalty = penalty + p.length_weight * abs(np.log2(length / p.ideal_length))
        score = np.sqrt(length) * ((np.roll(gap_before, length - 1) + gap) / 2 - penalty)
        merit[:, length - 1] = np.where(length <= room, score, -np.inf)

    ends = best_pieces(merit, notes.lengths)
    first = np.maximum.accumulate(np.where(np.roll(ends, 1), rows, 0))
    return Grouping(ends, gap, ~free & (start_phase[first] == end_phase))
