"""MusicXML, plain or zipped. A head's place is its line, and which ``<note>`` of the file it is, both from 1."""

from collections.abc import Iterator

from breathmark.errors import ReadError
from breathmark.formats import format_module
from breathmark.formats.marks import Marks
from breathmark.formats.musicxml.document import open_document
from breathmark.formats.musicxml.reader import score_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import Score

__all__ = ["mark", "parse", "written_out"]

WRITES_LABELS = WRITES_VERSES = True


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    document = open_document(source, options)
    if document.is_mei:
        yield from format_module("mei").scores_of(document.root)
    else:
        yield score_of(document.root)


def written_out(source: Source, options: ReadOptions) -> bytes:
    from breathmark.formats.musicxml.repeats import write_out
    from breathmark.formats.xmledit import XmlEditor

    document = open_document(source, options)
    editor = XmlEditor(document.data, document.root, options.encoding)
    for part in document.root.iterchildren("part"):
        write_out(editor, part)
    return document.repacked(editor.result())


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    from breathmark.formats.musicxml.writer import with_breaths

    document = open_document(source, options)
    write = format_module("mei").with_phrases if document.is_mei else with_breaths
    return document.repacked(write(document.data, document.root, marks, options))
