"""One ABC voice as it is read: its clock, its accidentals, its overlays and its words."""

from dataclasses import dataclass, field
from typing import NamedTuple

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.abc import lyrics
from breathmark.formats.abc.fields import Staff
from breathmark.formats.abc.tokens import FAINT_BARLINES, WrittenNote, barline_signs
from breathmark.formats.signatures import sounding_pitch
from breathmark.formats.slurs import Slurs
from breathmark.music.bars import bar_ticks
from breathmark.music.melody import Place
from breathmark.music.meter import parse_meter
from breathmark.music.score import TIE, Note, Time, Timeline, scaled

_TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


class Settings(NamedTuple):
    """What a voice inherits from the header, and may then change for itself."""

    staff: Staff
    meter: str | None
    unit: Time
    propagation: str  # how far an accidental carries in its bar: "pitch" (every octave), "octave" or "not"


@dataclass(slots=True)
class Layer:
    """The voice itself, or one of the lines that ``&`` lays over it."""

    notes: list[Note] = field(default_factory=list)
    rests: list[tuple[Time, Time]] = field(default_factory=list)
    time: Time = 0
    heads: list[Note] = field(default_factory=list)  # of the last note or chord; none after a rest
    written: list[tuple[str, int, int]] = field(default_factory=list)  # their letters, octaves and alterations
    last_length: Time = 0
    tied: dict[tuple[str, int], int] = field(default_factory=dict)  # a tie takes its accidental over a barline
    broken: tuple[int, int] | None = None
    tuplets: list[tuple[int, int, int]] = field(default_factory=list)  # top, bottom and notes to go
    slurs: Slurs = field(default_factory=Slurs)


