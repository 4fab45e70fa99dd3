"""Grouping preference rules: a phrase ends where the rules' strengths add up to enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.descriptors.gpr import gpr_rules
from breathmark.models.earlier import EarlierModel, Verdict
from breathmark.music.arrays import Floats, NoteArrays

_MEANINGS = {"2a": "a rest", "2b": "a longer note", "3a": "a wider interval", "3d": "a change of note length"}


@dataclass(frozen=True)
class Parameters:
    threshold: float = 0.5
    weight_2a: float = 1.0
    weight_2b: float = 1.0
    weight_3a: float = 1.0
    weight_3d: float = 1.0


class Gpr(EarlierModel[Parameters]):
    kind = "gpr"
    tuned = True

    def _rules(self, notes: NoteArrays) -> dict[str, Floats]:
        rules = gpr_rules(notes).items()
        return {rule: getattr(self.parameters, f"weight_{rule}") * np.nan_to_num(values) for rule, values in rules}

    def judge(self, notes: NoteArrays) -> Verdict:
        strength = np.sum(list(self._rules(notes).values()), axis=0)
        return Verdict(strength, strength, strength > self.parameters.threshold)

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        rules = self._rules(notes).items()
        return [
            " and ".join(f"GPR {rule} ({_MEANINGS[rule]}) gives {v[end]:.2f}" for rule, v in rules if v[end] > 0)
            + f", which is over the threshold of {self.parameters.threshold:.2f}"
            for end in ends
        ]


load = Gpr(Parameters()).restored
fit = Gpr(Parameters()).fitted
