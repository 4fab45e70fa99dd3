"""How closely each word of a text is joined to the next, by a small network that knows seven languages."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from breathmark.descriptors.syllables import closing_mark, words_in
from breathmark.music.arrays import Flags, Floats, Integers, Runs, numbered, ranges
from breathmark.music.melody import Melody, Verse
from breathmark.networks.recurrence import Array
from breathmark.networks.shipped import shipped

LANGUAGES = ("en", "de", "fr", "it", "la", "nl", "es")
BEFORE, AFTER = 4, 3  # the words that are seen on each side of a gap
_FOLDED = str.maketrans({"j": "i", "y": "i", "v": "u", "æ": "ae", "œ": "oe", "ß": "ss", "'": None})
_NO_LETTERS = re.compile(r"[^\w']|[\d_]")
_APOSTROPHES = str.maketrans("’‘´`ʼ", "'''''")
_KNOWN_SHARE = 0.5  # of a text's words, in one language; the Lieder in Swedish, Danish and Portuguese mostly have less
_PUNCTUATED = 1 / 40  # marks to a word; with fewer, the typist has left them out
_RUNS_ON = 0.8  # set by hand; with 0.7, more lines run on over the start of a new clause
_OMITTED = 0.15  # how often a punctuated text lacks a mark that the words call for; set by hand


class Gap(IntEnum):
    """From the closest join to the widest."""

    LEANS = 0  # after an article, a possessive, an adjective before its noun, a preposition, a conjunction or "to"
    CLINGS = 1  # as between a pronoun or an auxiliary and its verb, or between a noun and the adjective after it
    BOUND = 2  # as between a subject, its verb and its object
    LOOSE = 3  # beside a phrase of place, time or manner, or within a list
    CLAUSE = 4
    PUNCTUATION = 5


_SHAPE_SEED = 7  # of the hash of a word's shape; the cues of its spelling have those below
_SURE = np.eye(len(Gap))


def runs_on(chances: Floats) -> Flags:
    """Whether the sense runs on over each gap, by its chances."""
    running: Flags = chances[..., : Gap.LOOSE].sum(axis=-1) > _RUNS_ON
    return running


@lru_cache(maxsize=65536)
def _spelt(lower: str) -> tuple[int, ...]:
    # After an elision, as in "l'onde", the two halves face different ways.
    head, _, tail = lower.strip("'").rpartition("'")
    head, tail = (head, tail) if len(tail) > 2 else ("", lower)
    plain = unicodedata.normalize("NFD", tail).translate(_FOLDED)
    plain = plain if plain.isalpha() else "".join(filter(str.isalpha, plain))
    cues = plain, lower, head or plain[:3], plain[-1:], plain[-2:], plain[-3:], plain[-4:]
    return tuple(map(crc32, map(str.encode, cues), range(len(cues))))


@cache
def _shape(*traits: bool) -> int:
    return crc32("".join(map(str, traits)).encode(), _SHAPE_SEED)


@lru_cache(maxsize=65536)
def cues_of(word: str) -> tuple[int, ...]:
    """Hashes of how a word is spelt, with the word itself first; then its punctuation."""
    letters = unicodedata.normalize("NFC", word)
    bare = letters.isalpha() and "ʼ" not in letters  # that apostrophe counts as a letter
    letters = letters if bare else _NO_LETTERS.sub("", letters.translate(_APOSTROPHES))
    shape = _shape(letters.strip("'")[:1].isupper(), letters.startswith("'"), letters.endswith("'"))
    return *_spelt(letters.lower()), shape, 0 if bare else closing_mark(word)


def rows_of(cues: Array, keys: Array) -> Integers:
    """Where each cue stands among the sorted ``keys``. The first of those stands for any that is unknown."""
    rows = np.minimum(np.searchsorted(keys, cues), len(keys) - 1)
    return np.where(keys[rows] == cues, rows, 0)


def shares_of(words: Array, texts: Runs, languages: Array) -> Floats:
    """For each text, what share of its words, given as hashes, each language has."""
    has = np.unpackbits(languages[words % len(languages), None], axis=1)
    return np.add.reduceat(has, texts.starts, dtype=float) / texts.lengths[:, None]


def windows(texts: Runs, gaps: Integers, marks: Flags) -> tuple[Integers, Flags]:
    """The words round each of these gaps, with a spare one past a text's ends; and their marks, but for its own."""
    steps = np.arange(1 - BEFORE, AFTER + 1)
    outside = (steps < -texts.index[gaps, None]) | (steps > texts.remaining[gaps, None])
    around = np.where(outside, texts.count, gaps[:, None] + steps)
    return around, np.append(marks, True)[around] & (steps != 0)


