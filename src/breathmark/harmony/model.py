"""The two networks together: one hears the key, and the other hears everything else from that key's tonic."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.harmony.features import cadence_features, cadence_steps, key_features, key_steps
from breathmark.harmony.outputs import HEADS
from breathmark.harmony.slices import Slices
from breathmark.networks.recurrence import Array
from breathmark.networks.shipped import shipped_file
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network, softmax

KIND = "cadences"
_TONICS = np.arange(12)


def heard_keys(network: Network, pieces: Sequence[Slices]) -> list[Array]:
    """For each piece, the probability of each key at each onset, from the first network."""
    keys = []
    for slices, scores in zip(pieces, network.each(list(map(key_features, pieces)), list(map(key_steps, pieces)))):
        by_beat = softmax(scores.reshape(12, -1, 2).transpose(1, 2, 0).reshape(-1, 24))
        keys.append(np.repeat(by_beat, np.diff(slices.beats, append=len(slices)), axis=0))
    return keys


def _heads(scores: Array, keys: Array) -> dict[str, Array]:
    columns = np.split(np.asfortranarray(scores), np.cumsum(list(HEADS.values()))[:-1], axis=1)
    heads = {name: softmax(part) for name, part in zip(HEADS, columns)}
    from_c = (_TONICS - keys.argmax(axis=1)[:, None]) % 12
    heads["root"] = np.take_along_axis(heads["root"], from_c, axis=1)
    heads["key"] = (keys + np.take_along_axis(heads["key"], np.hstack([from_c, from_c + 12]), axis=1)) / 2
    return heads


class Model:
    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights, self.header = weights, dict(header)
        self._keys, self.cadences = Network(weights, "keys."), Network(weights, "cadences.")

    def __call__(self, pieces: Sequence[Slices]) -> list[dict[str, Array]]:
        """For each piece and each of `HEADS`, a row of probabilities an onset. Keys and roots are counted from C."""
        keys = heard_keys(self._keys, pieces)
        scores = self.cadences.each(list(map(cadence_features, pieces, keys)), list(map(cadence_steps, pieces)))
        return list(map(_heads, scores, keys))


@cache
def load(path: Path | None = None) -> Model:
    stored = unpack((path or shipped_file("cadences.npz")).read_bytes())
    return Model(stored.arrays, stored.header)