class VoiceReader:
    def __init__(self, settings: Settings, name: str | None) -> None:
        self.name = name
        self.merged = False  # written on the staff of the voice before
        self.timeline = Timeline()
        self.main = self.layer = Layer()
        self.layers = [self.main]
        self.accidentals: dict[tuple[str, int | None], int] = {}
        self.in_ending = False
        self.bar_starts: list[Time] = [0]
        self.depth = 0
        self.overlay_bars = 0  # barlines until the overlay ends
        self.overlay_start: Time | None = None  # of one in brackets
        self.slots: list[lyrics.Slot] = []
        self.line_start = self.words_start = self.words_end = 0  # indexes into slots
        self.verse = 0
        self.slash_next = False
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.timeline.meters.append((self.main.time, settings.meter))
        if settings.staff.tonic or any(settings.staff.signature) or self.timeline.keys:
            self.timeline.keys.append((self.main.time, settings.staff.key))

    def alter_of(self, note: WrittenNote) -> int:
        """The note's own accidental, which is remembered; else that of its tie, its bar or the key."""
        letter, octave, accidental, _ = note
        propagation = self.settings.propagation
        scope = (letter, octave if propagation == "octave" else None)
        if accidental is not None:
            if propagation != "not":
                self.accidentals[scope] = accidental
            return accidental
        if (letter, octave) in self.layer.tied:
            return self.layer.tied[letter, octave]
        return self.accidentals.get(scope, self.settings.staff.alters[letter])

    def advance(self, top: int, bottom: int) -> Time:
        """Let so many unit lengths pass, as changed by tuplets and broken rhythm. With no heads, that is a rest."""
        layer = self.layer
        if layer.broken:
            top, bottom, layer.broken = top * layer.broken[0], bottom * layer.broken[1], None
        if layer.tuplets:
            for span, count, _ in layer.tuplets:
                top, bottom = top * span, bottom * count
            layer.tuplets = [(span, count, left - 1) for span, count, left in layer.tuplets if left > 1]
        layer.last_length = length = scaled(self.settings.unit, top, bottom)
        layer.time += length
        if layer.time.denominator > 1:
            limits.check_divisions(layer.time.denominator)
        layer.heads, layer.written, layer.tied = [], [], {}
        return length

    def add_chord(self, notes: list[tuple[WrittenNote, Place, int]], top: int, bottom: int) -> None:
        """Add one head or several, each with its place and marks."""
        if self.slash_next or self.settings.staff.slashes:
            self.slash_next = False
            self.add_rest(top, bottom, printed=False)
            self.slots += [[]] * (self.layer is self.main)
            return
        layer = self.layer
        onset = layer.time
        alters = [self.alter_of(note) for note, _, _ in notes]
        length = self.advance(top, bottom)
        transposition = self.settings.staff.transposition
        for ((letter, octave, _, _), place, marks), alter in zip(notes, alters):
            pitch, spelling = sounding_pitch(letter, alter, octave, transposition)
            layer.heads.append(Note(onset, length, pitch, spelling, place, marks))
            layer.written.append((letter, octave, alter))
            if marks & TIE:
                layer.tied[letter, octave] = alter
        layer.notes += layer.heads
        if layer is self.main:
            self.slots.append(layer.heads)

    def add_rest(self, top: int, bottom: int, *, printed: bool) -> None:
        start = self.layer.time
        self.advance(top, bottom)
        if printed:
            self.layer.rests.append((start, self.layer.time))

    def tie(self, marks: int) -> None:
        for head, (letter, octave, alter) in zip(self.layer.heads, self.layer.written):
            head.marks |= marks
            self.layer.tied[letter, octave] = alter

    def slur(self, *, opening: bool) -> None:
        self.layer.slurs.take(opening, self.layer.notes, len(self.layer.notes))

    def break_rhythm(self, sign: str) -> None:
        layer = self.layer
        if not layer.last_length or layer.broken:
            return
        bottom = 2 ** len(sign)
        first, second = (2 * bottom - 1, 1) if sign[0] == ">" else (1, 2 * bottom - 1)
        length = scaled(layer.last_length, first, bottom)
        layer.time += length - layer.last_length
        layer.broken = (second, bottom)
        for head in layer.heads:
            head.duration = length

    def start_tuplet(self, text: str) -> None:
        """``p:q:r`` puts p notes in the time of q, for the next r notes."""
        count, span, notes = (int(number or 0) for number in [*text.split(":"), "", ""][:3])
        beats = parse_meter(self.settings.meter).numerator if self.settings.meter else 0
        span = span or _TUPLET_SPANS.get(count, 3 if beats > 3 and beats % 3 == 0 else 2)
        self.layer.tuplets.append((span, count, notes or count))
        limits.check(len(self.layer.tuplets), limits.NESTING, "nested tuplets")

    def rest_for_bars(self, count: int) -> None:
        if self.settings.meter is None:
            raise ReadError("a rest of whole bars needs a metre, and there is no M: field that gives one")
        limits.check(len(self.bar_starts) + count, limits.NOTES, "bars in a voice")
        layer = self.layer
        for index in range(count):
            if index and layer is self.main:
                self.barline("|")
            layer.time += bar_ticks(self.settings.meter)
        layer.heads, layer.written, layer.tied, layer.last_length = [], [], {}, 0

    def start_line(self) -> None:
        """A short bar that opens a line of music is an upbeat."""
        if self.main.time == self.bar_starts[-1]:
            self.timeline.upbeats.append(self.main.time)

    def barline(self, token: str) -> None:
        self.accidentals = {}
        self.layer.last_length = 0
        if self.depth:
            self.overlay_bars -= 1
            if self.overlay_bars > 0 or self.overlay_start is not None:
                return
            self._leave_overlay()
        now = self.main.time
        self.slots.append(None)
        self.timeline.barlines.append((now, None))
        if token in FAINT_BARLINES:
            self.timeline.faint.append(now)
        if now > self.bar_starts[-1]:
            self.bar_starts.append(now)
        if signs := barline_signs(token):
            self._end_ending()
            self.timeline.signs += [(now, *sign) for sign in signs]

    def start_ending(self, passes: tuple[int, ...]) -> None:
        self._end_ending()
        self.in_ending = True
        self.timeline.signs.append((self.main.time, "ending", passes))

    def _end_ending(self) -> None:
        if self.in_ending:
            self.timeline.signs.append((self.main.time, "ending_end", ()))
        self.in_ending = False

    def overlay(self, sign: str) -> None:
        """Each ``&`` goes back one barline. Between ``(&`` and ``&)`` it goes back to the bracket."""
        if sign == "(&":
            self.overlay_start = self.main.time
        elif sign == "&)":
            self.overlay_start = None
            self._leave_overlay()
        else:
            self.depth += 1
            limits.check(self.depth, limits.NESTING, "overlays in a bar")
            if self.depth == len(self.layers):
                self.layers.append(Layer())
            at_barline = self.main.time == self.bar_starts[-1] and len(sign) > 1
            start = self.bar_starts[max(len(self.bar_starts) - len(sign) - at_barline, 0)]
            self.layer = self.layers[self.depth]
            self.layer.time = start if self.overlay_start is None else self.overlay_start
            self.overlay_bars = len(sign)
            self.accidentals = {}

    def _leave_overlay(self) -> None:
        self.main.time = max(layer.time for layer in self.layers[: self.depth + 1])
        self.layer, self.depth = self.main, 0

    def add_words(self, text: str, postponed: bool) -> None:
        """Take a w: line. Lines that follow one another are verses.

        ABC 2.1 starts the words at the first note that has had none (``postponed``). Older files mean the
        last line of music, so elsewhere that is taken if the words fit it.
        """
        if len(self.slots) > self.words_end:
            start = max(self.line_start, self.words_end)
            if postponed or lyrics.starts_earlier(text, self.slots, start, self.words_end):
                start = self.words_end
            self.words_start, self.words_end, self.verse = start, len(self.slots), 0
        self.verse += 1
        limits.check(self.verse, limits.VERSES, "verses")
        lyrics.sing(text, self.slots, self.words_start, self.verse)
