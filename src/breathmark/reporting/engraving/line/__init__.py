"""One voice on one staff, set straight into a `Strip`.

That is all that a collection of songs needs, and Verovio's drawing takes far longer to make and cut apart.
"""

from collections import defaultdict
from collections.abc import Sequence

from breathmark.reporting.engraving.building import BEFORE_NOTE, Builder, time_of
from breathmark.reporting.engraving.clefs import height_of, key_signature
from breathmark.reporting.engraving.line import joins, symbols
from breathmark.reporting.engraving.line.joins import Placed
from breathmark.reporting.engraving.line.symbols import LOWEST, MIDDLE, Drawing
from breathmark.reporting.engraving.lyrics import SIZE, add_verse, text_width
from breathmark.reporting.engraving.notation import Layer, Measure, Notation, Symbol
from breathmark.reporting.engraving.shapes import glyph
from breathmark.reporting.engraving.signs import add_signs
from breathmark.reporting.engraving.strip import (
    HEAD_WIDTH,
    SPACE,
    WITHIN_BAR,
    WITHIN_GROUP,
    Ink,
    Mark,
    Slice,
    Strip,
)

# A note's room grows as this power of its length. With these figures a line is spaced as Verovio spaces a score.
_QUARTER_ROOM, _GROWTH = 690, 0.58
_CLEARANCE, _AFTER_BARLINE = SPACE // 2, 190
_WORD_SPACE, _HYPHEN_ROOM = 135, 105
_VERSE_STEP = 440


