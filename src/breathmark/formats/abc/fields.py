"""What the values of ABC's fields mean: key, clef, metre, unit length, tempo and the order of staves."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from breathmark.errors import ReadError
from breathmark.formats.abc.escapes import plain_text
from breathmark.formats.abc.tokens import parse_note
from breathmark.formats.signatures import Transposition, sounding_key
from breathmark.music.melody import Key
from breathmark.music.meter import is_meter, parse_meter
from breathmark.music.pitch import LETTERS, MODES_BY_PREFIX, key_fifths, signature_alters, spell
from breathmark.music.score import QUARTER, Time, ticks

_MODES = MODES_BY_PREFIX | {"m": "minor", "": "major"}
_KEY = re.compile(
    r"([A-Ga-g])([#b]?+)(?i:\s*(maj|min|ion|aeo|mix|dor|phr|lyd|loc|m(?![a-z]))[a-z]*|(?![a-z])|(?=exp|clef))"
)
_ACCIDENTALS = re.compile(r"(?:\^\^|__|[_^=])[A-Ga-g][,']*")
_WORD = re.compile(r"(?:([A-Za-z]{1,20})(?:\s*=\s+|=|\s+=(?=\")))?(\"(?:\\\"(?=[^\"]*\")|[^\"])*\"|[^\s\"]+)")
_CLEF = re.compile(r"(treble|alto|tenor|bass|baritone|soprano|mezzo|perc|none|auto|[GFCP])[1-5]?(?:([-+^_])(8|15))?")
_INTERVAL = re.compile(r"([_^=]?[A-Ga-g][,']{0,4})([_^=]?[A-Ga-g][,']{0,4})?")
_SMALL_NUMBER = re.compile(r"[-+]?[0-9]{1,2}")
_METER = re.compile(r"\(?([0-9+ ]{1,40})\)? ?/ ?([0-9]+)")
_FRACTION = re.compile(r"([1-9][0-9]{0,3})(?:\s*/\s*([1-9][0-9]{0,3}))?")
_TEMPO = re.compile(r"(?:([^=]{1,40})=)?\s*([0-9]{1,4}(?:\.[0-9]{1,4})?)(?![0-9/])")


@dataclass(frozen=True)
class Staff:
    """The key and clef, which turn a written note into a sounding one."""

    signature: tuple[int, ...] = (0,) * 7  # what it does to each of LETTERS
    tonic: str | None = None
    mode: str = "major"
    clef_octaves: int = 0
    octaves: int = 0
    semitones: int = 0
    percussion: bool = False
    slashes: bool = False  # its notes give only a rhythm

    @cached_property
    def alters(self) -> dict[str, int]:
        return dict(zip(LETTERS, self.signature))

    @cached_property
    def transposition(self) -> Transposition:
        return Transposition.of(None, self.semitones + 12 * (self.octaves + self.clef_octaves))

    @cached_property
    def key(self) -> Key:
        """The sounding key. A signature that is not in the circle of fifths counts as that of its mode."""
        usual = key_fifths(self.tonic, self.mode) if self.tonic else 0
        fifths = sum(self.signature) if signature_alters(sum(self.signature)) == self.alters else usual
        named = sounding_key(usual, self.mode if self.tonic else None, self.transposition)
        return named._replace(fifths=sounding_key(fifths, None, self.transposition).fifths)


def _in_key(staff: Staff, tonic: str | None, mode: str = "major") -> Staff:
    alters = signature_alters(key_fifths(tonic, mode) if tonic else 0)
    return replace(staff, signature=tuple(alters[letter] for letter in LETTERS), tonic=tonic, mode=mode)


def _semitones(interval: re.Match[str]) -> int:
    notes = (parse_note(name or "c") for name in interval.groups())
    start, end = (spell(note.letter, note.accidental or 0, note.octave)[0] for note in notes)
    return end - start


def with_clef(staff: Staff, text: str) -> Staff:
    """Apply the clef and transposition that a K: or V: field names."""
    for name, value in _WORD.findall(text):
        name = name.lower()
        if name in ("", "clef", "cl") and (clef := _CLEF.fullmatch(value)):
            octaves = {"+": 1, "-": -1}.get(clef[2], 0) * (2 if clef[3] == "15" else 1)
            staff = replace(staff, clef_octaves=octaves, percussion=clef[1] in ("perc", "P"))
        elif name in ("transpose", "t") and _SMALL_NUMBER.fullmatch(value):
            staff = replace(staff, semitones=int(value))
        elif name == "style":
            staff = replace(staff, slashes=value == "rhythm")
        elif name == "octave" and _SMALL_NUMBER.fullmatch(value):
            staff = replace(staff, octaves=int(value))
        elif name in ("sound", "shift") and (interval := _INTERVAL.fullmatch(value)):
            staff = replace(staff, semitones=_semitones(interval))
    return staff


@lru_cache(maxsize=1024)
def with_key(staff: Staff, text: str) -> Staff:
    """Apply a K: field."""
    text = text.replace("♯", "#").replace("♭", "b")
    first = text.split(maxsplit=1)[0] if text else "none"
    if first.lower() in ("none", "hp"):
        staff = _in_key(staff, None) if first.lower() == "none" else _in_key(staff, "A", "mixolydian")
        text = text[len(first) :]
    elif key := _KEY.match(text):
        staff = _in_key(staff, key[1].upper() + key[2], _MODES[(key[3] or "").lower()])
        text = text[key.end() :]
    elif not ("=" in first or first == "exp" or _CLEF.fullmatch(first) or _ACCIDENTALS.match(first)):
        raise ReadError(f"{text[:30]!r} is not a key such as G, Bbm or Ador")
    words = [value for name, value in _WORD.findall(text) if not name]
    alters = dict.fromkeys(LETTERS, 0) if "exp" in words else dict(staff.alters)
    for word in words:
        for note in map(parse_note, _ACCIDENTALS.findall(word)):
            alters[note.letter] = note.accidental or 0
    return with_clef(replace(staff, signature=tuple(alters.values())), text)


def parse_voice(text: str) -> tuple[str, str | None, str]:
    """A V: field's identifier, its printed name, and all that follows the identifier."""
    identifier, *rest = text.split(maxsplit=1) or ["1"]
    properties = "".join(rest)
    names = (value.strip('"') for name, value in _WORD.findall(properties) if name.lower() in ("name", "nm"))
    return identifier, plain_text(next(names, "").replace("\\n", " ")).strip() or None, properties


