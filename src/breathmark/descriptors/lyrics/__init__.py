"""What is sung on each note, after van Kranenburg and Karsdorp (2014), in Dutch, English and German."""

from typing import NamedTuple

import numpy as np

from breathmark.descriptors.lyrics.languages import LANGUAGES, language_code
from breathmark.descriptors.lyrics.pronunciation import pronounce
from breathmark.descriptors.lyrics.words import guess_language, is_function_word, rhyming, words_of
from breathmark.descriptors.syllables import syllables_of
from breathmark.music.arrays import Floats
from breathmark.music.melody import Melody

__all__ = ["LANGUAGES", "LyricFeatures", "language_code", "reading_of", "sung_notes"]

_START, _INSIDE, _END = range(3)


class LyricFeatures(NamedTuple):
    """All but ``melisma`` can be true only on a syllable's last note. All are undefined before the first syllable."""

    stress: Floats
    rhymes: Floats
    function_word: Floats
    word_end: Floats
    melisma: Floats  # 0 starts one, 1 is inside one, 2 ends a syllable


class Reading(NamedTuple):
    """What is assumed about a melody's lyrics."""

    language: str
    words: int
    unlisted: int  # words that are pronounced by rule


def reading_of(melody: Melody, language: str | None = None) -> Reading | None:
    """None for a melody without lyrics."""
    if not (words := words_of(melody)):
        return None
    language = language or guess_language(words)
    return Reading(language, len(words), sum(not pronounce(word.text, language).listed for word in words))


def sung_notes(melody: Melody, language: str | None = None) -> Floats:
    """A row for each field of `LyricFeatures`."""
    values = np.full((len(LyricFeatures._fields), len(melody)), np.nan)
    if not (words := words_of(melody)):
        return values
    language = language or guess_language(words)
    _, starts, lasts = syllables_of(melody)
    stresses = ((pronounce(text, language).stressed, closes) for text, closes in words)

    values[:, starts[0] :] = 0
    sung = LyricFeatures(*values)
    sung.stress[[closes[min(place, len(closes) - 1)] for place, closes in stresses if place is not None]] = 1
    sung.rhymes[[word.closes[-1] for word in rhyming(words, language)]] = 1
    sung.function_word[[note for text, closes in words if is_function_word(text, language) for note in closes]] = 1
    sung.word_end[[word.closes[-1] for word in words]] = 1
    sung.melisma[starts[0] :] = _INSIDE
    sung.melisma[starts] = _START
    sung.melisma[lasts] = _END
    return values
