"""A bidirectional LSTM over many sequences at once, in NumPy. `breathmark.training.layers` has it in PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]  # a model's features by name. The shipped models read them in this order.


def normalised(stream: Array) -> Array:
    scale: Array = (np.einsum("ij,ij->i", stream, stream) / stream.shape[1] + 1e-5) ** -0.5
    return stream * scale[:, None]


def for_one_tanh(gates: Array, axis: int = 0) -> Array:
    """An LSTM's weights with the three sigmoid gates first and halved: a sigmoid is a shifted tanh of half as much."""
    into, forget, candidate, out = np.split(gates, 4, axis)
    return np.concatenate([into / 2, forget / 2, out / 2, candidate], axis)


class Packing:
    """The rows of sequences that lie end to end, in order of time step, forwards and backwards.

    A step costs much the same for one sequence as for dozens. So a long one is cut into ``window`` rows at a time,
    which run side by side, each after a ``run_up`` through the rows before it.
    """

    def __init__(self, lengths: Array, window: int = 256, run_up: int = 64) -> None:
        counts = np.maximum(-(-(lengths - run_up) // window), 1)
        sequence = np.repeat(np.arange(len(lengths)), counts)
        offsets = window * (np.arange(len(sequence)) - np.repeat(np.cumsum(counts) - counts, counts))
        spans = np.minimum(lengths[sequence] - offsets, window + run_up)
        order = np.argsort(-spans, kind="stable")
        self.sizes = np.searchsorted(-spans[order], -np.arange(spans.max()))
        step = np.repeat(np.arange(len(self.sizes)), self.sizes)
        cut = order[np.arange(len(step)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)]
        stops, index = np.cumsum(lengths), offsets[cut] + step
        self.rows = np.array([(stops - lengths)[sequence[cut]] + index, stops[sequence[cut]] - 1 - index])
        kept = np.flatnonzero((step >= run_up) | (index == step))
        self.slots = np.empty((2, len(kept)), np.intp)
        np.put_along_axis(self.slots, self.rows[:, kept], kept[None], axis=1)


class Recurrence:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        def both(suffix: str) -> Array:
            return np.stack([weights[f"{name}.{way}.{suffix}_l0"] for way in ("forwards", "backwards")])

        bias = (both("bias_ih") + both("bias_hh"))[..., None]
        # The hidden state is kept doubled, which saves a step; the weights that read it are halved.
        self.gates = for_one_tanh(np.concatenate([both("weight_ih"), bias, both("weight_hh") / 2], axis=2), axis=1)
        self.size = self.gates.shape[1] // 4
        self.merge = np.stack(np.split(weights[f"{name}.merge.weight"].T / 2, 2))

    def add_to(self, stream: Array, packing: Packing) -> None:
        size, width = self.size, stream.shape[1]
        inputs = normalised(stream).take(packing.rows, axis=0)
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


class Layers:
    """The stored weights whose names have this prefix, under the names that PyTorch gives them."""

    def __init__(self, stored: Mapping[str, Array], prefix: str = "") -> None:
        own = (name for name in stored if name.startswith(prefix))
        self.weights = {name.removeprefix(prefix): stored[name].astype(np.float32) for name in own}
        layers = sum(name.endswith(".merge.weight") for name in self.weights)
        self.recurrences = [Recurrence(self.weights, f"recurrences.{layer}") for layer in range(layers)]

    def linear(self, name: str, values: Array) -> Array:
        outputs = values @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs
