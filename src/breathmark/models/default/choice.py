"""Choosing one level for a whole melody."""

import numpy as np

from breathmark.models.default.notes import ABSENT, EVIDENCE, Notes
from breathmark.networks.recurrence import Array

_ACCOMPANIMENT = EVIDENCE.index("accompaniment")
# The chosen level's say in a boundary; the rest is the chance that any editor would mark it. F1 on `dev` is 0.857,
# against 0.856 with none and 0.855 with all.
_FIRMNESS = 0.25
# The four-bar rule. It takes Nottingham's reels and jigs from 70% to 90% in four bars, and `dev` loses 0.002.
_DANCE_BONUS = 0.3  # for each phrase of four bars
_DANCE_NOTES = 3  # in a bar, at least: a jig has up to six
_DANCE_BARS = 15  # a tune has more: two strains of eight, less any upbeat
_DANCE_BAR = 3  # quarter notes, at least, as in 6/8; polkas in 2/4 are left out
_TIE_BREAK = 1e-3


def _dance_bars(notes: Notes) -> Array:
    """The bars of each reel or jig, which is wordless, duple and running; 0 for any other melody."""
    bars = np.add.reduceat(notes.gap, notes.starts) / np.maximum(notes.bar[notes.starts], 1e-9)
    alone = (notes.words[notes.starts, 0] == 0) & (notes.evidence[notes.starts, _ACCOMPANIMENT] == ABSENT)
    dance = alone & notes.has_steady_bars() & np.isin(notes.beats[notes.starts], (2, 4))
    dance &= (notes.lengths >= _DANCE_NOTES * bars) & (bars > _DANCE_BARS) & (notes.bar[notes.starts] >= _DANCE_BAR)
    return dance * bars


def choose_levels(notes: Notes, probability: Array, levels: Array, threshold: float) -> tuple[Array, Array]:
    """For each melody, the level whose boundaries gain most in F1; and the levels, still nested round that one."""
    # Players count a dance in four bars, where the editors of old dance books often mark two.
    fours = _dance_bars(notes) / 4
    firmness = notes.spread(np.where(fours > 0, 1, _FIRMNESS))
    eased = firmness * levels + (1 - firmness) * np.interp(probability, [0, threshold, 1], [0, 0.5, 1])
    gains = np.add.reduceat((eased > 0.5) * (probability - threshold), notes.starts, axis=1)
    gains += _DANCE_BONUS * np.maximum(fours - np.abs(np.add.reduceat(eased > 0.5, notes.starts, axis=1) - fours), 0)
    # Of levels that come to the same, the one that is nearest the editors' leaves room on both sides.
    chosen = (gains - _TIE_BREAK * np.add.reduceat(np.abs(levels - probability), notes.starts, axis=1)).argmax(axis=0)
    own, level = eased[notes.spread(chosen), np.arange(notes.count)], np.arange(len(levels))[:, None]
    coarser, finer = level < notes.spread(chosen), level > notes.spread(chosen)
    return chosen, np.where(coarser, np.minimum(levels, own), np.where(finer, np.maximum(levels, own), own))
