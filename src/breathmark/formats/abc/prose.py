"""Telling words from notes, where people type them among the music without quotation marks."""

import re

from breathmark.formats.abc.tokens import DECORATION, LOOSE_WORDS

BARLINE = re.compile(r"\||::")
_NOT_NOTES = re.compile(rf'"[^"]*"|{DECORATION}|\+[^+|\s]*\+|\[[A-Za-z]:[^\[\]]*\]|%.*')
_WORD_LETTERS = re.compile(r"[h-tw]|[^\W\da-zA-Z_]")
_NOTE_LETTERS = re.compile(r"[A-Ga-gxz]")
_INLINE_FIELD = re.compile(r"\s*\[[A-Z]:")
# With no barline on the line, less is needed: a short word, a word in capitals, a count of times, or a number
# that stands apart from any note, as in "Page 14".
_DIRECTION = re.compile(
    rf"""{LOOSE_WORDS}|(?<![A-Za-z])(?:[A-Za-z](?=[a-z]?[h-tw])[a-z]{{2}}|(?=[A-Z]*[IKNQUVWY])[A-Z]{{3,}})(?![A-Za-z0-9])
    |^[\s-]*(?:\(?(?:[A-Za-z][a-z]*+[.,:]?\s+\#?|[A-Za-z][a-z]*+\.){{1,3}})?[0-9]++(?:\s*(?:of|/)\s*[0-9]+)?[\s.)-]*$
    |^\W*(?i:d\.?[ ]?[cs]\.|[0-9]+[ ]?x|x[ ]?[2-9]|[0-9](?:st|nd|rd|th)
      |coda|tag|fade|solo|segno|(?:\w[ ])?part(?:[ ]\w)?)\W*$""",
    re.VERBOSE,
)


def is_prose(line: str) -> bool:
    """Words are full of letters that music holds only now and then, as ornaments."""
    bare = _NOT_NOTES.sub("", line)
    odd = len(_WORD_LETTERS.findall(bare))
    if BARLINE.search(bare):
        return odd > 3 and odd > len(_NOTE_LETTERS.findall(bare))
    return (odd > 1 and 2 * odd > len(_NOTE_LETTERS.findall(bare))) or bool(_DIRECTION.search(bare))


def starts_with_field(line: str) -> bool:
    return bool(_INLINE_FIELD.match(line))


def has_notes(line: str) -> bool:
    return bool(_NOTE_LETTERS.search(_NOT_NOTES.sub("", line)))


def plain_notes(line: str) -> int:
    """How many notes a line holds, if none of its letters is a word's."""
    bare = _NOT_NOTES.sub("", line)
    return 0 if _WORD_LETTERS.search(bare) else len(_NOTE_LETTERS.findall(bare))
