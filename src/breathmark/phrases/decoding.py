"""Deciding where phrases end, for every model alike."""

import numpy as np
from numpy.typing import NDArray

from breathmark.melody import Melody
from breathmark.models import Scores


def ending_boundaries(melody: Melody) -> list[int]:
    """The last note before each later ending: music never runs from a first ending into the second."""
    notes = (melody.note_before(s.tick) for s in melody.signs if s.kind == "ending" and 1 not in s.passes)
    return [note for note in notes if note >= 0]


def likeliest_ends(probability: NDArray[np.float64], threshold: float) -> list[int]:
    """The notes above the threshold. Two neighbours that only share one boundary between them give one."""
    ends: list[int] = []
    for note in np.flatnonzero(probability > threshold).tolist():
        if ends and ends[-1] == note - 1 and threshold < 0.5 and probability[note - 1] + probability[note] <= 1:
            ends[-1] += int(probability[note] > probability[note - 1])
        else:
            ends.append(note)
    return ends


def decide(scores: Scores, threshold: float, known: tuple[int, ...]) -> list[int]:
    """A melody's boundaries, with the ``known`` ones among them."""
    found = likeliest_ends(scores.probability, threshold) if scores.ends is None else scores.ends
    return sorted({*map(int, found), *known})
