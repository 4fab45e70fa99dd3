"""Phrases into MEI, as ``<phrase>`` elements from the first head of each to its last."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import count

from breathmark.formats.mei.controls import Phrase
from breathmark.formats.mei.edition import XML_ID
from breathmark.formats.mei.reader import Movement, ScoreReader, movements_of
from breathmark.formats.mei.staves import Head, Layer, Staff
from breathmark.formats.source import ReadOptions
from breathmark.formats.xmledit import XmlEditor, tag
from breathmark.formats.xmltree import Element
from breathmark.lines import melodies_of
from breathmark.lines.parts import choose_lines
from breathmark.music.melody import Melody
from breathmark.music.provenance import write_note
from breathmark.music.score import QUARTER


class _Ids:
    """Gives an element an id of its own if it has none."""

    def __init__(self, root: Element, editor: XmlEditor) -> None:
        self._editor = editor
        self._owners = {id: element for element in root.iter("{*}*") if (id := element.get(XML_ID))}
        self._given: dict[Element, str] = {}
        self._unused = (id for number in count(1) if (id := f"breathmark-{number}") not in self._owners)

    def pointer(self, element: Element | None) -> str | None:
        """None for a note that cannot be named: one inside a copy, or one whose id another element has too."""
        if element is None:
            return None
        if (id := element.get(XML_ID)) is not None:
            return f"#{id}" if self._owners.get(id) is element and id.split() == [id] else None
        if element not in self._given:
            self._given[element] = next(self._unused)
            self._editor.add_attribute(element, "xml:id", self._given[element])
        return f"#{self._given[element]}"


class _StaffWriter:
    def __init__(self, editor: XmlEditor, ids: _Ids, reader: ScoreReader, staff: Staff) -> None:
        self._editor = editor
        self._ids = ids
        self._reader = reader
        self._staff = staff
        self._layers: dict[Head, Layer] = {head: layer for layer in staff.layers.values() for head in layer.heads}

    def _bar_and_beat(self, head: Head) -> tuple[int, str]:
        starts = self._reader.score.bar_starts
        bar = bisect_right(starts, head.note.onset) - 1
        beat = 1 + (head.note.onset - starts[bar]) / (QUARTER * self._staff.beat_at(starts[bar]))
        return bar, f"{float(beat):.4f}".rstrip("0").rstrip(".")

    def add(self, first: Head, last: Head, voice: int | None) -> None:
        (bar, beat), (last_bar, last_beat) = self._bar_and_beat(first), self._bar_and_beat(last)
        attributes = {"type": f"voice-{voice}"} if voice else {}
        attributes["staff"] = self._staff.number
        start, end = self._ids.pointer(first.element), self._ids.pointer(last.element)
        if not (start and end):
            attributes["layer"] = self._layers[last].name
        attributes |= {"startid": start} if start else {"tstamp": beat}
        attributes |= {"endid": end} if end else {"tstamp2": f"{last_bar - bar}m+{last_beat}"}
        measure = self._reader.measures[bar].element
        self._editor.append(measure, [tag(f"{measure.prefix}:phrase" if measure.prefix else "phrase", attributes)])


def _voice_number(melody: Melody) -> int:
    return int((melody.part_number or "").partition(".")[2] or 1)


def _mark_movement(editor: XmlEditor, ids: _Ids, movement: Movement, melodies: Sequence[Melody]) -> None:
    before = {melody.part_number: melody for melody in melodies_of(movement.piece, "all")}
    changed = {m.part_number: m for m in melodies if m.phrase_ends != before[m.part_number].phrase_ends}
    lines = choose_lines(movement.piece, "all")
    for number, (reader, staff) in enumerate(movement.staves, 1):
        places = {line.number: {note.place for note in line.notes} for line in lines if line.staff == str(number)}
        shared = bool(places.get(str(number), set()) & places.get(f"{number}.2", set()))
        writer = _StaffWriter(editor, ids, reader, staff)
        heads = reader.score.heads
        replaced = {_voice_number(changed[line]) for line in places if line in changed}
        for phrase in reader.phrases:
            voices = _voices_with(phrase, places, shared) if phrase.layer.staff is staff else set()
            if voices and voices <= replaced:
                editor.remove(phrase.element)
        for melody in (changed[line] for line in places if line in changed):
            voice = _voice_number(melody)
            for first, last in melody.spans if melody.place else ():
                ends = melody.place[first][1], melody.place[last][3]  # type: ignore[index]
                writer.add(heads[ends[0] - 1], heads[ends[1] - 1], voice if shared and voice <= 2 else None)
    editor.set_notes(movement.element, {m.part_number: write_note(m, as_breaths=False) for m in melodies})


def _voices_with(phrase: Phrase, places: dict[str, set[tuple[int, ...]]], shared: bool) -> set[int]:
    """The voices of a staff, from 1, that a phrase is for. One on chords that two share is for both."""
    if phrase.voice:
        return {phrase.voice}
    voices = {index for index, heads in enumerate(places.values(), 1) if phrase.last.note.place in heads}
    return voices | {2} if shared and 1 in voices else voices


def with_phrases(data: bytes, root: Element, melodies: Sequence[Melody], options: ReadOptions) -> bytes:
    editor = XmlEditor(data, root, options.encoding)
    ids = _Ids(root, editor)
    for index, movement in enumerate(movements_of(root)):
        own = [melody for melody in melodies if melody.piece == index and melody.phrase_ends]
        if own and isinstance(movement, Movement):
            _mark_movement(editor, ids, movement, own)
    return editor.result()
