"""Adding and removing XML elements in a file's own bytes, laid out like their neighbours."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from lxml import etree

from breathmark.formats.text import Edit, decode
from breathmark.formats.xmltree import Element, name_of

_MARKUP = re.compile(
    r"""(?P<comment><!--.*?-->)|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<!(?:"[^"]*"|'[^']*'|[^>\["'])*+[>\[]"""
    r"""|(?P<close></[^>]*>)|(?P<open><(?:"[^"]*"|'[^']*'|[^>"'])*+>)""",
    re.DOTALL,
)
_TAG_NAME = re.compile(r"<([^\s/>]+)")
_ATTRIBUTE = re.compile(r""" ?([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_BLANKS = " \t\r\n"


class _Span(NamedTuple):
    start: int
    inside: int  # just after the opening tag
    end: int


def _spans(text: str, root: Element) -> dict[Element, _Span]:
    """Where each element and comment stands. lxml gives only lines, so the tags are counted off in order."""
    nodes = root.iter(etree.Element, etree.Comment)
    spans = {}
    opened: list[tuple[Element, int, int]] = []
    for match in _MARKUP.finditer(text):
        kind = match.lastgroup
        if kind == "close":
            element, start, inside = opened.pop()
            spans[element] = _Span(start, inside, match.end())
        elif kind == "open" and not match[0].endswith("/>"):
            opened.append((next(nodes), *match.span()))
        elif kind == "open" or (kind == "comment" and opened):
            spans[next(nodes)] = _Span(*match.span(), match.end())
    return spans


def _escaped(text: str) -> str:
    """In ASCII, which suits a file in any encoding."""
    return escape(text, {'"': "&quot;", "\t": "&#9;"}).encode("ascii", "xmlcharrefreplace").decode()


def _attributes(values: Mapping[str, str]) -> str:
    return "".join(f' {name}="{_escaped(value)}"' for name, value in values.items())


def tag(name: str, attributes: Mapping[str, str], text: str | None = None) -> str:
    """An element that is empty, or holds only text."""
    opening = name + _attributes(attributes)
    return f"<{opening}/>" if text is None else f"<{opening}>{_escaped(text)}</{name}>"


def nested(name: str, lines: Iterable[str], attributes: Mapping[str, str] | None = None) -> list[str]:
    """The lines of an element that holds others."""
    return [f"<{name}{_attributes(attributes or {})}>", *(f"\t{line}" for line in lines), f"</{name}>"]


class XmlEditor:
    """Collects changes to the document that ``root`` was parsed from. New markup is given as lines."""

    def __init__(self, data: bytes, root: Element, encoding: str | None) -> None:
        self._decoded = decode(data, encoding or root.getroottree().docinfo.encoding)
        self._text = self._decoded.text
        self._spans = _spans(self._text, root)
        self._edits: list[Edit] = []
        self._first_children: dict[Element, list[str]] = defaultdict(list)

    def _blanks_before(self, position: int) -> int:
        while position and self._text[position - 1] in _BLANKS:
            position -= 1
        return position

    def _margin(self, element: Element) -> str:
        """The line end and indent before an element; nothing if it does not start a line."""
        start = self._spans[element].start
        blanks = self._text[self._blanks_before(start) : start]
        match = re.search(r"(\r\n|\r|\n)[ \t]*\Z", blanks)
        return match[0] if match else ""

    def _laid_out(self, lines: Sequence[str], neighbour: Element) -> str:
        """Each leading tab of a line stands for one step of the file's indent."""
        margin = self._margin(neighbour)
        parent = neighbour.getparent()
        outer = self._margin(parent).lstrip("\r\n") if parent is not None else ""
        step = margin.lstrip("\r\n").removeprefix(outer)
        return "".join(margin + line.replace("\t", step) for line in lines)

    def insert_before(self, element: Element, lines: Sequence[str]) -> None:
        position = self._spans[element].start - len(self._margin(element))
        self._edits.append(Edit(position, position, self._laid_out(lines, element)))

    def insert_after(self, element: Element, lines: Sequence[str]) -> None:
        position = self._spans[element].end
        self._edits.append(Edit(position, position, self._laid_out(lines, element)))

    def append(self, parent: Element, lines: Sequence[str], ahead_of: Collection[str] = ()) -> None:
        """Add a last child, or one before the first of those that a schema wants later."""
        if ahead_of and (later := next(parent.iterchildren(*ahead_of), None)) is not None:
            self.insert_before(later, lines)
        elif (last := next(parent.iterchildren(etree.Element, reversed=True), None)) is not None:
            self.insert_after(last, lines)
        else:
            self._first_children[parent] += lines

    def insert_at_start(self, parent: Element, markup: str) -> None:
        self._first_children[parent].append(markup)

    def remove(self, element: Element) -> None:
        start, _, end = self._spans[element]
        self._edits.append(Edit(start - len(self._margin(element)), end, ""))

    def set_text(self, element: Element, text: str) -> None:
        """Change what a comment or an element of plain text holds. A comment that is left blank goes."""
        start, inside, end = self._spans[element]
        old = element.text or ""
        is_comment = not name_of(element)
        if is_comment and not text.strip():
            self.remove(element)
        elif is_comment:
            self._edits.append(Edit(start, end, f"<!--{text}-->"))
        elif inside == end:
            self.insert_at_start(element, _escaped(text))
        else:
            closing = self._text.rindex("<", start, end)
            # Text that only grows keeps the bytes that it had.
            first, new = (closing, text[len(old) :]) if text.startswith(old) else (inside, text)
            self._edits.append(Edit(first, closing, _escaped(new)))

    def move_suffix(self, sign: str, new: Iterable[Element], old: Iterable[Element]) -> None:
        """Put a character after the text of some elements, and take it from others. The rest keeps its bytes."""
        for element in new:
            position = self._blanks_before(self._text.rindex("<", 0, self._spans[element].end))
            self._edits.append(Edit(position, position, _escaped(sign)))
        spellings = re.compile(f"{sign}|&#{ord(sign)};|&#x{ord(sign):x};")
        for element in old:
            self._edits += (
                Edit(*match.span(), "") for match in spellings.finditer(self._text, *self._spans[element][1:])
            )

    def add_attribute(self, element: Element, name: str, value: str) -> None:
        position = self._spans[element].start + len(self._tag_name(element)) + 1
        self._edits.append(Edit(position, position, _attributes({name: value})))

    def remove_attribute(self, element: Element, name: str) -> None:
        for match in _ATTRIBUTE.finditer(self._text, *self._spans[element][:2]):
            if match[1] == name:
                self._edits.append(Edit(*match.span(), ""))

    def _tag_name(self, element: Element) -> str:
        return _TAG_NAME.findall(self._text, *self._spans[element][:2])[0]

    def _fillings(self) -> Iterable[Edit]:
        for parent, lines in self._first_children.items():
            _, inside, end = self._spans[parent]
            if inside == end:
                yield Edit(end - 2, end, f">{''.join(lines)}</{self._tag_name(parent)}>")
            else:
                yield Edit(inside, inside, "".join(lines))

    def result(self) -> bytes:
        return self._decoded.splice([*self._edits, *self._fillings()])
