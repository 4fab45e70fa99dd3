"""Schellenberg's (1997) two factors of Narmour's implication-realisation model. Both need two notes before."""

import numpy as np

from breathmark.music.arrays import Floats, NoteArrays


def pitch_proximity(notes: NoteArrays) -> Floats:
    size = np.abs(notes.interval)
    return np.where((notes.index > 1) & (size < 12), size, np.nan)


def pitch_reversal(notes: NoteArrays) -> Floats:
    implied, realised = notes.shifted(notes.interval, -1), notes.interval
    size, turn = np.abs(implied), implied * realised
    direction = np.where(size < 6, 0, np.where(turn <= 0, 1, -1))
    returning = 1.5 * ((turn < 0) & (np.abs(implied + realised) <= 2))
    return np.where((size != 6) & (size < 12) & (np.abs(realised) <= 12), direction + returning, np.nan)
