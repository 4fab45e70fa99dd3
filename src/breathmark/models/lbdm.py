"""LBDM: a phrase ends where pitch, timing or rests change most sharply."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.descriptors.lbdm import LbdmParameters, lbdm_parts, lbdm_strength
from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import NoteArrays

_PROFILES = ("the interval", "the time to the next note", "the rest")


@dataclass(frozen=True)
class Parameters(LbdmParameters):
    threshold: float = 0.4


class Lbdm(EarlierModel[Parameters]):
    kind = "lbdm"
    tuned = True

    def judge(self, notes: NoteArrays) -> Verdict:
        strength = lbdm_strength(notes, self.parameters)
        return Verdict(strength, strength, strength > self.parameters.threshold)

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        largest = np.argmax(lbdm_parts(notes, self.parameters), axis=0)
        return [
            f"LBDM's strength of {verdict.strength[end]:.2f} is over its threshold of {self.parameters.threshold:.2f}, "
            f"most of all through {_PROFILES[largest[end]]}"
            for end in ends
        ]


load = Lbdm(Parameters()).restored
fit = Lbdm(Parameters()).fitted
