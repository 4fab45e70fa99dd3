"""What single MuseScore elements mean. A value that makes no sense raises ValueError."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from operator import itemgetter
from typing import Any

from breathmark.formats.directions import symbol_words
from breathmark.formats.verses import Lyric, lyric
from breathmark.formats.xmltree import Element, name_of, text_of
from breathmark.music.meter import dotted
from breathmark.music.pitch import spelling_at, spelling_in
from breathmark.music.score import FERMATA, TRILL, Time, ticks

_TYPES = "long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_QUARTERS = {name: Fraction(16, 2**index) for index, name in enumerate(_TYPES.split())}
_FRACTION = re.compile(r"\s*(-?[0-9]{1,9})(?:/([1-9][0-9]{0,8}))?\s*")
_MOST_DOTS = 4
_TPC_OF_C = 14  # MuseScore spells a note by its place on the line of fifths
# MuseScore 2 may give an ottava's place in this list instead.
_OCTAVES = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2, "22ma": 3, "22mb": -3}
_OCTAVES |= {str(index): octaves for index, octaves in enumerate(_OCTAVES.values())}

# lxml makes a list of an element's children sooner than an iterator over them.
children: Callable[[Any], list[Element]] = itemgetter(slice(None))


def whole(parent: Element, name: str, default: int = 0) -> int:
    text = parent.findtext(name)
    return default if text is None else int(text)


@lru_cache(maxsize=1024)
def whole_notes(text: str | None) -> Time:
    """The length of a fraction such as ``3/8``."""
    match = _FRACTION.fullmatch(text or "")
    if not match:
        raise ValueError(text)
    return ticks(4 * int(match[1]), int(match[2] or 1))


@lru_cache(maxsize=256)
def note_value(name: str | None, dots: str | None) -> Time:
    quarters, count = _QUARTERS.get((name or "").strip()), int(dots or 0)
    if quarters is None or not 0 <= count <= _MOST_DOTS:
        raise ValueError(name)
    return ticks(dotted(quarters, count))


def ratio(parent: Element, above: str, below: str) -> Fraction:
    numerator, denominator = whole(parent, above, 1), whole(parent, below, 1)
    if numerator <= 0 or denominator <= 0:
        raise ValueError(numerator, denominator)
    return Fraction(numerator, denominator)


@lru_cache(maxsize=2048)
def pitch_of(number: str | None, tpc: str | None) -> tuple[int, str]:
    """The MIDI number and spelling. Both are at concert pitch in the file, whatever the instrument."""
    pitch, fifths = int(number or ""), int(tpc or _TPC_OF_C) - _TPC_OF_C
    if not 0 <= pitch <= 127:
        raise ValueError(pitch)
    fits = abs(fifths) <= 26 and (7 * fifths - pitch) % 12 == 0
    return pitch, spelling_at(pitch, fifths) if fits else spelling_in(pitch)


def octaves_of(ottava: Element) -> int:
    return _OCTAVES.get(ottava.findtext("subtype", "8va").strip(), 0)


def mark_of(articulation: Element) -> int:
    name = articulation.findtext("subtype") or ""
    return FERMATA if "fermata" in name else TRILL if name in ("ornamentTrill", "trill") else 0


def is_visible(element: Element) -> bool:
    return element.findtext("visible") != "0"


def is_courtesy(signature: Element) -> bool:
    """Whether a signature only warns of one that stands elsewhere, as before a repeat."""
    return signature.findtext("isCourtesy", "0") != "0"


def opens(spanner: Element) -> bool:
    """Whether a ``<Spanner>`` stands at the start of its line, tie or slur."""
    return len(spanner) > 0 and spanner[-1].tag == "next"


def _printed(text: Element) -> str:
    """``<sym>`` holds the name of a musical symbol, which is no word."""
    if text.tag in ("sym", "br"):
        return f" {symbol_words(text.text)} "
    own = text.text if name_of(text) else None
    return (own or "") + "".join(_printed(child) + (child.tail or "") for child in text)


def words_of(text: Element | None) -> str:
    """Formatted text on one line."""
    return text_of(text, _printed)


def lyric_of(lyrics: Element) -> list[Lyric]:
    verse, word_end, text = 1, True, None
    for child in lyrics:
        name = child.tag
        if name == "text":
            text = child
        elif name == "syllabic":
            word_end = child.text not in ("begin", "middle")
        elif name == "no":
            verse = int(child.text or "") + 1
    return lyric(str(verse), words_of(text), word_end)
