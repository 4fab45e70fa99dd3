"""What every reader of lyrics starts from: which notes sing each syllable, and the punctuation that closes it."""

import re
from collections.abc import Sequence
from itertools import compress

from breathmark.music.melody import Melody

COMMA = 3
_CLOSING = re.compile(r"([.!?])\W*$|([;:—–])\W*$|(,)\W*$")
_BEFORE_WORD = re.compile(r"(?<=\S) +(?=\W{0,3}\w)")


def closing_mark(text: str) -> int:
    """1 for the end of a sentence, 2 for a colon or dash, `COMMA`, and 0 for none."""
    closing = _CLOSING.search(text)
    return (closing and closing.lastindex) or 0


def syllables_of(melody: Melody) -> tuple[list[str], list[int], list[int]]:
    """The text of each syllable, its first note, and the last note of its melisma."""
    texts = melody.syllables or ()
    firsts = list(compress(range(len(texts)), texts))
    lasts = [note - 1 for note in (*firsts, len(melody))[1:]]
    return list(filter(None, texts)), firsts, lasts


def words_in(syllables: Sequence[str | None], word_end: Sequence[bool] | None) -> tuple[list[str], list[int]]:
    """Each word as it is written, and the last note on which it is sung. That is -1 if the next shares its note."""
    words: list[str] = []
    lasts: list[int] = []
    firsts = list(compress(range(len(syllables)), syllables))
    text = ""
    for note, following in zip(firsts, [*firsts[1:], len(syllables)]):
        text += syllables[note] or ""
        if not word_end or word_end[note] or following == len(syllables):
            # The French set a space before some marks.
            parts = _BEFORE_WORD.split(text) if " " in text else [text]
            words += parts
            lasts += [*[-1] * (len(parts) - 1), following - 1]
            text = ""
    return words, lasts
