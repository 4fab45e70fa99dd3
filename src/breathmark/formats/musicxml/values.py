"""What single MusicXML elements mean."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from breathmark.errors import ReadError
from breathmark.formats.directions import jump_named, symbol_words
from breathmark.formats.signatures import Transposition, joined_meter, passes_for, passes_of, sounding_pitch
from breathmark.formats.verses import REFRAIN, Lyric, lyric
from breathmark.formats.xmltree import Element, fault, name_of, text_of
from breathmark.music.melody import SignKind
from breathmark.music.meter import dotted
from breathmark.music.pitch import SEMITONES
from breathmark.music.score import BREATH, FERMATA, TIE, TRILL, Time, ticks, tie_marks

Number = int | Fraction
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})")
_TYPES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_QUARTERS = {name: Fraction(32, 2**index) for index, name in enumerate(_TYPES.split())}
_DOUBLE_BARS = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")
_SOUNDED_JUMPS: dict[object, SignKind] = {"dacapo": "da_capo", "dalsegno": "dal_segno", "tocoda": "to_coda"}
_SOUNDED_JUMPS |= {"fine": "fine", "segno": "segno", "coda": "coda"}
_MARKS: dict[object, int] = {"fermata": FERMATA, "breath-mark": BREATH, "caesura": BREATH, "trill-mark": TRILL}
_MOST_DOTS = 8


@lru_cache(maxsize=4096)
def decimal(text: str | None) -> Number | None:
    if text is None or not _DECIMAL.fullmatch(text.strip()):
        return None
    value = Fraction(text.strip())
    return value.numerator if value.denominator == 1 else value


def _not_a_number(element: Element) -> ReadError:
    return fault(element, f"<{name_of(element)}> holds {text_of(element)[:30]!r} where a number is expected")


def number(element: Element) -> Number:
    value = decimal(element.text)
    if value is None:
        raise _not_a_number(element)
    return value


def whole(parent: Element, name: str) -> int | None:
    child = parent.find(name)
    return None if child is None else round(number(child))


@lru_cache(maxsize=4096)
def pitch_of(step: str | None, alter: str | None, octave: str | None, by: Transposition) -> tuple[int, str] | None:
    """The sounding pitch for the texts in a ``<pitch>``; None if they make none."""
    letter, exact, height = (step or "").strip().upper(), decimal(alter or "0"), decimal(octave)
    if letter not in SEMITONES or exact is None or height is None:
        return None
    # A quarter tone counts as the semitone nearer to the natural note.
    semitones = int(exact) if exact.denominator <= 2 else round(exact)
    return (
        sounding_pitch(letter, semitones, int(height), by) if -1 <= int(height) <= 9 and abs(semitones) <= 4 else None
    )


def pitch_fault(note: Element) -> ReadError:
    pitch = note.find("pitch")
    if pitch is None:
        return fault(note, "the note has neither <pitch> nor <rest>")
    for child in pitch.iterchildren("octave", "alter"):
        if child.text and decimal(child.text) is None:
            return _not_a_number(child)
    return fault(pitch, "<pitch> needs a step from A to G, an octave from 0 to 9, and a usable alter")


def _quarters(name: str | None, dots: int) -> Fraction | None:
    quarters = _QUARTERS.get((name or "").strip())
    return quarters and dotted(quarters, min(dots, _MOST_DOTS))


@lru_cache(maxsize=1024)
def _value(name: str | None, dots: int, actual: str | None, normal: str | None) -> Time | None:
    quarters, count, space = _quarters(name, dots), decimal(actual) or 1, decimal(normal) or 1
    return ticks(quarters * space / count) if quarters and count > 0 < space else None


def printed_length(note: Element) -> Time | None:
    """The length that a note's type, dots and tuplet show."""
    shown = [(element.tag, element.text) for element in note.iter("type", "dot", "actual-notes", "normal-notes")]
    texts = dict(shown)
    return _value(texts.get("type"), shown.count(("dot", None)), texts.get("actual-notes"), texts.get("normal-notes"))


