"""The default network's forward pass in NumPy. `breathmark.training.network` is the same network in PyTorch.

Embedded features feed a residual stream. Each layer adds to it a bidirectional LSTM, and all but the first
are preceded by an exchange: each note reads the state of the notes linked to it, and the melody's mean.
"""

from collections.abc import Mapping

import numpy as np

from breathmark.models.default.crf import REACH
from breathmark.models.default.features import Features
from breathmark.models.default.notes import Array, Notes

_BLOCK = 2048  # notes at a time, to stay in the processor's cache


def _normalised(stream: Array) -> Array:
    scale: Array = (np.einsum("ij,ij->i", stream, stream) / stream.shape[1] + 1e-5) ** -0.5
    return stream * scale[:, None]


class _Packing:
    """The notes in order of time step, longest melody first, forwards and backwards."""

    def __init__(self, notes: Notes) -> None:
        self.sizes = notes.still_going
        offsets = np.cumsum(self.sizes) - self.sizes
        rank = notes.spread(np.argsort(notes.longest_first))
        steps = notes.index, notes.spread(notes.lengths) - 1 - notes.index
        self.slots = np.array([offsets[step] + rank for step in steps])
        self.rows = np.empty_like(self.slots)
        np.put_along_axis(self.rows, self.slots, np.arange(len(rank))[None], axis=1)


class _Recurrence:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        def both(suffix: str) -> Array:
            return np.stack([weights[f"{name}.{way}.{suffix}_l0"] for way in ("forwards", "backwards")])

        bias = (both("bias_ih") + both("bias_hh"))[..., None]
        # The hidden state is kept doubled, which saves a step; the weights that read it are halved.
        gates = np.concatenate([both("weight_ih"), bias, both("weight_hh") / 2], axis=2)
        into, forget, candidate, out = np.split(gates, 4, axis=1)
        # A sigmoid is a shifted tanh of half its argument, so one tanh serves all four gates.
        self.gates = np.concatenate([into / 2, forget / 2, out / 2, candidate], axis=1)
        self.size = candidate.shape[1]
        self.merge = np.stack(np.split(weights[f"{name}.merge.weight"].T / 2, 2))

    def add_to(self, stream: Array, packing: _Packing) -> None:
        size, width = self.size, stream.shape[1]
        inputs = _normalised(stream).take(packing.rows, axis=0)
        cell = hidden = np.zeros((2, size, packing.sizes[0]), np.float32)
        joined = np.empty((2, 0, 0), np.float32)
        start = 0
        for count in packing.sizes.tolist():
            if count != joined.shape[2]:
                joined = np.ones((2, width + 1 + size, count), np.float32)
                joined[:, width + 1 :] = hidden[:, :, :count]
                hidden, cell = joined[:, width + 1 :], cell[:, :, :count].copy()
            now = inputs[:, start : start + count]
            joined[:, :width] = now.transpose(0, 2, 1)
            gates = self.gates @ joined
            np.tanh(gates, out=gates)
            doubled_sigmoids, candidate = gates[:, : 3 * size], gates[:, 3 * size :]
            doubled_sigmoids += 1
            cell *= gates[:, size : 2 * size]
            candidate *= gates[:, :size]
            cell += candidate
            cell *= 0.5
            np.multiply(np.tanh(cell, out=candidate), gates[:, 2 * size : 3 * size], out=hidden)
            np.matmul(hidden.transpose(0, 2, 1), self.merge, out=now)
            start += count
        for outputs, slots in zip(inputs, packing.slots):
            stream += outputs.take(slots, axis=0)


class _Exchange:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        self.message = weights[f"{name}.message.weight"].T
        self.gates = weights[f"{name}.gates"]
        self.heard = weights[f"{name}.heard.weight"].T
        self.own = weights[f"{name}.own.weight"].T
        self.mean = weights[f"{name}.mean.weight"].T
        self.bias = weights[f"{name}.own.bias"]
        self.out = weights[f"{name}.out.weight"].T

    def add_to(self, stream: Array, notes: Notes, partners: Array, gate_rows: Array) -> None:
        state = _normalised(stream)
        messages = state @ self.message
        means = np.add.reduceat(state, notes.starts) / notes.lengths[:, None].astype(np.float32)
        context = means @ self.mean + self.bias
        for start in range(0, len(stream), _BLOCK):
            block = slice(start, start + _BLOCK)
            heard = messages.take(partners[block], axis=0)
            heard *= self.gates.take(gate_rows[block], axis=0)
            mixed = heard.reshape(len(heard), -1) @ self.heard
            mixed += state[block] @ self.own
            mixed += context.take(notes.melody[block], axis=0)
            stream[block] += np.maximum(mixed, 0, out=mixed) @ self.out


class Network:
    def __init__(self, stored: Mapping[str, Array]) -> None:
        weights = {name: array.astype(np.float32) for name, array in stored.items()}
        layers = sum(name.endswith(".merge.weight") for name in weights)
        self.embedding = weights["embedding"]
        self.recurrences = [_Recurrence(weights, f"recurrences.{layer}") for layer in range(layers)]
        self.exchanges = [_Exchange(weights, f"exchanges.{layer}") for layer in range(layers - 1)]
        # The first output is the note's score as a boundary, which every length shares.
        head, bias = weights["head.weight"], weights["head.bias"]
        shared = (np.arange(1, len(bias)) <= REACH + 1).astype(np.float32)
        self.head = (head[1:] + shared[:, None] * head[0]).T
        self.head_bias = bias[1:] + shared * bias[0]

    def _embedded(self, codes: Array) -> Array:
        stream = np.zeros((codes.shape[1], self.embedding.shape[1]), np.float32)
        for start in range(0, len(stream), _BLOCK // 4):
            block = slice(start, start + _BLOCK // 4)
            for field in codes[:, block]:
                stream[block] += self.embedding.take(field, axis=0)
        return stream

    def __call__(self, notes: Notes, features: Features) -> Array:
        """Each note's outputs for the CRF."""
        packing = _Packing(notes)
        partners = np.ascontiguousarray(features.partners.T)
        gate_rows = features.gate_rows()
        stream = self._embedded(features.codes)
        for layer, recurrence in enumerate(self.recurrences):
            if layer:
                self.exchanges[layer - 1].add_to(stream, notes, partners, gate_rows)
            recurrence.add_to(stream, packing)
        outputs: Array = _normalised(stream) @ self.head
        outputs += self.head_bias
        return outputs
