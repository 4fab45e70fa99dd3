"""The signs of one staff, as SVG. Sizes are Verovio's, so that a line looks like a whole score."""

from functools import lru_cache
from math import frexp
from typing import NamedTuple

from breathmark.music.bars import bar_ticks
from breathmark.music.score import QUARTER
from breathmark.reporting.engraving.notation import Barline
from breathmark.reporting.engraving.shapes import glyph, stroke
from breathmark.reporting.engraving.strip import HEAD_WIDTH, SPACE, STEM_WIDTH, THICK_REACH, THIN_REACH

MIDDLE, LOWEST = 2 * SPACE, 4 * SPACE  # lines
STEM = 630
BEAM, BEAM_STEP = 90, 135  # its thickness, and the distance to the next
_HEADS = {8.0: ("E0A1", 250), 4.0: ("E0A2", 292), 2.0: ("E0A3", HEAD_WIDTH)}
_BLACK = "E0A4", HEAD_WIDTH
_ACCIDENTALS = {-2: ("E264", 325), -1: ("E260", 213), 0: ("E261", 165), 1: ("E262", 190), 2: ("E263", 230)}
_QUARTER_REST, _EIGHTH_FLAG, _METER_ZERO, _TUPLET_ZERO = 0xE4E5, 0xE240, 0xE080, 0xE880
_FLAG_WIDTH, _DOT_STEP, _PLUS_INDENT = 200, 135, 55


class Drawing(NamedTuple):
    """A note or a rest. Its lengths count from the left of its head."""

    svg: str
    anchor: int  # the SVG's origin. It is at the stem, so that a note meets its beam when a line is stretched.
    width: int  # of the head
    before: int
    after: int
    top: int
    bottom: int


def flags_of(base: float) -> int:
    """1 for an eighth, 0 for a quarter, and less for longer values."""
    return 1 - frexp(base)[1]


def stem_x(up: bool) -> int:
    return HEAD_WIDTH - STEM_WIDTH // 2 if up else STEM_WIDTH // 2


def _dots(count: int, x: int, y: int) -> str:
    return "".join(f'<circle cx="{x + _DOT_STEP * dot}" cy="{y}" r="36"/>' for dot in range(count))


@lru_cache(maxsize=4096)
def note(y: int, base: float, dots: int, accidental: int | None, up: bool, beamed: bool) -> Drawing:
    """A ``beamed`` note lacks its stem, whose length the beam decides."""
    (code, width), flags = _HEADS.get(base, _BLACK), 0 if beamed else max(flags_of(base), 0)
    anchor, tip = stem_x(up) if base < 4 else 0, y
    svg, after = glyph(code, -anchor, y), width
    if base < 4 and not beamed:
        tip = end = min(y - STEM, MIDDLE) if up else max(y + STEM, MIDDLE)
        tip += (-BEAM_STEP if up else BEAM_STEP) * max(flags - 2, 0)
        svg += stem(y, tip)
        if flags:
            svg += glyph(f"{_EIGHTH_FLAG + 2 * (flags - 1) + (not up):X}", -STEM_WIDTH // 2, end)
            after += _FLAG_WIDTH * up
    if dots:
        on_line = y % SPACE == 0
        x = (after if on_line or flags > 2 else width) + SPACE // 2  # beyond a flag that it would touch
        svg += _dots(dots, x - anchor, y - SPACE // 2 * on_line)
        after = max(after, x + _DOT_STEP * dots - SPACE // 2)
    sign, before = ("", 0) if accidental is None else _ACCIDENTALS[accidental]
    svg += glyph(sign, -anchor - before, y) if sign else ""
    above, below = (340, 250) if sign else (SPACE // 2, SPACE // 2)
    return Drawing(svg, anchor, width, before, after, min(y - above, tip), max(y + below, tip))


@lru_cache(maxsize=4096)
def stem(y: int, tip: int) -> str:
    return stroke(0, y + (28 if tip > y else -28), 0, tip, STEM_WIDTH)


@lru_cache(maxsize=256)
def ledger_lines(y: int, left: int, width: int) -> str:
    heights = range(-SPACE, y - 1, -SPACE) if y < 0 else range(LOWEST + SPACE, y + 1, SPACE)
    return "".join(stroke(left - 45, height, left + width + 45, height, 22) for height in heights)


@lru_cache(maxsize=64)
def rest(base: float, dots: int) -> Drawing:
    flags = flags_of(base)
    width, reach = 220 + 55 * max(flags - 2, 0), SPACE // 2 * max(flags + 1, 3)
    svg = glyph(f"{_QUARTER_REST + flags:X}", 0, SPACE if base == 4 else MIDDLE)
    svg += _dots(dots, width + SPACE // 2, MIDDLE - SPACE // 2)
    return Drawing(svg, 0, width, 0, width + _DOT_STEP * dots, MIDDLE - reach, MIDDLE + reach)


def _figures(text: str, middle: int, y: int, zero: int = _METER_ZERO, step: int = 295) -> str:
    lefts = (middle + step * (2 * place - len(text)) // 2 for place in range(len(text)))
    return "".join(
        glyph("E08D", x + _PLUS_INDENT, y) if figure == "+" else glyph(f"{zero + int(figure):X}", x, y)
        for figure, x in zip(text, lefts)
    )


def tuplet_number(notes: int, y: int) -> str:
    return _figures(str(notes), 0, y, _TUPLET_ZERO, SPACE)


def silence(bars: int, meter: str | None) -> tuple[int, str]:
    """The width of a measure that rests for so many bars, and its sign, from the middle."""
    if bars == 1:
        is_long = bar_ticks(meter) >= 8 * QUARTER
        return 6 * SPACE, glyph("E4E2", -45, MIDDLE) if is_long else glyph("E4E3", -108, SPACE)
    ends = (stroke(x, SPACE, x, 3 * SPACE, 36) for x in (-500, 500))
    return 8 * SPACE, stroke(-500, MIDDLE, 500, MIDDLE, SPACE) + "".join(ends) + _figures(str(bars), 0, -270)


def meter_sign(meter: str, left: int) -> tuple[int, str]:
    """Where it ends, and its drawing."""
    count, unit = meter.split("/")
    half = 150 * max(len(count), len(unit))
    return left + 2 * half, _figures(count, left + half, SPACE) + _figures(unit, left + half, 3 * SPACE)


def _upright(x: int, width: int = 27) -> str:
    return stroke(x, 0, x, LOWEST, width)


def _repeat_dots(x: int) -> str:
    return glyph("E044", x, 3 * SPACE // 2) + glyph("E044", x, 5 * SPACE // 2)


def repeat_start(x: int = 0) -> str:
    return _upright(x, 2 * THICK_REACH) + _upright(x + 130) + _repeat_dots(x + 176)


class Closing(NamedTuple):
    svg: str
    before: int  # how far it reaches on each side of its last line
    after: int


REPEAT_WIDTH = 248
_FINAL = _upright(-130) + _upright(0, 2 * THICK_REACH)
_REPEAT_END = Closing(_FINAL + _repeat_dots(-REPEAT_WIDTH), REPEAT_WIDTH, THICK_REACH)
# Within a line, the plain barline before a repeat is hidden by the thick one.
CLOSINGS: dict[Barline, Closing] = {
    "single": Closing(_upright(0), 0, THIN_REACH),
    "rptstart": Closing(_upright(0), THICK_REACH, THIN_REACH),
    "dbl": Closing(_upright(-99) + _upright(0), 99, THIN_REACH),
    "end": Closing(_FINAL, 130, THICK_REACH),
    "rptend": _REPEAT_END,
    "rptboth": _REPEAT_END,
}
