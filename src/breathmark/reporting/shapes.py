"""The shapes in Verovio's SVG, as numbers that can be measured and moved."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

SVG = "{http://www.w3.org/2000/svg}"
GLYPH_PREFIX = "smufl-"
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_GLYPH_SCALE = 0.72
_TAGS = [SVG + name for name in ("use", "path", "polygon", "polyline", "ellipse", "rect")]


class Shape(NamedTuple):
    template: str  # SVG with a gap for each coordinate
    points: list[tuple[int, int]]
    glyph: str = ""  # its code in SMuFL

    @property
    def left(self) -> int:
        return min(x for x, _ in self.points)

    @property
    def right(self) -> int:
        return max(x for x, _ in self.points)

    def svg(self, origin: int) -> str:
        return self.template.format(*(number for x, y in self.points for number in (x - origin, y)))


def points_in(text: str, top: int) -> list[tuple[int, int]]:
    numbers = [round(float(number)) for number in _NUMBER.findall(text)]
    return [(x, y - top) for x, y in zip(numbers[::2], numbers[1::2])]


def _shape(element: etree._Element, top: int) -> Shape:
    name = element.tag.removeprefix(SVG)
    values = {str(key): str(value) for key, value in element.items()}
    stroke = f'stroke-width="{values.get("stroke-width", 0)}"'
    if name == "use":
        glyph = values["href"][1:5]
        template = f'<use href="#{GLYPH_PREFIX}{glyph}" x="{{}}" y="{{}}"/>'
        return Shape(template, points_in(values["transform"], top)[:1], glyph)
    if name == "path":
        return Shape(f'<path d="{_NUMBER.sub("{}", values["d"])}" {stroke}/>', points_in(values["d"], top))
    if name == "ellipse":
        template = f'<circle cx="{{}}" cy="{{}}" r="{values["rx"]}"/>'
        return Shape(template, points_in(f"{values['cx']} {values['cy']}", top))
    if name == "rect":
        x, y, width, height = (int(values[key]) for key in ("x", "y", "width", "height"))
        middle = y + height // 2 - top
        return Shape(f'<path d="M{{}} {{}}L{{}} {{}}" stroke-width="{height}"/>', [(x, middle), (x + width, middle)])
    fill = ' fill="none"' if name == "polyline" else ""
    points = _NUMBER.sub("{}", values["points"].strip())
    return Shape(f'<{name} points="{points}" {stroke}{fill}/>', points_in(values["points"], top))


def shapes_in(elements: Iterable[etree._Element], top: int) -> list[Shape]:
    """All shapes in these elements, with heights counted from ``top``."""
    return [_shape(leaf, top) for element in elements for leaf in element.iter(*_TAGS)]


def drawn(shapes: Iterable[Shape], origin: int = 0) -> str:
    return "".join(shape.svg(origin) for shape in shapes)


def glyph_definitions(root: etree._Element) -> dict[str, str]:
    """The outlines of the symbols that a drawing uses, at the size that it uses them."""
    definitions = {}
    for glyph in root.iterfind(f"{SVG}defs/{SVG}g"):
        id = GLYPH_PREFIX + glyph.get("id", "")[:4]
        outline = " ".join(path.get("d", "") for path in glyph)
        definitions[id] = f'<path id="{id}" transform="scale({_GLYPH_SCALE} -{_GLYPH_SCALE})" d="{outline}"/>'
    return definitions
