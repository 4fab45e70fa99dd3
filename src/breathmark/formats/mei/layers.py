"""The notes, rests, tuplets and repeat signs of an MEI layer, one measure at a time."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.directions import Direction
from breathmark.formats.mei import values
from breathmark.formats.mei.edition import XML_ID, Edition, Node
from breathmark.formats.mei.staves import Head, Layer, Staff, Staves
from breathmark.formats.mei.tuplets import EVENTS, Tuplets, implied_ratio
from breathmark.formats.verses import Lyric, Verses
from breathmark.formats.xmltree import Element, fault, line_of, name_of
from breathmark.music.meter import parse_meter
from breathmark.music.pitch import LETTERS
from breathmark.music.score import FERMATA, HIDDEN, QUARTER, TIE, TRILL, Note, Time, ticks

_LETTERS = {name: letter for letter in LETTERS for name in (letter, letter.lower())}
_OCTAVES: dict[str | None, int] = {str(octave): octave for octave in range(10)}
_GROUPS = ("beam", "tuplet", "bTrem", "fTrem", "graceGrp", "ligature")
_BAR_REPEATS = {"mRpt": 1, "mRpt2": 2, "multiRpt": 0}


@dataclass(slots=True)
class Spot:
    """Where an element that others may point to stands."""

    layer: Layer
    onset: Time
    heads: list[Head]  # none for a rest, a grace note or a cue note


@dataclass
class Context:
    """What the layers of a movement share."""

    edition: Edition
    staves: Staves
    verses: Verses
    bar_starts: list[Time] = field(default_factory=list)
    spots: dict[Element, Spot] = field(default_factory=dict)
    heads: list[Head] = field(default_factory=list)
    # Where a sign repeats several bars: how many, and how many of them are still to come.
    repeating: dict[Layer, tuple[int, int]] = field(default_factory=dict)
    directions: list[Direction] = field(default_factory=list)
    breaths: dict[Head, Element] = field(default_factory=dict)
    tuplets: Tuplets = field(default_factory=Tuplets)


class _Context(NamedTuple):
    ratio: Fraction | int = 1
    in_tuplet: bool = False
    grace: bool = False
    cue: bool = False

    def within(self, node: Node) -> "_Context":
        if node.name in ("beam", "layer") and "cue" not in node.attributes:
            return self
        grace = self.grace or node.name == "graceGrp" or "grace" in node.attributes
        cue = self.cue or node.attributes.get("cue") == "true"
        if node.name == "tuplet":
            numbered = "num" in node.attributes
            own = values.ratio_of(node.attributes) if numbered else implied_ratio(node.content.iter(*EVENTS))
            return _Context(self.ratio * own, True, grace, cue)
        # Both notes of a fingered tremolo are written with the length of the whole.
        ratio = self.ratio * Fraction(1, 2) if node.name == "fTrem" else self.ratio
        return _Context(ratio, self.in_tuplet, grace, cue)


_PLAIN = _Context()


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

    def __init__(self, score: Context, layer: Layer, start: Time) -> None:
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
        if self._layer in self._score.repeating:
            bars, left = self._score.repeating.pop(self._layer)
            if left > 1:
                self._score.repeating[self._layer] = bars, left - 1
            self._repeat_bars(bars, 1)
        elif node:
            self._events(node, _PLAIN.within(node))

    def fill_gaps(self, length: Time) -> None:
        """Share out what the layer lacks of the bar's length among its gaps."""
        share = Fraction(max(length - self.length, 0), self.gaps)
        for count, item in self._after_gaps:
            delay = ticks(count * share, QUARTER)
            if isinstance(item, Head):
                item.note.onset += delay
            else:
                self._score.spots[item].onset += delay

    def _events(self, parent: Node, context: _Context) -> None:
        for node in self._score.edition.children(parent):
            name = node.name
            if name == "note":
                self._note(node, context)
            elif name == "chord":
                self._chord(node, context)
            elif name == "rest":
                length = self._length(node, self._ratio([node], context)) * (not context.grace)
                if node.attributes.get("dur") == "1" and parent.name == "layer" and len(parent.content) == 1:
                    length = self._staff.full_bar or length  # alone, a whole rest fills any bar
                self._rest(node, self._now, length)
                self._advance(length)
            elif name == "space":
                self._space(node, self._ratio([node], context))
            elif name in _GROUPS:
                self._events(node, context.within(node))
            elif name in ("mRest", "multiRest"):
                self._bar_rest(node)
            elif name in _BAR_REPEATS:
                bars = _BAR_REPEATS[name] or max(values.whole(node.attributes.get("num")) or 1, 1)
                spread = bars > 1 and _next_bar_is_vacant(node.element, self._staff.number)
                if spread:
                    self._score.repeating[self._layer] = bars, bars - 1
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
        if type(length) is not int:
            limits.check_divisions(self._now.denominator)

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
        if XML_ID in node.attributes and not node.copied:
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
        first, last = self._layer.index_at(start), self._layer.index_at(end)
        self._score.edition.count_copies(last - first, self._score.edition.root.element)
        for head in self._layer.heads[first:last]:
            note = replace(head.note, onset=head.note.onset + self._now - start, marks=head.note.marks & TIE)
            self._add(replace(head, note=note, element=None, bar_start=self._bar_start), self._staff)
        self._advance(end - start)

    def _add(self, head: Head, printed_on: Staff) -> None:
        printed_on.heads.append(head)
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
            return values.length_of(value, attributes.get("dots", dots), ratio)
        except ReadError as error:
            raise fault(node.element, error.cause) from None

    def _ratio(self, event: list[Node], context: _Context) -> Fraction | int:
        """The scaling of an event, given with the notes of its chord."""
        if not self._score.tuplets.known and "tuplet" not in event[0].attributes:
            return context.ratio
        spanned = self._score.tuplets.ratio(self._layer, self._now, event, enclosed=context.in_tuplet)
        # Some files state a tuplet both ways.
        return context.ratio if context.in_tuplet and spanned == context.ratio else context.ratio * spanned

    def _note(self, node: Node, context: _Context) -> None:
        onset, ratio = self._now, self._ratio([node], context)
        grace = context.grace or "grace" in node.attributes
        length = 0 if grace else self._length(node, ratio)
        self._advance(length)
        heads, lyrics = self._head(node, node.attributes, onset, length, context)
        if lyrics or self._layer.grace_lyrics:
            self._sing(heads, lyrics, grace)

    def _chord(self, node: Node, context: _Context) -> None:
        children = self._score.edition.children(node)
        members = [child for child in children if child.name == "note"]
        onset, ratio = self._now, self._ratio([node, *members], context)
        shared = node.attributes
        grace = context.grace or "grace" in shared or (bool(members) and all("grace" in m.attributes for m in members))
        if grace:
            lengths: list[Time] = [0] * len(members)
        elif "dur" in shared or not members:
            dots = members[0].attributes.get("dots") if members else None
            lengths = [self._length(node, ratio, dots)] * (len(members) or 1)
        else:
            # The notes of a chord may differ in length. What follows comes after the shortest.
            timed = next((member for member in members if "dur" in member.attributes), node)
            lengths = [self._length(m if "dur" in m.attributes else timed, ratio, shared.get("dots")) for m in members]
        self._advance(min(lengths, default=0))
        heads: list[Head] = []
        lyrics = values.lyrics_of(self._score.edition, node, children) if children != members or "syl" in shared else []
        for member, length in zip(members, lengths):
            own_heads, own_lyrics = self._head(member, shared | member.attributes, onset, length, context)
            heads += own_heads
            lyrics += own_lyrics
        self._remember(node, onset, heads)
        self._sing(heads, lyrics, grace)

    def _sing(self, heads: list[Head], lyrics: list[Lyric], grace: bool) -> None:
        if grace:
            self._layer.grace_lyrics += lyrics
        elif heads and (lyrics or self._layer.grace_lyrics):
            self._score.verses.add(heads[0].note, lyrics + self._layer.grace_lyrics)
            self._layer.grace_lyrics = []

    def _slur(self, signs: list[str], added: int) -> None:
        """``i1`` starts the first slur and ``t1`` ends it."""
        notes = self._layer.voice.notes
        for sign in sorted(signs, reverse=True):
            if sign[0] in "it":
                self._layer.slurs.take(sign[0] == "i", notes, len(notes) - added, sign[1:])

    def _unstated_octave(self, node: Node, sounding: int | None) -> int:
        others = sounding, self._octave, values.whole(self._staff.defaults.get("oct.default")), self._layer.octave
        for octave in others:
            if octave is not None and 0 <= octave <= 9 and "oct" not in node.attributes:
                return octave
        raise fault(node.element, "the note's octave is not given: it needs an oct from 0 to 9")

    def _head(
        self, node: Node, attributes: dict[str, str], onset: Time, length: Time, context: _Context
    ) -> tuple[list[Head], list[Lyric]]:
        """Add a note. Returns it if it sounds, and its words. One without a pitch name is percussion or a slash."""
        get = attributes.get
        name = get("pname.ges") or get("pname") or "none"
        if get("head.shape") == "slash":
            name = "none"
        if name not in _LETTERS:
            if name != "none":
                raise fault(node.element, f"pname={name[:30]!r} is not a note name from a to g")
            self._remember(node, onset, [])
            return [], []
        letter, octave, sounding_octave = _LETTERS[name], _OCTAVES.get(get("oct")), _OCTAVES.get(get("oct.ges"))
        if octave is None:
            octave = self._unstated_octave(node, sounding_octave)
        self._octave = self._layer.octave = octave
        written, sounded = get("accid"), get("accid.ges")
        children = self._score.edition.children(node) if len(node.content) else []
        sung = "syl" in node.attributes
        for child in children:
            if child.name == "accid":
                written = child.attributes.get("accid", written)
                sounded = child.attributes.get("accid.ges", sounded)
            else:
                sung = True
        marks = FERMATA if "fermata" in attributes else 0
        if "tie" in attributes and ("i" in attributes["tie"] or "m" in attributes["tie"]):
            marks |= TIE
        if "ornam" in attributes and "t" in attributes["ornam"].lower():
            marks |= TRILL
        if get("visible") == "false":
            marks |= HIDDEN
        staff = self._staff
        head = Head(
            Note(onset, length, 0, None, (line_of(node.element),), marks),
            letter,
            octave,
            values.alter_of(written) if written else None,
            values.alter_of(sounded) if sounded else None,
            staff.alters.get(letter, 0),
            staff.transposition,
            self._bar_start,
            None if node.copied else node.element,
            None if sounding_octave is None else sounding_octave - octave,
            length > 0 and not (context.cue or "grace" in attributes or get("cue") == "true"),
        )
        self._add(
            head, self._score.staves.by_number.get(attributes["staff"], staff) if "staff" in attributes else staff
        )
        heads = [head] if head.sounds else []
        self._remember(node, onset, heads)
        if "slur" in attributes:
            self._slur(attributes["slur"].split(), len(heads))
        return heads, values.lyrics_of(self._score.edition, node, children) if sung else []
