"""What people type as lyrics and nobody sings: dynamics, figures, verse numbers, elisions, dashes and ticks."""

import re
from functools import lru_cache
from itertools import zip_longest

from breathmark.music.score import BREATH_SIGN, DOTTED_TIE, TIE, Lyrics, Note, Score, Syllable

_LOUDNESS = r"p{2,6}|f{2,6}|m[pf]|[sr]f{1,3}z?p{0,2}|f{1,3}(?:z|p{1,2})|[\ue520-\ue54f\U0001d18c-\U0001d193]++"
_EXPRESSION = r"[pfrz]|(?:de)?cres(?:c(?:endo)?)?|dim(?:in(?:uendo)?)?|dolce|rinf|rit|rall|ten|più|poco|sub"
_DYNAMIC = re.compile(rf"[ ()\[\]]*+(?:{_LOUDNESS})[ ()\[\]<>]*")
# These are words too, or parts of words, so only their company can tell.
_DOUBTFUL = re.compile(rf"(?:[ ()\[\]<>.0-9#♯♭♮]|(?:{_LOUDNESS}|{_EXPRESSION})(?![a-z]))++")
_ELISION = re.compile(r" ?[‿\u035c\ue550-\ue552] ?")  # Unicode's, then SMuFL's
_TICK = re.compile(f" ?{BREATH_SIGN}")
_VERSE_NUMBER = re.compile(r"(?:[0-9]{1,2}[.):][-–,&+\s]*)++(?![0-9])")


@lru_cache(maxsize=16384)
def _is_doubtful(text: str) -> bool:
    return bool(_DOUBTFUL.fullmatch(text))


@lru_cache(maxsize=16384)
def _sung(syllable: Syllable | None) -> Syllable | None:
    if syllable is None or (syllable.word_end and _DYNAMIC.fullmatch(syllable.text)):
        return None
    if syllable.text.isalpha():
        return syllable
    if BREATH_SIGN in syllable.text:
        text = _TICK.sub("", syllable.text).rstrip("-_ ")
        return _sung(syllable._replace(text=text, breath="own")) if text else None
    if _ELISION.search(syllable.text):
        text = _ELISION.sub(" ", syllable.text).strip()
        return _sung(syllable._replace(text=text)) if text else None
    if number := _VERSE_NUMBER.match(syllable.text):
        return syllable._replace(text=text) if (text := syllable.text[number.end() :]) else None
    return syllable


def _wordless_verses(notes: list[Note]) -> set[int]:
    """The indexes of the verses that are mostly signs."""
    verses = ([*filter(None, verse)] for verse in zip_longest(*[note.lyrics for note in notes]))
    return {
        index
        for index, verse in enumerate(verses)
        if 2 * sum([_is_doubtful(syllable.text) for syllable in verse if syllable.word_end]) > len(verse)
    }


@lru_cache(maxsize=16384)
def _words_of(lyrics: Lyrics, wordless: frozenset[int]) -> Lyrics:
    words = [_sung(syllable) for verse, syllable in enumerate(lyrics) if verse not in wordless]
    while words and words[-1] is None:
        words.pop()
    return tuple(words)


def _join_at_dashes(notes: list[Note]) -> None:
    """Where a program draws no hyphen, people type a dash before the next syllable of the word."""
    if not [syllable for note in notes for syllable in note.lyrics if syllable and "–" in syllable.text]:
        return
    before: dict[int, tuple[Note, Syllable]] = {}
    for note in notes:
        for verse, syllable in enumerate(note.lyrics, 1):
            if not syllable:
                continue
            if syllable.text[:1] == "–" and (rest := syllable.text[1:].lstrip())[:1].islower():
                note.sing(verse, syllable := syllable._replace(text=rest))
                if verse in before:
                    before[verse][0].sing(verse, before[verse][1]._replace(word_end=False))
            before[verse] = note, syllable


def _untie_sung(score: Score, sung: list[Note]) -> None:
    """A dotted tie holds in some verses only. Where any sings its second note, that is a note of its own in all."""
    dotted = [note for voice in score.voices if not voice.wordless for note in voice.notes if note.marks & DOTTED_TIE]
    onsets = {note.onset for note in sung if note.lyrics} if dotted else ()
    for note in dotted:
        if note.onset + note.duration in onsets:
            note.marks &= ~TIE


def drop_unsung(score: Score) -> None:
    """Leave only words in the lyrics, and a note for each syllable."""
    sung: list[Note] = []
    for part in score.parts:
        if notes := [note for voice in part.voices if not voice.wordless for note in voice.notes if note.lyrics]:
            sung += notes
            wordless = frozenset(_wordless_verses(notes))
            for note in notes:
                note.lyrics = _words_of(note.lyrics, wordless)
            _join_at_dashes(notes)
    if sung:
        _untie_sung(score, sung)
