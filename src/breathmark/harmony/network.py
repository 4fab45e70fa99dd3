"""The forward pass of both networks in NumPy. `breathmark.training.harmony.network` is the same in PyTorch.

Features feed a residual stream. Each layer adds to it a bidirectional LSTM that steps by onsets, by beats or by bars,
and the first and last are wrapped in a small perceptron.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from breathmark.harmony.analysis import TYPE_NAMES
from breathmark.harmony.slices import Slices
from breathmark.networks.recurrence import Array, Packing, Recurrence, normalised

TYPES = tuple(TYPE_NAMES)
# Chords by their notes above the root. "64" is the dominant with a cadential six-four, and "+6" an augmented sixth.
QUALITIES = {
    "M": (0, 4, 7),
    "m": (0, 3, 7),
    "o": (0, 3, 6),
    "+": (0, 4, 8),
    "Mm7": (0, 4, 7, 10),
    "mm7": (0, 3, 7, 10),
    "MM7": (0, 4, 7, 11),
    "%7": (0, 3, 6, 10),
    "o7": (0, 3, 6, 9),
    "64": (0, 5, 8, 9),
    "+6": (0, 4, 6, 7, 10),
}
# The second network's outputs. Keys and roots are counted from the tonic that the first one heard.
HEADS = {
    "cadence": 1 + len(TYPES),
    "arrival": 2,
    "start": 2,
    "key": 24,
    "root": 12,
    "quality": len(QUALITIES),
    "inversion": 4,
    "change": 2,
    "bars_to_cadence": 6,
}
_WINDOW, _RUN_UP = 48, 16


class Steps(NamedTuple):
    """How a layer moves through the rows."""

    firsts: Array  # the first row of each step
    lengths: Array  # the steps in each sequence


def cadence_steps(slices: Slices) -> list[Steps]:
    onsets = np.arange(len(slices))
    return [Steps(firsts, np.array([len(firsts)])) for firsts in (onsets, slices.beats, slices.bars, onsets)]


def key_steps(slices: Slices) -> list[Steps]:
    """The rows are beats, and each tonic is a sequence of its own."""
    beats = np.arange(len(slices.beats))
    bars = np.unique(np.searchsorted(slices.beats, slices.bars, "right") - 1)
    tonics = len(beats) * np.arange(12)[:, None]
    return [Steps((tonics + firsts).ravel(), np.full(12, len(firsts))) for firsts in (beats, bars)]


def softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Network:
    def __init__(self, stored: Mapping[str, Array], prefix: str) -> None:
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
        for recurrence, (firsts, lengths) in zip(self._recurrences, plan, strict=True):
            packing = Packing(lengths, _WINDOW, _RUN_UP)
            if len(firsts) == len(stream):
                recurrence.add_to(stream, packing)
                continue
            sizes = np.diff(firsts, append=len(stream))
            means = np.add.reduceat(stream, firsts) / sizes[:, None].astype(np.float32)
            after = means.copy()
            recurrence.add_to(after, packing)
            stream += np.repeat(after - means, sizes, axis=0)
        stream += self._perceptron(1, stream)
        return self._linear("head", normalised(stream))
