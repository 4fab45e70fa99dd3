"""Tenney and Polansky: a unit ends where the distance to the next, in time and pitch, has a peak.

Their (1980) clangs and segments have the form that the MIDI Toolbox gives them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from breathmark.models.earlier import EarlierModel, Verdict, before
from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays


@dataclass(frozen=True)
class Parameters:
    time_weight: float = 2.0  # for a quarter note
    pitch_weight: float = 1.0  # for a semitone
    level: int = 2  # 1 for clangs, which are groups of notes; 2 for segments, which are groups of clangs


class Level(NamedTuple):
    """For each note: whether a new unit starts with it, and its distance from the unit before (0 inside a unit)."""

    starts: Flags
    distance: Floats


def _peaks(distance: Floats, melody: Integers) -> Flags:
    """Units further from the one before than their neighbours are. A melody's first and last steps cannot be."""
    distance = np.where(np.diff(melody, prepend=-1) != 0, np.nan, distance.round(9))
    return (distance > np.roll(distance, 1)) & (distance > np.roll(distance, -1))


def clangs_and_segments(notes: NoteArrays, p: Parameters) -> tuple[Level, Level]:
    step = np.nan_to_num(p.time_weight * notes.shifted(notes.ioi, -1) + p.pitch_weight * np.abs(notes.interval))
    clang_starts = _peaks(step, notes.melody)

    firsts = np.flatnonzero(clang_starts | (notes.index == 0))
    weight = np.maximum(notes.duration, 1e-9)
    mean_pitch = np.add.reduceat(weight * notes.pitch, firsts) / np.add.reduceat(weight, firsts)
    apart = p.pitch_weight * np.abs(np.diff(mean_pitch, prepend=0)) + np.diff(notes.onset[firsts], prepend=0)
    starts, distance = np.zeros(notes.count, bool), np.zeros(notes.count)
    distance[firsts] = apart + step[firsts]
    distance[notes.starts] = 0
    starts[firsts] = _peaks(distance[firsts], notes.melody[firsts])
    return Level(clang_starts, step), Level(starts, distance)


class Tenney(EarlierModel[Parameters]):
    kind = "tenney"
    carrier = "after"
    ranges: ClassVar = {"level": (1, 2)}

    def judge(self, notes: NoteArrays) -> Verdict:
        starts, distance = clangs_and_segments(notes, self.parameters)[self.parameters.level - 1]
        return Verdict(distance, before(distance), before(starts))

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        unit = "note" if self.parameters.level == 1 else "group of notes"
        return [
            f"the distance in time and pitch to the next {unit}, {verdict.evidence[end]:.1f}, "
            "is greater than those on either side"
            for end in ends
        ]


load = Tenney(Parameters()).restored
fit = Tenney(Parameters()).fitted