class _Setter(Builder):
    def __init__(self, notation: Notation) -> None:
        super().__init__(notation, [0])
        [self.staff] = notation.music.staves
        self.placed: dict[int, Placed] = {}  # by slice
        self.x = self.clear = 0  # where the next head is due, and where the last sign ends
        # Of each ink: the verse of each syllable, and how far it reaches before and after the left of the head.
        self.words: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for number, verse in self.staff.verses.items():
            for ink, text, word_end, held in verse:
                width = text_width(text)
                before = min((width - HEAD_WIDTH) // 2, 3 * SIZE if held == ink else SPACE // 2)
                self.words[ink].append((number, before, width - before + (0 if word_end else _HYPHEN_ROOM)))
        self.word_lefts: dict[int, list[int]] = {number: [] for number in self.staff.verses}
        self.words_clear = dict.fromkeys(self.staff.verses, 0)

    def advance(self, symbol: Symbol, drawing: Drawing, words: Sequence[tuple[int, int, int]]) -> int:
        """Where its head goes."""
        x = max(self.x, self.clear + _CLEARANCE + drawing.before)
        for verse, before, _ in words:
            x = max(x, self.words_clear[verse] + before)
        for verse, before, after in words:
            self.word_lefts[verse].append(x - before)
            self.words_clear[verse] = x + after + _WORD_SPACE
        _, base, dots, tuplet = symbol.value
        length = base * (2 - 0.5**dots) * (tuplet.in_time_of / tuplet.notes if tuplet else 1)
        self.x, self.clear = x + round(_QUARTER_ROOM * min(length, 8) ** _GROWTH), x + drawing.after
        return x

    def add_layer(self, measure: Measure, layer: Layer, head: int) -> None:
        strip, clef, joined = self.strip, measure.clefs[0], layer.joined
        heights = [height_of(each.chord.pitches[0], clef) if each.chord else MIDDLE for each in layer.symbols]
        beamed: dict[int, bool] = {}  # whether the stem goes up
        for beam in layer.beams:
            beamed |= dict.fromkeys(beam, joins.stems_up(heights[beam.start : beam.stop]))
        placed = []
        for index, (symbol, y) in enumerate(zip(layer.symbols, heights)):
            value, up, ink = symbol.value, beamed.get(index, y > MIDDLE), symbol.chord.inks[0] if symbol.chord else -1
            if symbol.chord:
                drawing = symbols.note(y, value.base, value.dots, symbol.accidentals[0], up, index in beamed)
            else:
                drawing = symbols.rest(value.base, value.dots)
            x = self.advance(symbol, drawing, () if symbol.continued else self.words.get(ink, ()))
            number, anchor, right = len(strip.slices), x + drawing.anchor, x + drawing.width
            marks = [Mark(anchor, drawing.svg, ink)]
            if not -SPACE < y < LOWEST + SPACE:
                marks.append(Mark(anchor, symbols.ledger_lines(y, -drawing.anchor, drawing.width)))
            left, cost = x - drawing.before - BEFORE_NOTE, WITHIN_GROUP if index in joined else WITHIN_BAR
            if index:
                strip.slices[-1].right = max(strip.slices[-1].right, left)
            time, reach = time_of(measure, value.position), max(x + 2 * SPACE, self.clear + _CLEARANCE)
            strip.slices.append(Slice(time, left, reach, min(drawing.top - SPACE, 0), cost, head, marks))
            strip.bottom = max(strip.bottom, drawing.bottom + SPACE)
            placed.append(own := Placed(number, value, ink, x, right, anchor, y, up, drawing.top, drawing.bottom))
            self.placed[number] = own
            if symbol.continued:
                self.add_span(*joins.tie(self.placed[strip.inks[ink].last], own))
                strip.inks[ink] = strip.inks[ink]._replace(last=number, right=right)
            elif symbol.chord:
                strip.inks[ink] = Ink(number, number, x, right, anchor)
        for beam in layer.beams:
            self.add_beam(placed[beam.start : beam.stop])
        for tuplet, members in layer.tuplets:
            self.add_tuplet(placed[members.start : members.stop], tuplet.notes, members not in layer.beams)

    def add_beam(self, notes: Sequence[Placed]) -> None:
        tips = joins.stem_tips(notes)
        for note, tip in zip(notes, tips):
            marks = self.strip.slices[note.slice].marks
            marks[0] = Mark(note.anchor, marks[0].svg + symbols.stem(note.y, tip), note.ink)
            note.top, note.bottom = min(note.top, tip), max(note.bottom, tip)
        for join in joins.beams(notes, tips):
            self.add_span(*join)

    def add_tuplet(self, members: Sequence[Placed], notes: int, bracketed: bool) -> None:
        """On the side of the stems, unless words are there."""
        above = bool(self.words) or 2 * sum(each.up or each.ink < 0 for each in members) >= len(members)
        if above:
            y = min(0, *(each.top for each in members)) - 5 * SPACE // 4
        else:
            y = max(LOWEST, *(each.bottom for each in members)) + 5 * SPACE // 4
        if bracketed:
            self.add_span(*joins.bracket(members, y, above))
        home = self.strip.slices[members[(len(members) - 1) // 2].slice]
        home.marks.append(Mark((members[0].left + members[-1].right) // 2, symbols.tuplet_number(notes, y + 115)))
        self.make_room([home], y - 3 * SPACE // 2, y + SPACE // 2)
        for each in members if bracketed else members[(len(members) - 1) // 2 : len(members) // 2 + 1]:
            each.top, each.bottom = min(each.top, y - SPACE // 2), max(each.bottom, y + SPACE // 2)

    def signatures(self, measure: Measure, before: Measure | None) -> tuple[int, str]:
        """How far the signs at the start of a measure reach, and their drawing."""
        x, svg = 0, ""
        if before and measure.fifths != before.fifths:
            x, svg = key_signature(measure.clefs[0], measure.fifths[0], 135, 0, before.fifths[0])
        if meter := measure.new_meter(before):
            x, sign = symbols.meter_sign(meter, x + 120)
            svg += sign
        if measure.opens_repeat:
            x, svg = x + SPACE + symbols.REPEAT_WIDTH, svg + symbols.repeat_start(x + SPACE)
        return x, svg

    def add_barline(self, measure: Measure) -> int:
        """Close the last slice, and return where the next measure starts."""
        last, kind = self.strip.slices[-1], measure.barline(measure is self.notation.measures[-1])
        if kind == "invis":
            last.right = max(last.right, self.x - BEFORE_NOTE)
            return last.right
        svg, before, after = symbols.CLOSINGS[kind]
        x = max(max(self.x, self.clear + _CLEARANCE) + before, max(self.words_clear.values(), default=0) - 80)
        last.marks.append(Mark(x, svg))
        last.right, self.clear = x + after, x + after
        if kind in ("rptstart", "rptboth"):
            self.next_line, self.clear = [Mark(x, symbols.repeat_start())], x + symbols.REPEAT_WIDTH
        self.x = self.clear + _AFTER_BARLINE
        return x

    def add_measure(self, measure: Measure, before: Measure | None, start: int) -> int:
        """Returns the ``start`` of the next."""
        head, (reach, signatures) = self.head(measure, measure.fifths), self.signatures(measure, before)
        self.firsts.append(len(self.strip.slices))
        if signatures or not before:
            self.clear = start + reach + SPACE // 4
            self.x = self.clear + _AFTER_BARLINE
        self.words_clear = {verse: max(x, start + 60) for verse, x in self.words_clear.items()}
        if layers := measure.staves[0]:
            self.add_layer(measure, layers[0], head)
        else:
            width, svg = symbols.silence(measure.silent_bars, measure.bar.meter)
            top, marks = -SPACE * (4 if measure.silent_bars > 1 else 1), [Mark(self.clear + width // 2, svg)]
            self.strip.slices.append(Slice(time_of(measure, 0), start, start, top, head=head, marks=marks))
            self.x = self.clear + width
        self.open_measure(measure, start, signatures, [bool(before and measure.fifths != before.fifths)])
        return self.add_barline(measure)

    def add_slurs_and_fermatas(self) -> None:
        inks, slices = self.strip.inks, self.strip.slices
        for first, last in self.notation.music.slurs:
            spanned = map(self.placed.get, range(inks[first].first, inks[last].last + 1))
            self.add_span(*joins.slur(list(filter(None, spanned))))
        for note in (self.placed[inks[ink].last] for ink in self.notation.music.fermatas):
            home = slices[note.slice]
            y = min(home.top + SPACE // 2, note.top - SPACE // 2, -SPACE)
            home.marks.append(Mark((note.left + note.right) // 2, glyph("E4C0", -216, y)))
            self.make_room([home], y - 2 * SPACE, y)

    def set(self) -> Strip:
        start, measures = 0, self.notation.measures
        for before, measure in zip([None, *measures], measures):
            start = self.add_measure(measure, before, start)
        self.add_slurs_and_fermatas()
        add_signs(self.strip, self.notation, self.firsts)
        baseline, verses = self.strip.bottom + SPACE, self.staff.verses
        for number, verse in verses.items():
            if verse:
                add_verse(self.strip, verse, self.word_lefts[number], baseline, number, 0, numbered=len(verses) > 1)
                baseline += _VERSE_STEP
        return self.strip


def line_strip(notation: Notation) -> Strip:
    return _Setter(notation).set()
