"""Adding and removing XML elements in a file's own bytes, laid out like their neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from lxml import etree

from breathmark.formats.text import Edit, decode
from breathmark.formats.xmltree import Element, own_comments
from breathmark.music.provenance import renewed, subject_of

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


def escaped(text: str) -> str:
    """In ASCII, which suits a file in any encoding."""
    return escape(text, {'"': "&quot;", "\t": "&#9;"}).encode("ascii", "xmlcharrefreplace").decode()


def tag(name: str, attributes: Mapping[str, str], text: str | None = None) -> str:
    """An element that is empty, or holds only text."""
    opening = name + "".join(f' {key}="{escaped(value)}"' for key, value in attributes.items())
    return f"<{opening}/>" if text is None else f"<{opening}>{escaped(text)}</{name}>"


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

    def append(self, parent: Element, lines: Sequence[str]) -> None:
        last = next(parent.iterchildren(etree.Element, reversed=True), None)
        if last is None:
            self._first_children[parent] += lines
        else:
            self.insert_after(last, lines)

    def insert_at_start(self, parent: Element, markup: str) -> None:
        self._first_children[parent].append(markup)

    def remove(self, element: Element) -> None:
        start, _, end = self._spans[element]
        self._edits.append(Edit(start - len(self._margin(element)), end, ""))

    def set_text(self, element: Element, text: str) -> None:
        """Change what an element of plain text holds. Text that only grows keeps the bytes that it had."""
        start, inside, end = self._spans[element]
        old = element.text or ""
        if inside == end:
            self._first_children[element].append(escaped(text))
            return
        closing = self._text.rindex("<", start, end)
        grows = text.startswith(old)
        self._edits.append(Edit(closing if grows else inside, closing, escaped(text[len(old) :] if grows else text)))

    def add_attribute(self, element: Element, name: str, value: str) -> None:
        position = self._spans[element].start + len(self._tag_name(element)) + 1
        self._edits.append(Edit(position, position, f' {name}="{escaped(value)}"'))

    def remove_attribute(self, element: Element, name: str) -> None:
        for match in _ATTRIBUTE.finditer(self._text, *self._spans[element][:2]):
            if match[1] == name:
                self._edits.append(Edit(*match.span(), ""))

    def set_comment(self, comment: Element, text: str) -> None:
        """One that is left blank goes."""
        start, _, end = self._spans[comment]
        if text.strip():
            self._edits.append(Edit(start, end, f"<!--{text}-->"))
        else:
            self.remove(comment)

    def set_notes(self, parent: Element, notes: Mapping[str, str]) -> None:
        """Put annotate's notes, by subject, after the first child of ``parent``, in place of older ones."""
        missing = dict(notes)
        for comment in own_comments(parent):
            part = subject_of(comment.text or "")
            if part is not None and part in notes:
                self.set_comment(comment, renewed(comment.text or "", missing.pop(part, "")))
        # Verovio cannot open a <score> that starts with a comment.
        self.insert_after(next(parent.iterchildren(etree.Element)), [f"<!-- {note} -->" for note in missing.values()])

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
