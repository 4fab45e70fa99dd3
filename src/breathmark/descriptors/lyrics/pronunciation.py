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
from heapq import merge
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from breathmark.descriptors.lyrics.languages import LANGUAGES

DICTIONARIES = Path(__file__).parent / "dictionaries"
_NEIGHBOURS = 40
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


def _syllable_starts(word: str) -> set[int]:
    """How far from the word's end each run of vowels starts."""
    return {len(word) - run.start() for run in _VOWELS.finditer(word)}


def _analogy(word: str, entries: Sequence[str], least: int) -> tuple[str, str, int] | None:
    """The syllables and rime of the listed word that ends most like this one, and how many syllables they share.

    The shared ending must hold the listed word's whole rime, and at least so many syllables.
    """
    backwards, starts = word[::-1], _syllable_starts(word)
    place = bisect_left(entries, backwards)
    sides = (entries[max(place - _NEIGHBOURS, 0) : place][::-1], entries[place : place + _NEIGHBOURS])
    likest = merge(*(((-_shared(backwards, entry), entry) for entry in side) for side in sides), key=itemgetter(0))
    for unlikeness, entry in likest:
        spelling, syllables, rime = entry.split(" ")
        shared = sum(start <= -unlikeness for start in starts & _syllable_starts(spelling[::-1]))
        if shared >= least and shared > len(syllables) - len(syllables.rstrip("e")):
            return syllables, rime, shared
    return None


def by_rule(word: str, language: str, entries: Sequence[str]) -> Sound:
    """The ending sounds as in a listed word, or else rhymes by its spelling.

    The stress is on the first syllable, or after an unstressed prefix, unless the shared ending carries it.
    """
    count = len(_syllable_starts(word))
    if not (spelt := _SPELT_RIME.search(word)):
        return Sound(None, "", False)
    prefix = LANGUAGES[language].prefixes.match(word)
    weak_ending = len(_syllable_starts(spelt[0])) - 1
    # A weak ending such as -ken must not borrow the sound of a word in which it is the root.
    least = 1 if language == "en" or (prefix and count == 2) else 1 + weak_ending
    syllables, rime, shared = _analogy(word, entries, least) or ("S" + "e" * weak_ending, spelt[0], 0)
    stress = syllables.find("S")
    if stress > 0 and len(syllables) - stress <= shared:
        return Sound(count - len(syllables) + stress, rime, False)
    full = count - (len(syllables) - len(syllables.rstrip("e")))
    return Sound(1 if full > 1 and prefix else 0, rime, False)


@lru_cache(maxsize=65536)
def pronounce(word: str, language: str) -> Sound:
    """For a word in lower case."""
    entries = dictionary(language)
    if sound := _listed(word, entries) or _listed(word.strip("'"), entries):
        return sound
    modern = modernised(word, language).replace("'", "")
    return _listed(modern, entries) or by_rule(modern, language, entries)
