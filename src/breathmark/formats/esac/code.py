"""What the KEY and MEL fields of an EsAC record say."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.formats.esac.book import Field
from breathmark.music.meter import dotted, is_meter
from breathmark.music.pitch import LETTERS, key_fifths, signature_alters, spell
from breathmark.music.score import Time, scaled, ticks

# An id that fills its six columns may touch the number after it.
_KEY = re.compile(r"(\S.{0,39}? |\S{6}(?=[0-9]{2} ))??([0-9]{1,3}) ([A-Ha-h])([bB#]?)(?![a-eg-zA-EG-Z])(.*)")
_METER = re.compile(r"[0-9+]{1,40}/[0-9]+")
_SIGN = re.compile(r"(\(?)([-+]{0,4}[0-7xX^][b#]?_{0,10}\.{0,3}[b#]?)(\)?)")
_PIECE = re.compile(rf"(\s*+)(?:{_SIGN.pattern}|(/++[\s>]*+$|$)|(.))")
_LINE_END = re.compile(r"\r\n|\r|\n")
_GERMAN_NAMES = {"B": "Bb", "H": "B", "Hb": "Bb", "H#": "B#"}
INDENT = len("MEL[")


class KeyField(NamedTuple):
    id: str | None
    unit: Time  # the length of a bare digit
    tonic: str
    meters: tuple[str, ...]
    free: bool  # wholly so if there are no metres, else in part


class Event(NamedTuple):
    """A note, a rest, or the ``^`` that prolongs either."""

    gap: int  # where the space before it starts, in the book's text
    start: int
    time: Time
    length: Time
    pitch: tuple[int, str] | None
    prolongs: bool
    new_line: bool
    barline: bool | None  # before it; None where a line break or a single space leaves that unsaid


def parse_key_field(text: str, place: str) -> KeyField:
    text = " ".join(text.split())
    match = _KEY.match(text)
    if not match or not int(match[2]):
        cause = f"KEY[{text[:40]}] must give an id, a shortest note and a keynote, as in KEY[A0001  08  G 3/4]"
        raise ReadError(cause, place)
    tonic = match[3].upper() + match[4].lower()
    tonic = _GERMAN_NAMES.get(tonic, tonic)
    stated = match[5].partition("%")[0]  # what follows is the grouping of beats
    meters = tuple(dict.fromkeys(filter(is_meter, _METER.findall(stated))))
    return KeyField(
        match[1] and match[1].strip(), ticks(4, int(match[2])), tonic, meters, not meters or "FRE" in stated.upper()
    )


@lru_cache(maxsize=16384)
def _parse_sign(text: str, tonic: str, unit: Time, triplet: bool) -> tuple[Time, tuple[int, str] | None]:
    """Each underscore doubles the length, and a digit is a degree of the keynote's major scale."""
    length = dotted(2 ** text.count("_") * unit, text.count("."))
    degree = text.lstrip("+-")[0]
    pitch = None
    if degree in "1234567":
        octave, index = divmod(LETTERS.index(tonic[0]) + int(degree) - 1, 7)
        alter = signature_alters(key_fifths(tonic, "major"))[LETTERS[index]] + text.count("#") - text.count("b")
        pitch = spell(LETTERS[index], alter, 4 + octave + text.count("+") - text.count("-"))
    return scaled(length, 2 if triplet else 3, 3), pitch


def barline_in_indent(indent: str, annotated: bool) -> bool | None:
    """Two spaces more than usual are a barline. In a record that we have marked, one more is none."""
    extra = len(indent) - INDENT
    return True if extra >= 2 else False if extra == 1 and annotated else None


def parse_melody(
    text: str, fields: Sequence[Field], key: KeyField, annotated: bool, line_of: Callable[[int], str]
) -> list[Event]:
    """The events of a record's MEL fields. ``line_of`` names the place of an offset in ``text``."""
    events: list[Event] = []
    time: Time = 0
    triplet: int | None = None  # where the open bracket stands
    gap = fields[0].value_start
    for field in fields:
        for match in _PIECE.finditer(text, field.value_start, field.value_start + len(field.value)):
            space, opens, sign, closes, end, unknown = match.groups()
            start = match.end(1)
            if end is not None:
                break
            if unknown or (opens and triplet is not None) or (closes and not opens and triplet is None):
                raise ReadError(f"{unknown or opens or closes!r} is out of place in the melody", line_of(start))
            barline: bool | None = False
            first = match.start() == field.value_start
            new_line = first or "\n" in space or "\r" in space
            if new_line:
                lines = _LINE_END.split(space)
                indent = lines[-1][len(field.margin) :] if len(lines) > 1 else " " * INDENT + space
                barline = barline_in_indent(indent, annotated)
            elif space:
                barline = None if space == " " else True
            triplet = start if opens else triplet
            length, pitch = _parse_sign(sign, key.tonic, key.unit, triplet is not None)
            events.append(Event(gap, start, time, length, pitch, "^" in sign, new_line, barline))
            triplet = None if closes else triplet
            time += length
            gap = match.end()
    if triplet is not None:
        raise ReadError("a triplet's bracket is not closed", line_of(triplet))
    return events
