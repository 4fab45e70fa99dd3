"""Following one MuseScore staff from bar to bar.

From version 3, a bar holds a ``<voice>`` for each voice, in which ``<location>`` moves the clock, tuplets are
bracketed, and a line says how far it reaches. In version 2 the voices follow each other in the bar itself:
``<tick>`` sets the clock, ``<track>`` names the voice, and tuplets and lines are joined up by ids.
"""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from breathmark import limits
from breathmark.formats.musescore import values
from breathmark.formats.musescore.bars import measures_of, opening_signature
from breathmark.formats.signatures import Transposition, joined_meter, passes_of, sounding_key
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, line_of
from breathmark.music.pitch import parse_spelling, spell
from breathmark.music.score import (
    BREATH,
    FERMATA,
    SLUR_END,
    SLUR_START,
    TIE,
    TRILL,
    Note,
    Time,
    Timeline,
    Voice,
    ticks,
)

VOICES_ON_A_STAFF = 4
_GRACES = {
    "acciaccatura",
    "appoggiatura",
    "grace4",
    "grace16",
    "grace32",
    "grace8after",
    "grace16after",
    "grace32after",
}
_LINES = ("Volta", "Ottava", "Trill")
_DOUBLE_BARS = ("double", "end", "reverse-end", "double-heavy")


