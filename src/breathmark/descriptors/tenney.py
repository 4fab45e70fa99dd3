"""Tenney and Polansky's (1980) clangs and segments, in the form of the MIDI Toolbox."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays


@dataclass(frozen=True)
class TenneyParameters:
    time_weight: float = 2.0  # for a quarter note
    pitch_weight: float = 1.0  # for a semitone


class Level(NamedTuple):
    """For each note: whether a new unit starts with it, and its distance from the unit before (0 inside a unit)."""

    starts: Flags
    distance: Floats


def _peaks(distance: Floats, melody: Integers) -> Flags:
    """Units further from the one before than their neighbours are. A melody's first and last steps cannot be."""
    distance = np.where(np.diff(melody, prepend=-1) != 0, np.nan, distance.round(9))
    return (distance > np.roll(distance, 1)) & (distance > np.roll(distance, -1))


def clangs_and_segments(notes: NoteArrays, parameters: TenneyParameters | None = None) -> tuple[Level, Level]:
    p = parameters or TenneyParameters()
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
