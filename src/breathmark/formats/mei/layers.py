"""The notes, rests, tuplets and repeat signs of an MEI layer, one measure at a time."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.mei import values
from breathmark.formats.mei.edition import Edition, Node
from breathmark.formats.mei.staves import Head, Layer, Staves
from breathmark.formats.mei.tuplets import EVENTS, Tuplets, implied_ratio
from breathmark.formats.notation import FERMATA, QUARTER, TIE, Note, Time, ticks
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, line_of, name_of
from breathmark.meter import parse_meter
from breathmark.pitch import SEMITONES

_TIMED = ("note", "chord", "rest", "space")
_GROUPS = ("beam", "tuplet", "bTrem", "fTrem", "graceGrp", "ligature")
_BAR_REPEATS = {"mRpt": 1, "mRpt2": 2, "multiRpt": 0}


class Spot(NamedTuple):
    """Where an element that others may point to stands."""

    layer: Layer
    onset: Time
    heads: list[Head]  # none for a rest, a grace note or a cue note


@dataclass
class Score:
    """What the layers of a movement share."""

    edition: Edition
    staves: Staves
    verses: Verses
    bar_starts: list[Time] = field(default_factory=list)
    spots: dict[Element, Spot] = field(default_factory=dict)
    heads: list[Head] = field(default_factory=list)
    tuplets: Tuplets = field(default_factory=Tuplets)


class _Context(NamedTuple):
    ratio: Fraction | int = 1
    in_tuplet: bool = False
    grace: bool = False
    cue: bool = False

    def within(self, node: Node) -> "_Context":
        grace = self.grace or node.name == "graceGrp" or "grace" in node.attributes
        cue = self.cue or node.attributes.get("cue") == "true"
        if node.name == "tuplet":
            numbered = "num" in node.attributes
            own = values.ratio_of(node.attributes) if numbered else implied_ratio(node.content.iter(*EVENTS))
            return _Context(self.ratio * own, True, grace, cue)
        # Both notes of a fingered tremolo are written with the length of the whole.
        ratio = self.ratio * Fraction(1, 2) if node.name == "fTrem" else self.ratio
        return _Context(ratio, self.in_tuplet, grace, cue)


def _next_bar_is_vacant(sign: Element, staff: str) -> bool:
    """A sign that repeats several bars may stand in one measure, or be followed by measures left empty for it."""
    measure = next(sign.iterancestors("{*}measure"), sign)
    following = next(measure.itersiblings("{*}measure"), None)
    if following is None:
        return False
    staves = (element for element in following.iter("{*}staff") if element.get("n", "1") == staff)
    played = ("note", "chord", "rest", "mRest", "multiRest", "mRpt")
    return not any(name_of(event) in played for element in staves for event in element.iter())


class LayerReader:
    """Reads one layer of one measure."""

    def __init__(self, score: Score, layer: Layer, start: Time) -> None:
        self.length: Time = 0  # leaving out whole-bar rests, and spaces past the end of the bar
        self.barlines: list[tuple[Time, str | None]] = []  # time and form of those inside the layer
        self.controls: list[Node] = []  # whatever else it holds
        self.gaps = 0  # spaces that do not say how long they are
        self._after_gaps: list[tuple[int, Head | Element]] = []
        self._value: str | None = None  # the last in this measure
        self._octave: int | None = None
        self._score = score
        self._layer = layer
        self._staff = layer.staff
        self._start = self._bar_start = self._now = start

    def read(self, node: Node | None) -> None:
        bars, left = self._layer.repeating
        self._layer.repeating = (bars, max(left - 1, 0))
        if left:
            self._repeat_bars(bars, 1)
        elif node:
            self._events(node, _Context().within(node))

    def fill_gaps(self, length: Time) -> None:
        """Share out what the layer lacks of the bar's length among its gaps."""
        share = Fraction(max(length - self.length, 0), self.gaps)
        for count, item in self._after_gaps:
            delay = ticks(count * share, QUARTER)
            if isinstance(item, Head):
                item.note.onset += delay
            else:
                spot = self._score.spots[item]
                self._score.spots[item] = spot._replace(onset=spot.onset + delay)

    def _events(self, parent: Node, context: _Context) -> None:
        for node in self._score.edition.children(parent):
            name = node.name
            if name in _TIMED:
                self._timed(node, context)
            elif name in _GROUPS:
                self._events(node, context.within(node))
            elif name in ("mRest", "multiRest"):
                self._bar_rest(node)
            elif name in _BAR_REPEATS:
                bars = _BAR_REPEATS[name] or max(values.whole(node.attributes.get("num")) or 1, 1)
                spread = bars > 1 and _next_bar_is_vacant(node.element, self._staff.number)
                self._layer.repeating = (bars, bars - 1 if spread else 0)
                self._repeat_bars(bars, 1 if spread else bars)
            elif name in ("halfmRpt", "beatRpt"):
                length = self._repeated_length(node)
                self._repeat(self._now - length, self._now)
            elif name == "barLine":
                self.barlines.append((self._now, node.attributes.get("form")))
                self._bar_start = self._now
            elif name in ("keySig", "meterSig", "meterSigGrp"):
                self._score.staves.apply(self._staff, node, self._now)
            else:
                self.controls.append(node)

    def _advance(self, length: Time) -> None:
        self._now += length
        self.length = self._now - self._start
        limits.check(self._now.denominator, limits.TICKS_PER_QUARTER, "divisions of a quarter note")

    def _space(self, node: Node, ratio: Fraction | int) -> None:
        self._remember(node, self._now, [])
        if "dur" in node.attributes:
            before = self.length
            self._advance(self._length(node, ratio))
            self.length = max(before, min(self.length, self._staff.full_bar or self.length))
        else:
            self.gaps += 1

    def _bar_rest(self, node: Node) -> None:
        length = self._staff.full_bar * max(values.whole(node.attributes.get("num")) or 1, 1)
        self._rest(node, self._now, length)
        if node.name == "multiRest":
            self._advance(length)

    def _rest(self, node: Node, onset: Time, length: Time) -> None:
        self._remember(node, onset, [])
        if node.attributes.get("visible") != "false":
            self._layer.voice.rests.append((onset, onset + length))
        if "fermata" in node.attributes and self._layer.heads:
            self._layer.heads[-1].note.marks |= FERMATA

    def _remember(self, node: Node, onset: Time, heads: list[Head]) -> None:
        if not node.copied:
            self._score.spots[node.element] = Spot(self._layer, onset, heads)
            if self.gaps:
                self._after_gaps.append((self.gaps, node.element))

    def _repeated_length(self, node: Node) -> Time:
        meter = parse_meter(self._staff.meter or "4/4")
        if node.name == "halfmRpt":
            return ticks(meter.bar, 2)
        if beats := values.decimal(node.attributes.get("beatdef")):
            return ticks(abs(beats) * self._staff.beat_at(self._now))
        return ticks(meter.beat)

    def _repeat_bars(self, back: int, count: int) -> None:
        starts = self._score.bar_starts
        if back < len(starts):
            self._repeat(starts[-1 - back], starts[-1 - back + count])
        else:
            self._advance(count * self._staff.full_bar)

    def _repeat(self, start: Time, end: Time) -> None:
        """Play the layer's notes between two times again."""
        heads = self._layer.heads
        first, last = (bisect_left(heads, time, key=lambda head: head.note.onset) for time in (start, end))
        self._score.edition.count_copies(last - first, self._score.edition.root.element)
        for head in heads[first:last]:
            note = replace(head.note, onset=head.note.onset + self._now - start, marks=head.note.marks & TIE)
            self._add(replace(head, note=note, element=None, bar_start=self._bar_start))
        self._advance(end - start)

    def _add(self, head: Head, printed_on: str | None = None) -> None:
        staff = self._score.staves.by_number.get(printed_on or "", self._staff)
        staff.heads.append(head)
        if self.gaps:
            self._after_gaps.append((self.gaps, head))
        if head.sounds:
            self._score.heads.append(head)
            head.note.place = (head.note.place[0], len(self._score.heads))
            self._layer.heads.append(head)
            self._layer.voice.notes.append(head.note)

    def _length(self, node: Node, ratio: Fraction | int, dots: str | None = None) -> Time:
        """An event without a value has that of the one before; at the start of a measure, the default."""
        attributes = node.attributes
        value = attributes.get("dur") or self._value or self._staff.defaults.get("dur.default") or self._layer.value
        self._value = self._layer.value = value
        if "num" in attributes:
            ratio *= values.ratio_of(attributes)
        try:
            return values.length_of(value, values.whole(attributes.get("dots", dots)) or 0, ratio)
        except ReadError as error:
            raise fault(node.element, error.cause) from None

    def _timed(self, node: Node, context: _Context) -> None:
        edition = self._score.edition
        children = list(edition.children(node)) if len(node.content) else []
        members = [child for child in children if child.name == "note"] if node.name == "chord" else []
        if "grace" in node.attributes or "cue" in node.attributes:
            context = context.within(node)
        if members and all("grace" in member.attributes for member in members):
            context = context._replace(grace=True)
        ratio = context.ratio
        if self._score.tuplets.known or "tuplet" in node.attributes:
            spanned = self._score.tuplets.ratio(self._layer, self._now, [node, *members], enclosed=context.in_tuplet)
            # Some files state a tuplet both ways.
            ratio = ratio if context.in_tuplet and spanned == ratio else ratio * spanned
        onset = self._now
        if node.name == "space":
            self._space(node, ratio)
            return
        # The notes of a chord may differ in length. What follows comes after the shortest.
        dots = node.attributes.get("dots")
        own_lengths = {m.element: self._length(m, ratio, dots) for m in members if "dur" in m.attributes}
        if context.grace:
            length: Time = 0
        elif own_lengths and "dur" not in node.attributes:
            length = min(own_lengths.values())
        else:
            length = self._length(node, ratio, members[0].attributes.get("dots") if members else None)
        self._advance(length)
        if node.name == "rest":
            self._rest(node, onset, length)
            return

        heads: list[Head] = []
        lyrics = values.lyrics_of(edition, node, children) if children or "syl" in node.attributes else []
        if node.name == "note":
            heads = self._head(node, children, {}, onset, length, context)
        for member in members:
            inside = list(edition.children(member)) if len(member.content) else []
            own_length = length if "dur" in node.attributes else own_lengths.get(member.element, length)
            own = self._head(member, inside, node.attributes, onset, own_length, context)
            self._remember(member, onset, own)
            heads += own
            lyrics += values.lyrics_of(edition, member, inside) if inside or "syl" in member.attributes else []
        self._remember(node, onset, heads)
        self._sing(heads, lyrics, context)

    def _sing(self, heads: list[Head], lyrics: list[Lyric], context: _Context) -> None:
        if context.grace:
            self._layer.grace_lyrics += lyrics
        elif heads and (lyrics or self._layer.grace_lyrics):
            self._score.verses.add(heads[0].note, lyrics + self._layer.grace_lyrics)
            self._layer.grace_lyrics = []

    def _head(
        self, node: Node, children: list[Node], chord: dict[str, str], onset: Time, length: Time, context: _Context
    ) -> list[Head]:
        """Add a note, and return it if it sounds. One without a pitch name is percussion or a slash."""
        attributes = chord | node.attributes if chord else node.attributes
        letter = (attributes.get("pname.ges") or attributes.get("pname") or "none").upper()
        if letter == "NONE":
            return []
        sounding_octave = values.whole(attributes.get("oct.ges"))
        octave = values.whole(attributes.get("oct"))
        if octave is None:
            others = sounding_octave, self._octave, values.whole(self._staff.defaults.get("oct.default"))
            octave = next((value for value in others if value is not None), self._layer.octave)
        if letter not in SEMITONES:
            raise fault(node.element, f"pname={letter.lower()[:30]!r} is not a note name from a to g")
        if octave is None or not 0 <= octave <= 9:
            raise fault(node.element, "the note's octave is not given: it needs an oct from 0 to 9")
        self._octave = self._layer.octave = octave
        written, sounded = attributes.get("accid"), attributes.get("accid.ges")
        for child in children:
            if child.name == "accid":
                written = child.attributes.get("accid", written)
                sounded = child.attributes.get("accid.ges", sounded)
        tie = attributes.get("tie", "")
        marks = (TIE if "i" in tie or "m" in tie else 0) | (FERMATA if "fermata" in attributes else 0)
        head = Head(
            Note(onset, length, 0, None, (line_of(node.element),), marks),
            letter,
            octave,
            values.alter_of(written),
            values.alter_of(sounded),
            self._staff.alters.get(letter, 0),
            self._staff.transposition,
            self._bar_start,
            None if node.copied else node.element,
            None if sounding_octave is None else sounding_octave - octave,
            not (context.grace or context.cue or "grace" in attributes or attributes.get("cue") == "true"),
        )
        self._add(head, attributes.get("staff"))
        return [head] if head.sounds else []
