"""Writing out the notes under measure repeats, as the standard asks, so that marks have notes to stand on."""

from copy import deepcopy
from fractions import Fraction

from lxml import etree

from breathmark.formats.musicxml.values import decimal
from breathmark.formats.xmledit import XmlEditor
from breathmark.formats.xmltree import Element, text_of

TIMED = ("note", "backup", "forward")
_NOT_REPEATED = ("lyric", "breath-mark", "caesura")


def _staff(element: Element) -> str:
    return text_of(element.find("staff")) or "1"


def clock_step(element: Element) -> int | Fraction:
    """How far an element moves the clock."""
    length = 0 if element.find("chord") is not None else decimal(element.findtext("duration")) or 0
    return -length if element.tag == "backup" else length


def _moves(step: int | Fraction) -> list[Element]:
    name = "forward" if step > 0 else "backup"
    return [etree.fromstring(f"<{name}><duration>{abs(float(step)):.12g}</duration></{name}>")] if step else []


def _repeated(bar: list[Element], staff: str) -> list[Element]:
    """One staff's notes, and then the way back to the start of the bar."""
    elements: list[Element] = []
    behind: int | Fraction = 0
    for element in bar:
        if element.tag == "note" and _staff(element) == staff:
            note = deepcopy(element)
            etree.strip_elements(note, *_NOT_REPEATED)
            etree.strip_attributes(note, "id")
            elements += [*_moves(behind), note]
            behind = 0
        else:
            behind += clock_step(element)
    return elements + _moves(-sum(map(clock_step, elements)))


def _lines(elements: list[Element]) -> list[str]:
    for element in elements:
        etree.indent(element, "\t")
    return [line for element in elements for line in etree.tostring(element, with_tail=False).decode().splitlines()]


def _fill(editor: XmlEditor, measure: Element, notes: list[Element], staves: set[str]) -> None:
    """A rest that only held the bar's place makes way."""
    own = list(measure.iterchildren(*TIMED))
    rests = [element for element in own if element.tag == "note" and _staff(element) in staves]
    alone = all(element.tag != "note" or element in rests for element in own)
    lines = _lines(notes[:-1] if alone else notes)
    if later := own or measure.xpath("barline[not(@location) or @location='right']"):
        editor.insert_before(later[0], lines)  # type: ignore[index, arg-type]
    else:
        editor.append(measure, lines)
    for element in own if alone else rests:
        editor.insert_before(element, [] if alone else _lines(_moves(clock_step(element))))
        editor.remove(element)


def write_out(editor: XmlEditor, part: Element) -> None:
    """Fill each bar of a part that a repeat sign leaves without notes."""
    bars: list[list[Element]] = []
    back: dict[str, int] = {}  # by staff, how far its repeat signs look
    for measure in part.iterchildren("measure"):
        for sign in measure.iterfind("attributes/measure-style/measure-repeat"):
            style = next(sign.iterancestors())
            for staff in [number] if (number := style.get("number")) else {_staff(e) for bar in bars[-8:] for e in bar}:
                back[staff] = int(decimal(sign.text) or 1) if sign.get("type") == "start" else 0
        own = list(measure.iterchildren(*TIMED))
        played = {_staff(element) for element in own if element.tag == "note" and element.find("rest") is None}
        empty = {staff for staff, count in back.items() if 0 < count <= len(bars) and staff not in played}
        notes = [element for staff in sorted(empty) for element in _repeated(bars[-back[staff]], staff)]
        if notes:
            _fill(editor, measure, notes, empty)
        bars.append(notes + own)
