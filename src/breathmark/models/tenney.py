"""Tenney and Polansky: a unit ends where the distance to the next, in time and pitch, has a peak."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from breathmark.descriptors.tenney import TenneyParameters, clangs_and_segments
from breathmark.models.earlier import EarlierModel, Verdict, before
from breathmark.music.arrays import NoteArrays


@dataclass(frozen=True)
class Parameters(TenneyParameters):
    level: int = 2  # 1 for clangs, which are groups of notes; 2 for segments, which are groups of clangs


class Tenney(EarlierModel[Parameters]):
    kind = "tenney"
    carrier = "after"
    ranges: ClassVar = {"level": (1, 2)}

    def judge(self, notes: NoteArrays) -> Verdict:
        starts, distance = clangs_and_segments(notes, self.parameters)[self.parameters.level - 1]
        return Verdict(distance, before(distance), before(starts))

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        unit = "note" if self.parameters.level == 1 else "group of notes"
        return [
            f"the distance in time and pitch to the next {unit}, {verdict.evidence[end]:.1f}, "
            "is greater than those on either side"
            for end in ends
        ]


load = Tenney(Parameters()).restored
fit = Tenney(Parameters()).fitted
