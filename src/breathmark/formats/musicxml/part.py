"""Following one MusicXML part from measure to measure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from breathmark import limits
from breathmark.formats.directions import Direction
from breathmark.formats.musicxml import values
from breathmark.formats.musicxml.scan import SIGNS, Fields, Item
from breathmark.formats.signatures import Signatures
from breathmark.formats.slurs import Slurs
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, text_of
from breathmark.music.bars import bar_ticks
from breathmark.music.score import FERMATA, HIDDEN, QUARTER, TIE, TRILL, Note, Time, Timeline, Voice, scaled, ticks
from breathmark.music.voices import mark_barline, repeat_bar

_EVERY_STAFF = 0


@dataclass(slots=True)
class Strand:
    """What one ``<voice>`` has on one staff."""

    voice: Voice = field(default_factory=Voice)
    onsets: set[Time] = field(default_factory=set)  # of rests too
    grace_lyrics: list[Lyric] = field(default_factory=list)


@dataclass(slots=True)
class _Staff(Signatures):
    unslashed: list[str] | None = None  # while slashes stand for its notes, the voices that are still shown
    repeating: int = 0  # while its bars are shown as repeat signs, how many bars back they look


class PartReader:
    def __init__(self, name: str | None, verses: Verses) -> None:
        self.name = name
        self.timeline = Timeline()  # what its staves share
        self.strands: dict[tuple[int, str], Strand] = defaultdict(Strand)
        self.staves = {_EVERY_STAFF: _Staff()}
        self.start: Time = 0  # of the measure
        self.end: Time = 0  # of the measure so far, leaving out whole-bar rests
        self.rest_length: Time = 0
        self.directions: list[Direction] = []
        self._slurs = Slurs()
        self._verses = verses
        self._division: Time = QUARTER
        self._right_barlines: list[Element] = []
        self._now: Time = 0
        # Durations are rounded in some tuplets. The clock adds up true lengths; this is how far it is
        # ahead of the file's count, now and at each point of the measure that <backup> may return to.
        self._drift: Time = 0
        self._drifts: dict[Time, Time] = {}
        self._chord: tuple[Strand, Time] | None = None
        self._cue_signs: tuple[Strand | None, Time, list[Element]] = None, 0, []  # for a later note of its chord
        self._repeats = False  # whether any bar is shown as a repeat sign
        self._repeated = 0  # heads that such signs stand for
        self._renamed: dict[tuple[int, str], str] = {}  # until the next <backup> or barline
        # What the texts of <duration>, and of <staff> and <voice>, have been found to mean.
        self._lengths: dict[str | None, Time] = {}
        self._homes: dict[tuple[str | None, str | None], tuple[tuple[int, str], _Staff]] = {}

    @property
    def full_bar(self) -> Time:
        return bar_ticks(self.staff(1).meter)

    def staff(self, number: int) -> _Staff:
        if number not in self.staves:
            limits.check(len(self.staves), limits.VOICES, "staves in a part")
            common = self.staves[_EVERY_STAFF]
            self.staves[number] = replace(common, meters=[*common.meters], keys=[*common.keys])
        return self.staves[number]

    def read_measure(self, items: Sequence[Item], label: str | None, *, implicit: bool) -> None:
        self.timeline.barlines.append((self.start, label))
        if implicit:
            self.timeline.upbeats.append(self.start)
        self._now = self.end = self.start
        self.rest_length = self._drift = 0
        self._drifts, self._renamed = {}, {}
        self._chord = None
        for tag, element, fields, number in items:
            if tag == "note":
                self._note(element, fields, number)
            elif tag == "backup" or tag == "forward":
                self._move(element, fields, forward=tag == "forward")
            elif tag == "attributes":
                self._attributes(element)
            elif tag != "barline":
                for words in values.words_of(element):
                    self.directions.append(Direction(self._now, words, self._now > self.start, tag == "rehearsal"))
            elif (location := element.get("location", "right")) == "right":
                self._right_barlines.append(element)
            else:
                self._barline(element, self.start if location == "left" else self._now)

    def end_measure(self, length: Time) -> None:
        if self._repeats:
            self._fill_repeats(self.start + length)
        self.timeline.end = self.start = self.start + length
        limits.check_divisions(self.start.denominator)
        while self._right_barlines:
            self._barline(self._right_barlines.pop(), self.start)

    def _fill_repeats(self, end: Time) -> None:
        """The notes under a measure repeat should be written out again, but some programs leave the bar empty."""
        bars = self.timeline.barlines
        for number, staff in self.staves.items():
            voices = [strand.voice for (home, _), strand in self.strands.items() if home == number]
            if 0 < staff.repeating < len(bars) and all(n.onset < self.start for v in voices for n in v.notes[-1:]):
                shift = self.start - bars[-1 - staff.repeating][0]
                until = min(end, bars[-staff.repeating][0] + shift)
                self._repeated += sum(len(repeat_bar(voice, self.start, until, shift)) for voice in voices)
        limits.check(self._repeated, limits.NOTES, "notes under repeat signs")

    def _barline(self, barline: Element, time: Time) -> None:
        signs = values.signs_of(barline)
        self.timeline.signs += [(time, *sign) for sign in signs]
        if not signs and values.is_faint(barline):
            self.timeline.faint.append(time)
        if barline.find("fermata") is not None:
            for strand in self.strands.values():
                mark_barline(strand.voice.notes, self.timeline, time, FERMATA)

    def _attributes(self, attributes: Element) -> None:
        for element in attributes:
            name = element.tag
            if name == "divisions":
                divisions = values.number(element)
                if divisions <= 0:
                    raise fault(element, "<divisions> must be above 0")
                self._division, self._lengths = ticks(divisions.denominator, divisions.numerator), {}
            elif name in ("time", "key", "transpose", "measure-style"):
                number = values.decimal(element.get("number"))
                for staff in [self.staff(int(number))] if number else self.staves.values():
                    self._set(staff, element)

    def _set(self, staff: _Staff, element: Element) -> None:
        if element.tag == "time":
            staff.set_meter(values.meter_of(element), self._now)
        elif element.tag == "key":
            staff.fifths, staff.mode = values.whole(element, "fifths"), element.findtext("mode")
            staff.restate_key(self._now)
        elif element.tag == "transpose":
            staff.transposition = values.transposition_of(element)
            staff.restate_key(self._now)
        else:
            for slash in element.iterfind("slash"):
                shown = [text_of(voice) for voice in slash.iterfind("except-voice")]
                staff.unslashed = shown if slash.get("type") == "start" else None
            for sign in element.iterfind("measure-repeat"):
                staff.repeating = int(values.decimal(sign.text) or 1) if sign.get("type") == "start" else 0
                self._repeats = True

    def _counted(self, owner: Element) -> Time | None:
        """The length that the file counts for a note or a move, if it gives one."""
        duration = owner.find("duration")
        if duration is None:
            return None
        count = values.number(duration)
        if count < 0:
            raise fault(duration, "<duration> must not be negative")
        self._lengths[duration.text] = length = scaled(self._division, count.numerator, count.denominator)
        return length

    def _move(self, element: Element, fields: Fields, *, forward: bool) -> None:
        length = self._lengths.get(fields.get("duration")) or self._counted(element) or 0
        counted = max(self._now - self._drift + (length if forward else -length), self.start)
        self._drift = self._drifts.get(counted, 0)
        self._now = counted + self._drift
        self._chord = None
        if forward:
            self.end = max(self.end, self._now)
        else:
            self._renamed = {}

    def _unusual_lengths(self, note: Element, fields: Fields, counted: Time | None) -> tuple[Time, Time]:
        """A note's true length, and the length that the file counts for it."""
        counted = self._counted(note) if counted is None else counted
        if counted is None:
            printed = values.printed_length(note)
            if printed is None:
                raise fault(note, "the note has no <duration>")
            return printed, printed
        printed = values.printed_length(note) if "actual-notes" in fields else None
        if printed and printed % self._division:
            rounding = max(self._division, printed // 8)
            if counted - rounding < printed < counted + rounding:
                return printed, counted
        return counted, counted

    def _home(self, note: Element, fields: Fields) -> tuple[tuple[int, str], _Staff]:
        """The number of a note's staff with the name of its voice, and that staff."""
        element = note.find("staff")
        number = 1 if element is None else int(values.number(element))
        home = (number, (fields.get("voice") or "1").strip()), self.staff(number)
        self._homes[fields.get("staff"), fields.get("voice")] = home
        return home

    def _free_strand(self, staff: int, voice: str) -> Strand:
        """Two notes at once, and no chord, cannot be of one voice, whatever the file calls them."""
        name = self._renamed.get((staff, voice), voice)
        while self._now in (strand := self.strands[staff, name]).onsets:
            self._renamed[staff, voice] = name = name + "+"
            limits.check(len(name), limits.VOICES, "voices in a piece")
        return strand

    def _note(self, note: Element, fields: Fields, number: int) -> None:
        get = fields.get
        home, staff = self._homes.get((get("staff"), get("voice"))) or self._home(note, fields)
        if "grace" in fields:
            self._add_signs(get(SIGNS, ()), self.strands[home], home[1], None, sung_later=True)
            return
        length = counted = self._lengths.get(get("duration"))
        if length is None or counted is None or "actual-notes" in fields:
            length, counted = self._unusual_lengths(note, fields, counted)
        if "chord" in fields and self._chord:
            strand, onset = self._chord
            if onset + length != self._now and values.printed_length(note) == self._now - onset:
                length = self._now - onset  # Sibelius does not count the dots of a chord's further notes
        else:
            strand, onset = self.strands[home], self._now
            if self._renamed or onset in strand.onsets:
                strand = self._free_strand(*home)
            self._chord = strand, onset
            self._now = end = onset + length
            if length != counted or self._drift:
                self._drift += length - counted
                self._drifts[end - self._drift] = self._drift
                limits.check_divisions(end.denominator)
            if length:
                strand.onsets.add(onset)
            if "rest" in fields and onset == self.start and (whole_bar := self._bar_rest(note, length)):
                # It may be longer than the bar: a pickup in the other parts.
                self.rest_length, length = max(self.rest_length, whole_bar), whole_bar
            elif end > self.end:
                self.end = end

        shape = get("notehead")
        slashed = shape == "slash" or (staff.unslashed is not None and home[1] not in staff.unslashed)
        if "step" not in fields or "cue" in fields or slashed:
            self._silence(note, fields, strand, home[1], (onset, onset + length))
            return
        sounding = values.pitch_of(fields["step"], get("alter"), get("octave"), staff.transposition)
        if sounding is None:
            raise values.pitch_fault(note)
        marks = HIDDEN if note.get("print-object") == "no" or shape == "none" else 0
        head = Note(onset, length, sounding[0], sounding[1], (note.sourceline or 0, number), marks)  # type: ignore[arg-type]
        strand.voice.notes.append(head)
        if SIGNS in fields or strand.grace_lyrics:
            self._add_signs(get(SIGNS, ()), strand, home[1], head)
        if self._cue_signs[0] is strand and self._cue_signs[1] == onset:
            self._add_signs(self._cue_signs[2], strand, home[1], head)
            self._cue_signs = None, 0, []

    def _bar_rest(self, note: Element, length: Time) -> Time:
        """How long a rest at the start of a measure lasts if it stands for the whole bar; else 0."""
        full, shown = self.full_bar, {child.tag: child for child in note.iterchildren("type", "rest", "dot")}
        if "type" not in shown or ("rest" in shown and shown["rest"].get("measure") == "yes"):
            return min(length, full or length)
        irregular = length < full and self.timeline.upbeats[-1:] == [self.start]
        return full if shown["type"].text == "whole" and length != full and "dot" not in shown and not irregular else 0

    def _silence(self, note: Element, fields: Fields, strand: Strand, voice: str, span: tuple[Time, Time]) -> None:
        if "rest" in fields:
            self._add_signs(fields.get(SIGNS, ()), strand, voice, None)
            if note.get("print-object") != "no":
                strand.voice.rests.append(span)
        elif "step" not in fields and note.find("unpitched") is None:
            raise values.pitch_fault(note)
        elif "cue" in fields and SIGNS in fields:
            # A chord's words and signs stand on one of its notes, which may be a small optional one.
            signs = [sign for sign in fields[SIGNS] if sign.tag not in ("tie", "tied")]
            if (notes := strand.voice.notes) and notes[-1].onset == span[0]:
                self._add_signs(signs, strand, voice, notes[-1])
            else:
                self._cue_signs = strand, span[0], signs

    def _add_signs(
        self, signs: Sequence[Element], strand: Strand, voice: str, head: Note | None, *, sung_later: bool = False
    ) -> None:
        """Without a ``head``, a fermata or breath mark falls on the note before."""
        marks, slurs, lyrics = values.signs_on_note(signs)
        notes = strand.voice.notes
        if head:
            head.marks |= marks
            if lyrics or strand.grace_lyrics:
                self._verses.add(head, lyrics + strand.grace_lyrics)
                strand.grace_lyrics = []
        elif notes:
            notes[-1].marks |= marks & ~(TIE | TRILL)
        if sung_later:
            strand.grace_lyrics += lyrics
        for starts, number in slurs:
            self._slurs.take(starts, notes, len(notes) - bool(head), (voice, number))
