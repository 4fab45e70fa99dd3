"""IDyOM: a phrase starts with a note that is much more surprising than those before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from breathmark.descriptors.idyom import IdyomParameters, Listener, peak_heights
from breathmark.errors import BreathmarkError
from breathmark.models.base import Settings
from breathmark.models.earlier import EarlierModel, Verdict, before
from breathmark.music.arrays import NoteArrays
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored


@dataclass(frozen=True)
class Parameters(IdyomParameters):
    threshold: float = 1.28  # the peak picker's k, in standard deviations


@dataclass(frozen=True)
class Training(Parameters):
    memory_order: int = 6  # the longest context that is stored
    least_melodies: int = 10  # in which a context must occur to be stored


class Idyom(EarlierModel[Parameters]):
    kind = "idyom"
    carrier = "after"
    tuned = True
    ranges: ClassVar = {"order": (0, 64), "bias": (0, 64), "threshold": (-100, 1e6), "memory_order": (0, 24)}

    def __init__(self, parameters: Parameters, listener: Listener) -> None:
        super().__init__(parameters)
        self._listener = listener

    @property
    def listener(self) -> Listener:
        return replace(self._listener, parameters=self.parameters)

    def check(self) -> None:
        super().check()
        if not (self.parameters.long_term or self.parameters.short_term):
            raise BreathmarkError("long_term and short_term cannot both be false")

    def judge(self, notes: NoteArrays) -> Verdict:
        expectation = self.listener.expect(notes.melodies)
        information = expectation.information.sum(axis=0)
        heights = before(np.concatenate([peak_heights(melody) for melody in notes.split(information)]))
        extras = {"information_content": information, "entropy": expectation.entropy.sum(axis=0)}
        return Verdict(information, heights, heights > self.parameters.threshold, extras)

    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        return [
            f"the next note is a peak of surprise: {verdict.strength[end + 1]:.1f} bits, which is more than "
            f"{self.parameters.threshold:.2f} standard deviations above the notes so far"
            for end in ends
        ]

    def arrays(self) -> Mapping[str, Array]:
        return self._listener.to_arrays()


def load(stored: Stored) -> Idyom:
    return Idyom(Parameters(), Listener.from_arrays(stored.arrays)).restored(stored)


def fit(melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> Idyom:
    wanted = Idyom(Training(), Listener((), ())).configured(settings).parameters
    assert isinstance(wanted, Training)
    listener = Listener.trained(melodies, wanted.memory_order, wanted.least_melodies)
    rest = {name: value for name, value in settings.items() if hasattr(Parameters, name.replace("-", "_"))}
    return Idyom(Parameters(), listener).fitted(melodies, seed=seed, settings=rest, progress=progress)
