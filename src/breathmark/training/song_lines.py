"""The lines of a song's poem, model-labelled by a rule from the capitals with which the engraver opened them.

A capital opens a line if its word is mostly written small in the collection. A noun, a name or "I" opens one only
where the line would otherwise be about twice its usual length. Songs whose lines come out uneven are left out.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from breathmark.music.melody import Melody

_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?:]\W*$")
_FEWEST_LINES = 6
_SYLLABLES = range(5, 14)  # in a usual line
_EVEN_SHARE = 0.85


class Word(NamedTuple):
    note: int
    syllable: int  # how many were sung before it
    text: str
    opens_sentence: bool


def words(melody: Melody) -> Iterator[Word]:
    sung = [(note, text) for note, text in enumerate(melody.syllables or ()) if text]
    word_end = melody.words_of(1).word_end
    starts = [index for index in range(len(sung)) if index == 0 or word_end[sung[index - 1][0]]]
    for start, stop in pairwise([*starts, len(sung)]):
        if letters := _WORD.search("".join(text for _, text in sung[start:stop])):
            yield Word(sung[start][0], start, letters[0], not start or bool(_SENTENCE_END.search(sung[start - 1][1])))


def spellings(melodies: Iterable[Melody]) -> Counter[str]:
    """How often each word is written in each way, away from the starts of sentences."""
    return Counter(word.text for melody in melodies for word in words(melody) if not word.opens_sentence)


def line_ends(melody: Melody, written: Counter[str]) -> list[int] | None:
    """The last note of each line, or None if the capitals do not show the lines."""
    capitals = [word for word in words(melody) if word.text[0].isupper()]
    sure = [w for w in capitals if 3 * written[w.text.lower()] > written[w.text] or w.opens_sentence]
    if len(sure) < _FEWEST_LINES or 3 * sum(not word.opens_sentence for word in sure) < len(sure):
        return None
    total = sum(map(bool, melody.syllables or ()))
    starts = sorted({0, *(word.syllable for word in sure)})
    usual = median(stop - start for start, stop in pairwise([*starts, total]))
    for start, stop in pairwise([*starts, total]):
        while stop - start >= 1.6 * usual:
            aim = start + (stop - start) / round((stop - start) / usual)
            start = min((word.syllable for word in capitals), key=lambda syllable: abs(syllable - aim))
            if abs(start - aim) > 1.5:
                break
            starts.append(start)
    lengths = [stop - start for start, stop in pairwise([*sorted(set(starts)), total])]
    even = sum(0.45 * usual <= length < 1.6 * usual for length in lengths)
    if round(usual) not in _SYLLABLES or even < _EVEN_SHARE * len(lengths):
        return None
    return [word.note - 1 for word in capitals if word.syllable in starts and word.note]
