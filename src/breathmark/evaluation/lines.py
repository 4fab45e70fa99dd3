"""How well a line's notes agree with a melody that is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Floats, Integers

TOLERANCE = 0.06  # seconds
RIGHT = 0.7  # the F1 from which a line counts as the melody


class Tune(NamedTuple):
    seconds: Floats
    pitch: Integers

    @classmethod
    def of(cls, notes: Sequence[Sequence[float]]) -> "Tune":
        seconds, pitch = np.array(notes, float).reshape(-1, 2).T
        return cls(seconds, pitch.astype(np.int64))


def matches(found: Tune, known: Tune, any_octave: bool = False) -> dict[int, int]:
    """For each known note that was found, the index of the found one. Each is used once."""

    def in_order(tune: Tune) -> list[tuple[int, float, int]]:
        pitch = tune.pitch % 12 if any_octave else tune.pitch
        return sorted(zip(pitch.tolist(), tune.seconds.tolist(), range(len(pitch))), reverse=True)

    ours, theirs = in_order(found), in_order(known)
    pairs = {}
    while ours and theirs:
        if ours[-1][0] == theirs[-1][0] and abs(ours[-1][1] - theirs[-1][1]) <= TOLERANCE:
            pairs[theirs.pop()[2]] = ours.pop()[2]
        else:
            (ours if ours[-1] < theirs[-1] else theirs).pop()
    return pairs


def note_f1(found: Tune, known: Tune, any_octave: bool = False) -> float:
    return 2 * len(matches(found, known, any_octave)) / (len(found.pitch) + len(known.pitch))
