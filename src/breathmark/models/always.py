"""A baseline: a phrase ends with every note."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import NoteArrays


@dataclass(frozen=True)
class Parameters:
    pass


class Always(EarlierModel[Parameters]):
    kind = "always"

    def judge(self, notes: NoteArrays) -> Verdict:
        return Verdict(np.ones(notes.count), np.ones(notes.count), np.ones(notes.count, bool))

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        return ["this model ends a phrase with every note"] * len(ends)


load = Always(Parameters()).restored
fit = Always(Parameters()).fitted
