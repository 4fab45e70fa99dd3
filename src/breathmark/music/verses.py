"""The verses of a melody. All have the same notes, and each has its own words."""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby
from operator import sub

from breathmark.music.melody import Melody, Verse

_REFRAIN = 4  # syllables that a verse lacks; with fewer, it only holds one of its own for longer


def _mid_word(melody: Melody) -> tuple[int, ...]:
    """In how many verses a word runs on after each note. A melisma counts where no verse has a syllable."""
    counts = [0] * len(melody)
    sung = list(compress(range(len(melody)), map(any, zip(*[verse.syllables for verse in melody.verses]))))
    gaps = list(map(sub, melody.onset_ticks[1:], melody.onset_ticks))
    for syllables, word_end in melody.verses:
        open_since = None
        for index, following in zip(sung, [*sung[1:], len(melody)]):
            if not syllables[index]:
                continue
            for held in range(index if open_since is None else open_since, index):
                counts[held] += 1
            open_since = None if word_end[index] else index
            while open_since is None and index + 1 < following and melody.duration_ticks[index] >= gaps[index]:
                counts[index] += 1
                index += 1
    return tuple(counts)


def in_verse(melody: Melody, number: int | None) -> Melody:
    """With the words of that verse alone; or, for None, with those of the first, and a say for all the others."""
    if not melody.verses:
        return melody
    verse = melody.words_of(number or 1)
    words = verse if any(verse.syllables) else (None, None)
    evidence = {name: values for name, values in melody.evidence.items() if name != "mid_word"}
    if not number and words[0] and len(melody.verses) > 1:
        evidence["mid_word"] = _mid_word(melody)
    ends = melody.verse_ends.get(number or 1, melody.phrase_ends)
    return melody.with_marks(syllables=words[0], word_end=words[1], verse=number, evidence=evidence, phrase_ends=ends)


def verse_numbers(melody: Melody) -> list[int]:
    """Those that have words in this line, and the one that is shown."""
    sung = (number for number, verse in enumerate(melody.verses, 1) if any(verse.syllables))
    return sorted({*sung, melody.verse or 1})


def _lacking(verse: Verse, other: Verse) -> Iterator[slice]:
    """The passages between two words of a verse in which the other sings a good many."""
    start = 0
    for has, run in groupby(map(bool, verse.syllables)):
        stop = start + len(list(run))
        if not has and stop - start >= _REFRAIN and (not start or verse.word_end[start - 1]):
            # Its own last syllable may be held as long as the other's word is.
            opening = next((n for n in range(start, stop) if other.syllables[n] and _starts_word(other, n)), stop)
            if sum(map(bool, other.syllables[opening:stop])) >= _REFRAIN:
                yield slice(opening, stop)
        start = stop


def _starts_word(verse: Verse, note: int) -> bool:
    return next((verse.word_end[n] for n in range(note - 1, -1, -1) if verse.syllables[n]), True)


def as_sung(melody: Melody, number: int) -> tuple[Verse, Sequence[tuple[slice, int]]]:
    """A verse with any refrain that is printed only under another; and those passages, each with that verse."""
    verse, borrowed = melody.words_of(number), []
    for lender, other in enumerate(melody.verses, 1):
        if bytes(_REFRAIN) not in bytes(map(bool, verse.syllables)):
            break
        syllables, word_end = list(verse.syllables), list(verse.word_end)
        for notes in _lacking(verse, other):
            syllables[notes], word_end[notes] = other.syllables[notes], other.word_end[notes]
            borrowed.append((notes, lender))
        verse = Verse(tuple(syllables), tuple(word_end))
    return verse, borrowed
