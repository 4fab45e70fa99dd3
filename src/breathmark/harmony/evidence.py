"""A score's cadences as evidence on the notes of a line through it."""

from dataclasses import replace

import numpy as np

from breathmark.harmony.analysis import Curves
from breathmark.music.heads import score_times
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array

_WORTH_A_TYPE = 0.2


def _percent(notes: Array, chances: Array, count: int) -> Array:
    inside = notes >= 0
    return np.rint(100 * np.minimum(np.bincount(notes[inside], chances[inside], count), 1)).astype(int)


def with_cadences(melody: Melody, curves: Curves) -> Melody:
    """A note gets what arrives before the next one starts, and what opens after its own start, up to the next."""
    onsets = score_times(melody)[:-1]
    sounding, before = (np.searchsorted(onsets, curves.ticks, side) - 1 for side in ("right", "left"))
    types = np.zeros(len(melody), int)
    likely = np.flatnonzero((curves.cadence >= _WORTH_A_TYPE) & (sounding >= 0))
    for index in likely[np.argsort(curves.cadence[likely])]:
        types[sounding[index]] = curves.type[index]
    evidence = {
        "cadence": _percent(sounding, curves.cadence, len(melody)),
        "cadence_type": types,
        "arrival": _percent(sounding, curves.arrival, len(melody)),
        "opening": _percent(before, curves.start, len(melody)),
    }
    return replace(melody, evidence={**melody.evidence, **{name: tuple(v.tolist()) for name, v in evidence.items()}})
