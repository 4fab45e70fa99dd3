"""A score's cadences as evidence on the notes of a line through it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from breathmark.music.heads import score_times
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array

_WORTH_A_TYPE = 0.2  # the default model learned from types at this chance


class Curves(NamedTuple):
    """A value for each time at which a note is struck."""

    ticks: Array  # the times, with `breathmark.music.score.QUARTER` to a quarter note
    cadence: Array  # calibrated, and gathered on the likeliest onset of each cadence
    type: Array  # the likeliest there, from 1 in the order of `CADENCE_TYPES`; 0 where `cadence` is 0
    arrival: Array  # that a phrase reaches its goal here
    start: Array  # that a phrase starts here
    key: Array  # the tonic's pitch class, and 12 more if minor
    listed: Array  # the indices of the cadences that are given as such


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
    listed, heard = np.zeros(len(melody), int), curves.listed[sounding[curves.listed] >= 0]
    listed[sounding[heard]] = curves.type[heard]
    evidence = {
        "cadence_listed": listed,
        "key": curves.key[np.maximum(np.searchsorted(curves.ticks, onsets, "right") - 1, 0)],
        "cadence": _percent(sounding, curves.cadence, len(melody)),
        "cadence_type": types,
        "arrival": _percent(sounding, curves.arrival, len(melody)),
        "opening": _percent(before, curves.start, len(melody)),
    }
    return replace(melody, evidence={**melody.evidence, **{name: tuple(v.tolist()) for name, v in evidence.items()}})
