"""Deciding where phrases end, for every model alike."""

from collections.abc import Sequence

import numpy as np

from breathmark.models import Model, Scores
from breathmark.music.arrays import Flags, Floats
from breathmark.phrases.cutting import best_of_each, phrases_of
from breathmark.phrases.places import LEVEL_THRESHOLD, Places
from breathmark.phrases.returns import with_returns

_MARGIN = 2  # notes at each end of a phrase, where it is never divided
_THEMED = 120  # notes; in a shorter melody, the model finds the returns by itself
_LONG = 64  # notes; a longer phrase is divided in its middle half, so that few rounds are needed


def likeliest_ends(probability: Floats, threshold: float) -> Flags:
    """The notes above the threshold. Two neighbours that only share one boundary between them give one."""
    ends = probability > threshold
    if threshold < 0.5:
        for note in np.flatnonzero(ends[:-1] & ends[1:] & (probability[:-1] + probability[1:] <= 1)).tolist():
            if ends[note]:
                ends[note + int(probability[note + 1] <= probability[note])] = False
    return ends


def _without_run_ons(places: Places, ends: Flags, most_missed: float) -> Flags:
    """In unfamiliar music, a phrase may hold many possible boundaries and no probable one. Take the likeliest."""
    while True:
        phrases = phrases_of(ends)
        inner = np.where(ends | places.barred | places.given, 0, places.chosen)
        running_on = (np.add.reduceat(inner, phrases.starts) > most_missed) & (phrases.lengths > 3 * _MARGIN + 1)
        if not running_on.any():
            return ends
        margin = phrases.spread(np.where(phrases.lengths > _LONG, phrases.lengths // 4, _MARGIN))
        inner[(phrases.index < margin) | (phrases.remaining <= margin)] = 0
        cuts = best_of_each(inner, phrases)[running_on]
        taken = ends.copy()
        taken[places.like[cuts[inner[cuts] > 0]]] = True
        if not ((divided := ends | places.agreed(taken)) != ends).any():
            return ends
        ends = divided


def _with_returns(places: Places, ends: Flags) -> Flags:
    """A phrase starts where the opening, or the theme of a section that a sign marks, comes back."""
    moved, fixed = ends.copy(), places.known | places.closes
    for index in np.flatnonzero(places.longer_than(_THEMED)).tolist():
        melody, rows = places.written[index], places.rows_of(index)
        themes = [melody.note_before(sign.tick) + 1 for sign in melody.signs if sign.tick <= melody.onset_ticks[-1]]
        found = with_returns(melody, places.notes_in(ends, index), places.notes_in(fixed, index), themes)
        moved[rows] = False
        moved[rows[found]] = True
    return places.agreed(moved)


def decide(places: Places, scores: Sequence[Scores], model: Model) -> Flags:
    if scores[0].ends is None:
        found = likeliest_ends(places.chosen, LEVEL_THRESHOLD if len(places.levels) else model.threshold)
    else:
        found = places.marked(() if some.ends is None else some.ends for some in scores)
    ends = places.agreed(found)
    if model.most_missed < np.inf:
        ends = _without_run_ons(places, ends, model.most_missed)
    return ends if model.as_published else _with_returns(places, ends)
