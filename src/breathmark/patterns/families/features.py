"""What the network is told of each note. None of it changes with the key, the note values or the phrase marks."""

from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Floats, Integers, Runs, ranges
from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps
from breathmark.patterns.compare.table import BAR, DOUBLE, Stretches

_WIDEST = 9  # semitones that have a column of their own
_PLACES = 12  # in a bar


class Notes(NamedTuple):
    """Melodies end to end, in a form that training can vary."""

    runs: Runs
    pitch: Integers
    length: Floats  # until the next note
    position: Integers  # as in `NoteTable`

    @classmethod
    def of(cls, melodies: Stretches) -> "Notes":
        table, rows = melodies.table, ranges(melodies.first, melodies.size)
        length = np.exp2(table.value[rows] / DOUBLE)
        return cls(Runs(melodies.size), table.pitch[rows].astype(int), length, table.position[rows].astype(int))


class Inputs(NamedTuple):
    features: Array
    plan: list[Steps]
    weight: Array  # of each note, by its length


def _one_of(values: Integers, count: int) -> Array:
    return np.eye(count, dtype=np.float32)[values]


def _between(values: Array, low: float, high: float, count: int) -> Array:
    """Each value shared between the two nearest of so many even marks."""
    place = ((values.clip(low, high) - low) * (count - 1) / (high - low)).astype(np.float32)
    return (1 - np.abs(place[:, None] - np.arange(count, dtype=np.float32))).clip(0)


def _plan(notes: Notes) -> list[Steps]:
    """By notes, and then by the thirds and quarters of a bar. Without bars, two notes make a step."""
    runs, position = notes.runs, notes.position
    on_beat = np.where(position < 0, runs.index % 2 == 0, (position % (BAR // 4) == 0) | (position % (BAR // 3) == 0))
    beats = np.flatnonzero(on_beat | (runs.index == 0))
    return [Steps(np.arange(runs.count), runs.lengths), Steps(beats, np.bincount(runs.melody[beats]))]


def inputs_of(notes: Notes) -> Inputs:
    runs, pitch, length, position = notes
    melody, first = runs.melody, runs.index == 0

    def total(values: Floats) -> Array:
        return np.bincount(melody, values)[melody]

    value = np.log2(length)
    value -= total(value) / runs.spread(runs.lengths)
    weight = np.exp2(value.clip(-2, 1.5))
    share = weight / total(weight)
    height = pitch - total(share * pitch)
    interval = np.where(first, 0, pitch - np.roll(pitch, 1))
    # How much the melody has of each pitch class above the note's own stands in for its degree, with no key to guess.
    classes = 2 * np.sqrt(np.bincount(12 * melody + pitch % 12, share, 12 * len(runs.lengths))).astype(np.float32)
    step = BAR // _PLACES
    columns = [
        classes[12 * melody[:, None] + (pitch[:, None] + np.arange(12)) % 12],
        _one_of((pitch - runs.spread(pitch[runs.lasts])) % 12, 12),
        _between(height, -12, 12, 13),
        _one_of(np.where(first, -1, interval.clip(-_WIDEST, _WIDEST) + _WIDEST), 2 * _WIDEST + 2),
        _between(value, -2, 2, 7),
        _between(np.where(first, 0, value - np.roll(value, 1)), -2, 2, 5),
        _one_of(np.where(position < 0, -1, np.where(position % step, -2, position // step)), _PLACES + 2),
        _between(np.cumsum(share) - share - melody, 0, 1, 9),
        np.column_stack([height / 6, interval.clip(-12, 12) / 4, position % (BAR // 8) == 0, runs.remaining == 0]),
    ]
    return Inputs(np.concatenate(columns, axis=1, dtype=np.float32), _plan(notes), weight.astype(np.float32))
