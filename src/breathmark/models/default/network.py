"""The default network's forward pass in NumPy. `breathmark.training.network` is the same network in PyTorch.

Embedded features feed a residual stream. Each layer adds to it a bidirectional LSTM, and all but the first
are preceded by an exchange: each note reads the state of the notes linked to it, and the melody's mean.
"""

from collections.abc import Mapping

import numpy as np

from breathmark.models.default.crf import REACH
from breathmark.models.default.features import Features
from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array, Packing, Recurrence, normalised

_BLOCK = 2048  # notes at a time, to stay in the processor's cache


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
        state = normalised(stream)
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
        self.recurrences = [Recurrence(weights, f"recurrences.{layer}") for layer in range(layers)]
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
        packing = Packing(notes.lengths)
        partners = np.ascontiguousarray(features.partners.T)
        gate_rows = features.gate_rows()
        stream = self._embedded(features.codes)
        for layer, recurrence in enumerate(self.recurrences):
            if layer:
                self.exchanges[layer - 1].add_to(stream, notes, partners, gate_rows)
            recurrence.add_to(stream, packing)
        outputs: Array = normalised(stream) @ self.head
        outputs += self.head_bias
        return outputs