class StaffReader:
    def __init__(
        self, edges: list[Time], division: int, written_keys: Transposition, verses: Verses, chords: list[Element]
    ) -> None:
        self.voices: dict[int, Voice] = defaultdict(Voice)
        self.timeline = Timeline(keys=[(0, sounding_key(0, None, written_keys))])
        self.stretched: set[Time] = set()  # where a time signature of this staff alone does not say the bar's length
        self.breaths: list[tuple[Note, Element]] = []  # each breath mark, with a head of the chord before it
        self._edges = edges
        self._division = division
        self._written_keys = written_keys
        self._verses = verses
        self._chords = chords
        self._bar = 0
        self._voice = 0
        self._now: Time = 0
        self._stretch = Fraction(1)
        self._scales: list[Fraction] = []  # of the tuplets that are open, each with those around it
        self._scales_by_id: dict[str | None, Fraction] = {}
        self._lines_by_id: dict[str | None, tuple[Element, Time]] = {}
        self._ottavas: list[tuple[Time, Time, int]] = []
        self._marks_ahead: dict[tuple[int, Time], int] = {}  # by voice and onset: signs come before their chord
        self._grace_lyrics: list[Lyric] = []
        self._grace_slurs: list[Element] = []

    def read(self, staff: Element) -> None:
        repeats = staff.find(".//RepeatMeasure") is not None or staff.find(".//MeasureRepeat") is not None
        measures = measures_of(staff)[: len(self._edges) - 1]
        for self._bar, measure in enumerate(measures):
            for self._voice, voice in enumerate(measure.iterchildren("voice")):
                self._follow(voice, measure)
            if measure.find("voice") is None:
                self._voice = 0
                self._follow(measure, measure)
            if repeats:
                self._fill_repeat(measures)
        self._shift_octaves()

    def _follow(self, stream: Element, measure: Element) -> None:
        self._now = self._edges[self._bar]
        self._scales.clear()
        for element in stream:
            name = element.tag
            try:
                if name == "Chord" or name == "Rest":
                    self._chord(element, name == "Rest")
                elif name != "Beam":
                    self._other(element, name, measure)
            except ValueError:
                raise fault(element, f"<{name}> lacks a value, or holds one that makes no sense") from None

    def _other(self, element: Element, name: str, measure: Element) -> None:
        if name == "Spanner":
            if element.get("type") in _LINES and (reach := element.find("next/location")) is not None:
                self._line(element[0], self._now, self._time_at(reach))
        elif name == "Tuplet":
            scale = values.ratio(element, "normalNotes", "actualNotes")
            if "id" in element.attrib:
                self._scales_by_id[element.get("id")] = scale * self._scales_by_id.get(element.findtext("Tuplet"), 1)
            else:
                self._scales.append(scale * self._scales[-1] if self._scales else scale)
        elif name == "endTuplet":
            del self._scales[-1:]
        elif name == "location":
            self._now = self._time_at(element)
        elif name == "tick":
            self._now = ticks(int(element.text or ""), self._division)
        elif name in _LINES:
            self._lines_by_id[element.get("id")] = element, self._now
        elif name == "endSpanner" and element.get("id") in self._lines_by_id:
            self._line(*self._lines_by_id.pop(element.get("id")), self._now)
        elif name == "Fermata" and values.is_visible(element):
            if self._now < self._edges[self._bar + 1]:
                self._mark_ahead(self._now, FERMATA)
            else:
                self._mark_last(FERMATA)
        elif name == "Breath" and values.is_visible(element):
            self._voice = values.whole(element, "track", self._voice) % VOICES_ON_A_STAFF
            self.breaths += [(head, element) for head in self._mark_last(BREATH)]
        elif name == "BarLine" and element.findtext("subtype") in _DOUBLE_BARS and values.is_visible(element):
            self.timeline.signs.append((self._now, "double_bar", ()))
        elif name == "RepeatMeasure" or name == "MeasureRepeat":
            self._now = self._edges[self._bar + 1]
        elif name == "KeySig":
            self._key(element)
        elif name == "TimeSig" and element is opening_signature(measure):
            self._stretch = values.ratio(element, "stretchN", "stretchD")
            meter = joined_meter([(element.findtext("sigN", ""), element.findtext("sigD", ""))])
            self.timeline.meters.append((self._edges[self._bar], meter))
            if self._stretch != 1:
                self.stretched.add(self._edges[self._bar])

    def _time_at(self, location: Element) -> Time:
        bar = min(max(self._bar + values.whole(location, "measures"), 0), len(self._edges) - 1)
        time = self._now + self._edges[bar] - self._edges[self._bar]
        time += values.whole_notes(location.findtext("fractions", "0/1"))
        limits.check(time.denominator, limits.TICKS_PER_QUARTER, "divisions of a quarter note")
        return max(time, 0)

    def _key(self, signature: Element) -> None:
        concert = signature.find("concertKey") is not None
        fifths = values.whole(signature, "concertKey" if concert else "accidental")
        key = sounding_key(fifths, signature.findtext("mode"), Transposition() if concert else self._written_keys)
        self.timeline.keys = [*(earlier for earlier in self.timeline.keys if earlier[0] < self._now), (self._now, key)]

    def _line(self, line: Element, start: Time, end: Time) -> None:
        if line.tag == "Volta":
            passes = passes_of(line.findtext("endings") or values.words_of(line.find("beginText")))
            self.timeline.signs += [(start, "ending", passes), (min(end, self._edges[-1]), "ending_end", ())]
        elif line.tag == "Ottava":
            self._ottavas.append((start, end, values.octaves_of(line)))
        elif start == self._now:
            self._mark_ahead(start, TRILL)
        else:
            for note in self.voices[values.whole(line, "track") % VOICES_ON_A_STAFF].notes:
                note.marks |= TRILL * (note.onset == start)

    def _mark_ahead(self, onset: Time, mark: int) -> None:
        self._marks_ahead[self._voice, onset] = self._marks_ahead.get((self._voice, onset), 0) | mark

    def _mark_last(self, mark: int) -> list[Note]:
        """A sign between notes, on a rest or on a barline falls on the note before."""
        last = next((note for note in reversed(self.voices[self._voice].notes) if note.onset < self._now), None)
        if last:
            last.marks |= mark
        return [last] if last else []

    def _chord(self, chord: Element, is_rest: bool) -> None:
        value = dots = stated = None
        scale = self._scales[-1] if self._scales else None
        heads, slurs = [], []
        lyrics: list[Lyric] = []
        marks = 0
        grace = small = hidden = False
        if chord.getparent().tag == "Measure":  # type: ignore[union-attr]
            self._voice = 0
        for child in chord:
            name = child.tag
            if name == "Note":
                heads.append(child)
            elif name == "durationType":
                value = child.text
            elif name == "BeamMode" or name == "eid" or name == "StemDirection":
                pass
            elif name == "dots":
                dots = child.text
            elif name == "Slur" or (name == "Spanner" and child.get("type") == "Slur"):
                slurs.append(child)
            elif name == "Articulation" or name == "Ornament":
                marks |= values.mark_of(child)
            elif name == "Lyrics":
                lyrics += values.lyric_of(child)
            elif name == "duration":
                stated = child.text  # of a whole-bar rest, or of one half of a tremolo
            elif name in _GRACES:
                grace = True
            elif name == "Tuplet":
                scale = self._scales_by_id.get(child.text)
            elif name == "track":
                self._voice = int(child.text or "") % VOICES_ON_A_STAFF
            elif name == "small":
                small = child.text != "0"
            elif name == "visible":
                hidden = child.text == "0"
        if grace:
            self._grace_lyrics += lyrics
            self._grace_slurs += slurs
            return

        onset = self._now
        if value == "measure" and not stated:
            length = self._edges[self._bar + 1] - onset
        else:
            length = values.whole_notes(stated) if stated else values.note_value(value, dots)
            if scale or self.stretched:
                length = _scaled(length, (scale or 1) / self._stretch if self.stretched else scale)
                limits.check((onset + length).denominator, limits.TICKS_PER_QUARTER, "divisions of a quarter note")
            if length <= 0:
                raise ValueError(length)
        if self._marks_ahead:
            marks |= self._marks_ahead.pop((self._voice, onset), 0)
        if slurs or self._grace_slurs:
            marks |= _slur_marks(slurs, self._grace_slurs)
            self._grace_slurs = []
        voice = self.voices[self._voice]
        if is_rest:
            if marks & (FERMATA | SLUR_END):
                self._mark_last(marks & (FERMATA | SLUR_END))
            if not hidden:
                voice.rests.append((onset, onset + length))
        else:
            self._chords.append(chord)
            place = line_of(chord), len(self._chords)
            notes = [note for head in heads if (note := _note(head, onset, length, place, marks, small))]
            voice.notes += notes
            if notes and (lyrics or self._grace_lyrics):
                self._verses.add(notes[0], lyrics + self._grace_lyrics)
                self._grace_lyrics = []
        self._now = onset + length

    def _fill_repeat(self, measures: list[Element]) -> None:
        """Copy the notes that a repeat sign stands for. One sign may stand for two or four bars."""
        measure = measures[self._bar]
        count = measure.findtext("measureRepeatCount", "1")
        first = self._bar - (int(count) - 1 if count in ("2", "3", "4") else 0)
        # The sign for four bars is in the second of them.
        group = measures[max(first, 0) : first + (2 if measure.find("measureRepeatCount") is not None else 1)]
        sign = next((sign for bar in group for sign in bar.iter("RepeatMeasure", "MeasureRepeat")), None)
        if sign is None or (source := self._bar - {"2": 2, "4": 4}.get(sign.findtext("subtype", ""), 1)) < 0:
            return
        start, end = self._edges[self._bar : self._bar + 2]
        shift = start - self._edges[source]
        stop = min(self._edges[source + 1], end - shift)
        self._chords.append(measure)
        place = line_of(measure), len(self._chords)
        for voice in self.voices.values():
            voice.rests = [rest for rest in voice.rests if rest[0] < start]
            voice.notes += [
                replace(note, onset=note.onset + shift, place=place, marks=note.marks & ~BREATH)
                for note in _since(voice.notes, start - shift)
                if note.onset < stop
            ]
        limits.check(sum(len(voice.notes) for voice in self.voices.values()), limits.NOTES, "notes in a file")

    def _shift_octaves(self) -> None:
        """Notes under an 8va line are stored as they are written."""
        for start, end, octaves in self._ottavas:
            for voice in self.voices.values():
                for note in voice.notes:
                    if start <= note.onset < end and note.spelling:
                        letter, alter, octave = parse_spelling(note.spelling)
                        note.pitch, note.spelling = spell(letter, alter, octave + octaves)


