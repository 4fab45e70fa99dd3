"""The staves of a movement, and the definitions that set their metre, key and transposition."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter, itemgetter

from breathmark import limits
from breathmark.formats.mei import values
from breathmark.formats.mei.edition import Edition, Node
from breathmark.formats.signatures import Signatures, Transposition, joined_meter
from breathmark.formats.slurs import Slurs
from breathmark.formats.verses import Lyric
from breathmark.formats.xmltree import Element, text_of
from breathmark.music.bars import bar_ticks
from breathmark.music.meter import parse_meter
from breathmark.music.pitch import signature_alters
from breathmark.music.score import Note, Time, Voice

_METER_SYMBOLS = {"common": ("4", "4"), "cut": ("2", "2")}


@dataclass(slots=True, eq=False)
class Head:
    """A note as written. Its pitch waits for the accidentals, ties and octave lines around it."""

    note: Note
    letter: str
    octave: int
    written: int | None  # its printed accidental
    sounded: int | None  # its alteration, where the file states it
    keyed: int  # its alteration by the key signature
    transposition: Transposition
    bar_start: Time
    element: Element | None  # None in a copy
    shift: int | None = None  # in octaves, from the written note
    sounds: bool = True  # grace and cue notes only pass on their accidentals


onset_of: Callable[[Head], Time] = attrgetter("note.onset")


@dataclass(eq=False)
class Layer:
    staff: "Staff"
    name: str
    voice: Voice = field(default_factory=Voice)
    heads: list[Head] = field(default_factory=list)  # those that sound, in order of time
    value: str = "4"  # the last note value, for notes that leave it out
    octave: int | None = None
    grace_lyrics: list[Lyric] = field(default_factory=list)
    slurs: Slurs = field(default_factory=Slurs)

    def index_at(self, time: Time) -> int:
        """That of the first head which starts at this time or later."""
        return bisect_left(self.heads, time, key=onset_of)

    def before(self, time: Time) -> Head | None:
        return self.heads[index - 1] if (index := self.index_at(time)) else None

    def between(self, first: Time, last: Time) -> list[Head]:
        """The heads that start at these two times or between them."""
        return self.heads[self.index_at(first) : bisect_right(self.heads, last, key=onset_of)]


@dataclass(eq=False)
class Staff(Signatures):
    number: str
    name: str | None = None
    alters: Mapping[str, int] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    layers: dict[str, Layer] = field(default_factory=dict)
    heads: list[Head] = field(default_factory=list)  # those printed on it

    @property
    def full_bar(self) -> Time:
        return bar_ticks(self.meter)

    def beat_at(self, time: Time) -> Fraction:
        """The quarters that one step of a time stamp stands for."""
        index = bisect_right(self.meters, time, key=itemgetter(0))
        meter = self.meters[index - 1][1] if index else None
        return Fraction(4, parse_meter(meter).denominator if meter else 4)

    def layer(self, name: str) -> Layer:
        if name not in self.layers:
            limits.check(len(self.layers), limits.VOICES, "layers in a staff")
            self.layers[name] = Layer(self, name)
        return self.layers[name]


def number_of(node: Node, default: int) -> str:
    """The ``n`` of a staff or layer, as one word that a list of them can hold."""
    return "".join(node.attributes.get("n", "").split()) or str(default)


class Staves:
    """In the order in which they are first defined, which is from the top down."""

    def __init__(self, edition: Edition) -> None:
        self.by_number: dict[str, Staff] = {}
        self.tempo: float | None = None
        self._edition = edition
        self._score_wide: dict[str, tuple[Node, Time]] = {}  # the latest of each kind, for staves that come later
        self._named_in_group: dict[Element, int] = defaultdict(int)

    def staff(self, number: str) -> Staff:
        if number not in self.by_number:
            limits.check(len(self.by_number), limits.VOICES, "staves in a piece")
            staff = self.by_number[number] = Staff(number)
            for node, time in self._score_wide.values():
                self.apply(staff, node, time)
        return self.by_number[number]

    def define(self, node: Node, now: Time, group: Node | None = None) -> None:
        """Take a scoreDef, a staffGrp or a staffDef."""
        children = self._edition.children(node)
        if node.name == "staffDef":
            staff = self.staff(number_of(node, 1))
            staff.name = staff.name or self._label(node) or self._group_label(group)
            for setting in (node, *children):
                self.apply(staff, setting, now)
            return
        if node.name == "scoreDef":
            for setting in (node, *children):
                for staff in self.by_number.values():
                    self.apply(staff, setting, now)
                kind = " ".join((setting.name, *sorted(filter(_is_setting, setting.attributes))))
                self._score_wide.pop(kind, None)
                self._score_wide[kind] = setting, now
            beat = Fraction(4, values.whole(node.attributes.get("meter.unit")) or 4)
            self.tempo = self.tempo or values.tempo_of(node.attributes, beat)
        for child in children:
            if child.name in ("staffGrp", "staffDef"):
                self.define(child, now, node if node.name == "staffGrp" and self._label(node) else group)

    def _label(self, node: Node) -> str | None:
        labels = (text_of(child.content) for child in self._edition.children(node) if child.name == "label")
        return next(labels, None) or node.attributes.get("label") or None

    def _group_label(self, group: Node | None) -> str | None:
        if group is None:
            return None
        self._named_in_group[group.element] += 1
        count = self._named_in_group[group.element]
        return self._label(group) if count == 1 else f"{self._label(group)}, staff {count}"

    def apply(self, staff: Staff, node: Node, now: Time) -> None:
        """Take what a definition, a keySig or a meterSig says of a staff."""
        attributes = node.attributes
        if node.name in ("meterSig", "meterSigGrp"):
            group = self._edition.children(node) or [node]
            # Only a mixed group adds up; in the others the bars take turns, or the first will do.
            signatures = group if attributes.get("func") == "mixed" else group[:1]
            meter = joined_meter(_signature(signature.attributes, "") for signature in signatures)
            staff.set_meter(None if attributes.get("func") == "alternating" else meter, now)
        elif node.name == "keySig":
            accidentals = {
                child.attributes.get("pname", "").upper(): values.alter_of(child.attributes.get("accid")) or 0
                for child in self._edition.children(node)
            }
            _set_key(staff, attributes.get("sig"), attributes.get("mode"), now)
            if accidentals:
                staff.alters = accidentals
        elif node.name in ("scoreDef", "staffDef"):
            staff.defaults |= {name: value for name, value in attributes.items() if name.endswith(".default")}
            if "meter.count" in attributes or "meter.sym" in attributes:
                staff.set_meter(joined_meter([_signature(attributes, "meter.", staff.meter)]), now)
            if "trans.semi" in attributes:
                semitones = values.whole(attributes["trans.semi"]) or 0
                staff.transposition = Transposition.of(values.whole(attributes.get("trans.diat")), semitones)
            signature = attributes.get("keysig") or attributes.get("key.sig")
            if signature or "trans.semi" in attributes or "key.mode" in attributes:
                _set_key(staff, signature, attributes.get("key.mode"), now)


def _is_setting(attribute: str) -> bool:
    return attribute.startswith(("meter.", "key", "trans.")) or attribute.endswith(".default")


def _signature(attributes: Mapping[str, str], prefix: str, before: str | None = None) -> tuple[str, str]:
    count, unit = _METER_SYMBOLS.get(attributes.get(f"{prefix}sym", ""), ("", (before or "").partition("/")[2]))
    return attributes.get(f"{prefix}count", count), attributes.get(f"{prefix}unit", unit)


def _set_key(staff: Staff, signature: str | None, mode: str | None, now: Time) -> None:
    if signature and (fifths := values.fifths_of(signature)) != staff.fifths:
        staff.fifths, staff.mode = fifths, None
    if signature:
        staff.alters = signature_alters(staff.fifths or 0)
    staff.mode = mode or staff.mode
    staff.restate_key(now)
