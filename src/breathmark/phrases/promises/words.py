"""Words stay whole, and a small word stays with the one that it leans on."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from breathmark.descriptors.gaps import Gap, gaps_after
from breathmark.descriptors.syllables import COMMA, closing_mark
from breathmark.music.arrays import Flags, Floats, NoteArrays
from breathmark.music.melody import Melody, Verse
from breathmark.phrases.decoding import phrases_of
from breathmark.phrases.places import EVEN, LIKELY, Places

_PARTING_REST = 2  # quarter notes; no word is sung through such a rest, whatever its hyphen says
_LONGEST_WORD = 16  # notes; more are a long melisma or a passage with no words, where the model knows best
# From 0.6 to 0.97, F1 on `dev` is within 0.001 of that without this rule; in `art-songs` it is up to 0.002 better.
SURELY_LEANS = 0.8


class Words:
    """The lyrics of a batch, or one verse of each of its melodies. Each array is for the place after each note."""

    def __init__(self, notes: NoteArrays, verses: Sequence[Verse] | None = None) -> None:
        self.notes = notes
        self.verses: Sequence[Verse | Melody] = verses or notes.melodies
        self.sung = any(melody.syllables or melody.verses or "mid_word" in melody.evidence for melody in notes.melodies)

    def _flags(self, name: str, absent: bool) -> Flags:
        columns = (getattr(verse, name) or repeat(absent, n) for verse, n in zip(self.verses, self.notes.lengths))
        return self.notes.flat((map(bool, column) for column in columns), bool)

    @cached_property
    def syllables(self) -> Flags:
        return self._flags("syllables", False)

    @cached_property
    def _joined(self) -> Flags:
        return (self.notes.remaining > 0) & (self.notes.rest < _PARTING_REST)

    @cached_property
    def _own(self) -> tuple[Flags, Flags]:
        """In the melody's own verse: another syllable of the word is to come; the same syllable is held."""
        notes, has = self.notes, self.syllables
        latest = np.maximum.accumulate(np.where(has, np.arange(notes.count), -1))
        begun = (latest >= notes.spread(notes.starts)) & self._joined
        hyphen = begun & ~self._flags("word_end", True)[latest]
        return hyphen, begun & ~notes.following(has, True) & (hyphen | (notes.rest == 0))

    def broken(self, *, or_held: bool = False) -> Flags:
        """Where no phrase ends. A held last syllable of a lone verse is left to the model, which sees it."""
        if not self.sung:
            return np.zeros(self.notes.count, bool)
        inside = self._own[0] | self._own[1] & or_held | (self.notes.evidence("mid_word") * self._joined > 0)
        stretches = phrases_of(~inside)
        return inside & stretches.spread(stretches.lengths <= _LONGEST_WORD)

    def between_syllables(self) -> Flags:
        """The worst places for a breath in a word that must have one: a singer would sooner break its melisma."""
        return self._own[0] & ~self._own[1]

    def inside(self) -> Flags:
        """Within a word of the verse itself, up to the end of its last melisma."""
        return self._own[0] | self._own[1]

    def gaps(self, wanted: Flags) -> Floats:
        return gaps_after(self.notes, self.verses, wanted)

    def stops(self, punctuated: Flags) -> Flags:
        """Those of the ``punctuated`` ends of words whose mark is stronger than a comma."""
        notes, stops = self.notes, punctuated.copy()
        latest = np.maximum.accumulate(np.where(self.syllables, np.arange(notes.count), 0))[punctuated]
        sung = zip(notes.melody[latest].tolist(), notes.index[latest].tolist())
        stops[punctuated] = [closing_mark((self.verses[m].syllables or ())[note] or "") != COMMA for m, note in sung]
        return stops

    def leaning(self, likely: Flags) -> Flags:
        """Those of the ``likely`` places at which a word surely leans on the next, with no rest between them."""
        notes = self.notes
        likely = likely & (notes.rest == 0) & notes.following(self.syllables, False)
        rows = np.flatnonzero(likely)
        # Punctuation settles most, and then no word need be looked up.
        for row, melody, note in zip(rows.tolist(), notes.melody[rows].tolist(), notes.index[rows].tolist()):
            likely[row] = not closing_mark((self.verses[melody].syllables or ())[note] or "")
        return self.gaps(likely)[:, Gap.LEANS] > SURELY_LEANS


def keep_words_whole(places: Places, words: Words) -> None:
    """A boundary that would break a word goes to a neighbouring place after a longer note, or else is dropped."""
    if not words.sung:
        return
    broken = words.broken() & ~places.known
    broken |= words.leaning((places.chances.max(axis=0) > EVEN) & ~broken & ~places.known)
    places.in_words = broken
    places.barred |= broken
    chances, gaps = places.chances, places.gap_ticks
    likely = rows = np.flatnonzero(broken & (chances.max(axis=0) > LIKELY))
    for step in (-1, 1):
        near = rows + step
        fits = ~broken[near] & (places.index[near] == places.index[rows] + step) & (gaps[near] > gaps[rows])
        chances[:, near[fits]] = np.maximum(chances[:, near[fits]], chances[:, rows[fits]])
        rows = rows[~fits]
    chances[:, likely] = 0
