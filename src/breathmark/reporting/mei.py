"""Notation as the MEI that Verovio is given. No text of the user's goes into it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from breathmark.reporting.lyrics import stand_in
from breathmark.reporting.notation import Measure, Notation, Symbol
from breathmark.reporting.rhythm import UnwritableError

_CLEFS = {
    "treble": 'clef.shape="G" clef.line="2"',
    "tenor": 'clef.shape="G" clef.line="2" clef.dis="8" clef.dis.place="below"',
    "bass": 'clef.shape="F" clef.line="4"',
}
_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}


def symbol_id(measure: int, index: int) -> str:
    return f"s{measure}_{index}"


def _changes(measure: Measure, before: Measure | None) -> str:
    attributes = ""
    if before is None or measure.fifths != before.fifths:
        sign = "s" if measure.fifths > 0 else "f" if measure.fifths else ""
        attributes += f' keysig="{abs(measure.fifths)}{sign}"'
    if measure.bar.meter and (before is None or measure.bar.meter != before.bar.meter):
        count, unit = measure.bar.meter.split("/")
        attributes += f' meter.count="{count}" meter.unit="{unit}"'
    return attributes


def _verse(notation: Notation, note: int) -> str:
    melody = notation.melody
    if not melody.syllables or not (text := melody.syllables[note]):
        return ""
    # A trailing letter keeps room for the hyphen, which `lyrics` draws.
    hyphen = "" if melody.word_end is None or melody.word_end[note] else "i"
    return f'<verse n="1"><syl>{stand_in(text)}{hyphen}</syl></verse>'


def _symbol(notation: Notation, symbol: Symbol, id: str) -> str:
    base, dots = symbol.value.base, symbol.value.dots
    length = f'xml:id="{id}" dur="{int(4 / base) or "breve"}" dots="{dots}"'
    if symbol.note is None:
        return f"<rest {length}/>"
    letter, _, octave = notation.pitches[symbol.note]
    if not 0 <= octave <= 9:
        raise UnwritableError("it has notes far off the staff")
    accidental = "" if symbol.accidental is None else f' accid="{_ACCIDENTALS[symbol.accidental]}"'
    verse = "" if symbol.continued else _verse(notation, symbol.note)
    return f'<note {length} pname="{letter.lower()}" oct="{octave}"{accidental}>{verse}</note>'


def _layer(notation: Notation, number: int) -> Iterator[str]:
    measure = notation.measures[number]
    if measure.silent_bars:
        element = f'multiRest num="{measure.silent_bars}"' if measure.silent_bars > 1 else "mRest"
        yield f'<{element} xml:id="{symbol_id(number, 0)}"/>'
        return
    groups = []
    for tuplet, run in groupby(range(len(measure.symbols)), lambda index: measure.symbols[index].value.tuplet):
        if tuplet:
            members = list(run)
            ratio = f' num="{tuplet.notes}" numbase="{tuplet.in_time_of}"'
            if any(beam.start == members[0] and beam.stop == members[-1] + 1 for beam in measure.beams):
                ratio += ' bracket.visible="false"'
            groups.append((range(members[0], members[-1] + 1), "tuplet", ratio))
    groups += [(beam, "beam", "") for beam in measure.beams]
    opening: dict[int, str] = defaultdict(str)
    closing: dict[int, str] = defaultdict(str)
    for span, name, attributes in sorted(groups, key=lambda group: -len(group[0])):
        opening[span[0]] += f"<{name}{attributes}>"
        closing[span[-1]] = f"</{name}>" + closing[span[-1]]
    for index, symbol in enumerate(measure.symbols):
        yield opening[index] + _symbol(notation, symbol, symbol_id(number, index)) + closing[index]


def _barline(measure: Measure, last: bool) -> str:
    if measure.runs_on:
        return "invis"
    if "repeat_start" in measure.signs and not last:
        return "rptboth" if "repeat_end" in measure.signs else "rptstart"
    if "repeat_end" in measure.signs:
        return "rptend"
    return "end" if last else "dbl" if "double_bar" in measure.signs else "single"


def _ties_and_fermatas(notation: Notation) -> dict[int, str]:
    """For each measure, the elements that start in it."""
    elements: dict[int, str] = defaultdict(str)
    last_heads: dict[int, tuple[int, int]] = {}
    for number, measure in enumerate(notation.measures):
        for index, symbol in enumerate(measure.symbols):
            if symbol.note is None:
                continue
            if before := last_heads.get(symbol.note):
                elements[before[0]] += f'<tie startid="#{symbol_id(*before)}" endid="#{symbol_id(number, index)}"/>'
            last_heads[symbol.note] = number, index
    for head in map(last_heads.__getitem__, notation.melody.fermatas):
        elements[head[0]] += f'<fermata startid="#{symbol_id(*head)}" place="above"/>'
    return elements


def to_mei(notation: Notation) -> str:
    measures = notation.measures
    attached = _ties_and_fermatas(notation)
    parts = [
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.1"><meiHead/><music><body><mdiv><score>'
        f'<scoreDef{_changes(measures[0], None)}><staffGrp><staffDef n="1" lines="5" {_CLEFS[notation.clef]}/>'
        "</staffGrp></scoreDef><section>"
    ]
    for number, measure in enumerate(measures):
        if number and (changes := _changes(measure, measures[number - 1])):
            parts.append(f"<scoreDef{changes}/>")
        left = ' left="rptstart"' if measure.opens_repeat else ""
        right = _barline(measure, number == len(measures) - 1)
        parts.append(f'<measure{left} right="{right}"><staff n="1"><layer n="1">')
        parts += _layer(notation, number)
        parts.append(f"</layer></staff>{attached[number]}</measure>")
    return "".join(parts) + "</section></score></mdiv></body></music></mei>"
