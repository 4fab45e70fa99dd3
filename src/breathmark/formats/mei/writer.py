"""Phrases into MEI as ``<phrase>`` elements, or as ``<breath>`` where they are a singer's; and labels as ``<dir>``."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby

from breathmark.formats.breaths import BreathPlan
from breathmark.formats.labels import Caption, Text
from breathmark.formats.marks import Marks, PieceMarks
from breathmark.formats.mei.controls import Phrase, stamp_time
from breathmark.formats.mei.copies import in_the_way, open_copy
from breathmark.formats.mei.editor import Editor
from breathmark.formats.mei.reader import Movement, ScoreReader, movements_of
from breathmark.formats.mei.staves import Head, Layer, Staff
from breathmark.formats.mei.values import STAMP_ERROR
from breathmark.formats.source import ReadOptions
from breathmark.formats.xmltree import Element, parse_xml, text_of
from breathmark.music.melody import Melody
from breathmark.music.score import BREATH_SIGN, QUARTER, Time


class _StaffWriter:
    def __init__(self, editor: Editor, reader: ScoreReader, staff: Staff) -> None:
        self._editor = editor
        self.reader = reader
        self.staff = staff
        self.layers: dict[Head, Layer] = {head: layer for layer in staff.layers.values() for head in layer.heads}

    def _bar_and_beat(self, head: Head, later: Time = 0) -> tuple[int, str]:
        starts = self.reader.score.bar_starts
        bar = bisect_right(starts, head.note.onset) - 1
        beat = 1 + (head.note.onset + later - starts[bar]) / (QUARTER * self.staff.beat_at(starts[bar]))
        return bar, f"{float(beat):.4f}".rstrip("0").rstrip(".")

    def add_phrase(self, first: Head, last: Head, voice: int | None) -> None:
        (bar, beat), (last_bar, last_beat) = self._bar_and_beat(first), self._bar_and_beat(last)
        attributes = {"type": f"voice-{voice}"} if voice else {}
        attributes["staff"] = self.staff.number
        start, end = self._editor.pointer(first.element), self._editor.pointer(last.element)
        if not (start and end):
            attributes["layer"] = self.layers[last].name
        attributes |= {"startid": start} if start else {"tstamp": beat}
        attributes |= {"endid": end} if end else {"tstamp2": f"{last_bar - bar}m+{last_beat}"}
        self._editor.add_to_measure(self.reader.measures[bar].element, "phrase", attributes)

    def add_breath(self, head: Head) -> None:
        """Late in its note, since it is drawn at its time."""
        bar, beat = self._bar_and_beat(head, head.note.duration - Fraction(min(head.note.duration, QUARTER), 3))
        attributes = {"staff": self.staff.number, "layer": self.layers[head].name, "tstamp": beat}
        self._editor.add_to_measure(self.reader.measures[bar].element, "breath", attributes)

    def add_label(self, head: Head, label: Caption) -> None:
        bar, beat = self._bar_and_beat(head)
        attributes = {"staff": self.staff.number, "tstamp": beat, "place": "below" if label.below else "above"}
        self._editor.add_to_measure(self.reader.measures[bar].element, "dir", attributes, label.text)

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


def _voice_number(melody: Melody) -> int:
    return int((melody.part_number or "").partition(".")[2] or 1)


def _as_phrases(melody: Melody) -> tuple[int, ...] | None:
    return None if melody.verse_ends else melody.phrase_ends


def _syllables(head: Head) -> list[tuple[str, Element]]:
    """Those of its chord. One that is only an attribute has no room for a sign."""
    holders = [] if head.element is None else [head.element, *head.element.iterancestors("{*}chord")][-1:]
    verses = groupby((syl for holder in holders for syl in holder.iter("{*}syl")), _verse_of)
    return [("".join(map(text_of, texts)), texts[-1]) for texts in (list(group) for _, group in verses)]


def _verse_of(syllable: Element) -> Element:
    return next(syllable.iterancestors("{*}verse", "{*}refrain"), syllable)


def _mark_phrases(editor: Editor, writer: _StaffWriter, number: str, marks: PieceMarks) -> None:
    """Replace the phrases of those voices of staff ``number`` whose phrases change."""
    places = {line: voice.heads for line, voice in marks.voices.items() if line.partition(".")[0] == number}
    changed = [
        melody
        for melody in marks.melodies
        if melody.part_number in places and _as_phrases(melody) != _as_phrases(marks.voices[melody.part_number].melody)
    ]
    shared, heads = marks.shares_chords(number), writer.reader.score.heads
    for phrase in writer.reader.phrases:
        voices = _voices_with(phrase, places, shared) if phrase.layer.staff is writer.staff else set()
        if voices and voices <= set(map(_voice_number, changed)):
            editor.remove(phrase.element)
    for melody in changed:
        voice = _voice_number(melody)
        for first, last in melody.spans if melody.place and _as_phrases(melody) else ():
            ends = melody.place[first][1], melody.place[last][3]  # type: ignore[index]
            writer.add_phrase(heads[ends[0] - 1], heads[ends[1] - 1], voice if shared and voice <= 2 else None)


def _mark_movement(editor: Editor, movement: Movement, marks: PieceMarks) -> None:
    writers = [_StaffWriter(editor, reader, staff) for reader, staff in movement.staves]
    for number, writer in enumerate(writers, 1):
        _mark_phrases(editor, writer, str(number), marks)
    owners = {head.note.place: (writer, head) for writer in writers for head in writer.staff.heads if head.sounds}
    plan = BreathPlan(marks, lambda place: _syllables(owners[place][1]), lambda melody: bool(melody.verse_ends))
    present = {head.note.place: sign for writer in writers for head, sign in writer.reader.score.breaths.items()}
    for place in plan.earlier - plan.commas & present.keys():
        editor.remove(present[place])
    for writer in writers:  # of the layer, since a head may be drawn on another staff
        for head in writer.layers:
            if head.note.place in plan.commas and head.note.place not in present:
                writer.add_breath(head)
    editor.move_suffix(BREATH_SIGN, plan.new_ticks, plan.old_ticks)
    outdated, on_labels = plan.marks.relabelled(text for writer in writers for text in writer.texts(marks))
    for direction in outdated:
        editor.remove(direction)
    for label in plan.marks.new_labels:
        writer, head = owners[label.place]
        writer.add_label(head, label)
    editor.set_notes(movement.element, marks.notes() | plan.notes() | on_labels)


def _voices_with(phrase: Phrase, places: dict[str, set[tuple[int, ...]]], shared: bool) -> set[int]:
    """The voices of a staff, from 1, that a phrase is for. One on chords that two share is for both."""
    if phrase.voice:
        return {phrase.voice}
    voices = {index for index, heads in enumerate(places.values(), 1) if phrase.last.note.place in heads}
    return voices | {2} if shared and 1 in voices else voices


def with_phrases(data: bytes, root: Element, marks: Marks, options: ReadOptions) -> bytes:
    editor = Editor(data, root, options.encoding)
    for index, movement in enumerate(movements_of(root)):
        if index in marks and isinstance(movement, Movement):
            _mark_movement(editor, movement, marks[index])
    if not (copies := in_the_way(editor)):
        return editor.result()
    # Start again, on the file with those copies opened.
    editor = Editor(data, root, options.encoding)
    for copy in copies:
        open_copy(editor, copy)
    opened = editor.result()
    return with_phrases(opened, parse_xml(opened, options.encoding), marks, options)
