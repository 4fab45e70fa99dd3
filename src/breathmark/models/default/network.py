"""The default network's forward pass in NumPy. `breathmark.training.network` is the same network in PyTorch.

Embedded features feed a residual stream, to which each layer adds a bidirectional LSTM. All but the first are preceded
by an exchange, in which each note reads the state of the notes linked to it, and the melody's mean. On the way, a sieve
keeps the few notes that may end phrases, and all that follows works on these candidates alone.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.models.default.crf import LONGEST, Candidates
from breathmark.models.default.features import Features
from breathmark.music.arrays import Runs
from breathmark.networks.logistic import sigmoid
from breathmark.networks.recurrence import Array, Layers, Packing, normalised

_BLOCK = 1024  # notes at a time, to stay in the processor's cache
_JOINT_ROWS = 256
_NEIGHBOURS = 3


class Sieve(NamedTuple):
    after: int  # how many layers read every note
    least: float  # the chance of a boundary from which a note is kept; 0 keeps all


class Outputs(NamedTuple):
    sieve: Array  # each note's chance of ending a phrase, at first sight
    candidates: Candidates
    lengths: Array  # candidate, output of the CRF
    offsets: Array  # level, candidate: added to its log odds, and growing from each level to the next finer


def sifted(notes: Runs, chance: Array, least: float, known: Collection[int] = ()) -> Candidates:
    """The notes with at least this chance, and the likeliest of each neighbourhood, so that any run can be divided."""
    before = after = chance
    peak = np.ones(notes.count, bool)
    for _ in range(_NEIGHBOURS):
        before, after = notes.preceding(before, 0), notes.following(after, 0)
        peak &= (chance > before) & (chance >= after)
    chosen = peak | (chance >= least)
    chosen[notes.lasts] = chosen[list(known)] = True
    return Candidates(notes, chosen)


class _Exchange:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        self.message = weights[f"{name}.message.weight"].T
        self.gates = weights[f"{name}.gates"]
        self.heard = weights[f"{name}.heard.weight"].T
        self.own = weights[f"{name}.own.weight"].T
        self.mean = weights[f"{name}.mean.weight"].T
        self.bias = weights[f"{name}.own.bias"]
        self.out = weights[f"{name}.out.weight"].T

    def add_to(
        self, stream: Array, seen: Array | None, candidates: Candidates, partners: Array, gate_rows: Array
    ) -> None:
        """``seen`` is the state of every note when the sieve saw it, if it has."""
        state = normalised(stream)
        messages = (state if seen is None else seen) @ self.message
        if seen is not None:
            messages[candidates.rows] = state @ self.message
        means = np.add.reduceat(state, candidates.starts) / candidates.lengths[:, None].astype(np.float32)
        context = means @ self.mean + self.bias
        for start in range(0, len(stream), _BLOCK):
            block = slice(start, start + _BLOCK)
            heard = messages.take(partners[block], axis=0)
            heard *= self.gates.take(gate_rows[block], axis=0)
            mixed = heard.reshape(len(heard), -1) @ self.heard
            mixed += state[block] @ self.own
            mixed += context.take(candidates.melody[block], axis=0)
            stream[block] += np.maximum(mixed, 0, out=mixed) @ self.out


class Network(Layers):
    def __init__(self, stored: Mapping[str, Array], fields: Sequence[str], sieve: Sieve) -> None:
        super().__init__(stored)
        self.fields, self.sieve, weights = fields, sieve, self.weights
        self.exchanges = [_Exchange(weights, f"exchanges.{layer}") for layer in range(len(self.recurrences) - 1)]
        # The first output is the note's score as a boundary, which every length shares.
        head, bias = weights["head.weight"], weights["head.bias"]
        shared = (np.arange(1, len(bias)) <= LONGEST + 1).astype(np.float32)
        weights["lengths.weight"] = head[1:] + shared[:, None] * head[0]
        weights["lengths.bias"] = bias[1:] + shared * bias[0]

    def _lookups(self, features: Features) -> Iterator[tuple[Array, Array]]:
        """Tables and each note's row in them. Small fields share one, and those that never vary cost nothing."""
        embedding = self.weights["embedding"]
        table, rows, offset = np.zeros_like(embedding[:1]), np.zeros(len(features.clock), np.intp), 0
        for name in self.fields:
            values, size = features.fields[name]
            low, high = int(values.min()), int(values.max())
            own = embedding[offset + low : offset + high + 1]
            offset += size
            if len(own) == 1:
                table = table + own
            elif len(table) == 1 or len(table) * len(own) <= min(_JOINT_ROWS, len(rows)):
                table, rows = (table[:, None] + own).reshape(-1, own.shape[1]), rows * len(own) + (values - low)
            else:
                yield table, rows
                table, rows = own, (values - low).astype(np.intp)
        yield table, rows

    def _embedded(self, features: Features) -> Array:
        lookups = list(self._lookups(features))
        stream = np.zeros((len(features.clock), self.weights["embedding"].shape[1]), np.float32)
        for start in range(0, len(stream), _BLOCK // 2):
            block = slice(start, start + _BLOCK // 2)
            for table, rows in lookups:
                stream[block] += table.take(rows[block], axis=0)
        return stream

    def __call__(self, notes: Runs, features: Features, known: Collection[int] = ()) -> Outputs:
        stream, seen = self._embedded(features), None
        candidates, packing = Candidates(notes, np.ones(notes.count, bool)), Packing(notes.lengths)
        self.recurrences[0].add_to(stream, packing)
        for layer in range(1, len(self.recurrences) + 1):
            if layer == self.sieve.after:
                seen = normalised(stream)
                sieve = sigmoid(self.linear("sieve", seen)[:, 0].astype(np.float64))
                candidates = sifted(notes, sieve, self.sieve.least, known)
                stream, packing = stream[candidates.rows], Packing(candidates.lengths)
            if layer < len(self.recurrences):
                self.exchanges[layer - 1].add_to(stream, seen, candidates, *features.links_of(candidates.rows))
                self.recurrences[layer].add_to(stream, packing)
        state = normalised(stream)
        offsets = self.linear("steps", state).T
        offsets[1:] = np.logaddexp(offsets[1:], 0)
        offsets = np.cumsum(offsets, axis=0)
        return Outputs(sieve, candidates, self.linear("lengths", state), offsets)