def _lyric(element: Element, position: int) -> list[Lyric]:
    """Elided syllables are joined by a space."""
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
    return lyric(label, " ".join(text.split()), word_end)


def signs_on_note(signs: Iterable[Element]) -> tuple[int, list[tuple[bool, str]], list[Lyric]]:
    """A note's marks; whether each of its slurs starts and its number, with those that stop first; its syllables."""
    marks = position = 0
    slurs: list[tuple[bool, str]] = []
    lyrics: list[Lyric] = []
    for sign in signs:
        name = sign.tag
        if name == "lyric":
            position += 1
            lyrics += _lyric(sign, position)
        elif name in _MARKS:
            marks |= _MARKS[name]
        elif name == "slur":
            if (kind := sign.get("type")) != "continue":
                slurs.insert(len(slurs) * (kind == "start"), (kind == "start", sign.get("number", "1")))
        elif (kind := sign.get("type")) in ("start", "continue"):
            marks |= tie_marks(sign.get("line-type"))
        elif kind == "let-ring":
            marks &= ~TIE
    return marks, slurs, lyrics


def meter_of(time: Element) -> str | None:
    return joined_meter(zip(map(text_of, time.iterfind("beats")), map(text_of, time.iterfind("beat-type"))))


def transposition_of(transpose: Element) -> Transposition:
    steps, semitones = Transposition.of(whole(transpose, "diatonic"), whole(transpose, "chromatic") or 0)
    octaves = whole(transpose, "octave-change") or 0
    return Transposition(steps + 7 * octaves, semitones + 12 * octaves)


def signs_of(barline: Element) -> list[tuple[SignKind, tuple[int, ...]]]:
    signs: list[tuple[SignKind, tuple[int, ...]]] = []
    for repeat in barline.iterfind("repeat"):
        passes = passes_for(int(decimal(repeat.get("times")) or 2))
        signs.append(("repeat_start", ()) if repeat.get("direction") == "forward" else ("repeat_end", passes))
    if not signs and text_of(barline.find("bar-style")) in _DOUBLE_BARS:
        signs.append(("double_bar", ()))
    for ending in barline.iterfind("ending"):
        starts = ending.get("type") == "start"
        signs.append(("ending", passes_of(ending.get("number") or text_of(ending))) if starts else ("ending_end", ()))
    return signs


def is_faint(barline: Element) -> bool:
    return text_of(barline.find("bar-style")) in ("dotted", "dashed", "none")


def words_of(element: Element) -> list[str]:
    """Those of a ``<sound>``, ``<words>``, ``<rehearsal>``, ``<symbol>``, ``<segno>`` or ``<coda>``."""
    name = str(element.tag)
    if name == "sound":
        return [_SOUNDED_JUMPS[key] for key, value in element.items() if key in _SOUNDED_JUMPS and value != "no"]
    if name == "symbol":
        # It may be the last word of a direction, as in "To 𝄌".
        texts = next(element.iterancestors("direction"), element).iter("words", "symbol")
        words = " ".join([text_of(text) if text.tag == "words" else symbol_words(text.text) for text in texts])
        return [words if jump_named(words) else symbol_words(element.text)]
    return [name if name in ("segno", "coda") else element.text or ""]


def tempo_of(root: Element) -> float | None:
    """The first tempo, in quarter notes a minute."""
    for element in root.iter("sound", "metronome"):
        if element.tag == "sound":
            tempo = decimal(element.get("tempo"))
        else:
            beat = _quarters(element.findtext("beat-unit"), len(element.findall("beat-unit-dot")))
            count = re.search(r"[0-9]{1,4}(?:\.[0-9]{1,6})?", element.findtext("per-minute") or "")
            tempo = beat * Fraction(count[0]) if beat and count else None
        if tempo and tempo > 0:
            return float(tempo)
    return None
