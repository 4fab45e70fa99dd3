"""What single kern tokens mean. Corpora reuse few tokens, so each is parsed once."""

import html
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.formats.directions import Direction, is_direction
from breathmark.music.melody import SignKind
from breathmark.music.meter import dotted, is_meter
from breathmark.music.pitch import MODES_BY_PREFIX, spell
from breathmark.music.score import BREATH, FERMATA, HIDDEN, PHRASE_END, QUARTER, TIE, TRILL, Syllable, Time, ticks

# Essen writes two thirds of a whole note as 1.5.
_VALUE = re.compile(r"([0-9]+(?:\.[0-9]+)?)(?:%([0-9]+))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_EVENT = re.compile(r"[&{(\[]*[0-9]+\.*(?:([a-gA-G])\1*|r)(?![a-mo-z]{2})")
_BAR_NUMBER = re.compile(r"=+([0-9]+[a-z]?)")
_METER = re.compile(r"\*M([0-9+]{1,80})/([0-9]{1,4}(?:%[0-9]{1,4})?+(?:\.(?![0-9]))?+)(?![0-9])")
_KEY = re.compile(r"\*([a-gA-G])([#-]?):([a-z]*)")
_LAYOUT_TEXT = re.compile(r"!+LO:(TX|REH)(?::[^:]*)*?:t=([^:]*)|!!!OMD[^:]*:(.*)")
_LONGEST_DIRECTION = 20
_MARKS = {"[": TIE, "_": TIE, ";": FERMATA, ",": BREATH, "}": PHRASE_END, "t": TRILL, "T": TRILL}
# In words, a sign or a digit after a letter is its accent, as the Humdrum reference for **text lists them.
_ACCENTS = dict(zip("/\\^012567", "\u0301\u0300\u0302\u030a\u0304\u0308\u0327\u030c\u0303"))
_ACCENTED = re.compile(r"(?i)[aeiouy][/\\^]|(?:[au]0|[aeiou]1|[aeiouy]2|[cst]5|[cdenrstz]6|[ano]7)(?![0-9])")
_SLURS = re.compile(r"[()]")
_UNPITCHED = re.compile(r"r|(?<![TtMmWwS$O])R")  # after an ornament, R is its closing turn


class Extras(NamedTuple):
    """What a token says of more than its own notes."""

    marks_before: int  # marks that fall on the note before: from a rest, a grace note or an opening brace
    slurs: str  # its round brackets, the closing ones first
    braced: bool


# A note, a chord or a rest: its duration, and each head's duration, pitch, spelling and marks.
Event = tuple[Time, tuple[tuple[Time, int, str, int], ...], Extras | None]


@lru_cache(maxsize=1024)
def _value(number: str, divisor: str | None, dots: int) -> Time:
    # Zeros are the breve, the long and the maxima.
    reciprocal = Fraction(number)
    wholes = int(divisor or 1) / reciprocal if reciprocal else Fraction(2 ** len(number))
    return ticks(dotted(4 * wholes, dots))


def _duration(text: str) -> Time | None:
    match = _VALUE.search(text)
    if not match:
        return None
    dots = text.count(".") - match[0].count(".")
    if len(match[0]) > 12 or dots > 8:
        raise ReadError(f"{text[:30]!r} is not a usable note value")
    return _value(match[1], match[2], dots)


@lru_cache(maxsize=16384)
def parse_event(token: str) -> Event:
    heads = []
    durations: list[Time] = []
    elided = "&{" in token or 0 <= token.find("}") < token.find("{")
    before = PHRASE_END if "{" in token and not elided else 0
    for text in token.split():
        marks = sum({mark for sign, mark in _MARKS.items() if sign in text})
        pitch = _PITCH.search(text)
        if "q" in text or "Q" in text or not (pitch or _VALUE.search(text) or "r" in text):
            if text.strip(".{}()&;,") and not (pitch or "r" in text):
                raise ReadError(f"{token[:30]!r} is not a kern note or rest")
            before |= marks & ~(TIE | TRILL)
            continue
        duration = _duration(text) or (durations[0] if durations else None)
        if duration is None:
            raise ReadError(f"{token[:30]!r} has no duration")
        durations.append(duration)
        if pitch is None or _UNPITCHED.search(text):
            before |= marks & ~(TIE | TRILL)
            continue
        letter = pitch[1]
        octave = 3 + len(pitch[0]) if letter.islower() else 4 - len(pitch[0])
        alter = max(-3, min(3, text.count("#") - text.count("-")))
        heads.append((duration, *spell(letter.upper(), alter, octave), marks | HIDDEN * ("yy" in text)))
    extras = Extras(before, "".join(sorted(_SLURS.findall(token), reverse=True)), "{" in token or "}" in token)
    return min(durations, default=0), tuple(heads), extras if any(extras) else None


@lru_cache(maxsize=4096)
def parse_barline(token: str) -> tuple[str | None, tuple[SignKind, ...], int, bool]:
    """The printed number of the bar that starts here; the barline's signs and marks; and whether it is faint."""
    number = _BAR_NUMBER.match(token)
    style = token.replace("!", "|")
    signs: list[SignKind] = []
    if ":|" in style:
        signs.append("repeat_end")
    if "|:" in style:
        signs.append("repeat_start")
    if not signs and ("||" in style or token.startswith("==")):
        signs.append("double_bar")
    marks = FERMATA * (";" in token) | BREATH * ("," in token)
    return number[1] if number else None, tuple(signs), marks, not signs and ("-" in token or "." in token)


@lru_cache(maxsize=1024)
def parse_signature(token: str) -> str | None:
    """The metre of an interpretation such as ``*M3/4``. Its unit may be any note value, as in ``*M2/0``."""
    match = _METER.match(token)
    if not match:
        return None
    meter = f"{match[1]}/{match[2]}"
    if not is_meter(meter) and (length := _duration(match[2])):
        unit = Fraction(length, 4 * QUARTER)
        meter = f"{sum(int(count or 0) for count in match[1].split('+')) * unit.numerator}/{unit.denominator}"
    return meter if is_meter(meter) else None


@lru_cache(maxsize=1024)
def direction_in(comment: str) -> Direction | None:
    """That of a comment, in plain words or as the text of a layout comment or a movement's name. It has no time."""
    if text := _LAYOUT_TEXT.match(comment):
        words, is_mark = plain_text(text[2] or text[3] or ""), text[1] == "REH"
        return Direction(0, words, is_mark=is_mark) if is_mark or is_direction(words) else None
    # A long plain comment is an editor's remark.
    plain = len(comment) <= _LONGEST_DIRECTION and ":" not in comment and is_direction(comment)
    return Direction(0, comment.lstrip("!")) if plain else None


@lru_cache(maxsize=1024)
def parse_key(token: str) -> tuple[str, str] | None:
    """The tonic and mode of an interpretation such as ``*g:dor``."""
    match = _KEY.fullmatch(token)
    if not match:
        return None
    tonic = match[1].upper() + match[2].replace("-", "b")
    return tonic, MODES_BY_PREFIX.get(match[3], "major" if match[1].isupper() else "minor")


def looks_like_event(token: str) -> bool:
    return bool(_EVENT.match(token))


def plain_text(text: str) -> str:
    """Humdrum writes accents as HTML entities."""
    return html.unescape(text) if ";" in text else text


@lru_cache(maxsize=16384)
def parse_syllable(token: str) -> Syllable | None:
    """``|`` and ``_`` only extend the syllable before."""
    text = plain_text(token).strip().strip("|_").strip("{}")
    text = _ACCENTED.sub(lambda code: unicodedata.normalize("NFC", code[0][0] + _ACCENTS[code[0][1]]), text)
    syllable = text.strip("-").strip()
    return None if syllable in ("", ".", "%") else Syllable(syllable, not text.endswith("-"))
