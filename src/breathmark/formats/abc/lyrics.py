"""Laying the syllables of a w: line, or the symbols of an s: line, against the notes."""

import re
from collections.abc import Iterator, Sequence

from breathmark.formats.abc.escapes import plain_text
from breathmark.music.score import Note, Syllable

# What a syllable may fall on, in order: the heads of a note or chord. Barlines stand among them as None.
Slot = Sequence[Note] | None

_ITEM = re.compile(r"((?:\\.|[^\s*_|\\-])++)(-?)|[*_|-]")
_SYMBOL = re.compile(r'"[^"]*"|![^!\s]*!|[^\s|]+|\|')
_VERSE_NUMBER = re.compile(r"[0-9]{1,2}(?:[.):][~\s]*|~+)")
_JOIN = re.compile(r"(?<!\\)~")
_SPARE_SYLLABLES = 2  # so many more than a line has notes are a slip


def split_words(text: str) -> list[tuple[str, bool, str]]:
    """Each syllable, whether it ends a word, and how it is typed. A skipped note is empty, and ``|`` stays."""
    number = _VERSE_NUMBER.match(text)
    # A number that is joined to nothing, as in "1.~ In", fills a note that this verse does not sing.
    items = [("", False, "")] if number and "~ " in number[0] else []
    last_syllable = None
    for match in _ITEM.finditer(text, number.end() if number else 0):
        if match[1]:
            last_syllable = len(items)
            items.append((plain_text(_JOIN.sub(" ", match[1])).strip(" -"), not match[2], match[1]))
            continue
        if match[0] == "-" and last_syllable is not None:
            items[last_syllable] = (items[last_syllable][0], False, items[last_syllable][2])
        items.append(("|" if match[0] == "|" else "", False, ""))
    return items


def _aligned(items: Sequence[str], slots: Sequence[Slot], start: int) -> Iterator[tuple[int, Sequence[Note]]]:
    """The index of each item that finds a note, and that note's heads."""
    ahead = (slots[index] for index in range(start, len(slots)))
    for index, item in enumerate(items):
        if item == "|":
            next((slot for slot in ahead if slot is None), None)
        elif (heads := next((slot for slot in ahead if slot is not None), None)) is not None:
            yield index, heads


def starts_earlier(text: str, slots: Sequence[Slot], start: int, earlier: int) -> bool:
    """Whether the words are too many for the notes from ``start`` on, and so want those from ``earlier`` too."""
    more_notes = sum(slot is not None for slot in slots[earlier:start])
    if not more_notes:
        return False
    items = [syllable for syllable, _, _ in split_words(text)]
    spare = len(items) - items.count("|") - len(list(_aligned(items, slots, start)))
    return spare > min(_SPARE_SYLLABLES, more_notes // 2)


def sing(text: str, slots: Sequence[Slot], start: int, verse: int) -> None:
    words = split_words(text)
    for index, heads in _aligned([syllable for syllable, _, _ in words], slots, start):
        for head in heads if words[index][0] else ():
            head.sing(verse, Syllable(*words[index][:2]))


def as_typed(text: str, slots: Sequence[Slot]) -> Iterator[tuple[Sequence[Note], str, str]]:
    """The heads of each syllable that a line lays under these slots, the syllable, and how it is typed."""
    words = split_words(text)
    for index, heads in _aligned([syllable for syllable, _, _ in words], slots, 0):
        if words[index][2]:
            yield heads, words[index][0], words[index][2]


def decorate(text: str, slots: Sequence[Slot], start: int, symbols: dict[str, int]) -> None:
    items = _SYMBOL.findall(text)
    for index, heads in _aligned(items, slots, start):
        for head in heads:
            head.marks |= symbols.get(items[index].strip("!+"), 0)
