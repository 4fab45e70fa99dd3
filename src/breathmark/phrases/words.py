"""Where a breath would break a word."""

from functools import cached_property
from itertools import repeat

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays, Runs

_PARTING_REST = 2  # quarter notes; no word is sung through such a rest, whatever its hyphen says
_LONGEST_WORD = 16  # notes; more are a long melisma or a passage with no words, where the model knows best


def _stretches(inside: Flags) -> Runs:
    """The runs of notes that hang together, where each but the last is ``inside``."""
    return Runs(np.diff(np.flatnonzero(~inside), prepend=-1))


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

    def broken(self) -> Flags:
        """Where no phrase ends. A held last syllable of a lone verse is left to the model, which sees it."""
        inside = self._own[0] | (self._verses > 0)
        stretches = _stretches(inside)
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
        words = _stretches(own)
        too_long = words.spread(stops[words.lasts] - starts[words.starts] > limit)
        # Verses that are held all through the long word outlast the breath with it.
        fewest = words.spread(np.minimum.reduceat(np.where(own, self._verses, self._verses.max()), words.starts))
        alone = self._verses <= np.where(held, np.maximum(fewest, 1), 1)
        return (own | (self._verses > 0)) & ~(own & too_long & alone)
