"""Henel et al.'s (2023) model: two LSTM layers and attention over the 36 tokens before a note."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.attention.network import Network
from breathmark.models.attention.vectors import vectors_of
from breathmark.models.attention.windows import PADDING, REST, WINDOW, windows_of
from breathmark.models.base import Model, Scores, Settings, with_settings
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored, pack


@dataclass(frozen=True)
class _Options:
    threshold: float

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise BreathmarkError("the threshold must be from 0 to 1")


class AttentionModel(Model):
    name = "attention"

    def __init__(self, weights: Mapping[str, Array], header: Mapping[str, Any]) -> None:
        self.weights, self.header = dict(weights), dict(header)
        self.network = Network(weights)
        self.threshold = _Options(float(header["threshold"])).threshold

    def configured(self, settings: Settings) -> "AttentionModel":
        model = copy(self)
        model.threshold = with_settings(_Options(self.threshold), settings, f"model {self.name}").threshold
        return model

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        if not melodies:
            return []
        pieces = [vectors_of(melody) for melody in melodies]
        sounding = np.concatenate([piece.notes for piece in pieces]) != REST
        probability = self.network(windows_of(pieces)[sounding])
        return [Scores(part) for part in np.split(probability, np.cumsum([len(m) for m in melodies[:-1]], dtype=int))]

    def to_bytes(self) -> bytes:
        return pack("attention", self.header | {"threshold": self.threshold}, self.weights)


def load(stored: Stored) -> AttentionModel:
    stored.check_finite()
    model = AttentionModel(stored.arrays, stored.header)
    model.network(np.full((1, WINDOW), PADDING - 1))  # arrays of the wrong shape must fail now
    return model
