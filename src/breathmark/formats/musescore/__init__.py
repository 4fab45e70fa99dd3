"""MuseScore 2, 3 and 4, plain or zipped. A head's place is its chord's line, and which chord read it is, from 1."""

from collections.abc import Iterator

from breathmark.formats.marks import Marks
from breathmark.formats.musescore.document import open_document, styled_at_concert_pitch
from breathmark.formats.musescore.reader import ScoreReader
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import Score

__all__ = ["mark", "parse"]

WRITES_LABELS = WRITES_VERSES = True


def parse(source: Source, options: ReadOptions) -> Iterator[Score]:
    document = open_document(source, options)
    yield ScoreReader(document.root, concert=styled_at_concert_pitch(document)).read()


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    from breathmark.formats.musescore.writer import ScoreWriter

    document = open_document(source, options)
    return document.repacked(ScoreWriter(document.data, document.root, options.encoding).result(marks[0]))
