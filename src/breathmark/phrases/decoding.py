"""Deciding where phrases end, for every model alike."""

import numpy as np
from numpy.typing import NDArray

from breathmark.models import Model, Scores
from breathmark.music.melody import Melody

_MARGIN = 2  # notes at each end of a phrase, where it is never divided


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


def _without_run_ons(probability: NDArray[np.float64], ends: list[int], most_missed: float) -> list[int]:
    """In unfamiliar music, a phrase may hold many possible boundaries and no probable one. Take the likeliest."""
    before = [0.0, *probability.cumsum().tolist()]
    spans = list(zip([0, *(end + 1 for end in ends)], ends))
    chosen = []
    while spans:
        first, last = spans.pop()
        if before[last] - before[first] > most_missed and last - first > 3 * _MARGIN:
            cut = first + _MARGIN + int(probability[first + _MARGIN : last - _MARGIN].argmax())
            spans += (first, cut), (cut + 1, last)
        else:
            chosen.append(last)
    return chosen[::-1]


def decide(scores: Scores, model: Model, known: tuple[int, ...]) -> list[int]:
    """A melody's boundaries, with the ``known`` ones among them."""
    found = likeliest_ends(scores.probability, model.threshold) if scores.ends is None else scores.ends
    return _without_run_ons(scores.probability, sorted({*map(int, found), *known}), model.most_missed)
