"""A baseline: a phrase ends at every rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import NoteArrays


@dataclass(frozen=True)
class Parameters:
    threshold: float = 0.0  # in quarter notes; only a longer rest counts


class Rest(EarlierModel[Parameters]):
    kind = "rest"

    def judge(self, notes: NoteArrays) -> Verdict:
        return Verdict(notes.rest, notes.rest, notes.rest > self.parameters.threshold)

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        return ["a rest follows"] * len(ends)


load = Rest(Parameters()).restored
fit = Rest(Parameters()).fitted
