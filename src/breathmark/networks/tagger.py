"""A network that gives outputs for each row of a sequence, in NumPy. `breathmark.training.tagger` has it in PyTorch.

Features feed a residual stream. Each layer adds to it a bidirectional LSTM that steps by rows or by runs of them,
such as beats or bars, and the first and last are wrapped in a small perceptron.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array, Layers, Packing, normalised

_WINDOW, _RUN_UP = 48, 16


class Steps(NamedTuple):
    """How a layer moves through the rows."""

    firsts: Array  # the first row of each step
    lengths: Array  # the steps in each sequence
    order: Array | None = None  # the rows as `firsts` counts them, if those of a step do not lie together

    @classmethod
    def of(cls, firsts: Array, copies: int = 1, rows: int = 0) -> "Steps":
        """Through one sequence, or alike through copies of so many ``rows`` each."""
        return cls((firsts + rows * np.arange(copies)[:, None]).ravel(), np.full(copies, len(firsts)))


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Network(Layers):
    def _perceptron(self, index: int, stream: Array) -> Array:
        hidden = self.linear(f"perceptrons.{index}.0", normalised(stream))
        return self.linear(f"perceptrons.{index}.2", np.maximum(hidden, 0, out=hidden))

    def __call__(self, features: Array, plan: list[Steps]) -> Array:
        stream = self.linear("embedding", features)
        stream += self._perceptron(0, stream)
        for recurrence, (firsts, lengths, order) in zip(self.recurrences, plan, strict=True):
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
        return self.linear("head", normalised(stream))

    def each(self, features: Sequence[Array], plans: Sequence[list[Steps]]) -> list[Array]:
        """The outputs of several pieces. A step costs much the same for all of them as for one."""
        rows = [len(piece) for piece in features]
        joined = features[0] if len(features) == 1 else np.concatenate(features)
        return np.split(self(joined, joined_plan(plans, rows)), np.cumsum(rows)[:-1])


def joined_plan(plans: Sequence[list[Steps]], rows: Sequence[int]) -> list[Steps]:
    """The plan for pieces of so many rows that lie end to end."""
    offsets, plan = np.cumsum([0, *rows]), []
    for layer in zip(*plans):
        firsts = np.concatenate([steps.firsts + offset for steps, offset in zip(layer, offsets)])
        order = np.arange(offsets[-1]) if any(steps.order is not None for steps in layer) else None
        for steps, offset in zip(layer, offsets):
            if order is not None and steps.order is not None:
                order[offset : offset + len(steps.order)] = steps.order + offset
        plan.append(Steps(firsts, np.concatenate([steps.lengths for steps in layer]), order))
    return plan
