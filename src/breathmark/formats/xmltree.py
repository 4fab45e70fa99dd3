"""XML for MusicXML and MEI: parsed without expanding or fetching anything, with faults that name their line."""

import html
import re
from collections.abc import Callable
from typing import TypeAlias

from lxml import etree

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.sizes import most_signs
from breathmark.formats.text import decode

Element: TypeAlias = etree._Element

_BLANKS_BEFORE_DECLARATION = re.compile(rb"\A(\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)")
_PROLOGUE = 1000  # bytes
_FEW_LINES = 2**20  # bytes; past 65,535 lines, libxml2 knows an element's line only by the blanks beside it
_OWN_ENTITIES = "the file defines XML entities of its own, which are never expanded; write their text in place"


class _NothingOutside(etree.Resolver):
    """Told to bear with repeated ids, libxml2 also asks for the DTD. It gets an empty one."""

    def resolve(self, url: str, id: str, context: object) -> object:  # type: ignore[override]
        return self.resolve_string(" ", context, base_url=None)


def _syntax_fault(error: etree.XMLSyntaxError) -> ReadError:
    detail = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
    place = f"line {error.lineno}" if error.lineno else None
    if "Excessive depth" in detail:
        return ReadError(f"over the limit of {limits.XML_NESTING} levels of nesting", place)
    if "amplification" in detail or "entity reference loop" in detail:
        return ReadError(_OWN_ENTITIES, place)
    if "encoding" in detail.lower() or "UTF-8" in detail:
        return ReadError("the text is not in the encoding that the XML declares; give --encoding", place)
    return ReadError(f"the XML is not well-formed ({detail[:100]})", place)


def parse_xml(data: bytes, encoding: str | None = None, most_notes: int = limits.NOTES) -> Element:
    """The root element. ``encoding`` overrules the one that the file declares."""
    if encoding:
        data = decode(data, encoding).text.encode()
    if len(data) > len(b"<note") * most_signs(most_notes, 1):
        voices = data.count(b"<score-part ") + data.count(b"<staffDef")
        limits.check(data.count(b"<note") - data.count(b"<note-"), most_signs(most_notes, voices), "notes in a file")
    # XML forbids blank lines before its declaration, but pasting leaves them there.
    if blanks := _BLANKS_BEFORE_DECLARATION.match(data):
        data = blanks.expand(rb"\1\3\2") + data[blanks.end() :]
    parser = etree.XMLParser(
        encoding="utf-8" if encoding else None,
        resolve_entities=False,
        no_network=True,
        collect_ids=False,
        # Indents are half of a file's nodes. MusicXML alone has no marked-up text, in which such blanks part words.
        remove_blank_text=b"<score-partwise" in data[:_PROLOGUE] and len(data) < _FEW_LINES,
    )
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _syntax_fault(error) from None


def check_score(root: Element) -> None:
    """Refuse a score that would lose what its entities hold."""
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[attr-defined]
        raise ReadError(_OWN_ENTITIES)


def name_of(element: Element) -> str:
    """The tag without its namespace; empty for a comment."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def line_of(element: Element) -> int:
    return element.sourceline or 0  # type: ignore[return-value]


def fault(element: Element, cause: str) -> ReadError:
    return ReadError(cause, f"line {line_of(element)}")


def _all_text(element: Element) -> str:
    # MusicXML's DTD names the accented letters as HTML does, so they need no fetching.
    if element.tag is etree.Entity:
        return html.unescape(element.text or "")
    if not name_of(element):
        return ""
    if name_of(element) == "lb":
        return " "
    return (element.text or "") + "".join(_all_text(child) + (child.tail or "") for child in element)


def text_of(element: Element | None, flattened: Callable[[Element], str] = _all_text) -> str:
    """All the text inside an element, on one line."""
    if element is None:
        return ""
    return " ".join((flattened(element) if len(element) else element.text or "").split())


def own_comments(element: Element) -> list[Element]:
    """The comments directly inside an element that may be annotate's notes."""
    return [comment for comment in element.iterchildren(etree.Comment) if "breathmark" in (comment.text or "")]
