"""Random changes that keep a melody's phrases, so that the model copes with poor and unfamiliar input."""

from dataclasses import replace

import numpy as np

from breathmark.models.default.notes import ABSENT, ACCOMPANIMENT, CADENCES, EVIDENCE, WORDS, Notes
from breathmark.models.default.performance import performed_timing, steadied
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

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
    "no_capitals": 0.2,
    "no_word_ends": 0.06,
    "other_language": 0.1,
    "no_signs": 0.35,
    "no_fermatas": 0.2,
    "no_slurs": 0.35,
    "one_verse": 0.3,
    "unaccompanied": 0.25,
    "no_cadences": 0.15,
}
# These make music that nobody wrote, so they grow rarer towards the end.
_DISTORTIONS = ("ornaments", "wrong_notes", "rebarring", "note_values", "interludes", "articulation")
_FADING = 0.7
_FREEST = 3  # times the usual unevenness of playing
_STATE = WORDS.index("state")
_WORD_CLASSES = [WORDS.index(name) for name in ("word_class", "next_class")]
_TYPOGRAPHY = [WORDS.index(name) for name in ("punctuation", "capital_next")]
_EVIDENCE = {
    "no_slurs": ("slur",),
    "one_verse": ("mid_word",),
    "unaccompanied": (*ACCOMPANIMENT, *CADENCES),
    "no_cadences": CADENCES,
}


def _rebarred(notes: Notes, chosen: Array) -> Notes:
    """Write 4/4 as 2/4, and join the bars of other short metres in pairs."""
    chosen = chosen & notes.spread(notes.has_steady_bars())
    factor = np.where(chosen & (notes.beats == 4), 0.5, np.where(chosen & (notes.beats < 3), 2.0, 1.0))
    opening = notes.spread(notes.position[notes.starts])
    bars_passed = notes.total_before(np.rint((notes.position + notes.gap) / np.maximum(notes.bar, 1e-9) // 1))
    second_of_pair = (bars_passed + (opening > 0)) % 2
    position = notes.position + (factor == 2) * second_of_pair * notes.bar
    bar = notes.bar * factor
    return replace(notes, bar=bar, beats=(notes.beats * factor).astype(int), position=position % np.maximum(bar, 1e-9))


def _ornamented(notes: Notes, ends: Array, chosen: Array, random: np.random.Generator) -> tuple[Notes, Array]:
    """Split a few of the chosen notes in two, the second a neighbour or a repetition."""
    parts = 1 + (chosen & (random.random(len(ends)) < np.where(ends, 0.015, 0.04)))
    runs = Runs(parts)
    rows, second, first = runs.melody, runs.index, runs.remaining > 0
    longer = notes.take(rows, np.add.reduceat(parts, notes.starts))
    longer.duration /= parts[rows]
    longer.gap = np.where(first, longer.duration, longer.gap - second * longer.duration)
    longer.position += second * longer.duration
    longer.pitch += second * random.integers(-2, 3, len(rows))
    longer.sign[first] = longer.fermata[first] = longer.words[first, 1:] = 0
    longer.words[first, _STATE] = np.minimum(longer.words[first, _STATE], 1)
    return longer, ends[rows] & ~first


def augment(notes: Notes, ends: Array, done: float, random: np.random.Generator) -> tuple[Notes, Array]:
    """The changed notes and their phrase ends, when ``done`` of all training is over."""

    def some(change: str) -> Array:
        chance = CHANCES[change] * (1 - _FADING * done * (change in _DISTORTIONS))
        return notes.spread(random.random(len(notes.lengths)) < chance)

    for change, names in _EVIDENCE.items():
        notes.evidence[some(change)[:, None] & np.isin(EVIDENCE, names)] = ABSENT
    alone = ~notes.anywhere((notes.evidence != ABSENT).any(axis=1))
    notes, ends = _ornamented(notes, ends, some("ornaments") & alone, random)
    count = len(ends)
    notes.pitch += (some("wrong_notes") & (random.random(count) < 0.05)) * random.choice([-2, -1, 1, 2], count)
    notes = _rebarred(notes, some("rebarring"))
    notes.stretch(np.where(some("note_values"), notes.spread(random.choice([0.5, 2], len(notes.lengths))), 1))
    # Art songs pause for whole bars between phrases, and break off notes within them.
    pauses = some("interludes") & ends & (random.random(count) < 0.35)
    notes.gap += pauses * random.integers(1, 4, count) * notes.bar
    notes.duration *= np.where(some("articulation") & (random.random(count) < 0.1), 0.5, 1)
    notes.duration = np.where(some("no_rests"), notes.gap, notes.duration)

    played = some("performed")
    gap, duration = performed_timing(notes, random, notes.spread(random.uniform(1, _FREEST, len(notes.lengths))))
    notes.gap, notes.duration = np.where(played, gap, notes.gap), np.where(played, duration, notes.duration)
    notes.performed |= played
    notes.gap[notes.lasts] = notes.duration[notes.lasts]
    metred = ~(played | some("no_metre"))
    notes.bar *= metred
    notes.position *= metred
    notes.sign *= ~(played | some("no_signs"))
    notes.sign[notes.lasts] = 0
    notes.fermata &= ~(played | some("no_fermatas"))
    notes.words[:, _TYPOGRAPHY] *= ~some("plain_lyrics")[:, None]
    notes.words[:, _TYPOGRAPHY[1]] *= ~some("no_capitals")
    # Where a file does not join its syllables, each looks like a word.
    unjoined = some("no_word_ends")
    notes.words[unjoined | some("other_language"), WORDS.index("sense")] = 0
    joined = unjoined & np.isin(notes.words[:, _STATE], (2, 4))
    notes.words[joined, _STATE] = 3
    notes.words[:, _WORD_CLASSES] = np.maximum(notes.words[:, _WORD_CLASSES], joined[:, None])
    notes.words[some("no_lyrics")] = 0
    return steadied(notes), ends