def parse_staves(text: str) -> list[list[str]]:
    """The voices on each staff of a ``%%score``. Those in round brackets share one."""
    return [re.findall(r"[^\s()|*]+", staff) for staff in re.findall(r"\([^()]*\)|[^\s(){}\[\]|*]+", text)]


def parse_time_signature(text: str) -> str | None:
    """The metre, or the first of several; None if it is free."""
    if text.upper() in ("C", "C|"):
        return "4/4" if len(text) == 1 else "2/2"
    match = _METER.match(text)
    meter = f"{match[1].replace(' ', '')}/{match[2]}" if match else ""
    return meter if is_meter(meter) else None


def parse_unit(text: str) -> Time:
    match = _FRACTION.fullmatch(text)
    if not match:
        raise ReadError(f"{text[:30]!r} is not a unit note length such as 1/8")
    return ticks(4 * int(match[1]), int(match[2] or 1))


def default_unit(meter: str | None) -> Time:
    """An eighth, or a sixteenth in a bar shorter than 3/4."""
    return QUARTER // (4 if meter and parse_meter(meter).bar < 3 else 2)


def parse_tempo(text: str, unit: Time) -> float | None:
    """Quarter notes a minute. The old forms ``120`` and ``C3=120`` count in unit note lengths."""
    match = _TEMPO.match(re.sub(r'"[^"]*"', "", text).strip())
    if not match:
        return None
    beats = [int(top) / int(bottom or 1) for top, bottom in _FRACTION.findall(match[1] or "")]
    in_units = not match[1] or match[1][0].isalpha()
    return float(match[2]) * (float(unit / QUARTER) * (sum(beats) or 1) if in_units else 4 * sum(beats)) or None