def _since(notes: list[Note], time: Time) -> list[Note]:
    first = len(notes)
    while first and notes[first - 1].onset >= time:
        first -= 1
    return notes[first:]


def _scaled(length: Time, scale: Fraction) -> Time:
    whole, remainder = divmod(length * scale.numerator, scale.denominator)
    return length * scale if remainder else whole


def _note(head: Element, onset: Time, length: Time, place: tuple[int, int], marks: int, small: bool) -> Note | None:
    """None for a rhythm slash, and for a cue note, which is both small and silent."""
    pitch = tpc = None
    silent = False
    for child in head:
        name = child.tag
        if name == "pitch":
            pitch = child.text
        elif name == "tpc":
            tpc = child.text
        elif name == "eid" or name == "Accidental":
            pass
        elif name == "Tie" or (name == "Spanner" and child.get("type") == "Tie" and child[-1].tag == "next"):
            marks |= TIE
        elif name == "play":
            silent = child.text == "0"
        elif name == "small":
            small = small or child.text != "0"
        elif name == "head" and child.text in ("slash", "5"):
            return None
    return None if small and silent else Note(onset, length, *values.pitch_of(pitch, tpc), place, marks)


def _slur_marks(own: list[Element], of_graces: list[Element]) -> int:
    """A slur that stays within a note and its grace notes joins nothing."""
    slurs = own + of_graces
    if of_graces:
        ids = [slur.get("id") for slur in slurs]
        slurs = [
            slur
            for slur in slurs
            if (ids.count(slur.get("id")) == 1 if slur.tag == "Slur" else slur.xpath("*/location[fractions|measures]"))
        ]
    marks = 0
    for slur in slurs:
        starts = slur.get("type") == "start" or (len(slur) and slur[-1].tag == "next")
        marks |= SLUR_START if starts else SLUR_END
    return marks
