"""Phrases into a MuseScore file, as a breath mark after the last chord of each, and labels as staff text."""

from fractions import Fraction
from itertools import takewhile

from breathmark.formats.breaths import BreathPlan
from breathmark.formats.labels import Text
from breathmark.formats.marks import PieceMarks
from breathmark.formats.musescore.reader import ScoreReader
from breathmark.formats.musescore.values import whole, words_of
from breathmark.formats.xmledit import XmlEditor, nested, tag
from breathmark.formats.xmltree import Element
from breathmark.music.melody import Place
from breathmark.music.provenance import notes_in, with_notes
from breathmark.music.score import BREATH_SIGN, QUARTER, Time

# Saving to musescore.com overwrites the source, and an export to MusicXML keeps only that one.
_PROPERTIES = ("breathmark", "source")


class ScoreWriter:
    def __init__(self, data: bytes, root: Element, encoding: str | None) -> None:
        self._editor = XmlEditor(data, root, encoding)
        self._reader = ScoreReader(root)
        self._heads = {note.place: note for note in self._reader.read().notes}
        self._version_2 = root.get("version", "").startswith("2")

    def result(self, marks: PieceMarks) -> bytes:
        plan = BreathPlan(marks, self._syllables)
        self._set_breaths(plan.commas, plan.earlier)
        self._editor.move_suffix(BREATH_SIGN, plan.new_ticks, plan.old_ticks)
        on_labels = self._set_labels(plan.marks)
        self._set_notes(list((plan.notes() | on_labels).values()))
        return self._editor.result()

    def _syllables(self, head: Place) -> list[tuple[str, Element]]:
        lyrics = self._reader.shared.chords[head[1] - 1].iterfind("Lyrics")
        ordered = sorted(lyrics, key=lambda verse: whole(verse, "no"))
        return [(words_of(text), text) for verse in ordered for text in verse.iterfind("text")]

    def _set_breaths(self, wanted: set[Place], earlier: set[Place]) -> None:
        present = {head.place: breath for staff in self._reader.staves for head, breath in staff.breaths}
        for place in earlier - wanted & present.keys():
            self._editor.remove(present[place])
        for place in sorted(wanted - present.keys()):
            head = self._heads[place]
            symbol = tag("subtype", {}, "0") if self._version_2 else tag("symbol", {}, "breathMarkComma")
            self._insert(place, "Breath", [symbol], head.onset + head.duration)

    def _set_labels(self, marks: PieceMarks) -> dict[str, str]:
        """Returns their notes."""
        staves = enumerate(self._reader.staves, 1)
        outdated, notes = marks.relabelled(
            (sign, Text(words_of(sign.find("text")), n, time)) for n, staff in staves for sign, time in staff.texts
        )
        for sign in outdated:
            self._editor.remove(sign)
        for label in marks.new_labels:
            below = tag("pos", {"x": "0", "y": "9"}) if self._version_2 else tag("placement", {}, "below")
            content = [*[below] * label.below, tag("text", {}, label.text)]
            self._insert(label.place, "StaffText", content, self._heads[label.place].onset)
        return notes

    def _insert(self, place: Place, name: str, content: list[str], time: Time) -> None:
        """Put an element into a head's voice, at the head's start or end."""
        chord = self._reader.shared.chords[place[1] - 1]
        track = [tag("track", {}, element.text) for element in chord.findall("track")]
        lines = nested(name, track + content)
        if chord.tag == "Measure":
            self._insert_in_repeat(chord, lines, self._heads[place].onset, time)
        elif time > self._heads[place].onset:
            # MuseScore keeps the last breath mark at a place, so ours follows one that is hidden.
            signs = takewhile(lambda sign: sign.tag not in ("Chord", "Rest", "location", "tick"), chord.itersiblings())
            self._editor.insert_after(next((sign for sign in signs if sign.tag == "Breath"), chord), lines)
        else:
            self._editor.insert_before(chord, lines)

    def _insert_in_repeat(self, measure: Element, lines: list[str], onset: Time, time: Time) -> None:
        """A bar of repeat signs has no chords, so the clock is set back from its end, and then forward again."""
        end = next(edge for edge in self._reader.shared.edges if edge > onset)
        there, back = self._move(end, time), self._move(time, end)
        stream = next(measure.iterchildren("voice"), measure)
        self._editor.append(stream, [*there, *lines, *back] if time < end else lines)

    def _move(self, start: Time, end: Time) -> list[str]:
        if self._version_2:
            return [tag("tick", {}, str(end * self._reader.shared.division // QUARTER))]
        step = Fraction(end - start) / (4 * QUARTER)
        return [f"<location><fractions>{step.numerator}/{step.denominator}</fractions></location>"]

    def _set_notes(self, notes: list[str]) -> None:
        """The notes go into the score's properties. Of two with one name the later holds, so the user's stay."""
        score = self._reader.score
        for name in _PROPERTIES:
            last = next(reversed(score.findall(f"metaTag[@name='{name}']")), None)
            text = with_notes(None if last is None else last.text, notes)
            if last is not None and notes_in(last.text):
                self._editor.set_text(last, text)
            else:
                self._editor.append(score, [tag("metaTag", {"name": name}, text)], ahead_of=("Part",))
