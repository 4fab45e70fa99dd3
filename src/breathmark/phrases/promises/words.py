"""Words stay whole."""

from functools import cached_property
from itertools import repeat

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays
from breathmark.phrases.decoding import phrases_of
from breathmark.phrases.places import LIKELY, Places

_PARTING_REST = 2  # quarter notes; no word is sung through such a rest, whatever its hyphen says
_LONGEST_WORD = 16  # notes; more are a long melisma or a passage with no words, where the model knows best


class Words:
    """The lyrics of a batch. Each array says something of the place after each note."""

    def __init__(self, notes: NoteArrays) -> None:
        self.notes = notes
        self.sung = any(melody.syllables or "mid_word" in melody.evidence for melody in notes.melodies)

    def _flags(self, name: str, absent: bool) -> Flags:
        columns = (getattr(melody, name) or repeat(absent, len(melody)) for melody in self.notes.melodies)
        return self.notes.flat((map(bool, column) for column in columns), bool)

    @cached_property
    def _joined(self) -> Flags:
        return (self.notes.remaining > 0) & (self.notes.rest < _PARTING_REST)

    @cached_property
    def _own(self) -> tuple[Flags, Flags]:
        """In the melody's own verse: another syllable of the word is to come; the same syllable is held."""
        notes, has = self.notes, self._flags("syllables", False)
        latest = np.maximum.accumulate(np.where(has, np.arange(notes.count), -1))
        begun = (latest >= notes.spread(notes.starts)) & self._joined
        hyphen = begun & ~self._flags("word_end", True)[latest]
        return hyphen, begun & ~notes.following(has, True) & (hyphen | (notes.rest == 0))

    @cached_property
    def _verses(self) -> Integers:
        """In how many verses a word runs on, where there are several."""
        return self.notes.evidence("mid_word") * self._joined

    def broken(self, *, or_held: bool = False) -> Flags:
        """Where no phrase ends. A held last syllable of a lone verse is left to the model, which sees it."""
        if not self.sung:
            return np.zeros(self.notes.count, bool)
        inside = self._own[0] | self._own[1] & or_held | (self._verses > 0)
        stretches = phrases_of(~inside)
        return inside & stretches.spread(stretches.lengths <= _LONGEST_WORD)

    def between_syllables(self) -> Flags:
        """The worst places for a breath in a word that must have one: a singer would sooner break its melisma."""
        return self._own[0] & ~self._own[1]

    def breathless(self, starts: Floats, stops: Floats, limit: float) -> Flags:
        """Where a singer takes no breath: inside a word of any verse, unless that word outlasts the breath."""
        if not self.sung:
            return np.zeros(self.notes.count, bool)
        hyphen, held = self._own
        own = hyphen | held
        words = phrases_of(~own)
        too_long = words.spread(stops[words.lasts] - starts[words.starts] > limit)
        # Verses that are held all through the long word outlast the breath with it.
        fewest = words.spread(np.minimum.reduceat(np.where(own, self._verses, self._verses.max()), words.starts))
        alone = self._verses <= np.where(held, np.maximum(fewest, 1), 1)
        return (own | (self._verses > 0)) & ~(own & too_long & alone)


def keep_words_whole(places: Places, words: Words) -> None:
    """A boundary that would break a word goes to a neighbouring place after a longer note, or else is dropped."""
    if not (broken := words.broken() & ~places.known).any():
        return
    places.barred |= broken
    chances, gaps = places.chances, places.gap_ticks
    likely = rows = np.flatnonzero(broken & (chances.max(axis=0) > LIKELY))
    for step in (-1, 1):
        near = rows + step
        fits = ~broken[near] & (places.melody[near] == places.melody[rows]) & (gaps[near] > gaps[rows])
        chances[:, near[fits]] = np.maximum(chances[:, near[fits]], chances[:, rows[fits]])
        rows = rows[~fits]
    chances[:, likely] = 0
