"""The shapes in Verovio's SVG, as numbers that can be measured and moved."""

import re
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from breathmark.errors import BreathmarkError

SVG = "{http://www.w3.org/2000/svg}"
_GLYPH = re.compile(r'<use href=\\?"#smufl-(E[0-9A-F]{3})')  # in JSON too
_NUMBER = re.compile(r"-?[0-9]+")
_POINT = re.compile(r"(-?[0-9]+)[ ,]+(-?[0-9]+)")
_TAGS = _USE, _PATH, _POLYGON, _POLYLINE, _ELLIPSE, _RECT = [
    SVG + name for name in ("use", "path", "polygon", "polyline", "ellipse", "rect")
]


class Shape(NamedTuple):
    template: str  # SVG with a gap for each x
    xs: Sequence[int]
    ys: Sequence[int]
    left: int
    right: int
    glyph: str = ""  # its code in SMuFL

    def svg(self, origin: int) -> str:
        return self.template % tuple([x - origin for x in self.xs])


def _outline(before: str, points: str, after: str, top: int) -> Shape:
    parts = _POINT.split(points)
    xs, ys = list(map(int, parts[1::3])), [int(y) - top for y in parts[2::3]]
    steps = "".join([f"{step}%d {y}" for step, y in zip(parts[::3], ys)])
    return Shape(before + steps + after, xs, ys, min(xs), max(xs))


def _shape(element: etree._Element, top: int) -> Shape:
    tag, get = element.tag, element.get
    if tag == _USE:
        code, (x, y) = get("href", "")[1:5], map(int, _NUMBER.findall(get("transform", ""))[:2])
        return Shape(glyph(code, "%d", y - top), [x], [y - top], x, x, code)
    stroke = f'" stroke-width="{get("stroke-width", 0)}"'
    if tag == _PATH:
        return _outline('<path d="', get("d", ""), stroke + "/>", top)
    if tag == _POLYGON:
        return _outline('<polygon points="', get("points", ""), stroke + "/>", top)
    if tag == _POLYLINE:
        return _outline('<polyline points="', get("points", ""), stroke + ' fill="none"/>', top)
    if tag == _ELLIPSE:
        x, y = int(get("cx", "")), int(get("cy", "")) - top
        return Shape(f'<circle cx="%d" cy="{y}" r="{get("rx")}"/>', [x], [y], x, x)
    x, y, width, height = (int(get(key, "")) for key in ("x", "y", "width", "height"))
    middle = y + height // 2
    return _outline('<path d="', f"M{x} {middle}L{x + width} {middle}", f'" stroke-width="{height}"/>', top)


def shapes_in(elements: Iterable[etree._Element], top: int) -> list[Shape]:
    """All shapes in these elements, with heights counted from ``top``."""
    return [_shape(leaf, top) for element in elements for leaf in element.iter(*_TAGS)]


def drawn(shapes: Iterable[Shape], origin: int = 0) -> str:
    return "".join([shape.svg(origin) for shape in shapes])


def glyph(code: str, x: int | str, y: int) -> str:
    return f'<use href="#smufl-{code}" x="{x}" y="{y}"/>'


def stroke(x: int, y: int, to_x: int, to_y: int, width: int) -> str:
    return f'<path d="M{x} {y} L{to_x} {to_y}" stroke-width="{width}"/>'


def glyphs_in(svg: str) -> set[str]:
    """The codes of the symbols that a drawing uses."""
    return set(_GLYPH.findall(svg))


def definitions(codes: Iterable[str]) -> str:
    """The outlines of these symbols in Verovio's font, at the size at which it uses them."""
    if not (verovio := find_spec("verovio")) or not verovio.origin:
        raise BreathmarkError("engraving needs Verovio: pip install verovio")
    font = Path(verovio.origin).with_name("data") / "Leipzig"
    paths = {code: etree.parse(font / f"{code}.xml").iter("path") for code in sorted(codes)}
    outlines = {code: " ".join(path.get("d", "") for path in own) for code, own in paths.items()}
    return "".join(f'<path id="smufl-{code}" transform="scale(0.72 -0.72)" d="{d}"/>' for code, d in outlines.items())