class GapModel:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.keys, self.spelling = arrays["keys"], arrays["spelling"]
        self.languages = arrays["languages"]  # by a word's hash, a bit for each language that has it
        self.layers = {name: array.astype(np.float32) for name, array in arrays.items() if "." in name}

    def _layer(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self.layers[f"{name}.weight"].T
        outputs += self.layers[f"{name}.bias"]
        return outputs

    def _rectified(self, name: str, inputs: Array) -> Array:
        outputs = self._layer(name, inputs)
        return np.maximum(outputs, 0, out=outputs)

    def _heard(self, cues: Array, which: Integers, marks: Flags, texts: Runs, gaps: Integers) -> Floats:
        spelt = self.spelling.take(rows_of(cues, self.keys).T, axis=0).sum(axis=0, dtype=np.int16)
        words = np.maximum(spelt * self.layers["spelling.scale"], 0).take(which, axis=0)
        around, punctuation = windows(texts, gaps, marks)
        near = np.vstack([words, np.zeros_like(words[:1])]).take(around, axis=0).reshape(len(gaps), -1)
        whole = (np.add.reduceat(words, texts.starts) / texts.lengths[:, None]).astype(np.float32)  # for the language
        hidden = self._rectified("first", np.hstack([near, whole[texts.melody[gaps]], punctuation], dtype=np.float32))
        hidden += self._rectified("second", hidden)
        scores = np.asfortranarray(self._layer("output", hidden), float)
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds

    def of_texts(self, texts: Sequence[Sequence[str]], gaps: Integers, *, plain: bool = False) -> Floats:
        """The chance of each `Gap` after some words, which are counted through all the texts.

        ``plain`` texts are read in lower case and without their punctuation.
        """
        runs = Runs(np.array(list(map(len, texts))))
        known, which = numbered([*chain.from_iterable(texts)])
        spelt = map(cues_of, map(str.lower, known) if plain else known)
        cues = np.fromiter(chain.from_iterable(spelt), np.uint32).reshape(len(known), -1)
        marks, text = (cues[which, -1] > 0) & (not plain), runs.melody[gaps]
        odds = self._heard(cues[:, :-1], which, marks, runs, gaps)
        punctuated = np.add.reduceat(marks, runs.starts, dtype=int) > _PUNCTUATED * runs.lengths
        odds[:, Gap.CLAUSE] += odds[:, Gap.PUNCTUATION] * np.where(punctuated[text], _OMITTED, 1)
        odds[:, Gap.PUNCTUATION] = 0
        # In another language, punctuation alone decides.
        odds[(shares_of(cues[which, 0], runs, self.languages).max(axis=1) < _KNOWN_SHARE)[text]] = _SURE[Gap.LOOSE]
        odds[marks[gaps]] = _SURE[Gap.PUNCTUATION]
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def __call__(self, words: Sequence[str], gaps: Integers) -> Floats:
        return self.of_texts([words], gaps)


@cache
def gap_model() -> GapModel:
    return GapModel(shipped("gaps"))


def gaps_after(notes: Runs, verses: Sequence[Verse | Melody], wanted: Flags, *, plain: bool = False) -> Floats:
    """The chance of each `Gap` after those of the ``wanted`` notes that end a word; elsewhere all are 0."""
    chances = np.zeros((notes.count, len(Gap)))
    texts: dict[tuple[str, ...], int] = {}  # with the number of its first word; a choir's voices have the same
    said: list[tuple[int, int, int]] = []  # of each verse: its first note, its first word, and how many it has
    ends: list[int] = []
    total = 0
    for index in np.flatnonzero(np.logical_or.reduceat(wanted, notes.starts)).tolist():
        words, lasts = words_in(verses[index].syllables or (), verses[index].word_end)
        if words:
            first = texts.setdefault(tuple(words), total)
            total = max(total, first + len(words))
            said.append((notes.starts[index], first, len(words)))
            ends += lasts
    if said:
        starts, firsts, sizes = np.array(said).T
        rows = np.repeat(starts, sizes) + (within := np.array(ends))
        if (due := wanted[rows] & (within >= 0)).any():
            gaps, same = np.unique(ranges(firsts, sizes)[due], return_inverse=True)
            chances[rows[due]] = gap_model().of_texts(list(texts), gaps, plain=plain)[same]
    return chances
