"""The shapes in Verovio's SVG, as numbers that can be measured and moved."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lxml import etree

SVG = "{http://www.w3.org/2000/svg}"
GLYPH_PREFIX = "smufl-"
_NUMBER = re.compile(r"-?[0-9]+")
_POINT = re.compile(r"(-?[0-9]+)[ ,]+(-?[0-9]+)")
_GLYPH_SCALE = 0.72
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
        glyph, (x, y) = get("href", "")[1:5], map(int, _NUMBER.findall(get("transform", ""))[:2])
        return Shape(f'<use href="#{GLYPH_PREFIX}{glyph}" x="%d" y="{y - top}"/>', [x], [y - top], x, x, glyph)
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


def glyph_definitions(root: etree._Element) -> dict[str, str]:
    """The outlines of the symbols that a drawing uses, at the size that it uses them."""
    definitions = {}
    for glyph in root.iterfind(f"{SVG}defs/{SVG}g"):
        id = GLYPH_PREFIX + glyph.get("id", "")[:4]
        outline = " ".join(path.get("d", "") for path in glyph)
        definitions[id] = f'<path id="{id}" transform="scale({_GLYPH_SCALE} -{_GLYPH_SCALE})" d="{outline}"/>'
    return definitions
