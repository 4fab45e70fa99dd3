"""What every strip on staves has, whoever places its notes: the openings of its lines and measures, and its signs."""

from collections.abc import Sequence

from breathmark.music.score import QUARTER
from breathmark.reporting.engraving.clefs import opening
from breathmark.reporting.engraving.lyrics import xml_text
from breathmark.reporting.engraving.notation import Measure, Notation
from breathmark.reporting.engraving.strip import (
    AT_BARLINE,
    SPACE,
    THROUGH_TIE,
    WITHIN_GROUP,
    Head,
    Mark,
    Slice,
    Span,
    Strip,
)

BEFORE_NOTE = 130  # where a line starts with it


def time_of(measure: Measure, position: float) -> float:
    return round(float(measure.bar.origin / QUARTER) + position, 6)


class Builder:
    def __init__(self, notation: Notation, tops: Sequence[int]) -> None:
        """``tops`` has the height of each staff's top line."""
        self.notation, self.tops = notation, tops
        rules = [top + SPACE * line for top in tops for line in range(5)]
        self.strip = Strip([], [], rules, rules[-1] + 2 * SPACE, float(notation.measures[-1].bar.end / QUARTER))
        self.heads: dict[object, int] = {}
        self.firsts: list[int] = []  # each measure's first slice
        self.next_line: list[Mark] = []  # the part of a repeat sign that belongs to the following measure

    def make_room(self, slices: Sequence[Slice], top: int, bottom: int) -> None:
        for piece in slices:
            piece.top = min(piece.top, top)
        self.strip.bottom = max(self.strip.bottom, bottom + SPACE)

    def add_span(self, span: Span, heights: Sequence[int]) -> None:
        self.strip.spans.append(span)
        self.make_room(self.strip.slices[span.first : span.last + 1], min(heights) - SPACE // 2, max(heights))

    def head(self, measure: Measure, keys: Sequence[int], named: bool = False) -> int:
        if (known := (*measure.clefs, *keys, named)) not in self.heads:
            widths, drawings = zip(*map(opening, measure.clefs, keys, self.tops))
            joint = f'<path d="M14 0V{self.strip.rules[-1]}" stroke-width="28"/>' * (len(self.tops) > 1)
            names = (
                [(staff.name or "").partition(", staff ")[0] for staff in self.notation.music.staves] if named else []
            )
            joint += "".join(
                f'<text x="60" y="{top - 340}" font-size="260" font-style="italic">{xml_text(name[:30])}</text>'
                for top, name, above in zip(self.tops, names, [None, *names])
                if name and name != above
            )
            self.heads[known] = len(self.strip.heads)
            self.strip.heads.append(Head(max(widths), "".join(drawings) + joint))
        return self.heads[known]

    def open_measure(self, measure: Measure, left: int, signatures: str, new_keys: Sequence[bool]) -> None:
        """Finish the latest measure's first slice. ``signatures`` are drawn from ``left``, with any new keys."""
        first = self.strip.slices[self.firsts[-1]]
        first.cost = THROUGH_TIE if first.cost == WITHIN_GROUP else AT_BARLINE
        first.left = left - SPACE // 2 * len(self.next_line)
        first.marks += self.next_line
        self.next_line = []
        if signatures:
            first.marks.append(Mark(left, signatures))
        named = len(self.firsts) == 1 and len(self.tops) > 2
        if named or any(new_keys):
            first.head = self.head(measure, [0 if new else n for new, n in zip(new_keys, measure.fifths)], named)
