"""The default model: it hears a melody's phrases at several levels, and then chooses one level for the whole melody."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Scores, Settings
from breathmark.models.default.crf import LONGEST, Lattice, level_marginals
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.migration import from_format_1
from breathmark.models.default.network import Network
from breathmark.models.default.notes import Notes, gather_notes
from breathmark.models.default.performance import steadied
from breathmark.music.arrays import portions
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored, pack

_NOTES_AT_ONCE = 40_000
_CERTAIN = 30.0


class Hierarchy(NamedTuple):
    levels: Array  # level, note: the chance that a phrase of that level ends here
    wanted: Array  # level, melody: the chance that an editor would mark this level

    def overall(self, notes: Notes) -> Array:
        return (self.levels * notes.spread(self.wanted.T).T).sum(axis=0)


def calibrated(probability: Array, slope: float, shift: float) -> Array:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9)
    return 1 / (1 + np.exp(-slope * np.log(clipped / (1 - clipped)) - shift))


class DefaultModel(Model):
    name = "default"
    as_published = False
    most_missed = 1.6

    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights = dict(weights)
        self.header = dict(header)
        self.network = Network(weights, header["features"], float(header["sieve"]))
        self.reach = min(int(header["reach"]), LONGEST)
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

    def hierarchy(self, notes: Notes, features: Features, known: Collection[int] = ()) -> Hierarchy:
        """Chances before calibration, given the rows that are ``known`` to end phrases."""
        sieve, candidates, lengths, offsets, wanted = self.network(notes, features, known)
        lengths[np.searchsorted(candidates.rows, list(known)), : LONGEST + 1] += _CERTAIN
        scores = Lattice(candidates, features, self.reach).scores(lengths)
        levels = np.tile(sieve, (len(offsets), 1))
        levels[:, candidates.rows] = level_marginals(scores, offsets, candidates).boundaries
        return Hierarchy(levels, wanted)

    def _scores(self, melodies: Sequence[Melody]) -> list[Scores]:
        notes = steadied(gather_notes(melodies))
        known = np.flatnonzero(notes.marked(melody.breaths for melody in melodies))
        heard = self.hierarchy(notes, note_features(notes, np.full(len(melodies), self.style)), known)
        probability = calibrated(heard.overall(notes), *self.calibration)
        if len(heard.levels) == 1:
            return list(map(Scores, notes.split(probability)))
        levels = np.maximum.accumulate(heard.levels)
        # The level to give is the one whose boundaries gain most, whichever level the editor would mark.
        gains = np.add.reduceat((levels > 0.5) * (probability - self.threshold), notes.starts, axis=1)
        chosen = (gains + 1e-3 * heard.wanted).argmax(axis=0).tolist()
        each = zip(notes.split(probability), notes.split(levels), chosen)
        return [Scores(probability, levels=levels, level=level) for probability, levels, level in each]

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        return [scores for group in portions(melodies, _NOTES_AT_ONCE) for scores in self._scores(group)]

    def to_bytes(self) -> bytes:
        return pack("default", self.header, self.weights)


def load(stored: Stored) -> DefaultModel:
    if not all(np.isfinite(array).all() for array in stored.arrays.values()):
        raise ValueError("the weights are not finite")
    _, header, arrays = stored if "features" in stored.header else from_format_1(stored)
    model = DefaultModel(arrays, header)
    # Arrays of the wrong shape must fail now, as a damaged file, and not in the middle of a batch.
    probe = Melody((60, 62), (0, 1), (1, 1), (None, None), 1, (None, None), (None, None))
    model.score([probe])
    return model
