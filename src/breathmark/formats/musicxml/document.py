"""Finding the score in a ``.musicxml``, ``.xml`` or ``.mxl`` file."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.archive import open_zip, unpack, with_member
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.xmltree import Element, check_score, name_of, own_comments, parse_xml
from breathmark.music.provenance import notes_in

_CONTAINER = "META-INF/container.xml"
_MEI_NAMESPACE = "{http://www.music-encoding.org/ns/mei}"


class Document(NamedTuple):
    root: Element
    data: bytes  # the XML
    file: bytes
    member: str | None  # the XML's name, in an archive

    @property
    def is_mei(self) -> bool:
        return self.root.tag.startswith(_MEI_NAMESPACE) or self.root.tag in ("mei", "meiCorpus")

    def repacked(self, data: bytes) -> bytes:
        """The file with this XML in place of its own."""
        if data == self.data:
            return self.file
        return data if self.member is None else with_member(self.file, self.member, data)


def _score_in_zip(data: bytes) -> tuple[str, bytes]:
    """The member that the container names first; failing that, the only XML file."""
    with open_zip(data) as archive:
        members = {member.filename: member for member in archive.infolist()}
        named: list[str] = []
        if _CONTAINER in members:
            try:
                container = parse_xml(unpack(archive, members[_CONTAINER]))
            except ReadError as error:
                raise ReadError(error.cause, f"{_CONTAINER}, {error.place}") from None
            path = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
            named = [name for name in (path, posixpath.normpath(unquote(path))) if name in members]
        scores = [
            name
            for name in members
            if name.lower().endswith((".xml", ".musicxml")) and not name.startswith(("META-INF/", "__MACOSX/"))
        ]
        if not named and not scores:
            raise ReadError("the zip archive holds no MusicXML file")
        if not named and len(scores) > 1:
            raise ReadError(f"the zip archive holds several XML files, and no {_CONTAINER} that names one of them")
        name = (named or scores)[0]
        return name, unpack(archive, members[name])


def note_holders(root: Element) -> list[Element]:
    """Where annotate's notes may stand: in a comment, in ``<source>``, or in a field that MuseScore exports."""
    fields = root.findall("identification/source") + root.findall("identification/miscellaneous/miscellaneous-field")
    return [holder for holder in (*fields, *own_comments(root)) if notes_in(holder.text)]


def notes_of(root: Element) -> list[str]:
    return [note for holder in note_holders(root) for note in notes_in(holder.text)]


def open_document(source: Source, options: ReadOptions) -> Document:
    member, data = _score_in_zip(source.data) if source.zipped else (None, source.data)
    document = Document(parse_xml(data, options.encoding, options.most_notes), data, source.data, member)
    root, name = document.root, name_of(document.root)
    if name == "opus":
        raise ReadError("this is a MusicXML opus, which only lists other files; give those instead")
    if not document.is_mei:
        if name not in ("score-partwise", "score-timewise"):
            # Only .xml is an ending that other kinds of file rightly have.
            kind = NotAScoreError if source.name.lower().endswith(".xml") else ReadError
            raise kind(f"this XML is not a score: its root element is <{name[:40]}>")
        if root.tag != name:
            # MusicXML has no namespace, but some programs give it one.
            for element in root.iter(etree.Element):
                element.tag = name_of(element)
    check_score(root)
    return document
