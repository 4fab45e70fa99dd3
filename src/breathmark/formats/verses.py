"""Choosing the verse, in formats that label each syllable with one."""

import re
from collections import defaultdict
from functools import lru_cache

from breathmark.display import counted
from breathmark.errors import ReadError
from breathmark.formats.notation import Note

REFRAIN = "refrain"
Lyric = tuple[str, str, bool]  # the verse's label, the syllable, and whether it ends a word
_Verse = tuple[int, str]


def check_verse(wanted: int, present: int) -> None:
    """Refuse a verse that a song lacks. Music without words is the same in every verse."""
    if 0 < present < wanted:
        raise ReadError(f"there is no verse {wanted} (the score has {counted(present, 'verse')})")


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
        self._sung: dict[_Verse | None, list[tuple[Note, str, bool]]] = defaultdict(list)

    def add(self, note: Note, lyrics: list[Lyric]) -> None:
        for label, syllable, word_end in lyrics:
            self._sung[_verse_of(label)].append((note, syllable, word_end))

    def sing(self, wanted: int) -> None:
        """Put the words of one verse, and of the refrain, on their notes."""
        verses = sorted(verse for verse in self._sung if verse is not None)
        check_verse(wanted, len(verses))
        for verse in (*verses[wanted - 1 : wanted], None):
            for note, syllable, word_end in self._sung.get(verse, ()):
                if note.syllable is None:
                    note.syllable, note.word_end = syllable, word_end
