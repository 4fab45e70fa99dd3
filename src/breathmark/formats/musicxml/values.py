"""What single MusicXML elements mean."""

import re
from fractions import Fraction
from functools import lru_cache

from breathmark.formats.jumps import jump_named
from breathmark.formats.signatures import Transposition, joined_meter, passes_of, sounding_pitch
from breathmark.formats.verses import REFRAIN, Lyric, lyric
from breathmark.formats.xmltree import Element, fault, name_of, text_of
from breathmark.music.melody import SignKind
from breathmark.music.pitch import SEMITONES
from breathmark.music.score import BREATH, FERMATA, TIE, TRILL, Time, ticks

Number = int | Fraction
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})")
_TYPES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_QUARTERS = {name: Fraction(32, 2**index) for index, name in enumerate(_TYPES.split())}
_DOUBLE_BARS = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")
_SOUNDED_JUMPS: dict[str, SignKind] = {"dacapo": "da_capo", "dalsegno": "dal_segno", "tocoda": "to_coda"}
_SOUNDED_JUMPS |= {"fine": "fine", "segno": "segno", "coda": "coda"}
_MOST_DOTS = 8


@lru_cache(maxsize=4096)
def decimal(text: str | None) -> Number | None:
    if text is None or not _DECIMAL.fullmatch(text.strip()):
        return None
    value = Fraction(text.strip())
    return value.numerator if value.denominator == 1 else value


def number(element: Element) -> Number:
    value = decimal(element.text)
    if value is None:
        raise fault(element, f"<{name_of(element)}> holds {text_of(element)[:30]!r} where a number is expected")
    return value


def whole(parent: Element, name: str) -> int | None:
    child = parent.find(name)
    return None if child is None else round(number(child))


def pitch_of(pitch: Element, by: Transposition) -> tuple[int, str]:
    step, alter, octave = "", 0, None
    for child in pitch:
        name = child.tag
        if name == "step":
            step = (child.text or "").strip().upper()
        elif name == "octave":
            octave = int(number(child))
        elif name == "alter" and child.text:
            # A quarter tone counts as the semitone nearer to the natural note.
            exact = number(child)
            alter = int(exact) if exact.denominator <= 2 else round(exact)
    if step not in SEMITONES or octave is None or not -1 <= octave <= 9 or abs(alter) > 4:
        raise fault(pitch, "<pitch> needs a step from A to G, an octave from 0 to 9, and a usable alter")
    return sounding_pitch(step, alter, octave, by)


def _dotted(name: str | None, dots: int) -> Fraction | None:
    quarters = _QUARTERS.get((name or "").strip())
    return quarters and quarters * (2 - Fraction(1, 2 ** min(dots, _MOST_DOTS)))


@lru_cache(maxsize=1024)
def _value(name: str | None, dots: int, actual: str | None, normal: str | None) -> Time | None:
    quarters, count, space = _dotted(name, dots), decimal(actual) or 1, decimal(normal) or 1
    return ticks(quarters * space / count) if quarters and count > 0 < space else None


def printed_length(note: Element) -> Time | None:
    """The length that a note's type, dots and tuplet show."""
    ratio = (note.findtext(f"time-modification/{name}") for name in ("actual-notes", "normal-notes"))
    return _value(note.findtext("type"), len(note.findall("dot")), *ratio)


def marks_of(notations: Element) -> int:
    marks = 0
    for child in notations:
        name = child.tag
        if name == "fermata":
            marks |= FERMATA
        elif name == "tied" and child.get("type") in ("start", "continue"):
            marks |= TIE
        elif name == "articulations" and next(child.iterchildren("breath-mark", "caesura"), None) is not None:
            marks |= BREATH
        elif name == "ornaments" and child.find("trill-mark") is not None:
            marks |= TRILL
    return marks


def lyrics_of(elements: list[Element]) -> list[Lyric]:
    """A note's syllable in each verse. Elided syllables are joined by a space."""
    lyrics = []
    for position, element in enumerate(elements, 1):
        text, word_end = "", True
        for child in element:
            name = child.tag
            if name == "text":
                text += text_of(child) if len(child) else child.text or ""
            elif name == "syllabic":
                word_end = child.text not in ("begin", "middle")
            elif name == "elision":
                text += " "
        role = element.get("name")
        label = REFRAIN if role in ("chorus", REFRAIN) else element.get("number") or role or str(position)
        lyrics += lyric(label, " ".join(text.replace("‿", " ").split()), word_end)
    return lyrics


def meter_of(time: Element) -> str | None:
    return joined_meter(zip(map(text_of, time.iterfind("beats")), map(text_of, time.iterfind("beat-type"))))


def transposition_of(transpose: Element) -> Transposition:
    steps, semitones = Transposition.of(whole(transpose, "diatonic"), whole(transpose, "chromatic") or 0)
    octaves = whole(transpose, "octave-change") or 0
    return Transposition(steps + 7 * octaves, semitones + 12 * octaves)


def signs_of(barline: Element) -> list[tuple[SignKind, tuple[int, ...]]]:
    signs: list[tuple[SignKind, tuple[int, ...]]] = []
    for repeat in barline.iterfind("repeat"):
        signs.append(("repeat_start" if repeat.get("direction") == "forward" else "repeat_end", ()))
    if not signs and text_of(barline.find("bar-style")) in _DOUBLE_BARS:
        signs.append(("double_bar", ()))
    for ending in barline.iterfind("ending"):
        starts = ending.get("type") == "start"
        signs.append(("ending", passes_of(ending.get("number") or text_of(ending))) if starts else ("ending_end", ()))
    return signs


def jumps_of(element: Element) -> list[SignKind]:
    """Those that a direction, a barline or a sound holds. What is to be played overrules what is printed."""
    printed, played = [], []
    for inner in element.iter("words", "segno", "coda", "sound"):
        if inner.tag == "sound":
            played += [kind for name, kind in _SOUNDED_JUMPS.items() if inner.get(name, "no") != "no"]
        elif kind := jump_named(inner.text or "" if inner.tag == "words" else str(inner.tag)):
            printed.append(kind)
    return played or printed[:1]


def tempo_of(root: Element) -> float | None:
    """The first tempo, in quarter notes a minute."""
    for element in root.iter("sound", "metronome"):
        if element.tag == "sound":
            tempo = decimal(element.get("tempo"))
        else:
            beat = _dotted(element.findtext("beat-unit"), len(element.findall("beat-unit-dot")))
            count = re.search(r"[0-9]{1,4}(?:\.[0-9]{1,6})?", element.findtext("per-minute") or "")
            tempo = beat * Fraction(count[0]) if beat and count else None
        if tempo and tempo > 0:
            return float(tempo)
    return None
