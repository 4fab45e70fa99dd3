"""Cutting Verovio's endless line into a `Strip`."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from lxml import etree

from breathmark.reporting.lyrics import add_lyrics
from breathmark.reporting.mei import symbol_id
from breathmark.reporting.notation import Measure, Notation
from breathmark.reporting.shapes import SVG, Shape, drawn, glyph_definitions, shapes_in
from breathmark.reporting.strip import (
    AT_BARLINE,
    SPACE,
    THROUGH_TIE,
    WITHIN_BAR,
    WITHIN_GROUP,
    Head,
    Mark,
    NotePlace,
    Slice,
    Span,
    Strip,
)

_HEAD_WIDTH = 226
_STEM_WIDTH = 18
_BEFORE_NOTE = 130
_CLEF_WIDTH = 645
_NATURAL = "E261"
_THICK_LINE = 'stroke-width="90"'
_JUMP_WORDS = {
    "segno": "Segno",
    "coda": "Coda",
    "to_coda": "To Coda",
    "fine": "Fine",
    "da_capo": "D.C.",
    "dal_segno": "D.S.",
}
_Groups = dict[str, list[etree._Element]]


def _by_class(element: etree._Element) -> _Groups:
    groups: _Groups = defaultdict(list)
    for group in element.iter(SVG + "g"):
        groups[group.get("class", "").partition(" ")[0]].append(group)
    return groups


class _Cutter:
    def __init__(self, notation: Notation, root: etree._Element) -> None:
        self.notation = notation
        self.measures = root.findall(f".//{SVG}g[@class='measure']")
        self.top = shapes_in([next(self.measures[0].iter(SVG + "path"))], 0)[0].ys[0]
        self.strip = Strip([], [], [], [SPACE * line for line in range(5)], 6 * SPACE, glyphs=glyph_definitions(root))
        self.clef = self.key = ""
        self.key_width = 0
        self.heads_x: list[int] = []  # of each slice's note head or rest
        self.firsts: list[int] = []  # each measure's first slice
        self.next_line: list[Mark] = []  # the part of a repeat sign that belongs to the following measure
        self.syllable_lefts = [0] * len(notation.melody)
        self.baseline = 0

    def shapes(self, elements: Sequence[etree._Element]) -> list[Shape]:
        return shapes_in(elements, self.top) if elements else []

    def make_room(self, slices: Sequence[Slice], shapes: Sequence[Shape], above: int = SPACE) -> None:
        heights = [y for shape in shapes for y in shape.ys]
        top = min(heights) - above
        for piece in slices:
            piece.top = min(piece.top, top)
        self.strip.bottom = max(self.strip.bottom, max(heights) + SPACE)

    def slice_at(self, x: int) -> int:
        """The slice of the note head that starts at or before a place, give or take a ledger line."""
        return max(bisect_right(self.heads_x, x + _HEAD_WIDTH // 2) - 1, 0)

    def head(self, with_key: bool) -> int:
        head = Head(_CLEF_WIDTH + self.key_width, self.clef + self.key) if with_key else Head(_CLEF_WIDTH, self.clef)
        if head not in self.strip.heads:
            self.strip.heads.append(head)
        return self.strip.heads.index(head)

    def read_signatures(self, groups: _Groups) -> list[Shape]:
        """Keep the clef and the key for the lines to come, and return what this measure must show itself."""
        key = self.shapes(groups["keySig"])
        if key:
            kept = [shape for shape in key if shape.glyph != _NATURAL]
            self.key = drawn(kept, kept[0].left - _CLEF_WIDTH - SPACE // 2) if kept else ""
            self.key_width = kept[-1].left - kept[0].left + 5 * SPACE // 3 if kept else 0
        if not self.clef:
            self.clef = drawn(self.shapes(groups["clef"]))
            key = []
        return key + self.shapes(groups["meterSig"] + groups["barLine"][:-1])

    def add_symbols(self, number: int, measure: Measure, groups: _Groups) -> None:
        elements = {g.get("id"): g for kind in ("note", "rest", "mRest", "multiRest") for g in groups[kind]}
        head, joined = self.head(with_key=True), measure.joined
        for index, symbol in enumerate(measure.symbols):
            element = elements[symbol_id(number, index)]
            shapes = self.shapes([element])
            x = shapes[0].left
            # Anchored at its stem, a note still meets its beam when the line is stretched.
            anchor = next((shape.left for shape in shapes if not shape.glyph and "<path" in shape.template), x)
            piece = Slice(min([shape.left for shape in shapes]) - _BEFORE_NOTE, x + 2 * SPACE, head=head)
            piece.marks.append(Mark(anchor, drawn(shapes, anchor), -1 if symbol.note is None else symbol.note))
            piece.cost = WITHIN_GROUP if index in joined else WITHIN_BAR
            self.make_room([piece], shapes, 2 * SPACE if symbol.accidental or measure.silent_bars else SPACE)
            if symbol.note is not None and (text := next(element.iter(SVG + "text"), None)) is not None:
                self.syllable_lefts[symbol.note] = int(text.get("x", 0))
                self.baseline = int(text.get("y", 0)) - self.top + SPACE // 3
            if index:
                self.strip.slices[-1].right = max(self.strip.slices[-1].right, piece.left)
            self.strip.slices.append(piece)
            self.heads_x.append(x)

    def add_barline(self, shapes: Sequence[Shape], measure: Measure) -> int:
        """Close the last slice, and return where the next measure starts."""
        last = self.strip.slices[-1]
        anchor = next((shape.left for shape in shapes if _THICK_LINE in shape.template), shapes[-1].left)
        last.right = anchor + (45 if any(_THICK_LINE in shape.template for shape in shapes) else 14)
        opening = [shape for shape in shapes if shape.left >= anchor]
        if len(opening) > 1:
            self.next_line = [Mark(anchor, drawn(opening, anchor))]
            shapes = [shape for shape in shapes if shape.left <= anchor]
            if "repeat_end" not in measure.signs:
                # Within a line, this plain barline is hidden by the thick one.
                shapes, last.right = [shapes[0]._replace(template=opening[1].template)], anchor + 14
        last.marks.append(Mark(anchor, drawn(shapes, anchor)))
        return anchor

    def add_attachments(self, groups: _Groups) -> None:
        for shape in self.shapes(groups["ledgerLines"]):
            home = self.strip.slices[self.slice_at(shape.left)]
            home.marks.append(Mark(home.marks[0].x, shape.svg(home.marks[0].x)))
        for kind, above in (("fermata", 2 * SPACE), ("tupletNum", 3 * SPACE // 2)):
            for group in groups[kind]:
                if shapes := self.shapes([group]):
                    home = self.strip.slices[self.slice_at(shapes[0].left)]
                    anchor = home.marks[0].x if kind == "fermata" else shapes[0].left + SPACE // 2
                    home.marks.append(Mark(anchor, drawn(shapes, anchor)))
                    self.make_room([home], shapes, above)

    def add_span(self, shapes: Sequence[Shape], first: int, last: int) -> None:
        self.strip.spans.append(Span(first, last, drawn(shapes)))
        self.make_room(self.strip.slices[first : last + 1], shapes, SPACE // 2)

    def add_spans(self, groups: _Groups, stems: Sequence[int]) -> None:
        # Each stroke of a beam goes with the stems that it touches, so that a cut leaves no stray stub.
        for stroke in self.shapes([child for beam in groups["beam"] for child in beam.iterchildren(SVG + "polygon")]):
            first = bisect_right(stems, stroke.left - _STEM_WIDTH)
            self.add_span([stroke], first, max(bisect_right(stems, stroke.right + _STEM_WIDTH) - 1, first))
        for group in groups["tie"] + groups["tupletBracket"]:
            if shapes := self.shapes([group]):
                left, right = min(shape.left for shape in shapes), max(shape.right for shape in shapes)
                self.add_span(shapes, self.slice_at(left - SPACE // 2), self.slice_at(right - SPACE // 4))

    def add_jumps(self) -> None:
        """In words, above the barline: a place to go to after it, and an order to go before it."""
        signs = [self.notation.opening_signs, *(measure.signs for measure in self.notation.measures)]
        for kinds, following in zip(signs, [*self.firsts, len(self.strip.slices)]):
            for kind in sorted(kinds & _JUMP_WORDS.keys()):
                opens = kind in ("segno", "coda")
                if 0 <= following - (not opens) < len(self.strip.slices):
                    home = self.strip.slices[following - (not opens)]
                    y = min(home.top, -2 * SPACE)
                    style = f'font-size="330" font-style="italic" text-anchor="{"start" if opens else "end"}"'
                    words = f'<text y="{y}" {style}>{_JUMP_WORDS[kind]}</text>'
                    home.marks.append(Mark(home.left if opens else home.right, words))
                    home.top = y - 2 * SPACE

    def add_endings(self) -> None:
        firsts = [*self.firsts, len(self.strip.slices)]
        closed_bars = 1
        for passes, run in groupby(enumerate(self.notation.measures), lambda item: item[1].ending):
            measures = list(run)
            if passes is None:
                continue
            closed = "repeat_end" in measures[-1][1].signs
            # Some files never close the last ending, so its bracket is no longer than the one before.
            closed_bars = len(measures) if closed else closed_bars
            measures = measures[:closed_bars]
            first, stop = firsts[measures[0][0]], firsts[measures[-1][0] + 1]
            slices = self.strip.slices[first:stop]
            left, right = slices[0].left + 70, slices[-1].right - 70
            y = min(-2 * SPACE, *(piece.top for piece in slices)) - 2 * SPACE
            hook = f"v{2 * SPACE}" if closed else ""
            line = f'<path d="M{left} {y + 2 * SPACE}V{y}H{right}{hook}" fill="none" stroke-width="18"/>'
            self.strip.spans.append(Span(first, stop - 1, line))
            label = ", ".join(f"{number}." for number in passes[:8])
            slices[0].marks.append(Mark(left, f'<text x="80" y="{y + 310}" font-size="320">{label}</text>'))
            for piece in slices:
                piece.top = y - SPACE // 3

    def place_notes(self) -> None:
        symbols = [symbol for measure in self.notation.measures for symbol in measure.symbols]
        heads: dict[int, list[int]] = defaultdict(list)
        for index, symbol in enumerate(symbols):
            if symbol.note is not None:
                heads[symbol.note].append(index)
        for note, own in heads.items():
            # Rests stay with the phrase before them, except those that open the new phrase's bar or tuplet.
            opening, barline = own[0], self.firsts[bisect_right(self.firsts, own[0]) - 1]
            while symbols[opening - 1].note is None and self.strip.slices[opening].cost == WITHIN_GROUP:
                opening -= 1
            if note == 0 or barline > heads[note - 1][-1]:
                opening = barline if note else 0
            right = self.heads_x[own[-1]] + _HEAD_WIDTH
            self.strip.notes.append(NotePlace(opening, own[0], own[-1], self.heads_x[own[0]], right))

    def cut(self) -> Strip:
        strip, start = self.strip, 0
        all_groups = [_by_class(element) for element in self.measures]
        for number, (measure, groups) in enumerate(zip(self.notation.measures, all_groups, strict=True)):
            signatures = self.read_signatures(groups)
            self.firsts.append(len(strip.slices))
            self.add_symbols(number, measure, groups)
            first = strip.slices[self.firsts[-1]]
            first.cost = THROUGH_TIE if measure.symbols[0].continued else AT_BARLINE
            first.left = start if number else signatures[0].left - 2 * SPACE // 3 if signatures else first.left
            first.left -= SPACE // 2 * len(self.next_line)
            first.marks += self.next_line
            self.next_line = []
            if signatures:
                first.marks.append(Mark(first.left, drawn(signatures, first.left)))
                first.head = self.head(with_key=not (number and self.shapes(groups["keySig"])))
            self.add_attachments(groups)
            if measure.runs_on:
                start = strip.slices[-1].right = self.shapes([groups["staff"][0][0]])[0].right
            else:
                start = self.add_barline(self.shapes(groups["barLine"][-1:]), measure)
        stems = [piece.marks[0].x for piece in strip.slices]
        for groups in all_groups:
            self.add_spans(groups, stems)
        self.place_notes()
        for note in self.notation.melody.breaths:
            home = strip.slices[strip.notes[note].last]
            home.marks.append(Mark(strip.notes[note].right, '<text x="60" y="-130" font-size="700">,</text>'))
        self.add_jumps()
        self.add_endings()
        add_lyrics(strip, self.notation.melody, self.syllable_lefts, self.baseline)
        return strip


def staff_strip(notation: Notation, drawing: bytes) -> Strip:
    """Raises LookupError or ValueError if the drawing lacks any of the notation."""
    return _Cutter(notation, etree.fromstring(drawing, etree.XMLParser(huge_tree=True))).cut()
