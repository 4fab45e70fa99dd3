"""A melody's syllables joined into words, with their language and their rhymes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from breathmark.descriptors.lyrics.languages import LANGUAGES
from breathmark.descriptors.lyrics.pronunciation import modernised, pronounce
from breathmark.descriptors.syllables import syllables_of
from breathmark.music.melody import Melody

_TOKEN = re.compile(r"(?:[^\W\d_]|')+")
_LONGEST_WORD = 60


class Word(NamedTuple):
    text: str  # in lower case, without punctuation
    closes: list[int]  # the last note of each of its syllables


@lru_cache(maxsize=65536)
def _main_word(text: str) -> str:
    """Where one note sings the end of a word and the start of another, as in ``'t was``, the longer counts."""
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("-", "")
    return max(reversed(_TOKEN.findall(plain)), key=len, default="")[-_LONGEST_WORD:]


def words_of(melody: Melody) -> list[Word]:
    """The last syllable ends a word, whatever its hyphen says."""
    texts, firsts, lasts = syllables_of(melody)
    ends = [not melody.word_end or melody.word_end[note] for note in firsts[:-1]]
    stops = compress(range(1, len(texts) + 1), [*ends, True])
    return [Word(_main_word("".join(texts[start:stop])), lasts[start:stop]) for start, stop in pairwise([0, *stops])]


@lru_cache(maxsize=65536)
def is_function_word(word: str, language: str) -> bool:
    small = LANGUAGES[language].function_words
    return word.strip("'") in small or (modernised(word, language) in small and not _is_common(word, language))


def _is_common(word: str, language: str) -> bool:
    return word in LANGUAGES[language].common_words


@lru_cache(maxsize=65536)
def _votes(word: str) -> tuple[int, ...]:
    """Two for each language that has this small word, and one where it could be an old spelling of one."""
    return tuple(
        2 if word in language.function_words or _is_common(word, code) else int(is_function_word(word, code))
        for code, language in LANGUAGES.items()
    )


def guess_language(words: Sequence[Word]) -> str:
    """The language with most of these small words; where that is close, with most of all the words too."""
    texts = {word.text for word in words}
    votes = dict(zip(LANGUAGES, map(sum, zip(*map(_votes, texts)))))
    close = [code for code, count in votes.items() if count >= max(votes.values()) - 3]
    if len(close) == 1:
        return close[0]
    return max(close, key=lambda code: votes[code] + 2 * sum(pronounce(text, code).listed for text in texts))


def rhyming(words: Sequence[Word], language: str) -> list[Word]:
    """The content words that rhyme with another.

    A word rhymes with itself too, but of a repeated passage only the last word counts.
    """
    content = [word for word in words if not is_function_word(word.text, language)]
    rimes = [pronounce(word.text, language).rime for word in content]
    uses: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
    for word, rime, following in zip(content, rimes, [*rimes[1:], None]):
        uses[rime].add((word.text, following))
    return [word for word, rime in zip(content, rimes) if rime and len(uses[rime]) > 1]
