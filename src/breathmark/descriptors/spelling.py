"""What the default model sees of lyrics: spelling alone, so that it needs no language or dictionary.

Stored models read these values, so its word lists and its rime are fixed, and differ from those of `lyrics`.
"""

import re
import unicodedata
from functools import lru_cache
from zlib import crc32

from breathmark.descriptors.syllables import closing_mark, syllables_of
from breathmark.music.melody import Melody

# Small words in Dutch, English and German. Lines open with them and seldom close on them, in any of the three.
_WORD_CLASSES = (
    "de den der des het t een ene eene eenen n the a an das dem ein eine einen einem einer",
    "en ende maar maer want of doch and but or nor yet und aber denn oder",
    "als toen terwijl omdat zodat opdat eer gelijk hoe waar waer wanneer wie when while if till until though "
    "because as where how who which what than wenn weil dass da ob wo bis",
    "van op met te tot aan aen voor naar naer door uit uyt bij by om over in onder zonder sonder ten ter to on with "
    "from at for into upon through unto von auf mit zu zum zur im am aus bei nach durch ins vom fur ohne",
    "ik ick k hij hy zij sy zy wij wy gij ghy gy jij ze we men i he she they thou ye ich du er wir sie",
    "mijn myn m'n zijn syn sijn z'n uw onze onse hun haar haer deze dese geen my his her your our their thy "
    "mein dein sein meine deine seine unser kein",
    "die dat dit wat that this these",
    "is was heeft heb had zal sal zou sou kan wil ben moet are were has have will shall would can ist war hat soll",
    "mij my me u je jou hem ons you him us them it thee mich mir dich dir uns ihn es",
    "zo zoo so soo dan daar daer nu al nog noch ook oock then there now all dann nun",
    "o oh ach och ja ha hei he lo",
)
_CLASS_OF = {word: index for index, words in enumerate(_WORD_CLASSES, 2) for word in words.split()}
WORD_CLASSES = len(_WORD_CLASSES) + 2
UNRHYMED_CLASSES = range(_CLASS_OF["and"], _CLASS_OF["is"] + 1)  # conjunctions to auxiliaries, as listed above
LEANING_CLASSES = [_CLASS_OF[word] for word in ("the", "and", "from", "my")]
_SPELLINGS = (
    ("ij", "y"),
    ("ey", "y"),
    ("ei", "y"),
    ("ck", "k"),
    ("gh", "g"),
    ("dt", "t"),
    ("ae", "a"),
    ("z", "s"),
)
_RIME = re.compile(r"[aeiouy]+[^aeiouy]*(?:e[nrls]?t?)?$")
# One note's lyrics, as numbers; all are 0 in a melody without words. The state is 1 inside a melisma, 2 closing a
# syllable, 3 closing a word, and 4 closing a word of several. The rhyme and the word are hashes.
WORD_COLUMNS = ("state", "rhyme", "word", "word_class", "next_class", "punctuation", "capital_next")
_MELISMA = (1, 0, 0, 0, 0, 0, 0)


@lru_cache(maxsize=65536)
def _syllable(text: str) -> tuple[str, int, bool]:
    """Its bare letters, its closing punctuation, and whether it opens with a capital."""
    plain = "".join(c for c in unicodedata.normalize("NFD", text) if c.isalpha() or c == " ").strip()
    capital = any(word[0].isupper() for word in plain.split()[:2]) and plain != "I"
    return plain.lower(), closing_mark(text), capital


@lru_cache(maxsize=65536)
def _word(letters: str) -> tuple[int, int, int, int]:
    """Hashes of its rhyme and of itself; the class of its last and of its first word, as one note may sing two."""
    words = letters.split() or [""]
    spelling = words[-1]
    for old, new in _SPELLINGS:
        spelling = spelling.replace(old, new)
    spelling = re.sub(r"(.)\1", r"\1", spelling)
    rime = _RIME.search(spelling)
    ending = re.sub(r"d$", "t", re.sub(r"(?<=..)en$", "e", rime[0])) if rime else spelling
    hashes = crc32(ending.encode()) | 1, crc32(spelling.encode())
    return *hashes, _CLASS_OF.get(words[-1], 1), _CLASS_OF.get(words[0], 1)


def word_codes(melody: Melody) -> list[tuple[int, ...]]:
    """The `WORD_COLUMNS` of each note. A syllable's are on the last note of its melisma."""
    texts, starts, lasts = syllables_of(melody)
    parsed = list(map(_syllable, texts))
    # Where karaoke breaks its lines, they say what capitals would.
    line_ends = melody.evidence.get("line_end")
    capitals = [line_ends[note] for note in starts] if line_ends else [*(each[2] for each in parsed[1:]), False]
    rows: list[tuple[int, ...]] = [_MELISMA] * len(melody)
    letters, count, before = "", 0, None
    for start, last, (text, punctuation, _), capital in zip(starts, lasts, parsed, capitals):
        letters += text
        count += 1
        if melody.word_end and not melody.word_end[start]:
            rows[last] = (2, 0, 0, 0, 0, punctuation, capital)
            continue
        rhyme, word, last_class, first_class = _word(letters[-40:])
        if before is not None:
            rows[before] = (*rows[before][:4], first_class, *rows[before][5:])
        before = last
        rows[before] = (3 if count == 1 else 4, rhyme, word, last_class, 0, punctuation, capital)
        letters, count = "", 0
    return rows
