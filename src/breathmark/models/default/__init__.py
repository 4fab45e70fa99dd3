"""The default model: note features, LSTMs that exchange state between parallel passages, and a phrase CRF."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Scores, Settings
from breathmark.models.default.crf import REACH, lattice, marginals
from breathmark.models.default.features import note_features
from breathmark.models.default.network import Network
from breathmark.models.default.notes import Notes, gather_notes
from breathmark.music.arrays import portions
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored, pack

_NOTES_AT_ONCE = 40_000
_CERTAIN = 30.0


def calibrated(probability: Array, slope: float, shift: float) -> Array:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9)
    result: Array = 1 / (1 + np.exp(-slope * np.log(clipped / (1 - clipped)) - shift))
    return result


class DefaultModel(Model):
    name = "default"
    most_missed = 1.6

    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights = dict(weights)
        self.header = dict(header)
        self.network = Network(weights)
        self.styles: list[str] = list(header["styles"])
        self.threshold = float(header["threshold"])
        slope, shift = map(float, header["calibration"])
        self.calibration = slope, shift
        self.style = 0

    def configured(self, settings: Settings) -> "DefaultModel":
        super().configured({name: value for name, value in settings.items() if name != "style"})
        model = copy(self)
        if (style := settings.get("style")) is not None:
            if style not in self.styles:
                known = ", ".join(self.styles) or "none"
                raise BreathmarkError(f"model {self.name} has no style {style!r} (its styles are: {known})")
            model.style = self.styles.index(style) + 1
        return model

    def marginals(self, notes: Notes, known: Sequence[int] = ()) -> Array:
        """Each note's probability before calibration, given the rows that are ``known`` to end phrases."""
        features = note_features(notes, np.full(len(notes.lengths), self.style))
        outputs = self.network(notes, features)
        outputs[list(known), : REACH + 1] += _CERTAIN
        return marginals(lattice(outputs, notes, features).scores, notes).boundaries

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        scores = []
        for group in portions(melodies, _NOTES_AT_ONCE):
            notes = gather_notes(group)
            starts = notes.starts.tolist()
            known = [start + note for melody, start in zip(group, starts) for note in melody.breaths]
            probability = calibrated(self.marginals(notes, known), *self.calibration)
            scores += [Scores(probability[start : start + len(melody)]) for melody, start in zip(group, starts)]
        return scores

    def to_bytes(self) -> bytes:
        return pack("default", self.header, self.weights)


def load(stored: Stored) -> DefaultModel:
    if not all(np.isfinite(array).all() for array in stored.arrays.values()):
        raise ValueError("the weights are not finite")
    model = DefaultModel(stored.arrays, stored.header)
    # Arrays of the wrong shape must fail now, as a damaged file, and not in the middle of a batch.
    probe = Melody((60, 62), (0, 1), (1, 1), (None, None), 1, (None, None), (None, None))
    model.score([probe])
    return model
