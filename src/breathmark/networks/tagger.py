"""A network that gives outputs for each row of a sequence, in NumPy. `breathmark.training.tagger` has it in PyTorch.

Features feed a residual stream. Each layer adds to it a bidirectional LSTM that steps by rows or by runs of them,
such as beats or bars, and the first and last are wrapped in a small perceptron.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array, Packing, Recurrence, normalised

_WINDOW, _RUN_UP = 48, 16


class Steps(NamedTuple):
    """How a layer moves through the rows."""

    firsts: Array  # the first row of each step
    lengths: Array  # the steps in each sequence
    order: Array | None = None  # the rows as `firsts` counts them, if those of a step do not lie together


def softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Network:
    def __init__(self, stored: Mapping[str, Array], prefix: str = "") -> None:
        self._weights = {
            name.removeprefix(prefix): array.astype(np.float32)
            for name, array in stored.items()
            if name.startswith(prefix)
        }
        layers = sum(name.endswith(".merge.weight") for name in self._weights)
        self._recurrences = [Recurrence(self._weights, f"recurrences.{layer}") for layer in range(layers)]

    def _linear(self, name: str, values: Array) -> Array:
        result: Array = values @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _perceptron(self, index: int, stream: Array) -> Array:
        hidden = self._linear(f"perceptrons.{index}.0", normalised(stream))
        return self._linear(f"perceptrons.{index}.2", np.maximum(hidden, 0, out=hidden))

    def __call__(self, features: Array, plan: list[Steps]) -> Array:
        stream = self._linear("embedding", features)
        stream += self._perceptron(0, stream)
        for recurrence, (firsts, lengths, order) in zip(self._recurrences, plan, strict=True):
            packing = Packing(lengths, _WINDOW, _RUN_UP)
            if len(firsts) == len(stream) and order is None:
                recurrence.add_to(stream, packing)
                continue
            sizes = np.diff(firsts, append=len(stream))
            rows = slice(None) if order is None else order
            means = np.add.reduceat(stream[rows], firsts) / sizes[:, None].astype(np.float32)
            after = means.copy()
            recurrence.add_to(after, packing)
            stream[rows] += np.repeat(after - means, sizes, axis=0)
        stream += self._perceptron(1, stream)
        return self._linear("head", normalised(stream))

    def each(self, features: Sequence[Array], plans: Sequence[list[Steps]]) -> list[Array]:
        """The outputs of several pieces. A step costs much the same for all of them as for one."""
        rows = [len(piece) for piece in features]
        joined = features[0] if len(features) == 1 else np.concatenate(features)
        return np.split(self(joined, joined_plan(plans, rows)), np.cumsum(rows)[:-1])


def joined_plan(plans: Sequence[list[Steps]], rows: Sequence[int]) -> list[Steps]:
    """The plan for pieces of so many rows that lie end to end. None of their steps may have an `order`."""
    offsets = np.cumsum([0, *rows])
    return [
        Steps(
            np.concatenate([steps.firsts + offset for steps, offset in zip(layer, offsets)]),
            np.concatenate([steps.lengths for steps in layer]),
        )
        for layer in zip(*plans)
    ]
