"""The symbols on a line of ABC music. Tune books reuse few of them, so each is parsed once."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from breathmark.errors import ReadError
from breathmark.formats.signatures import passes_for
from breathmark.music.melody import SignKind
from breathmark.music.score import BREATH, DOTTED_TIE, FERMATA, TIE, TRILL

_LENGTH = r"[0-9]{0,6}(?:/{1,8}[0-9]{0,6})?"
_ACCIDENTAL = r"\^\^|__|=[_^]?|[_^](?:[0-9]{0,2}/[0-9]{0,2})?"
# Old books put an ornament after the accidental, and octave marks after the length.
_NOTE = rf"(?:(?:{_ACCIDENTAL})[~.(Tuv]{{0,3}})?[A-Ga-g][,']*+{_LENGTH}[,']*+"
_PASSES = r"[0-9]{1,2}(?:[,-][0-9]{1,2}){0,20}"
# A lone ! is an old line break, which must not pair with the start of a breath mark.
DECORATION_NAME = r"[^\s|\[\]:!]{0,40}"
# People also type words between the marks. No music holds these letters in lower case, before a space or a word.
_WORDS = r"(?=[^!]{0,40}(?:[h-tw][a-z. ]|[a-z][h-tw]|D\.[ ]?[CS]\.))[A-Za-z][A-Za-z.'][A-Za-z. ']{1,38}"
DECORATION = rf"!(?:{DECORATION_NAME}|{_WORDS})!(?!breath!)"

# Directions typed without quotation marks: a word with an i, an o or two other odd letters, and what follows it.
_WORD = r"(?:Da[ ](?=[Cc]apo)|(?=[A-Za-z][a-z]{3})[A-Za-z](?=[a-z]*[io]|(?:[a-gu-vx-z]*+[h-tw]){2}))[A-Za-z][a-z]++"
_INITIALS = r"D\.[ ]?[CS]\.(?=[ ]al|[ )]*$|[ ]*(?:\|[|\]]|:\|))"
_FURTHER_WORDS = r"(?:[ ]++[A-Z]?(?=[a-z]*[h-tw])[a-z]++\b)*+"
LOOSE_WORDS = rf"(?<![^\s|\]:])\(?(?:{_WORD}|{_INITIALS}){_FURTHER_WORDS}[.,]?\)?(?::(?!\|))?(?![^\s|:])"

TOKEN = re.compile(
    rf"""\s*+(?:(?P<words>{LOOSE_WORDS})
    |(?P<note>{_NOTE})
    |(?P<bar>\.\|(?![|:\]])|(?:\[(?=\|)|[|:\]])++)(?:[ ]*\[?(?P<passes>{_PASSES}))?
    |(?P<annotation>"(?:\\"(?=[AEIOUaeiouy][^"|]*")|[^"])*+")
    |(?P<rest>[xz]{_LENGTH})
    |(?P<tie>\.?-)
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |\((?P<tuplet>[1-9][0-9]?(?::[0-9]{{0,2}}){{0,2}})
    |(?P<overlay>\(&|&\)|&+)
    |\[(?P<field>[A-Za-z]:(?![|:])(?:"[^"]{{0,200}}"|[^\]])*+)\]
    |\[(?P<ending>{_PASSES})
    |(?P<chord>\[(?:"[^"]*"|[^\[\]|"]){{1,400}}+\]{_LENGTH}|\+(?!f+\+)(?:{_NOTE}[ ]?){{2,12}}+\+(?!breath\+){_LENGTH})
    |(?P<worded_ending>\["[^"]*")
    |(?P<decoration>{DECORATION}|\+[^\s|\[\]:+]{{1,40}}\+(?!breath\+)|[H-Wh-w~])
    |\{{(?P<grace>[^{{}}|]*)\}}
    |(?P<bar_rests>[XZ][0-9]{{0,4}})
    |(?P<line_break>!)
    |(?P<slur>\([,']?|\))
    |(?P<layout>y[0-9./]*|[.\\`$\#*;?@+]|%.*|$)
    |(?P<unknown>.))""",
    re.VERBOSE,
)
_NOTE_PARTS = re.compile(rf"({_ACCIDENTAL})?[^A-Ga-g]*(.)[,']*([0-9/]*)")
_LENGTH_PARTS = re.compile(r"([0-9]*)(/*)([0-9]*)")
_ALTERS = {"^^": 2, "^": 1, "=^": 1, "=": 0, "=_": -1, "_": -1, "__": -2}
_UNCLOSED = {'"': "a chord symbol or annotation", "{": "a group of grace notes", "[": "a chord or inline field"}

DECORATIONS = {"fermata": FERMATA, "invertedfermata": FERMATA, "H": FERMATA}
DECORATIONS |= dict.fromkeys(("breath", "caesura", "shortphrase", "mediumphrase", "longphrase"), BREATH)
DECORATIONS |= dict.fromkeys(("trill", "trill(", "T"), TRILL)
FAINT_BARLINES = (".|", ":", "[|]")  # dotted or invisible
TIES = {"-": TIE, ".-": TIE | DOTTED_TIE}
JUMP_LETTERS = {"S": "segno", "O": "coda"}


class WrittenNote(NamedTuple):
    letter: str
    octave: int
    accidental: int | None
    length: tuple[int, int]  # as a fraction of the unit note length


@lru_cache(maxsize=1024)
def parse_length(text: str) -> tuple[int, int]:
    """A length such as ``3/2`` or ``//``. Length 0 is a stemless note, which takes one unit."""
    top, slashes, bottom = _LENGTH_PARTS.findall(text)[0]
    if bottom and not int(bottom):
        raise ReadError(f"{text!r} is not a note length")
    return int(top or 1) or 1, int(bottom or 2) << len(slashes) - 1 if slashes else 1


@lru_cache(maxsize=8192)
def parse_note(token: str) -> WrittenNote:
    sign, letter, length = _NOTE_PARTS.findall(token)[0]
    accidental = _ALTERS.get(sign)
    if sign and accidental is None:  # a microtone, rounded towards the natural
        accidental = _ALTERS[sign[0]] * min(int(Fraction(*parse_length(sign[1:]))), 2)
    octave = (5 if letter.islower() else 4) + token.count("'") - token.count(",")
    return WrittenNote(letter.upper(), octave, accidental, parse_length(length))


@lru_cache(maxsize=256)
def barline_signs(token: str) -> tuple[tuple[SignKind, tuple[int, ...]], ...]:
    """Each with its passes. ``::|`` closes music that is played three times."""
    signs: list[tuple[SignKind, tuple[int, ...]]] = []
    if token in FAINT_BARLINES:
        return ()
    if token[0] == ":":
        rest = token.lstrip(":")
        signs.append(("repeat_end", passes_for(len(token) - len(rest) + 1) if rest else ()))
    if token[-1] == ":":
        signs.append(("repeat_start", ()))
    if not signs and len(token) > 1:
        signs.append(("double_bar", ()))
    return tuple(signs)


def unknown_symbol(character: str, column: int) -> ReadError:
    if character in _UNCLOSED:
        return ReadError(f"{_UNCLOSED[character]} opens at column {column} and is not closed")
    return ReadError(f"{character!r} at column {column} is not part of any note or sign")
