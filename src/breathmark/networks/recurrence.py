"""A bidirectional LSTM over many sequences at once, in NumPy. `breathmark.training.layers` has it in PyTorch."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]  # a model's features by name. The shipped models read them in this order.

_ABREAST = 4  # sequences. Matrix products are quickest in fours, so spare ones run along, and are thrown away
_ONE, _TWO = np.array(1, np.float32), np.array(2, np.float32)


def normalised(stream: Array) -> Array:
    scale: Array = 1 / np.sqrt(np.einsum("ij,ij->i", stream, stream) / stream.shape[1] + 1e-5)
    return stream * scale[:, None]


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
        running = np.searchsorted(-spans[order], -np.arange(spans.max()))
        self.sizes = np.where(running > 2, -(-running // _ABREAST) * _ABREAST, running)
        step = np.repeat(np.arange(len(self.sizes)), self.sizes)
        lane = np.arange(len(step)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        used = lane < running[step]
        cut = order[lane * used]
        stops, index = np.cumsum(lengths), offsets[cut] + step
        self.rows = np.array([(stops - lengths)[sequence[cut]] + index, stops[sequence[cut]] - 1 - index])
        kept = np.flatnonzero(used & ((step >= run_up) | (index == step)))
        self.slots = np.empty((2, len(kept)), np.intp)
        for slots, rows in zip(self.slots, self.rows):
            slots[rows[kept]] = kept


class Recurrence:
    def __init__(self, weights: Mapping[str, Array], name: str) -> None:
        def both(suffix: str) -> Array:
            return np.stack([weights[f"{name}.{way}.{suffix}_l0"] for way in ("forwards", "backwards")])

        bias = (both("bias_ih") + both("bias_hh"))[..., None]
        self.gates = np.concatenate([both("weight_ih"), bias, both("weight_hh")], axis=2)
        self.size = self.gates.shape[1] // 4
        # One exp serves all gates, in half the time of a tanh: sigmoid(x) = 1 / (1 + e^-x), tanh(x) = 2 sigmoid(2x) - 1
        self.gates *= np.repeat(np.array([-1, -1, -2, -1], np.float32), self.size)[:, None]
        self.merge = np.stack(np.split(weights[f"{name}.merge.weight"].T, 2))

    def _run(self, steps: Array, state: Array) -> None:
        """Put outputs in the place of ``steps`` (step, direction, sequence, column), and bring ``state`` up to date.

        Every gate is one block of memory and nothing is allocated in the loop, since most of a call is overhead.
        """
        count, width = steps.shape[2:]
        joined = np.ones((width + 1 + self.size, 2, count), np.float32)
        hidden, cell = joined[width + 1 :], state[1].copy()
        hidden[:] = state[0]
        gates = np.empty((4 * self.size, 2, count), np.float32)
        into, forget, candidate, out = gates.reshape(4, *cell.shape)
        inputs, outputs = joined[:width].transpose(1, 2, 0), hidden.transpose(1, 2, 0)
        joined_by_way, gates_by_way = joined.swapaxes(0, 1), gates.swapaxes(0, 1)
        for now in steps:
            inputs[:] = now
            np.matmul(self.gates, joined_by_way, gates_by_way)
            np.exp(gates, gates)
            gates += _ONE
            np.divide(_TWO, candidate, candidate)
            candidate -= _ONE
            candidate /= into
            cell /= forget
            cell += candidate
            np.divide(np.tanh(cell, candidate), out, hidden)
            np.matmul(outputs, self.merge, now)
        state[:] = hidden, cell

    def add_to(self, stream: Array, packing: Packing) -> None:
        inputs = normalised(stream).take(packing.rows, axis=0)
        state = np.zeros((2, self.size, 2, packing.sizes[0]), np.float32)
        stop = 0
        with np.errstate(over="ignore", under="ignore"):  # dividing by infinity shuts a gate, as it should
            for count, alike in groupby(packing.sizes.tolist()):
                start, stop = stop, stop + count * len([*alike])
                steps = inputs[:, start:stop].reshape(2, -1, count, stream.shape[1])
                self._run(steps.swapaxes(0, 1), state[..., :count])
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
