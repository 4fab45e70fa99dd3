"""Putting the verses in order, in formats that label each syllable with one."""

import re
from collections import defaultdict
from functools import lru_cache

from breathmark import limits
from breathmark.music.score import Note, Syllable

REFRAIN = "refrain"
Lyric = tuple[str, str, bool]  # the verse's label, the syllable, and whether it ends a word
_Verse = tuple[int, str]


@lru_cache(maxsize=256)
def _verse_of(label: str) -> _Verse | None:
    """A label is only a token, such as ``2`` or ``part1verse2``. A refrain belongs to no one verse."""
    if REFRAIN in label.lower() or "chorus" in label.lower():
        return None
    numbers = re.findall(r"[0-9]{1,6}", label)
    return (int(numbers[-1]), "") if numbers else (10**6, label)


def lyric(label: str, text: str, word_end: bool) -> list[Lyric]:
    """The syllable, if there is one, without the hyphens and extenders that people type into it."""
    syllable = text.strip("-_ ")
    return [(label, syllable, word_end and not text.endswith("-"))] if syllable else []


class Verses:
    """Gathers the syllables of a piece, since which verse is first is known only at the end."""

    def __init__(self) -> None:
        self._sung: dict[_Verse | None, list[tuple[Note, Syllable]]] = defaultdict(list)

    def add(self, note: Note, lyrics: list[Lyric]) -> None:
        for label, syllable, word_end in lyrics:
            self._sung[_verse_of(label)].append((note, Syllable(syllable, word_end)))

    def sing(self) -> None:
        """Put every verse's words on their notes, and the refrain's in each verse."""
        verses = sorted(verse for verse in self._sung if verse is not None) or [(1, "")]
        limits.check(len(verses), limits.VERSES, "verses")
        for number, verse in enumerate(verses, 1):
            for note, syllable in (*self._sung.get(verse, ()), *self._sung.get(None, ())):
                if note.syllable(number) is None:
                    note.sing(number, syllable)
