"""A word's stress and rhyme: from a dictionary, and by rule for a word that is not in it.

A dictionary has a line for each word, sorted by the word spelt backwards, so that like endings stand together.
A line holds that spelling, a letter for each syllable (``S`` stressed, ``u`` unstressed, ``e`` reduced), and the
rime: the sounds from the last vowel that is not reduced. ``tools/dictionaries.py`` makes the files.
"""

import lzma
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from breathmark.descriptors.lyrics.languages import LANGUAGES

DICTIONARIES = Path(__file__).parent / "dictionaries"
_VOWELS = re.compile(r"(?:ij|[aeiouyäöü])+")
_SPELT_RIME = re.compile(r"(?:ij|[aeiouyäöü])+[^aeiouyäöü]*(?:e[nrlms]?[dst]?)?$")


class Sound(NamedTuple):
    stressed: int | None  # which syllable, from 0
    rime: str  # empty for something unpronounceable
    listed: bool  # whether the dictionary has the word


@cache
def dictionary(language: str) -> list[str]:
    return lzma.decompress((DICTIONARIES / f"{language}.txt.xz").read_bytes()).decode().splitlines()


@lru_cache(maxsize=65536)
def modernised(word: str, language: str) -> str:
    """Today's spelling of a word, as far as rules can tell."""
    if not word.isascii():
        kept = "äöüß" if language == "de" else ""
        word = "".join(c if c in kept else unicodedata.normalize("NFD", c)[0] for c in word)
    for old, new in LANGUAGES[language].respellings:
        word = old.sub(new, word)
    return word


def _listed(word: str, entries: Sequence[str]) -> Sound | None:
    key = word[::-1] + " "
    place = bisect_left(entries, key)
    if place == len(entries) or not entries[place].startswith(key):
        return None
    _, syllables, rime = entries[place].split(" ")
    return Sound(syllables.index("S") if "S" in syllables else None, rime, True)


def _shared(one: str, other: str) -> int:
    """How many letters two texts start with alike."""
    return next((place for place, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))


def by_rule(word: str, language: str, entries: Sequence[str]) -> Sound:
    """The ending sounds as in the listed word that shares most of it. The stress is on the first syllable, or
    after an unstressed prefix, unless the shared ending carries it.
    """
    count = len(_VOWELS.findall(word))
    if not count:
        return Sound(None, "", False)
    backwards = word[::-1]
    place = bisect_left(entries, backwards)
    neighbours = (entry.split(" ") for entry in entries[max(place - 1, 0) : place + 1])
    spelling, syllables, rime = max(neighbours, key=lambda entry: _shared(backwards, entry[0]))
    shared = _shared(backwards, spelling)
    # A run of vowels counts as shared only if it is whole in both words.
    runs = [{len(text) - run.start() for run in _VOWELS.finditer(text)} for text in (word, spelling[::-1])]
    shared_syllables = sum(distance <= shared for distance in runs[0] & runs[1])
    reduced = len(syllables) - len(syllables.rstrip("e"))
    if shared_syllables <= reduced:
        spelt = _SPELT_RIME.search(word)
        rime = f"<{spelt[0] if spelt else word}>"

    from_end = len(syllables) - syllables.find("S")
    if syllables.find("S") > 0 and from_end <= shared_syllables:
        return Sound(count - from_end, rime, False)
    prefixed = LANGUAGES[language].prefixes.match(word) and count - min(reduced, shared_syllables) > 1
    return Sound(1 if prefixed else 0, rime, False)


@lru_cache(maxsize=65536)
def pronounce(word: str, language: str) -> Sound:
    """For a word in lower case."""
    entries = dictionary(language)
    if sound := _listed(word, entries) or _listed(word.strip("'"), entries):
        return sound
    modern = modernised(word, language).replace("'", "")
    return _listed(modern, entries) or by_rule(modern, language, entries)
