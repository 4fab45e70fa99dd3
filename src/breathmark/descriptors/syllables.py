"""What every reader of lyrics starts from: which notes sing each syllable, and the punctuation that closes it."""

import re
from itertools import compress

from breathmark.music.melody import Melody

FULL_STOP = 1
_CLOSING = re.compile(r"([.!?])\W*$|([;:—–])\W*$|(,)\W*$")


def closing_mark(text: str) -> int:
    """`FULL_STOP` for the end of a sentence, 2 for a colon or dash, 3 for a comma, and 0 for none."""
    closing = _CLOSING.search(text)
    return (closing and closing.lastindex) or 0


def syllables_of(melody: Melody) -> tuple[list[str], list[int], list[int]]:
    """The text of each syllable, its first note, and the last note of its melisma."""
    texts = melody.syllables or ()
    firsts = list(compress(range(len(texts)), texts))
    lasts = [note - 1 for note in (*firsts, len(melody))[1:]]
    return list(filter(None, texts)), firsts, lasts
