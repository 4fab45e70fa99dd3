"""Simulated playing, for training on and scoring with MIDI that was played without a click."""

import numpy as np

from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array


def performed_timing(notes: Notes, random: np.random.Generator) -> tuple[Array, Array]:
    """Gaps and durations in seconds as a player without a click would give them.

    The tempo is anything from 60 to 160 and wanders by 3.5%, onsets are off by about 12 ms, and each note is
    held for 75 to 98% of its length.
    """
    count, melodies = len(notes.gap), len(notes.lengths)
    period = notes.spread(random.uniform(12, 60, melodies))
    phase = notes.spread(random.uniform(0, 2 * np.pi, melodies))
    drift = 1 + 0.035 * np.sqrt(2) * np.sin(2 * np.pi * notes.index / period + phase)
    quarter = notes.spread(60 / random.uniform(60, 160, melodies)) * drift
    error = random.normal(0, 0.012, count)
    gap = np.maximum(notes.gap * quarter + notes.following(error, 0) - error, 0.02)
    return gap, np.minimum(notes.duration * quarter * random.uniform(0.75, 0.98, count), gap)
