"""What single MEI attributes and small elements mean."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from breathmark.errors import ReadError
from breathmark.formats.mei.edition import Edition, Node
from breathmark.formats.verses import REFRAIN, Lyric, lyric
from breathmark.formats.xmltree import text_of
from breathmark.music.meter import dotted
from breathmark.music.score import Time, ticks

STAMP_ERROR = ticks(1, 32)  # time stamps are decimals, so those of tuplets are a little off
_QUARTERS = {str(2**power): Fraction(4, 2**power) for power in range(12)} | {"breve": 8, "long": 16, "maxima": 32}
_MENSURAL = ("longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa", "2B", "3B")
# A quarter tone counts as the semitone nearer to the natural note.
_ALTERS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3, "ns": 1, "nf": -1}
_ALTERS |= {"su": 1, "fd": -1, "3qs": 1, "3qf": -1, "xu": 2, "xd": 1, "ffd": -2, "ffu": -1}
_NUMBER = re.compile(r"[+-]?[0-9]{1,6}(?:\.[0-9]{0,20})?")
_MOST_DOTS = 8


@lru_cache(maxsize=4096)
def decimal(text: str | None) -> Fraction | None:
    return Fraction(text.strip()) if text and _NUMBER.fullmatch(text.strip()) else None


@lru_cache(maxsize=4096)
def whole(text: str | None) -> int | None:
    value = decimal(text)
    return None if value is None else round(value)


def alter_of(accidental: str | None) -> int | None:
    return _ALTERS.get(accidental, 0) if accidental else None


@lru_cache(maxsize=4096)
def length_of(value: str, dots: str | None, ratio: Fraction | int) -> Time:
    if value in _MENSURAL:
        raise ReadError("this is mensural notation, which is not read; convert it to common notation")
    # A rest or a space may have several values that add up.
    if not all(term in _QUARTERS for term in value.split()):
        raise ReadError(f"dur={value[:30]!r} is not a note value")
    quarters = sum(_QUARTERS[term] for term in value.split())
    return ticks(dotted(quarters, min(max(whole(dots) or 0, 0), _MOST_DOTS)) * ratio)


def usual_ratio(count: int) -> Fraction:
    """What a tuplet's number means alone: 2 or 4 in the time of 3, any other in the time of the power of 2 below."""
    below = 1 << count.bit_length() - 1
    return Fraction(below, count) if below < count else Fraction(3, 2 if count == 2 else 4)


def ratio_of(attributes: Mapping[str, str]) -> Fraction | int:
    """By how much a tuplet scales its notes."""
    count, space = whole(attributes.get("num")) or 0, whole(attributes.get("numbase")) or 0
    if count > 0 < space:
        return Fraction(space, count)
    return usual_ratio(count) if count > 1 else 1


def fifths_of(signature: str) -> int | None:
    match = re.fullmatch(r"0|([0-9]{1,2})([sf])", signature.strip())
    return None if match is None else int(match[1] or 0) * (-1 if match[2] == "f" else 1)


def tempo_of(attributes: Mapping[str, str], beat: Fraction) -> float | None:
    """Quarter notes a minute. A metronome mark without a unit counts the metre's."""
    tempo = decimal(attributes.get("midi.bpm"))
    if not tempo and (count := decimal(attributes.get("mm"))):
        unit = _QUARTERS.get(attributes.get("mm.unit", ""), beat)
        tempo = count * unit * (Fraction(3, 2) if whole(attributes.get("mm.dots")) else 1)
    return float(tempo) if tempo and tempo > 0 else None


def _syllable(label: str, syllables: list[Node]) -> list[Lyric]:
    if not syllables:
        return []
    last = syllables[-1].attributes
    position = last.get("wordpos")
    word_end = position in ("t", "s") or (position is None and last.get("con") != "d")
    texts = (
        text_of(node.content if len(node.element) or not node.element.text else node.element) for node in syllables
    )
    return lyric(label, " ".join(filter(None, texts)), word_end)


def lyrics_of(edition: Edition, node: Node, children: list[Node]) -> list[Lyric]:
    """The syllable of a note or chord in each verse. Elided syllables are joined by a space."""
    lyrics = []
    for position, verse in enumerate([child for child in children if child.name in ("verse", "refrain")], 1):
        inside = edition.children(verse)
        if inside and inside[0].name == "volta":
            inside = edition.children(inside[0])
        label = REFRAIN if verse.name == "refrain" else verse.attributes.get("n", str(position))
        lyrics += _syllable(label, [child for child in inside if child.name == "syl"])
    for position, syllable in enumerate((child for child in children if child.name == "syl"), 1):
        lyrics += _syllable(syllable.attributes.get("n", str(position)), [syllable])
    if not lyrics and "syl" in node.attributes:
        return lyric("1", node.attributes["syl"], True)
    return lyrics
