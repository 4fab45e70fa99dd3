"""MEI. A head's place is the line of its ``<note>``, and which head of the movement it is, both from 1."""

from collections.abc import Iterator

from breathmark.errors import ReadError
from breathmark.formats.marks import Marks
from breathmark.formats.mei.reader import scores_of
from breathmark.formats.mei.writer import with_phrases
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.xmltree import check_score, name_of, parse_xml
from breathmark.music.score import Score

__all__ = ["mark", "parse", "scores_of", "with_phrases"]

WRITES_LABELS = WRITES_VERSES = True


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    root = parse_xml(source.data, options.encoding, options.most_notes)
    if name_of(root) not in ("mei", "meiCorpus", "meiHead", "music"):
        raise ReadError(f"this XML is not MEI: its root element is <{name_of(root)[:40]}>")
    check_score(root)
    return scores_of(root)


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    return with_phrases(source.data, parse_xml(source.data, options.encoding), marks, options)
