"""Melodies as vectors, and how alike they are.

A network gives each note a vector that says what it does in its tune. Two tunes are alike as far as each note finds
a like one anywhere in the other, so repeats and the order of parts do not count. A further vector for each whole
tune chooses the pairs that are worth comparing.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Floats, Integers, Runs, ranges
from breathmark.networks.logistic import sigmoid
from breathmark.networks.recurrence import Array, normalised
from breathmark.networks.shipped import shipped_file
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network
from breathmark.patterns.compare.table import Stretches
from breathmark.patterns.families.features import Notes, inputs_of

KIND = "families"
NOTE_SIZE = 32  # numbers in a note's vector
UNIT = 127  # the length of that vector, whose numbers are kept as bytes
_NOTES_AT_ONCE = 8000
_CELLS_AT_ONCE = 2_000_000


class Model(NamedTuple):
    network: Network
    fitted: Mapping[str, Any]  # the few numbers that turn likeness into answers


@cache
def load() -> Model:
    stored = unpack(shipped_file(f"{KIND}.npz").read_bytes())
    return Model(Network(stored.arrays), stored.header)


class Heard(NamedTuple):
    sizes: Integers
    notes: NDArray[np.int8]
    weights: Array  # of the notes; each melody's add up to 1
    wholes: Array

    @property
    def first(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    @classmethod
    def joined(cls, parts: Sequence["Heard"]) -> "Heard":
        return cls(*map(np.concatenate, zip(*parts)))


def _unit(vectors: Array) -> Array:
    return normalised(vectors) / np.float32(np.sqrt(vectors.shape[1]))


def _heard(notes: Notes, network: Network) -> Heard:
    runs, (features, plan, weights) = notes.runs, inputs_of(notes)
    outputs = network(features, plan)
    weights *= sigmoid(outputs[:, NOTE_SIZE]) + 1e-6
    weights /= runs.spread(np.add.reduceat(weights, runs.starts))
    traits = np.add.reduceat(np.square(outputs[:, NOTE_SIZE + 1 :].clip(0)) * weights[:, None], runs.starts)
    wholes = _unit(network.linear("whole", np.sqrt(traits + 1e-4)))
    return Heard(runs.lengths, np.rint(UNIT * _unit(outputs[:, :NOTE_SIZE])).astype(np.int8), weights, wholes)


def _portions(costs: Integers, most: int) -> list[Integers]:
    """The indices of the costs, in runs that cost about so much."""
    if costs.sum() <= most:
        return [np.arange(len(costs))]
    return np.split(np.arange(len(costs)), np.flatnonzero(np.diff(np.cumsum(costs) // most)) + 1)


def hear(melodies: Stretches, model: Model) -> Heard:
    portions = _portions(melodies.size, _NOTES_AT_ONCE)
    return Heard.joined([_heard(Notes.of(melodies.pick(portion)), model.network) for portion in portions])


def shortlist(some: Heard, others: Heard, count: int, which: Integers | None = None) -> tuple[Integers, Integers]:
    """Pairs of each melody, or of those ``which`` are named, with so many of the ``others``, and never with itself."""
    which = np.arange(len(some.sizes)) if which is None else which
    count = min(count, len(others.sizes) - (some is others))
    found = np.zeros((len(which), count), int)
    for rows in _portions(np.full(len(found), len(others.sizes)), _CELLS_AT_ONCE) if count else ():
        unlikeness = -(some.wholes[which[rows]] @ others.wholes.T)
        if some is others:
            unlikeness[np.arange(len(rows)), which[rows]] = np.inf
        found[rows] = np.sort(np.argpartition(unlikeness, count - 1, axis=1)[:, :count], axis=1)
    return np.repeat(which, count), found.ravel()


def echoes(some: Heard, others: Heard, ones: Integers, twos: Integers) -> Floats:
    """For each pair, how much of the first is found in the second, and of the second in the first, from 0 to 1.

    Pairs with the same first melody should stand together.
    """
    found, firsts, other_firsts = np.zeros((2, len(ones))), some.first, others.first
    for pairs in np.split(np.arange(len(ones)), np.flatnonzero(np.diff(ones)) + 1) if len(ones) else ():
        own = slice(firsts[ones[pairs[0]]], firsts[ones[pairs[0]]] + some.sizes[ones[pairs[0]]])
        notes = some.notes[own].astype(np.float32)
        for portion in _portions(others.sizes[twos[pairs]] * len(notes), _CELLS_AT_ONCE):
            runs = Runs(others.sizes[twos[pairs[portion]]])
            rows = ranges(other_firsts[twos[pairs[portion]]], runs.lengths)
            likeness = notes @ others.notes[rows].astype(np.float32).T
            forth = some.weights[own] @ np.maximum.reduceat(likeness, runs.starts, axis=1)
            found[:, pairs[portion]] = forth, np.add.reduceat(likeness.max(axis=0) * others.weights[rows], runs.starts)
    return found / UNIT**2
