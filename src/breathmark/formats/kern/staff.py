"""What the interpretations of a ``**kern`` spine say of its staff."""

import re
from dataclasses import dataclass, field

from breathmark.formats.kern.tokens import parse_key, parse_signature, plain_text
from breathmark.music.melody import Key
from breathmark.music.score import Part, Time

_TEMPO = re.compile(r"\*MM([0-9]{1,3}(?:\.[0-9]+)?)")
_ENDING = re.compile(r"\*>(?:([^\[]*?)([1-9])|([1-9])(?:st|nd|rd|th).*)")
_NO_KEY = Key(0)
_VOICE_NAMES = {"soprn": "Soprano", "alto": "Alto", "tenor": "Tenor", "bass": "Bass", "vox": "Voice"}


@dataclass(slots=True)
class Staff:
    """What belongs to a ``**kern`` spine and all that splits from it."""

    part: Part = field(default_factory=Part)
    verses: int = 0
    key: Key = _NO_KEY
    section: str = ""
    in_ending: bool = False
    slashes: bool = False  # its notes give only a rhythm


def set_context(staff: Staff, token: str, now: Time) -> None:
    """Take a metre, key, tempo, name, note head or section label."""
    timeline = staff.part.timeline
    if token.startswith("*MM"):
        if timeline.tempo is None and (tempo := _TEMPO.match(token)):
            timeline.tempo = float(tempo[1]) or None
    elif token.startswith("*M"):
        timeline.meters.append((now, parse_signature(token)))
    elif token.startswith("*k["):
        fifths = token.count("#") - token.count("-")
        keeps_tonic = (bool(timeline.keys) and timeline.keys[-1][0] == now) or fifths == staff.key.fifths
        staff.key = Key(0, fifths, *staff.key[2:]) if keeps_tonic else Key(0, fifths)
        timeline.keys.append((now, staff.key))
    elif token.startswith('*I"'):
        staff.part.name = plain_text(token[3:]).strip() or staff.part.name
    elif token.startswith("*I"):
        if token[2:3].islower() and staff.part.name is None:
            staff.part.name = _VOICE_NAMES.get(token[2:], token[2:])
    elif token.startswith("*>"):
        if "[" not in token:
            _start_section(staff, token, now)
    elif token.startswith(("*head:", "*Xhead")):
        staff.slashes = token == "*head:slash"
    elif key := parse_key(token):
        staff.key = Key(0, staff.key.fifths, *key)
        timeline.keys.append((now, staff.key))


def _start_section(staff: Staff, token: str, now: Time) -> None:
    """Sections A1 and A2 after a section A are its endings."""
    signs = staff.part.timeline.signs
    if staff.in_ending:
        signs.append((now, "ending_end", ()))
    ending = _ENDING.fullmatch(token)
    staff.in_ending = bool(ending and ending[1] in (None, "", staff.section))
    if ending and staff.in_ending:
        signs.append((now, "ending", (int(ending[2] or ending[3]),)))
    else:
        staff.section = token[2:]
