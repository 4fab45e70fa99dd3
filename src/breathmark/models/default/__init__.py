"""The default model: it hears a melody's phrases at several levels, and then chooses one level for the whole melody."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Scores, Settings
from breathmark.models.default.choice import choose_levels
from breathmark.models.default.crf import LONGEST, Lattice, marginals
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.migration import from_format_1
from breathmark.models.default.network import Network, Sieve
from breathmark.models.default.notes import Notes, gather_notes
from breathmark.models.default.performance import steadied
from breathmark.music.arrays import portions
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored, pack

_NOTES_AT_ONCE = 40_000
_CERTAIN = 30.0


def log_odds(probability: Array) -> Array:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))


def _chance(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -50)))


class DefaultModel(Model):
    name = "default"
    as_published = False

    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights = dict(weights)
        self.header = dict(header)
        self.network = Network(weights, header["features"], Sieve(*header["sieve"]))
        self.reach = min(int(header["reach"]), LONGEST)
        self.styles: list[str] = [unicodedata.normalize("NFC", style) for style in header["styles"]]
        self.threshold = float(header["threshold"])
        slope, shift = map(float, header["calibration"])
        self.calibration = slope, shift
        self.style = 0

    def configured(self, settings: Settings) -> "DefaultModel":
        super().configured({name: value for name, value in settings.items() if name != "style"})
        model = copy(self)
        if (style := settings.get("style")) is not None:
            if (style := unicodedata.normalize("NFC", str(style))) not in self.styles:
                known = ", ".join(self.styles) or "none"
                raise BreathmarkError(f"model {self.name} has no style {style!r} (its styles are: {known})")
            model.style = self.styles.index(style) + 1
        return model

    def hear(self, notes: Notes, features: Features, known: Collection[int] = ()) -> tuple[Array, Array]:
        """The chance that an editor would end a phrase on each note, uncalibrated, and the same for each level."""
        chance, candidates, lengths, offsets = self.network(notes, features, known)
        rows, certain = candidates.rows, np.searchsorted(candidates.rows, list(known))
        lengths[certain, : LONGEST + 1] += _CERTAIN
        chance[rows] = marginals(Lattice(candidates, features, self.reach).scores(lengths), candidates).boundaries
        levels = np.tile(chance, (len(offsets), 1))
        levels[:, rows] = _chance(log_odds(chance[rows]) + offsets)
        return chance, levels

    def _scores(self, melodies: Sequence[Melody]) -> list[Scores]:
        notes = steadied(gather_notes(melodies))
        known = np.flatnonzero(notes.marked(melody.breaths for melody in melodies))
        chance, levels = self.hear(notes, note_features(notes, np.full(len(melodies), self.style)), known)
        slope, shift = self.calibration
        probability = _chance(slope * log_odds(chance) + shift)
        if len(levels) == 1:
            return list(map(Scores, notes.split(probability)))
        chosen, levels = choose_levels(notes, probability, levels, self.threshold)
        each = zip(notes.split(probability), notes.split(levels), chosen.tolist())
        return [Scores(probability, levels=levels, level=level) for probability, levels, level in each]

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        return [scores for group in portions(melodies, _NOTES_AT_ONCE) for scores in self._scores(group)]

    def to_bytes(self) -> bytes:
        return pack("default", self.header | {"format": 2}, self.weights)


def load(stored: Stored) -> DefaultModel:
    stored.check_finite()
    _, header, arrays = from_format_1(stored) if stored.header["format"] == 1 else stored
    model = DefaultModel(arrays, header)
    # Arrays of the wrong shape must fail now, as a damaged file, and not in the middle of a batch.
    probe = Melody((60, 62), (0, 1), (1, 1), (None, None), 1, (None, None), (None, None))
    model.score([probe])
    return model
