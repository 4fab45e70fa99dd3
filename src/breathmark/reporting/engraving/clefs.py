"""Which clefs a staff is read in, and how they and its key signature open a line. A `Score` keeps no clefs."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from breathmark.lines.voice_names import choir_voices
from breathmark.music.pitch import LETTERS
from breathmark.reporting.engraving.shapes import glyph
from breathmark.reporting.engraving.spelling import Written
from breathmark.reporting.engraving.staves import Staff
from breathmark.reporting.engraving.strip import SPACE

Clef = Literal["treble", "tenor", "bass", "alto"]  # the tenor's is the treble clef with an 8 below
CLEF_WIDTH = 645


class _Sign(NamedTuple):
    mei: dict[str, str | int]
    glyph: str
    line: int  # from the bottom
    middle: int  # the note on the middle line, in diatonic steps above C0
    lowered: int  # by how many steps a key signature stands lower than in the treble clef


SIGNS: dict[Clef, _Sign] = {
    "treble": _Sign({"shape": "G"}, "E050", 2, 34, 0),
    "tenor": _Sign({"shape": "G", "dis": 8, "dis.place": "below"}, "E052", 2, 27, 0),
    "bass": _Sign({"shape": "F"}, "E062", 4, 22, 2),
    "alto": _Sign({"shape": "C"}, "E05C", 3, 28, 1),
}
_SINGERS_CLEFS = {"Soprano": "treble", "Alto": "treble", "Tenor": "tenor", "Bass": "bass"}
_VIOLA = re.compile(r"(?i)\b(?:viol[ae]s?|vla|bratschen?)\b(?! d)")
_SHARPS, _FLATS = (0, 3, -1, 2, 5, 1, 4), (4, 1, 5, 2, 6, 3, 7)  # steps below the top line
_CHANGE = 14  # ledger lines that a change of clef must save
_AWAY = 0.4  # and what each note costs outside the staff's own clef


def _step(pitch: Written) -> int:
    return 7 * pitch[2] + LETTERS.index(pitch[0])


def _ledger_lines(steps: Sequence[int], clef: Clef) -> int:
    middle = SIGNS[clef].middle
    return sum([abs(step - middle) // 2 - 2 for step in steps if abs(step - middle) > 5])


def _own_clef(staff: Staff, steps: Sequence[int], alone: bool) -> Clef:
    """The clef that a part of this name reads, or else the treble clef, unless another saves many ledger lines."""
    name = staff.name or ""
    if _VIOLA.search(name):
        return "alto"
    singers = (singer for word in re.findall(r"\w\w+", name) for singer in choir_voices(word))
    single = len(staff.voices) == 1 and len(steps) < 1.2 * len(staff.voices[0].chords)
    strangeness: dict[Clef, float] = {"treble": 0, "bass": 0.7 * alone}
    if single and (own := _SINGERS_CLEFS.get(next(iter(choir_voices(name) or singers), ""))):
        strangeness = {clef: 1.6 * (clef != own) for clef in SIGNS if clef != "alto"}
    elif single and (alone or staff.verses):
        strangeness["tenor"] = 0.8
    return min(strangeness, key=lambda clef: _ledger_lines(steps, clef) / len(steps) + strangeness[clef])


def clefs_of(staff: Staff, bars: Sequence[Sequence[Written]], alone: bool) -> list[Clef]:
    """One for each of these bars' pitches. Among other staves, that of an instrument may change its clef."""
    steps = [list(map(_step, bar)) for bar in bars]
    own = _own_clef(staff, [step for bar in steps for step in bar], alone)
    if alone or staff.verses or own == "tenor":
        return [own] * len(bars)
    choices: tuple[Clef, Clef] = own, "bass" if own == "treble" else "treble"
    costs: tuple[float, ...] = 0, _CHANGE / 2
    changes = []
    for bar in steps:
        changes.append([bool(bar) and costs[1 - n] + _CHANGE < costs[n] for n in (0, 1)])
        before = (costs[1 - n] + _CHANGE if changed else costs[n] for n, changed in enumerate(changes[-1]))
        costs = tuple(cost + _ledger_lines(bar, choices[n]) + n * _AWAY * len(bar) for n, cost in enumerate(before))
    choice, clefs = int(costs[1] < costs[0]), []
    for changed in reversed(changes):
        clefs.append(choices[choice])
        choice ^= changed[choice]
    return clefs[::-1]


def height_of(pitch: Written, clef: Clef) -> int:
    """Below the top line."""
    return (SIGNS[clef].middle + 4 - _step(pitch)) * (SPACE // 2)


def key_signature(clef: Clef, fifths: int, left: int, top: int, before: int = 0) -> tuple[int, str]:
    """Where it ends, and its drawing. One without sharps or flats cancels those ``before`` it."""
    shown = fifths or before
    code, apart = ("E262", 218) if fifths > 0 else ("E260", 180) if fifths else ("E261", 180)
    signs = (
        glyph(code, left + apart * place, top + (step + SIGNS[clef].lowered) * SPACE // 2)
        for place, step in enumerate((_SHARPS if shown > 0 else _FLATS)[: abs(shown)])
    )
    return left + apart * (abs(shown) - 1) + 7 * SPACE // 6, "".join(signs)


def opening(clef: Clef, fifths: int, top: int) -> tuple[int, str]:
    """The width and the drawing of a clef and a key signature, on a staff whose top line is at that height."""
    width, key = key_signature(clef, fifths, CLEF_WIDTH + SPACE // 2, top) if fifths else (CLEF_WIDTH, "")
    return width, glyph(SIGNS[clef].glyph, SPACE // 2, top + (5 - SIGNS[clef].line) * SPACE) + key
