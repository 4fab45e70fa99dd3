"""Phrases into MEI, as ``<phrase>`` elements from the first head of each to its last, and labels as ``<dir>``."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import count

from breathmark.formats.labels import Label, Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.mei.controls import Phrase, stamp_time
from breathmark.formats.mei.copies import in_the_way, open_copy
from breathmark.formats.mei.edition import XML_ID, Edition
from breathmark.formats.mei.reader import Movement, ScoreReader, movements_of
from breathmark.formats.mei.staves import Head, Layer, Staff
from breathmark.formats.mei.values import STAMP_ERROR
from breathmark.formats.source import ReadOptions
from breathmark.formats.xmledit import XmlEditor, tag
from breathmark.formats.xmltree import Element, parse_xml, text_of
from breathmark.music.melody import Melody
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
        self.reader = reader
        self.staff = staff
        self.filled: set[Element] = set()  # the measures that get something
        self.timed: set[Element] = set()  # those of them in which it is placed by time
        self._layers: dict[Head, Layer] = {head: layer for layer in staff.layers.values() for head in layer.heads}

    def _bar_and_beat(self, head: Head) -> tuple[int, str]:
        starts = self.reader.score.bar_starts
        bar = bisect_right(starts, head.note.onset) - 1
        beat = 1 + (head.note.onset - starts[bar]) / (QUARTER * self.staff.beat_at(starts[bar]))
        return bar, f"{float(beat):.4f}".rstrip("0").rstrip(".")

    def add_phrase(self, first: Head, last: Head, voice: int | None) -> None:
        (bar, beat), (last_bar, last_beat) = self._bar_and_beat(first), self._bar_and_beat(last)
        attributes = {"type": f"voice-{voice}"} if voice else {}
        attributes["staff"] = self.staff.number
        start, end = self._ids.pointer(first.element), self._ids.pointer(last.element)
        if not (start and end):
            attributes["layer"] = self._layers[last].name
        attributes |= {"startid": start} if start else {"tstamp": beat}
        attributes |= {"endid": end} if end else {"tstamp2": f"{last_bar - bar}m+{last_beat}"}
        self._add_to_bar(bar, "phrase", attributes)

    def add_label(self, head: Head, label: Label) -> None:
        bar, beat = self._bar_and_beat(head)
        attributes = {"staff": self.staff.number, "tstamp": beat, "place": "below" if label.below else "above"}
        self._add_to_bar(bar, "dir", attributes, label.text)

    def texts(self, marks: PieceMarks) -> Iterator[tuple[Element, Text]]:
        """The staff's directions that are placed by time, each at the head that starts then or next."""
        heads = sorted((head.note.onset, head.note.place) for head in self.staff.heads if head.sounds)
        for bar, measure in enumerate(self.reader.measures):
            for direction in measure.element.iterchildren("{*}dir") if not measure.copied else ():
                time = stamp_time(self.reader.score, self.staff, bar, direction.get("tstamp"))
                if time is not None and direction.get("staff") == self.staff.number:
                    index = bisect_left(heads, (time - STAMP_ERROR, ()))
                    if index < len(heads):
                        yield direction, marks.text_at(heads[index][1], text_of(direction))

    def _add_to_bar(self, bar: int, name: str, attributes: dict[str, str], text: str | None = None) -> None:
        measure = self.reader.measures[bar].element
        self.filled.add(measure)
        if attributes.keys() & {"tstamp", "tstamp2"}:
            self.timed.add(measure)
        self._editor.append(measure, [tag(f"{measure.prefix}:{name}" if measure.prefix else name, attributes, text)])


def _voice_number(melody: Melody) -> int:
    return int((melody.part_number or "").partition(".")[2] or 1)


def _mark_phrases(editor: XmlEditor, writer: _StaffWriter, number: str, marks: PieceMarks) -> None:
    """Replace the phrases of those voices of staff ``number`` whose phrases change."""
    places = {line: voice.heads for line, voice in marks.voices.items() if line.partition(".")[0] == number}
    changed = [
        melody
        for melody in marks.melodies
        if melody.part_number in places and melody.phrase_ends != marks.voices[melody.part_number].melody.phrase_ends
    ]
    shared, heads = marks.shares_chords(number), writer.reader.score.heads
    for phrase in writer.reader.phrases:
        voices = _voices_with(phrase, places, shared) if phrase.layer.staff is writer.staff else set()
        if voices and voices <= set(map(_voice_number, changed)):
            editor.remove(phrase.element)
    for melody in changed:
        voice = _voice_number(melody)
        for first, last in melody.spans if melody.place and melody.phrase_ends else ():
            ends = melody.place[first][1], melody.place[last][3]  # type: ignore[index]
            writer.add_phrase(heads[ends[0] - 1], heads[ends[1] - 1], voice if shared and voice <= 2 else None)


def _mark_movement(editor: XmlEditor, ids: _Ids, movement: Movement, marks: PieceMarks) -> list[_StaffWriter]:
    writers = [_StaffWriter(editor, ids, reader, staff) for reader, staff in movement.staves]
    for number, writer in enumerate(writers, 1):
        _mark_phrases(editor, writer, str(number), marks)
    texts = {direction: text for writer in writers if marks.labels for direction, text in writer.texts(marks)}
    outdated, on_labels = marks.relabelled(texts)
    for direction in outdated:
        editor.remove(direction)
    owners = {head.note.place: (writer, head) for writer in writers if marks.labels for head in writer.staff.heads}
    for label in marks.new_labels:
        writer, head = owners[label.place]
        writer.add_label(head, label)
    editor.set_notes(movement.element, marks.notes() | on_labels)
    return writers


def _voices_with(phrase: Phrase, places: dict[str, set[tuple[int, ...]]], shared: bool) -> set[int]:
    """The voices of a staff, from 1, that a phrase is for. One on chords that two share is for both."""
    if phrase.voice:
        return {phrase.voice}
    voices = {index for index, heads in enumerate(places.values(), 1) if phrase.last.note.place in heads}
    return voices | {2} if shared and 1 in voices else voices


def with_phrases(data: bytes, root: Element, marks: Marks, options: ReadOptions) -> bytes:
    editor = XmlEditor(data, root, options.encoding)
    ids = _Ids(root, editor)
    filled: set[Element] = set()
    timed: set[Element] = set()
    for index, movement in enumerate(movements_of(root)):
        if index in marks and isinstance(movement, Movement):
            for writer in _mark_movement(editor, ids, movement, marks[index]):
                filled |= writer.filled
                timed |= writer.timed
    edition = Edition(root)
    if not (copies := in_the_way(edition, filled, timed)):
        return editor.result()
    # Start again, on the file with those copies opened.
    editor = XmlEditor(data, root, options.encoding)
    pointer = _Ids(root, editor).pointer
    for copy in copies:
        open_copy(editor, edition, copy, pointer)
    opened = editor.result()
    return with_phrases(opened, parse_xml(opened, options.encoding), marks, options)
