"""The two networks together: one hears the key, and the other hears everything else from that key's tonic."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from breathmark.harmony.features import cadence_features, cadence_steps, key_features, key_steps
from breathmark.harmony.outputs import HEADS
from breathmark.harmony.slices import Slices
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network, softmax

KIND = "cadences"
SHIPPED = Path(__file__).with_name("cadences.npz")
_TONICS = np.arange(12)


def heard_keys(network: Network, slices: Slices) -> Array:
    """The probability of each key at each onset, from the first network."""
    scores = network(key_features(slices), key_steps(slices)).reshape(12, -1, 2)
    by_beat = softmax(scores.transpose(1, 2, 0).reshape(-1, 24))
    return np.repeat(by_beat, np.diff(slices.beats, append=len(slices)), axis=0)


class Model:
    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights, self.header = weights, dict(header)
        self._keys, self._cadences = Network(weights, "keys."), Network(weights, "cadences.")

    def __call__(self, slices: Slices) -> dict[str, Array]:
        """For each of `HEADS`, a row of probabilities for each onset. Keys and roots are counted from C."""
        keys = heard_keys(self._keys, slices)
        scores = self._cadences(cadence_features(slices, keys), cadence_steps(slices))
        columns = np.split(scores, np.cumsum(list(HEADS.values()))[:-1], axis=1)
        heads = {name: softmax(part) for name, part in zip(HEADS, columns)}
        from_c = (_TONICS - keys.argmax(axis=1)[:, None]) % 12
        heads["root"] = np.take_along_axis(heads["root"], from_c, axis=1)
        heads["key"] = (keys + np.take_along_axis(heads["key"], np.hstack([from_c, from_c + 12]), axis=1)) / 2
        return heads


@cache
def load(path: Path = SHIPPED) -> Model:
    stored = unpack(path.read_bytes())
    return Model(stored.arrays, stored.header)
