"""What the default model sees of lyrics: spelling alone, so that it needs no language or dictionary.

Stored models read these values, so its word lists and its rime are fixed, and differ from those of `lyrics`.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain, repeat
from operator import itemgetter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from breathmark.descriptors.syllables import closing_mark
from breathmark.music.arrays import NoteArrays, numbered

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
_DOUBLED, _FINAL_D, _FINAL_EN = map(re.compile, (r"(.)\1", "d$", "(?<=..)en$"))
_RIME = re.compile(r"[aeiouy]+[^aeiouy]*(?:e[nrls]?t?)?$")
# One note's lyrics, as numbers; all are 0 in a melody without words. The state is 1 inside a melisma, 2 closing a
# syllable, 3 closing a word, and 4 closing a word of several. The rhyme and the word are hashes.
WORD_COLUMNS = ("state", "rhyme", "word", "word_class", "next_class", "punctuation", "capital_next")


@lru_cache(maxsize=65536)
def _syllable(text: str) -> tuple[str, int, bool]:
    """Its bare letters, its closing punctuation, and whether it opens with a capital."""
    plain = unicodedata.normalize("NFD", text)
    plain = plain if plain.isalpha() else "".join([c for c in plain if c.isalpha() or c == " "]).strip()
    capital = any(word[0].isupper() for word in plain.split()[:2]) and plain != "I"
    return plain.lower(), closing_mark(text), capital


@lru_cache(maxsize=65536)
def _word(letters: str) -> tuple[int, int, int, int]:
    """Hashes of its rhyme and of itself; the class of its last and of its first word, as one note may sing two."""
    words = letters[-40:].split() or [""]
    spelling = words[-1]
    for old, new in _SPELLINGS:
        spelling = spelling.replace(old, new)
    spelling = _DOUBLED.sub(itemgetter(1), spelling)
    rime = _RIME.search(spelling)
    ending = _FINAL_D.sub("t", _FINAL_EN.sub("e", rime[0])) if rime else spelling
    hashes = crc32(ending.encode()) | 1, crc32(spelling.encode())
    return *hashes, _CLASS_OF.get(words[-1], 1), _CLASS_OF.get(words[0], 1)


def word_codes(notes: NoteArrays) -> NDArray[np.uint32]:
    """The `WORD_COLUMNS` of each note. A syllable's are on the last note of its melisma."""
    codes = np.zeros((notes.count, len(WORD_COLUMNS)), np.uint32)
    sung = notes.spread([bool(melody.syllables) for melody in notes.melodies])
    codes[sung, 0] = 1
    texts = [*chain.from_iterable(melody.syllables or () for melody in notes.melodies)]
    if not any(texts):
        return codes
    starts = np.flatnonzero(sung)[np.fromiter(map(bool, texts), bool, len(texts))]
    syllables, which = numbered([*filter(None, texts)])
    spelt, marks, opening = zip(*map(_syllable, syllables))
    letters, punctuation, capitals = np.array(spelt, object)[which], np.array(marks)[which], np.array(opening)[which]
    melody = notes.melody[starts]
    goes_on = np.append(melody[1:] == melody[:-1], False)
    lasts = np.where(goes_on, np.roll(starts, -1) - 1, notes.lasts[melody])
    # Where karaoke breaks its lines, they say what capitals would.
    line_ends = notes.evidence("line_end", -1)[starts]
    codes[lasts, 0], codes[lasts, 5] = 2, punctuation
    codes[lasts, 6] = np.where(line_ends < 0, np.roll(capitals, -1) & goes_on, line_ends)

    whole = notes.flat((each.word_end or repeat(True, len(each)) for each in notes.melodies), bool)[starts]
    firsts = np.flatnonzero(np.roll(whole | ~goes_on, 1))
    ends = np.append(firsts[1:], len(starts)) - 1
    if (closed := whole[ends]).any():
        words, which = numbered(np.add.reduceat(letters, firsts)[closed].tolist())
        firsts, ends, known = firsts[closed], ends[closed], np.array([*map(_word, words)], np.uint32)[which]
        codes[lasts[ends], 0], codes[lasts[ends], 1:4] = 3 + (firsts < ends), known[:, :3]
        codes[lasts[ends[:-1]], 4] = known[1:, 3] * (melody[ends[1:]] == melody[ends[:-1]])
    return codes
