"""Following one MusicXML part from measure to measure."""

from collections import defaultdict
from dataclasses import dataclass, field

from breathmark import limits
from breathmark.formats.jumps import Jump
from breathmark.formats.musicxml import values
from breathmark.formats.signatures import Transposition, sounding_key
from breathmark.formats.slurs import Slurs
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, line_of
from breathmark.music.bars import bar_ticks
from breathmark.music.score import FERMATA, QUARTER, TIE, TRILL, Note, Time, Timeline, Voice, ticks

_EVERY_STAFF = 0


@dataclass(slots=True)
class Strand:
    """What one ``<voice>`` has on one staff."""

    voice: Voice = field(default_factory=Voice)
    onsets: set[Time] = field(default_factory=set)  # of rests too
    grace_lyrics: list[Lyric] = field(default_factory=list)


@dataclass
class _Staff:
    meter: str | None = None
    fifths: int | None = None
    mode: str | None = None
    transposition: Transposition = field(default_factory=Transposition)
    timeline: Timeline = field(default_factory=Timeline)  # its metres and keys


class PartReader:
    def __init__(self, name: str | None, numbers: dict[Element, int], verses: Verses) -> None:
        self.name = name
        self.timeline = Timeline()  # what its staves share
        self.strands: dict[tuple[int, str], Strand] = defaultdict(Strand)
        self.staves = {_EVERY_STAFF: _Staff()}
        self.start: Time = 0  # of the measure
        self.length: Time = 0  # of the measure so far, leaving out whole-bar rests
        self.rest_length: Time = 0
        self.jumps: list[Jump] = []
        self._slurs = Slurs()
        self._numbers = numbers
        self._verses = verses
        self._division: Time = QUARTER
        self._right_barlines: list[Element] = []
        self._now: Time = 0
        # Durations are rounded in some tuplets. The clock adds up true lengths; this is how far it is
        # ahead of the file's count, now and at each point of the measure that <backup> may return to.
        self._drift: Time = 0
        self._drifts: dict[Time, Time] = {}
        self._chord: tuple[Strand, Time] | None = None
        self._renamed: dict[tuple[int, str], str] = {}  # until the next <backup> or barline

    @property
    def full_bar(self) -> Time:
        meter = self.staff(1).meter
        return bar_ticks(meter) if meter else 0

    def staff(self, number: int) -> _Staff:
        if number not in self.staves:
            limits.check(len(self.staves), limits.VOICES, "staves in a part")
            common = self.staves[_EVERY_STAFF]
            timeline = Timeline(meters=[*common.timeline.meters], keys=[*common.timeline.keys])
            self.staves[number] = _Staff(common.meter, common.fifths, common.mode, common.transposition, timeline)
        return self.staves[number]

    def read_measure(self, measure: Element | None, label: str | None) -> None:
        self.timeline.barlines.append((self.start, label))
        self._now = self.start
        self.length = self.rest_length = self._drift = 0
        self._drifts, self._renamed = {}, {}
        self._chord = None
        for element in () if measure is None else measure:
            name = element.tag
            if name == "note":
                self._note(element)
            elif name == "backup" or name == "forward":
                self._move(element)
            elif name == "attributes":
                self._attributes(element)
            elif name == "direction" or name == "sound":
                self._add_jumps(element, self._now)
            elif name == "barline":
                location = element.get("location", "right")
                if location == "right":
                    self._right_barlines.append(element)
                else:
                    self._barline(element, self.start if location == "left" else self._now)

    def end_measure(self, length: Time) -> None:
        self.timeline.end = self.start = self.start + length
        limits.check(self.start.denominator, limits.TICKS_PER_QUARTER, "divisions of a quarter note")
        while self._right_barlines:
            self._barline(self._right_barlines.pop(), self.start)

    def _add_jumps(self, element: Element, time: Time) -> None:
        for kind in values.jumps_of(element):
            self.jumps.append(Jump(time, kind, trailing=element.tag == "barline" or time > self.start))

    def _barline(self, barline: Element, time: Time) -> None:
        self._add_jumps(barline, time)
        self.timeline.signs += [(time, *sign) for sign in values.signs_of(barline)]
        if barline.find("fermata") is not None:
            bar_start = next((start for start, _ in reversed(self.timeline.barlines) if start < time), 0)
            for strand in self.strands.values():
                last = next((note for note in reversed(strand.voice.notes) if note.onset < time), None)
                if last and last.onset >= bar_start:
                    last.marks |= FERMATA

    def _attributes(self, attributes: Element) -> None:
        for element in attributes:
            name = element.tag
            if name == "divisions":
                divisions = values.number(element)
                if divisions <= 0:
                    raise fault(element, "<divisions> must be above 0")
                self._division = ticks(divisions.denominator, divisions.numerator)
            elif name in ("time", "key", "transpose"):
                number = values.decimal(element.get("number"))
                for staff in [self.staff(int(number))] if number else self.staves.values():
                    self._set(staff, element)

    def _set(self, staff: _Staff, element: Element) -> None:
        if element.tag == "time":
            staff.meter = values.meter_of(element)
            staff.timeline.meters.append((self._now, staff.meter))
            return
        if element.tag == "key":
            staff.fifths, staff.mode = values.whole(element, "fifths"), element.findtext("mode")
        else:
            staff.transposition = values.transposition_of(element)
        if staff.fifths is not None or staff.timeline.keys:
            staff.timeline.keys.append((self._now, sounding_key(staff.fifths, staff.mode, staff.transposition)))

    def _length(self, duration: Element) -> Time:
        count = values.number(duration)
        if count < 0:
            raise fault(duration, "<duration> must not be negative")
        length = count * self._division
        return length if length.denominator > 1 else length.numerator

    def _move(self, element: Element) -> None:
        duration = element.find("duration")
        length = 0 if duration is None else self._length(duration)
        counted = max(self._now - self._drift + (length if element.tag == "forward" else -length), self.start)
        self._drift = self._drifts.get(counted, 0)
        self._now = counted + self._drift
        self._chord = None
        if element.tag == "forward":
            self.length = max(self.length, self._now - self.start)
        else:
            self._renamed = {}

    def _lengths(self, note: Element, duration: Element | None, in_tuplet: bool) -> tuple[Time, Time]:
        """A note's true length, and the length that the file counts for it."""
        if duration is None:
            printed = values.printed_length(note)
            if printed is None:
                raise fault(note, "the note has no <duration>")
            return printed, printed
        counted = self._length(duration)
        printed = values.printed_length(note) if in_tuplet else None
        if printed and printed % self._division:
            rounding = max(self._division, printed // 8)
            if counted - rounding < printed < counted + rounding:
                return printed, counted
        return counted, counted

    def _strand(self, staff: int, voice: str) -> Strand:
        """Two notes at once, and no chord, cannot be of one voice, whatever the file calls them."""
        name = self._renamed.get((staff, voice), voice)
        while self._now in (strand := self.strands[staff, name]).onsets:
            self._renamed[staff, voice] = name = name + "+"
            limits.check(len(name), limits.VOICES, "voices in a piece")
        return strand

    def _note(self, note: Element) -> None:
        children = {child.tag: child for child in note}
        staff = int(values.number(children["staff"])) if "staff" in children else 1
        voice = (children["voice"].text or "1").strip() if "voice" in children else "1"
        marks = 0
        slurs: list[Element] = []
        if "notations" in children:
            for notations in note.iterchildren("notations"):
                marks |= values.marks_of(notations)
                slurs += notations.iterchildren("slur")
        if "tie" in children and any(tie.get("type") == "start" for tie in note.iterchildren("tie")):
            marks |= TIE
        lyrics = values.lyrics_of(note.findall("lyric")) if "lyric" in children else []

        if "grace" in children:
            strand = self.strands[staff, voice]
            strand.grace_lyrics += lyrics
            _mark_last(strand, marks)
            self._slur(slurs, voice, strand.voice.notes, 0)
            return
        length, counted = self._lengths(note, children.get("duration"), "time-modification" in children)
        rest = children.get("rest")
        if "chord" in children and self._chord:
            strand, onset = self._chord
        else:
            strand, onset = self._chord = self._strand(staff, voice), self._now
            self._now = end = onset + length
            if length != counted or self._drift:
                self._drift += length - counted
                self._drifts[end - self._drift] = self._drift
                limits.check(end.denominator, limits.TICKS_PER_QUARTER, "divisions of a quarter note")
            if rest is not None and onset == self.start and (rest.get("measure") == "yes" or "type" not in children):
                # It may be longer than the bar: a pickup in the other parts.
                self.rest_length = max(self.rest_length, length)
            else:
                self.length = max(self.length, end - self.start)
            if length:
                strand.onsets.add(onset)

        pitch = children.get("pitch")
        if pitch is None or "cue" in children:
            if rest is not None:
                _mark_last(strand, marks)
                self._slur(slurs, voice, strand.voice.notes, 0)
                if note.get("print-object") != "no":
                    strand.voice.rests.append((onset, onset + length))
            elif pitch is None and "unpitched" not in children:
                raise fault(note, "the note has neither <pitch> nor <rest>")
            return
        sounding = values.pitch_of(pitch, self.staff(staff).transposition)
        head = Note(onset, length, *sounding, (line_of(note), self._numbers[note]), marks)
        strand.voice.notes.append(head)
        if slurs:
            self._slur(slurs, voice, strand.voice.notes, 1)
        if lyrics or strand.grace_lyrics:
            self._verses.add(head, lyrics + strand.grace_lyrics)
            strand.grace_lyrics = []

    def _slur(self, slurs: list[Element], voice: str, notes: list[Note], added: int) -> None:
        for slur in slurs:
            if slur.get("type") == "stop":
                self._slurs.stop(notes, (voice, slur.get("number", "1")))
        for slur in slurs:
            if slur.get("type") == "start":
                self._slurs.start(notes, len(notes) - added, (voice, slur.get("number", "1")))


def _mark_last(strand: Strand, marks: int) -> None:
    """A fermata or breath mark on a rest or a grace note falls on the note before."""
    if marks and strand.voice.notes:
        strand.voice.notes[-1].marks |= marks & ~(TIE | TRILL)
