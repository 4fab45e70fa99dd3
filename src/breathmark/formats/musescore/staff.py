"""Following one MuseScore staff from bar to bar.

From version 3, a bar holds a ``<voice>`` for each voice, in which ``<location>`` moves the clock, tuplets are
bracketed, and a line says how far it reaches. In version 2 the voices follow each other in the bar itself:
``<tick>`` sets the clock, ``<track>`` names the voice, and tuplets and lines are joined up by ids.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter

from breathmark import limits
from breathmark.formats.directions import Direction
from breathmark.formats.musescore import repeats, values
from breathmark.formats.musescore.bars import measures_of, signatures_of
from breathmark.formats.musescore.chord import VOICES_ON_A_STAFF, Chord
from breathmark.formats.musescore.keys import Keys
from breathmark.formats.signatures import joined_meter, passes_of
from breathmark.formats.slurs import Slurs
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, line_of
from breathmark.music.pitch import parse_spelling, spell
from breathmark.music.score import BREATH, FERMATA, TRILL, Note, Time, Timeline, Voice, scaled, ticks

_LINES = ("Volta", "Ottava", "Trill")
_DOUBLE_BARS = ("double", "end", "reverse-end", "double-heavy")
_ONSET = attrgetter("onset")


@dataclass
class Shared:
    """What the staves of a score have in common."""

    edges: list[Time]  # where each bar starts, and where the last ends
    division: int  # of a quarter note, for <tick>
    concert: bool  # whether the score is shown at concert pitch
    verses: Verses = field(default_factory=Verses)
    directions: list[Direction] = field(default_factory=list)  # those that are only words
    chords: list[Element] = field(default_factory=list)  # as the heads' places count them
    # Version 2 joins a line to its end by an id, and the two may stand in different staves, in either order.
    lines: dict[str | None, tuple["StaffReader", Element, Time]] = field(default_factory=dict)
    line_ends: dict[str | None, Time] = field(default_factory=dict)
    repeated: int = 0  # heads that repeat signs stand for


class StaffReader:
    def __init__(self, shared: Shared, part: Element) -> None:
        self.voices: dict[int, Voice] = defaultdict(Voice)
        self._keys = Keys(part, concert=shared.concert)
        self.timeline = Timeline(keys=self._keys.changes)
        self.stretched: set[Time] = set()  # where a time signature of this staff alone does not say the bar's length
        self.breaths: list[tuple[Note, Element]] = []  # each breath mark, with a head of the chord before it
        self.texts: list[tuple[Element, Time]] = []  # each staff text, with its time
        self._shared = shared
        self._edges = shared.edges
        self._bar = self._voice = 0
        self._now: Time = 0
        self._stretch = Fraction(1)
        self._scales: list[Fraction] = []  # of the tuplets that are open, each with those around it
        self._scales_by_id: dict[str | None, Fraction] = {}
        self._slurs = Slurs()
        self._grace_lyrics: tuple[Lyric, ...] = ()
        self._ottavas: list[tuple[Time, Time, int]] = []
        # Signs that stand beside their chord: its voice, a time within it or at its end, the mark and the sign.
        self._signs: list[tuple[int, Time, int, Element]] = []

    def read(self, staff: Element) -> None:
        measures = measures_of(staff)[: len(self._edges) - 1]
        repeated = repeats.repeated_bars(measures) if next(staff.iter(*repeats.SIGNS), None) is not None else {}
        signatures = signatures_of(staff, measures)
        for self._bar, measure in enumerate(measures):
            if self._bar in signatures:
                self._meter(signatures[self._bar])
            streams = [child for child in values.children(measure) if child.tag == "voice"] or [measure]
            for self._voice, stream in enumerate(streams):
                self._follow(stream, measure)
            if self._bar in repeated:
                self._repeat(repeated[self._bar], measure)
        for voice in self.voices.values():
            voice.notes.sort(key=_ONSET)
        self._place_signs()
        self._shift_octaves()

    def _follow(self, stream: Element, measure: Element) -> None:
        self._now = self._edges[self._bar]
        self._scales.clear()
        for element in values.children(stream):
            name = element.tag
            try:
                if name == "Chord" or name == "Rest":
                    chord = Chord(element)
                    if stream is measure:
                        self._voice = chord.voice
                    self._chord(chord, element if name == "Chord" else None)
                elif name != "Beam" and not self._timing(element, name):
                    self._sign(element, name)
            except ValueError:
                raise fault(element, f"<{name}> lacks a value, or holds one that makes no sense") from None

    def _timing(self, element: Element, name: str) -> bool:
        """Follow an element that changes the clock, and say whether this is one."""
        if name == "Tuplet":
            scale = values.ratio(element, "normalNotes", "actualNotes")
            if "id" in element.attrib:
                scale *= self._scales_by_id.get(element.findtext("Tuplet"), 1)
                self._scales_by_id[element.get("id")] = scale
            else:
                self._scales.append(scale := scale * self._scales[-1] if self._scales else scale)
            limits.check_divisions(max(scale.numerator, scale.denominator))
        elif name == "endTuplet":
            del self._scales[-1:]
        elif name == "location":
            self._move_to(self._reach(element)[0])
        elif name == "tick":
            self._move_to(ticks(int(element.text or ""), self._shared.division))
        elif name in repeats.SIGNS:
            self._now = self._edges[self._bar + 1]
        else:
            return False
        return True

    def _sign(self, element: Element, name: str) -> None:
        if name == "StaffText":
            self.texts.append((element, self._now))
        if name == "Spanner":
            if element.get("type") in _LINES and values.opens(element):
                self._line(element[0], self._now, self._reach(element[-1])[0])
        elif name in _LINES:
            self._shared.lines[element.get("id")] = self, element, self._now
            self._join_line(element.get("id"))
        elif name == "endSpanner":
            self._shared.line_ends[element.get("id")] = self._now
            self._join_line(element.get("id"))
        elif name == "Fermata" and values.is_visible(element):
            self._note_sign(element, FERMATA, self._now + (self._now < self._edges[self._bar + 1]))
        elif name == "Breath" and values.is_visible(element):
            self._note_sign(element, BREATH, self._now)
        elif name == "BarLine":
            self._barline(element)
        elif name in ("StaffText", "SystemText", "RehearsalMark", "Tempo"):
            words, trailing = values.words_of(element.find("text")), self._now > self._edges[self._bar]
            self._shared.directions.append(Direction(self._now, words, trailing, name == "RehearsalMark"))
        elif name == "KeySig" and not values.is_courtesy(element):
            self._keys.sign(element, self._now)
        elif name == "InstrumentChange":
            self._keys.change_instrument(element, self._now)

    def _join_line(self, name: str | None) -> None:
        if name in self._shared.lines and name in self._shared.line_ends:
            staff, line, start = self._shared.lines.pop(name)
            staff._line(line, start, self._shared.line_ends.pop(name))

    def _move_to(self, time: Time) -> None:
        self._now = max(time, 0)
        limits.check_divisions(self._now.denominator)

    def _reach(self, pointer: Element) -> tuple[Time, int]:
        """The time and the voice of a ``<location>``, which is counted from here."""
        time, voice = self._now, self._voice
        for step in pointer.iter("measures", "fractions", "voices"):
            if step.tag == "fractions":
                time += values.whole_notes(step.text)
            elif step.tag == "voices":
                voice += int(step.text or "")
            else:
                bar = min(max(self._bar + int(step.text or ""), 0), len(self._edges) - 1)
                time += self._edges[bar] - self._edges[self._bar]
        return time, voice

    def _barline(self, barline: Element) -> None:
        style = barline.findtext("subtype")
        if style in ("dotted", "dashed") or not values.is_visible(barline):
            self.timeline.faint.append(self._now)
        elif style in _DOUBLE_BARS:
            self.timeline.signs.append((self._now, "double_bar", ()))

    def _meter(self, signature: Element) -> None:
        start = self._edges[self._bar]
        try:
            self._stretch = values.ratio(signature, "stretchN", "stretchD")
        except ValueError:
            raise fault(signature, "<TimeSig> lacks a value, or holds one that makes no sense") from None
        meter = joined_meter([(signature.findtext("sigN", ""), signature.findtext("sigD", ""))])
        self.timeline.meters.append((start, meter))
        if self._stretch != 1:
            self.stretched.add(start)

    def _line(self, line: Element, start: Time, end: Time) -> None:
        if line.tag == "Volta":
            passes = passes_of(line.findtext("endings") or values.words_of(line.find("beginText")))
            # It is anchored to whole bars, wherever in them its ends are stored.
            first = bisect_right(self._edges, start) - 1
            last = min(max(bisect_left(self._edges, end), first + 1), len(self._edges) - 1)
            self.timeline.signs += [(self._edges[first], "ending", passes), (self._edges[last], "ending_end", ())]
        elif line.tag == "Ottava":
            self._ottavas.append((start, end, values.octaves_of(line)))
        else:
            self._note_sign(line, TRILL, start + 1)

    def _note_sign(self, sign: Element, mark: int, time: Time) -> None:
        in_version_2 = sign.xpath("parent::Measure")
        voice = values.whole(sign, "track") % VOICES_ON_A_STAFF if in_version_2 else self._voice
        self._signs.append((voice, time, mark, sign))

    def _chord(self, chord: Chord, element: Element | None) -> None:
        """Take a chord, or a rest, which is given no ``element``."""
        voice, onset = self.voices[self._voice], self._now
        first = len(voice.notes)
        if chord.grace:
            self._grace_lyrics += chord.lyrics
            self._join_slurs(chord, voice.notes, first)
            return
        length = self._length(chord)
        if element is not None:
            self._shared.chords.append(element)
            notes = chord.notes(onset, length, (line_of(element), len(self._shared.chords)))
            voice.notes += notes
            if notes and (chord.lyrics or self._grace_lyrics):
                self._shared.verses.add(notes[0], [*chord.lyrics, *self._grace_lyrics])
                self._grace_lyrics = ()
        else:
            if not chord.hidden:
                voice.rests.append((onset, onset + length))
            if chord.marks & FERMATA and voice.notes:
                voice.notes[-1].marks |= FERMATA
        if chord.slurs:
            self._join_slurs(chord, voice.notes, first)
        self._now = onset + length

    def _length(self, chord: Chord) -> Time:
        if chord.stated:
            length = values.whole_notes(chord.stated)
        elif chord.value == "measure":
            return self._edges[self._bar + 1] - self._edges[self._bar]
        else:
            length = values.note_value(chord.value, chord.dots)
        if length <= 0:
            raise ValueError(length)
        scale = self._scales[-1] if self._scales else chord.tuplet and self._scales_by_id.get(chord.tuplet)
        if self.stretched:
            scale = (scale or 1) / self._stretch
        if scale and (length := scaled(length, scale.numerator, scale.denominator)).denominator > 1:
            limits.check_divisions((self._now + length).denominator)
        return length

    def _join_slurs(self, chord: Chord, notes: list[Note], first: int) -> None:
        """``first`` is the index in ``notes`` of the chord's first head, or of the next to come."""
        for slur in chord.slurs:
            name: Hashable = slur.get("id", "")
            opens = slur.get("type") == "start" or values.opens(slur)
            if slur.tag == "Spanner":
                here, there = (self._now, self._voice), self._reach(slur)
                name = (here, there) if opens else (there, here)
            # It stops on the chord's first head, where it would start.
            self._slurs.take(opens, notes if opens else notes[first : first + 1] or notes[-1:], first, name)

    def _repeat(self, source: int, measure: Element) -> None:
        start, end = self._edges[self._bar : self._bar + 2]
        shift = start - self._edges[source]
        end = min(end, self._edges[source + 1] + shift)
        for voice in self.voices.values():
            self._shared.repeated += repeats.repeat(voice, start, end, shift, measure, self._shared.chords)
        limits.check(self._shared.repeated, limits.NOTES, "notes under repeat signs")

    def _place_signs(self) -> None:
        """A sign between notes, on a rest or on a barline falls on the note before."""
        for voice, time, mark, sign in self._signs:
            notes = self.voices[voice].notes
            if count := bisect_left(notes, time, key=_ONSET):
                notes[count - 1].marks |= mark
                if mark == BREATH:
                    self.breaths.append((notes[count - 1], sign))

    def _shift_octaves(self) -> None:
        """Notes under an 8va line are stored as they are written. Where two lines overlap, the first holds."""
        done: Time = 0
        for start, end, octaves in sorted(self._ottavas):
            for notes in (voice.notes for voice in self.voices.values()):
                first, last = (bisect_left(notes, time, key=_ONSET) for time in (max(start, done), end))
                for note in notes[first:last]:
                    letter, alter, octave = parse_spelling(note.spelling or "")
                    note.pitch, note.spelling = spell(letter, alter, octave + octaves)
            done = max(done, end)
