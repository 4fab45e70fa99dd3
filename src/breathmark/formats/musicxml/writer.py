"""Phrases into MusicXML, as a breath mark on the last head of each, and labels as directions."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import takewhile

from breathmark.formats.breaths import BreathPlan
from breathmark.formats.labels import Caption, Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.musicxml.document import note_holders
from breathmark.formats.musicxml.repeats import TIMED, clock_step
from breathmark.formats.musicxml.values import decimal
from breathmark.formats.source import ReadOptions
from breathmark.formats.xmledit import XmlEditor, nested, tag
from breathmark.formats.xmltree import Element, text_of
from breathmark.music.provenance import with_notes
from breathmark.music.score import BREATH_SIGN, ticks

_ARTICULATIONS = nested("articulations", ["<breath-mark/>"])
_AFTER_IDENTIFICATION = ("defaults", "credit", "part-list", "part", "measure")
_BREATH = "notations/articulations/breath-mark"


def _in_chord(note: Element) -> bool:
    return note.find("chord") is not None


def _chord_of(note: Element) -> tuple[Element, ...]:
    """The notes that sound with this one. MuseScore moves a breath mark to the first of them."""
    first = next((other for other in (note, *note.itersiblings("note", preceding=True)) if not _in_chord(other)), note)
    return first, *takewhile(_in_chord, first.itersiblings("note"))


def _add_breath(editor: XmlEditor, note: Element) -> None:
    # Some programs look only at a note's first <notations>, and at the first <articulations> in it.
    notations = next((n for n in note.iterfind("notations") if len(n) and n.get("print-object") != "no"), None)
    if notations is None:
        editor.append(note, nested("notations", _ARTICULATIONS), ahead_of=("lyric", "play", "listen"))
    elif (articulations := notations.find("articulations")) is not None and len(articulations):
        editor.append(articulations, ["<breath-mark/>"])
    else:
        editor.append(notations, _ARTICULATIONS)


def _remove_breath(editor: XmlEditor, note: Element) -> None:
    """Take the mark away, with the elements that were there only to hold it."""
    for mark in note.findall(_BREATH)[-1:]:
        editor.remove(next(e for e in (mark, *mark.iterancestors()) if e.getparent() is note or _has_siblings(e)))


def _has_siblings(element: Element) -> bool:
    return element.getprevious() is not None or element.getnext() is not None


def _set_breaths(editor: XmlEditor, notes: list[Element], plan: BreathPlan[Element]) -> None:
    wanted, earlier = (
        {_chord_of(notes[place[1] - 1]): notes[place[1] - 1] for place in sorted(heads)}
        for heads in (plan.commas, plan.earlier)
    )
    for chord in earlier.keys() - wanted.keys():
        for note in chord:
            _remove_breath(editor, note)
    for chord, head in wanted.items():
        if all(note.find(_BREATH) is None for note in chord):
            _add_breath(editor, head)
    editor.move_suffix(BREATH_SIGN, plan.new_ticks, plan.old_ticks)


def _syllables(note: Element) -> list[tuple[str, Element]]:
    lyrics = (lyric.findall("text") for lyric in note.iterfind("lyric"))
    return [("".join(map(text_of, texts)), texts[-1]) for texts in lyrics if texts]


def _add_label(editor: XmlEditor, note: Element, label: Caption) -> None:
    words = nested("direction-type", [tag("words", {}, label.text)])
    staff = [tag("staff", {}, text_of(number)) for number in note.findall("staff")[:1]]
    placement = "below" if label.below else "above"
    editor.insert_before(_chord_of(note)[0], nested("direction", words + staff, {"placement": placement}))


def _texts(root: Element, notes: list[Element], marks: PieceMarks) -> Iterator[tuple[Element, Text]]:
    """The directions that hold only words, each timed by the head that follows it."""
    heads = {notes[place[1] - 1]: place for place in marks.heads}
    for direction in root.iter("direction"):
        signs = direction.findall("direction-type/*")
        words = "".join(map(text_of, signs))
        if not words or any(sign.tag != "words" for sign in signs) or direction.find("sound") is not None:
            continue
        following = list(direction.itersiblings(*TIMED))
        between = list(takewhile(lambda element: element not in heads, following))
        if len(between) < len(following):
            text = marks.text_at(heads[following[len(between)]], words)
            # MuseScore may put a direction before a rest of another voice.
            if lead := sum(map(clock_step, between)):
                divisions = decimal(str(direction.xpath("string(preceding::divisions[1])"))) or 1
                text = text._replace(time=text.time - ticks(Fraction(lead, divisions)))
            yield direction, text


def _set_notes(editor: XmlEditor, root: Element, notes: list[str]) -> None:
    """The notes go after what ``<source>`` says: MuseScore drops comments and other fields, but keeps that one."""
    identification, source = root.find("identification"), root.find("identification/source")
    for holder in note_holders(root):
        if holder is not source:
            editor.set_text(holder, with_notes(holder.text, []))
    text = with_notes(None if source is None else source.text, notes)
    line = tag("source", {}, text)
    if source is not None:
        editor.set_text(source, text)
    elif identification is None:
        editor.append(root, nested("identification", [line]), ahead_of=_AFTER_IDENTIFICATION)
    else:
        editor.append(identification, [line], ahead_of=("relation", "miscellaneous"))


def with_breaths(data: bytes, root: Element, marks: Marks, options: ReadOptions) -> bytes:
    editor = XmlEditor(data, root, options.encoding)
    notes = list(root.iter("note"))
    for piece in marks.values():
        plan = BreathPlan(piece, lambda head: _syllables(notes[head[1] - 1]))
        _set_breaths(editor, notes, plan)
        outdated, on_labels = plan.marks.relabelled(_texts(root, notes, piece))
        for direction in outdated:
            editor.remove(direction)
        for label in plan.marks.new_labels:
            _add_label(editor, notes[label.place[1] - 1], label)
        _set_notes(editor, root, list((plan.notes() | on_labels).values()))
    return editor.result()
