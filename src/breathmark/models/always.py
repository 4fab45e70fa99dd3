"""A baseline: a phrase ends with every note."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.models.base import Settings
from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import NoteArrays
from breathmark.music.melody import Melody
from breathmark.networks.storage import Stored


@dataclass(frozen=True)
class Parameters:
    pass


class Always(EarlierModel[Parameters]):
    kind = "always"

    def judge(self, notes: NoteArrays) -> Verdict:
        return Verdict(np.ones(notes.count), np.ones(notes.count), np.ones(notes.count, bool))

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        return ["this model ends a phrase with every note"] * len(ends)


def load(stored: Stored) -> Always:
    return Always(Parameters()).restored(stored)


def fit(melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> Always:
    return Always(Parameters()).fitted(melodies, settings)
