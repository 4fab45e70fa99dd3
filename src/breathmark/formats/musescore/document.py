"""Finding the score in a ``.mscx`` or ``.mscz`` file."""

import posixpath

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.archive import open_zip, unpack
from breathmark.formats.musicxml.document import Document
from breathmark.formats.sizes import most_signs
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.xmltree import check_score, name_of, parse_xml


def _score_in_zip(data: bytes) -> tuple[str, bytes]:
    """The whole score lies at the top of the archive, and the parts extracted from it in folders."""
    with open_zip(data) as archive:
        scores = [member for member in archive.infolist() if member.filename.lower().endswith(".mscx")]
        if not scores:
            raise ReadError("the zip archive holds no MuseScore score")
        member = min(scores, key=lambda member: member.filename.count("/"))
        return member.filename, unpack(archive, member)


def styled_at_concert_pitch(document: Document) -> bool:
    """Version 4.0 stores keys as they are shown, and says how that is in a style file beside the score."""
    if document.member is None or not document.root.get("version", "").startswith("4.0"):
        return False
    style = posixpath.join(posixpath.dirname(document.member), "score_style.mss")
    with open_zip(document.file) as archive:
        styles = [member for member in archive.infolist() if member.filename == style]
        return any(parse_xml(unpack(archive, member)).findtext("Style/concertPitch") == "1" for member in styles)


def open_document(source: Source, options: ReadOptions) -> Document:
    member, data = _score_in_zip(source.data) if source.zipped else (None, source.data)
    limits.check(data.count(b"<Note>"), most_signs(options.most_notes, data.count(b"<Staff ")), "notes in a file")
    root = parse_xml(data, options.encoding)
    if root.tag != "museScore":
        raise ReadError(f"this XML is not a MuseScore file: its root element is <{name_of(root)[:40]}>")
    version = root.get("version", "").partition(".")[0][:9]
    if version in ("", "0", "1"):
        raise ReadError("this file is older than MuseScore 2; open it in a later MuseScore and save it again")
    if version not in ("2", "3", "4"):
        raise ReadError(f"files of MuseScore {version} cannot be read; in MuseScore choose File > Export > MusicXML")
    check_score(root)
    return Document(root, data, source.data, member)
