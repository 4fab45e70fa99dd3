"""What joins the notes of one staff: beams, the brackets of tuplets, ties and slurs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from breathmark.reporting.engraving.line.symbols import BEAM, BEAM_STEP, MIDDLE, flags_of
from breathmark.reporting.engraving.rhythm import Value
from breathmark.reporting.engraving.strip import HEAD_WIDTH, SPACE, STEM_WIDTH, Span

_SHORTEST_STEM = 585  # under one or two beams
_STEEPEST = 0.25
_HIGHEST_SLUR, _CLEARANCE = 6 * SPACE, 110

Join = tuple[Span, Sequence[int]]  # with the heights that it reaches


@dataclass(slots=True)
class Placed:
    """A note or a rest, which has a slice to itself."""

    slice: int
    value: Value
    ink: int
    left: int  # of the head
    right: int
    anchor: int
    y: int
    up: bool
    top: int  # with its stem
    bottom: int


def stems_up(heights: Sequence[int]) -> bool:
    """The note furthest from the middle line decides, and then the majority."""
    return (max(heights) + min(heights) - 2 * MIDDLE or sum(heights) - MIDDLE * len(heights)) > 0


def stem_tips(notes: Sequence[Placed]) -> list[int]:
    """A beam slants gently with its outer notes, and lies level if an inner one is the nearest to it."""
    way = -1 if notes[0].up else 1
    heads, start = [way * note.y for note in notes], notes[0].anchor
    length = notes[-1].anchor - start
    rise = 0.0 if max(heads) > max(heads[0], heads[-1]) else (heads[-1] - heads[0]) / 2
    slope = max(min(rise, SPACE, _STEEPEST * length), -SPACE, -_STEEPEST * length) / length
    shortest = _SHORTEST_STEM + BEAM_STEP * max(flags_of(min([note.value.base for note in notes])) - 2, 0)
    lifts = [slope * (note.anchor - start) for note in notes]
    origin = max([max(head + shortest, way * MIDDLE) - lift for head, lift in zip(heads, lifts)])
    # An end that covers a line, or hangs from one, leaves no thin wedge beside it.
    origin = -(-round(origin) // (BEAM // 2)) * (BEAM // 2)
    return [way * round(origin + lift) for lift in lifts]


def beams(notes: Sequence[Placed], tips: Sequence[int]) -> Iterator[Join]:
    """Each stroke goes with the stems that it touches, so that a cut leaves no stray stub."""
    inwards, flags = 1 if notes[0].up else -1, [flags_of(note.value.base) for note in notes]
    start, slope = notes[0].anchor, (tips[-1] - tips[0]) / (notes[-1].anchor - notes[0].anchor)
    for level in range(max(flags)):
        for is_beamed, run in groupby(range(len(notes)), [count > level for count in flags].__getitem__):
            if not is_beamed:
                continue
            first, *others = run
            one, other = notes[first], notes[others[-1] if others else first]
            left, right = one.anchor - STEM_WIDTH // 2, other.anchor + STEM_WIDTH // 2
            if not others:  # a stub points to the note with which it makes a longer value
                opens_pair = (one.value.position - notes[0].value.position + 1e-6) % (2 * one.value.base) < 1e-5
                points_right = first == 0 or (opens_pair and first < len(notes) - 1)
                left, right = (left, left + HEAD_WIDTH) if points_right else (right - HEAD_WIDTH, right)
            y, end = (round(tips[0] + slope * (x - start)) + inwards * level * BEAM_STEP for x in (left, right))
            points = f"{left} {y} {right} {end} {right} {end + inwards * BEAM} {left} {y + inwards * BEAM}"
            yield Span(one.slice, other.slice, f'<polygon points="{points}"/>', one.ink), (y, end)


def bracket(symbols: Sequence[Placed], y: int, above: bool) -> Join:
    """With a gap for the number."""
    left, right, hook = symbols[0].left, symbols[-1].right, y + (110 if above else -110)
    gap = min(SPACE, (right - left) // 2)
    path = f"M{left} {hook}V{y}H{(left + right) // 2 - gap}M{(left + right) // 2 + gap} {y}H{right}V{hook}"
    return Span(symbols[0].slice, symbols[-1].slice, f'<path d="{path}" fill="none" stroke-width="18"/>'), (y,)


def _curve(first: Placed, last: Placed, left: int, y: int, right: int, end: int, bulge: int) -> Join:
    """The middle is thick, and lies three quarters of the ``bulge`` from the straight way."""
    third, rise = (right - left) // 3, (end - y) // 3
    inner = bulge - (45 if bulge > 0 else -45)
    out = f"{left + third} {y + rise + bulge} {right - third} {end - rise + bulge} {right} {end}"
    back = f"{right - third} {end - rise + inner} {left + third} {y + rise + inner} {left} {y}"
    heights = y, end, y + rise + 3 * bulge // 4, end - rise + 3 * bulge // 4
    return Span(first.slice, last.slice, f'<path d="M{left} {y} C{out} C{back}" stroke-width="9"/>'), heights


def tie(first: Placed, last: Placed) -> Join:
    way = 1 if first.up and last.up else -1
    y, room = first.y + way * 45, last.left - first.right
    bulge = way * min(130 + room // 8, 220)
    if first.value.dots or room < 2 * SPACE:  # from over the heads
        y += way * SPACE // 2
        return _curve(first, last, first.right - 90, y, last.left + 90, y, bulge)
    return _curve(first, last, first.right + 40, y, last.left - 40, y, bulge)


def slur(symbols: Sequence[Placed]) -> Join:
    """On the side of the heads, or above if stems go both ways, and clear of all that it spans."""
    first, last = symbols[0], symbols[-1]
    way = 1 if all(each.up for each in symbols if each.ink >= 0) else -1
    edges = [(each.bottom if way > 0 else -each.top) + _CLEARANCE for each in symbols]
    xs = [each.anchor if each.up and way < 0 else (each.left + each.right) // 2 for each in symbols]
    length = xs[-1] - xs[0]
    inner = [((x - xs[0]) / length, edge) for x, edge in zip(xs[1:-1], edges[1:-1])]
    overs = [(edge - edges[0] - share * (edges[-1] - edges[0]), 3 * share * (1 - share)) for share, edge in inner]
    usual = min(150 + length // 12 + abs(edges[-1] - edges[0]) // 5, 3 * SPACE)
    bulge = min(max([usual, *(over / arch for over, arch in overs)]), _HIGHEST_SLUR)
    lift = round(max([0, *(over - arch * bulge for over, arch in overs)]))
    return _curve(first, last, xs[0], way * (edges[0] + lift), xs[-1], way * (edges[-1] + lift), way * round(bulge))
