"""Random changes that keep a melody's phrases, so that the model copes with poor and unfamiliar input."""

from dataclasses import replace

import numpy as np

from breathmark.models.default.notes import Array, Notes
from breathmark.models.default.performance import performed_timing
from breathmark.models.default.words import Sung

# The share of melodies to which each change is made.
CHANCES = {
    "ornaments": 0.3,
    "wrong_notes": 0.3,
    "rebarring": 0.1,
    "note_values": 0.15,
    "interludes": 0.05,
    "articulation": 0.06,
    "no_rests": 0.2,
    "no_metre": 0.1,
    "performed": 0.07,
    "no_lyrics": 0.4,
    "plain_lyrics": 0.35,
    "no_signs": 0.35,
    "no_fermatas": 0.2,
}
_TYPOGRAPHY = [Sung._fields.index(name) for name in ("punctuation", "capital_next")]


def _ornamented(notes: Notes, ends: Array, chosen: Array, random: np.random.Generator) -> tuple[Notes, Array]:
    """Split a few notes in two, the second a neighbour or a repetition."""
    split = chosen & (random.random(len(ends)) < np.where(ends, 0.015, 0.04))
    rows = np.repeat(np.arange(len(ends)), 1 + split)
    longer = notes.take(rows, notes.lengths + np.add.reduceat(split, notes.starts))
    first = np.flatnonzero(rows[1:] == rows[:-1])
    half = longer.duration[first] / 2
    longer.gap[first] = longer.duration[first] = longer.duration[first + 1] = half
    longer.gap[first + 1] -= half
    longer.position[first + 1] += half
    longer.pitch[first + random.integers(0, 2, len(first))] += random.choice([-2, -1, 0, 1, 2], len(first))
    longer.sign[first] = longer.fermata[first] = 0
    longer.sung[first, 1:] = 0
    longer.sung[first, 0] = np.minimum(longer.sung[first, 0], 1)
    ends = ends[rows]
    ends[first] = False
    return longer, ends


def _rebarred(notes: Notes, chosen: Array) -> Notes:
    """Write 4/4 as 2/4, and join the bars of other short metres in pairs."""
    regular = np.minimum.reduceat(notes.bar, notes.starts) == np.maximum.reduceat(notes.bar, notes.starts)
    chosen = chosen & notes.spread(regular) & (notes.bar > 0)
    factor = np.where(chosen & (notes.beats == 4), 0.5, np.where(chosen & (notes.beats < 3), 2.0, 1.0))
    opening = notes.spread(notes.position[notes.starts])
    bars_passed = notes.total_before(np.rint((notes.position + notes.gap) / np.maximum(notes.bar, 1e-9) // 1))
    second_of_pair = (bars_passed + (opening > 0)) % 2
    position = notes.position + (factor == 2) * second_of_pair * notes.bar
    bar = notes.bar * factor
    return replace(notes, bar=bar, beats=(notes.beats * factor).astype(int), position=position % np.maximum(bar, 1e-9))


def augment(notes: Notes, ends: Array, random: np.random.Generator) -> tuple[Notes, Array]:
    def some(change: str) -> Array:
        return notes.spread(random.random(len(notes.lengths)) < CHANCES[change])

    notes, ends = _ornamented(notes, ends, some("ornaments"), random)
    count = len(ends)
    notes.pitch += (some("wrong_notes") & (random.random(count) < 0.05)) * random.choice([-2, -1, 1, 2], count)
    notes = _rebarred(notes, some("rebarring"))
    scale = np.where(some("note_values"), notes.spread(random.choice([0.5, 2], len(notes.lengths))), 1)
    for times in (notes.gap, notes.duration, notes.position, notes.bar):
        times *= scale
    # Art songs pause for whole bars between phrases, and break off notes within them.
    pauses = some("interludes") & ends & (random.random(count) < 0.35)
    notes.gap += pauses * random.integers(1, 4, count) * notes.bar
    notes.duration *= np.where(some("articulation") & (random.random(count) < 0.1), 0.5, 1)
    notes.duration = np.where(some("no_rests"), notes.gap, notes.duration)

    played = some("performed")
    gap, duration = performed_timing(notes, random)
    notes.gap, notes.duration = np.where(played, gap, notes.gap), np.where(played, duration, notes.duration)
    notes.performed |= played
    notes.gap[notes.lasts] = notes.duration[notes.lasts]
    metred = ~(played | some("no_metre"))
    notes.bar *= metred
    notes.position *= metred
    notes.sign *= ~(played | some("no_signs"))
    notes.sign[notes.lasts] = 0
    notes.fermata &= ~(played | some("no_fermatas"))
    notes.sung[:, _TYPOGRAPHY] *= ~some("plain_lyrics")[:, None]
    notes.sung[some("no_lyrics")] = 0
    return notes, ends
