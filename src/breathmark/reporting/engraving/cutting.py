"""Cutting Verovio's endless system into a `Strip`."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from breathmark.reporting.engraving.building import BEFORE_NOTE, Builder, time_of
from breathmark.reporting.engraving.lyrics import add_verse
from breathmark.reporting.engraving.notation import Layer, Measure, Notation, Symbol
from breathmark.reporting.engraving.shapes import SVG, Shape, drawn, shapes_in
from breathmark.reporting.engraving.signs import add_signs
from breathmark.reporting.engraving.strip import (
    HEAD_WIDTH,
    SPACE,
    STEM_WIDTH,
    THICK_REACH,
    THIN_REACH,
    WITHIN_GROUP,
    Ink,
    Mark,
    Slice,
    Span,
    Strip,
)

_THICK_LINE = f'stroke-width="{2 * THICK_REACH}"'
_G, _TEXT = SVG + "g", SVG + "text"
_Element = etree._Element
_Groups = dict[str, list[_Element]]


class _Placed(NamedTuple):
    """A note, a chord or a rest."""

    x: int  # of its leftmost head
    anchor: int
    slice: int
    ink: int


def _children(element: _Element) -> _Groups:
    groups: _Groups = defaultdict(list)
    for group in element.iterchildren(_G):
        groups[group.get("class", "").partition(" ")[0]].append(group)
    return groups


def _unnested(element: _Element, symbols: list[_Element], others: _Groups) -> None:
    """Sort what a layer holds, within its beams and tuplets too."""
    for group in element.iterchildren(_G):
        if (kind := group.get("class", "")) in ("note", "chord", "rest", "space"):
            symbols.append(group)
        else:
            others[kind].append(group)
            if kind in ("beam", "tuplet"):
                _unnested(group, symbols, others)


def _heights(shapes: Sequence[Shape]) -> list[int]:
    return [y for shape in shapes for y in shape.ys]


class _Cutter(Builder):
    def __init__(self, notation: Notation, root: _Element) -> None:
        self.measures = [_children(each) for each in root.iterfind(f"{SVG}svg/{_G}/{_G}/{_G}[@class='measure']")]
        tops = [shapes_in([staff[0]], 0)[0].ys[0] for staff in self.measures[0]["staff"]]
        super().__init__(notation, [top - tops[0] for top in tops])
        self.top = tops[0]
        self.heads_x: list[int] = []  # of each slice
        self.texts: dict[int, list[_Element]] = {}  # the syllables of each ink, verse by verse
        self.worded = {sung.ink for staff in notation.music.staves for verse in staff.verses.values() for sung in verse}

    def shapes(self, elements: Sequence[_Element]) -> list[Shape]:
        return shapes_in(elements, self.top) if elements else []

    def hold(self, piece: Slice, shapes: Sequence[Shape], above: int) -> None:
        heights = _heights(shapes)
        self.make_room([piece], min(heights) - above, max(heights))

    def slice_at(self, x: int) -> int:
        """The slice of the note head that starts at or before a place, give or take a ledger line."""
        return max(bisect_right(self.heads_x, x + HEAD_WIDTH // 2) - 1, 0)

    def add_symbol(self, symbol: Symbol, element: _Element, number: int) -> _Placed:
        piece, inks = self.strip.slices[number], symbol.chord.inks if symbol.chord else (-1,)
        if len(inks) == 1:
            heads, parts = [element], [self.shapes([element])]
        else:
            groups = _children(element)
            by_ink = {int(note.get("id", "")[1:].partition("_")[0]): note for note in groups.pop("note")}
            heads = [by_ink[ink] for ink in inks]
            parts = [self.shapes([head]) for head in heads]
            parts[0] += self.shapes([group for own in groups.values() for group in own])
        shapes = [shape for part in parts for shape in part]
        x = min([part[0].left for part in parts])
        # Anchored at its stem, a note still meets its beam when the line is stretched.
        anchor = next((shape.left for shape in shapes if shape.template.startswith("<path")), x)
        for ink, head, part in zip(inks, heads, parts):
            piece.marks.append(Mark(anchor, drawn(part, anchor), ink))
            if symbol.continued:
                self.strip.inks[ink] = self.strip.inks[ink]._replace(last=number, right=x + HEAD_WIDTH)
            elif symbol.chord:
                self.strip.inks[ink] = Ink(number, number, x, x + HEAD_WIDTH, anchor)
                if ink in self.worded:
                    self.texts[ink] = list(head.iter(_TEXT))
        piece.left = min(piece.left, min([shape.left for shape in shapes]) - BEFORE_NOTE)
        piece.right, self.heads_x[number] = max(piece.right, x + 2 * SPACE), min(self.heads_x[number], x)
        self.hold(piece, shapes, SPACE if symbol.accidentals.count(None) == len(inks) else 2 * SPACE)
        return _Placed(x, anchor, number, inks[0])

    def add_mark(self, group: _Element, above: int, anchor: int | None = None) -> None:
        """With the slice in which it stands."""
        if shapes := self.shapes([group]):
            home = self.strip.slices[max(self.slice_at(shapes[0].left), self.firsts[-1])]
            anchor = shapes[0].left + SPACE // 2 if anchor is None else anchor
            home.marks.append(Mark(anchor, drawn(shapes, anchor)))
            self.hold(home, shapes, above)

    def add_stretched(self, shapes: Sequence[Shape], first: int, last: int, ink: int = -1) -> None:
        self.add_span(Span(first, last, drawn(shapes), ink), _heights(shapes))

    def add_curves(self, groups: Sequence[_Element]) -> None:
        for shapes in filter(None, (self.shapes([group]) for group in groups)):
            left, right = min(shape.left for shape in shapes), max(shape.right for shape in shapes)
            self.add_stretched(shapes, self.slice_at(left - SPACE // 2), self.slice_at(right - SPACE // 4))

    def add_layer(self, layer: Layer, element: _Element, slices: dict[float, int], others: _Groups) -> list[_Placed]:
        symbols, joined, placed = list[_Element](), layer.joined, []
        _unnested(element, symbols, others)
        for index, (symbol, own) in enumerate(zip(layer.symbols, symbols, strict=True)):
            if not symbol.unseen:
                placed.append(self.add_symbol(symbol, own, slices[round(symbol.value.position, 6)]))
                if index in joined:
                    self.strip.slices[placed[-1].slice].cost = WITHIN_GROUP
        # Each stroke of a beam goes with the stems that it touches, so that a cut leaves no stray stub.
        stems = [each.anchor for each in placed]
        for stroke in self.shapes([s for beam in others.pop("beam", ()) for s in beam.iterchildren(SVG + "polygon")]):
            first = min(bisect_left(stems, stroke.left - STEM_WIDTH), len(stems) - 1)
            last = max(bisect_right(stems, stroke.right + STEM_WIDTH) - 1, first)
            self.add_stretched([stroke], placed[first].slice, placed[last].slice, placed[first].ink)
        return placed

    def add_staff(self, layers: Sequence[Layer], groups: _Groups, slices: dict[float, int], others: _Groups) -> None:
        placed = []
        for layer, element in zip(layers or [Layer([], [])], groups["layer"], strict=True):
            placed += self.add_layer(layer, element, slices, others)
        placed.sort()
        for shape in self.shapes(groups["ledgerLines"]) if placed else ():
            _, anchor, number, _ = placed[max(bisect_right(placed, (shape.left + HEAD_WIDTH // 2,)) - 1, 0)]
            self.strip.slices[number].marks.append(Mark(anchor, shape.svg(anchor)))

    def add_barline(self, shapes: Sequence[Shape], measure: Measure) -> int:
        """Close the last slice, and return where the next measure starts."""
        last = self.strip.slices[-1]
        thick = next((shape.left for shape in shapes if _THICK_LINE in shape.template), None)
        anchor = max(shape.left for shape in shapes) if thick is None else thick
        last.right = anchor + (THIN_REACH if thick is None else THICK_REACH)
        if beyond := [shape for shape in shapes if shape.left > anchor]:
            self.next_line = [Mark(anchor, drawn([shape for shape in shapes if shape.left >= anchor], anchor))]
            shapes = [shape for shape in shapes if shape.left <= anchor]
            if "repeat_end" not in measure.signs:
                # Within a line, this plain barline is hidden by the thick one.
                thin = [shape._replace(xs=[anchor] * len(shape.xs)) for shape in beyond if not shape.glyph]
                shapes, last.right = thin, anchor + THIN_REACH
        last.marks.append(Mark(anchor, drawn(shapes, anchor)))
        return anchor

    def add_measure(self, measure: Measure, groups: _Groups, start: int) -> int:
        """``start`` is 0 for the first. Returns that of the next."""
        strip, staves, head = self.strip, list(map(_children, groups["staff"])), self.head(measure, measure.fifths)
        symbols = [symbol for layers in measure.staves for layer in layers for symbol in layer.symbols]
        positions = sorted({round(symbol.value.position, 6) for symbol in symbols if not symbol.unseen})
        self.firsts.append(len(strip.slices))
        slices = {position: number for number, position in enumerate(positions, len(strip.slices))}
        for position in positions or [0]:
            strip.slices.append(Slice(time_of(measure, position), 10**9, 0, head=head))
            self.heads_x.append(10**9)
        own, others = strip.slices[self.firsts[-1] :], defaultdict[str, list[_Element]](list)
        for layers, staff in zip(measure.staves, staves, strict=True):
            self.add_staff(layers, staff, slices, others)
        if not positions:
            own[0].left = self.heads_x[-1] = self.shapes(others["mRest"] + others["multiRest"])[0].left - BEFORE_NOTE
        for piece, following in pairwise(own):
            piece.right = max(piece.right, following.left)
        for kind in "mRest", "multiRest", "clef", "tupletNum":
            for group in others[kind]:
                self.add_mark(group, 2 * SPACE if kind == "multiRest" else 3 * SPACE // 2)
        for group in groups["fermata"]:
            self.add_mark(group, 2 * SPACE, self.shapes([group])[0].left + 3 * SPACE // 2)
        self.add_curves(others["tupletBracket"])

        keys = [self.shapes(staff["keySig"]) if start else [] for staff in staves]
        meters = [group for staff in staves for group in staff["meterSig"]]
        signatures = [shape for key in keys for shape in key] + self.shapes(meters + groups["barLine"][:-1])
        left = start or (min(shape.left for shape in signatures) - 2 * SPACE // 3 if signatures else own[0].left)
        self.open_measure(measure, left, drawn(signatures, left), list(map(bool, keys)))
        if not measure.bar.runs_on:
            return self.add_barline(self.shapes(groups["barLine"][-1:]), measure)
        own[-1].right = self.shapes([groups["staff"][0][0]])[0].right
        return own[-1].right

    def add_words(self) -> None:
        for staff, top in zip(self.notation.music.staves, self.tops):
            for number, verse in staff.verses.items():
                if texts := [self.texts[sung.ink].pop(0) for sung in verse]:
                    baseline = int(texts[0].get("y", 0)) - self.top + SPACE // 4
                    lefts = [int(text.get("x", 0)) for text in texts]
                    add_verse(self.strip, verse, lefts, baseline, number, top, numbered=len(staff.verses) > 1)

    def cut(self) -> Strip:
        start = 0
        for measure, groups in zip(self.notation.measures, self.measures, strict=True):
            start = self.add_measure(measure, groups, start)
        self.add_curves([group for groups in self.measures for group in groups["tie"] + groups["slur"]])
        add_signs(self.strip, self.notation, self.firsts)
        self.add_words()
        return self.strip


def staff_strip(notation: Notation, drawing: bytes) -> Strip:
    """Raises LookupError or ValueError if the drawing lacks any of the notation."""
    return _Cutter(notation, etree.fromstring(drawing, etree.XMLParser(huge_tree=True))).cut()
