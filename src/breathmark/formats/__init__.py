"""Files in, scores out. Nothing after this package knows a file format.

A format is a module named in `FORMATS`, with two functions:

``parse(source, options)`` yields each tune as a `Score` (or as a finished `Melody`), and a `ReadError`
in the place of one that it cannot read. It raises `ReadError` if the whole file is bad.

``mark(source, marks, options)`` returns the file's bytes with these `Marks`: each melody's phrases in place of
those that its voice had, and a note from `provenance`. The melodies were read from the same source with the
same options. A format that also writes their labels sets ``WRITES_LABELS``, to true or to some kinds. One whose repeat
signs leave heads without places of their own has ``written_out(source, options)``, which returns bytes in which they
have.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType

from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats.sizes import check_tunes
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.unsung import drop_unsung
from breathmark.music.melody import Melody
from breathmark.music.score import Score

FORMATS = {
    "kern": (".krn", ".kern"),
    "musicxml": (".musicxml", ".xml", ".mxl"),
    "mei": (".mei",),
    "abc": (".abc",),
    "esac": (".sm", ".esac", ".esa"),
    "midi": (".mid", ".midi", ".kar", ".rmi"),
    "musescore": (".mscz", ".mscx"),
    "jsonl": (".jsonl", ".jsonl.gz", ".ndjson"),
}
NAME_THEIR_PIECES = ("esac", "jsonl")  # in the others, a piece's id comes from the file's name
# Scores that only their own program can open, and how to get MusicXML out of it.
CLOSED_FORMATS = {
    ".sib": "a Sibelius file; in Sibelius choose File > Export > MusicXML",
    ".mus": "a Finale file; in Finale choose File > Export > MusicXML",
    ".musx": "a Finale file; in Finale choose File > Export > MusicXML",
    ".dorico": "a Dorico file; in Dorico choose File > Export > MusicXML",
}

_LABELLED = re.compile("(?:cadences|keys|letters|sections|form) labelled by")
_ZIPPED = (".mxl", ".mscz")
_BLANK = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # with byte order marks


def format_of(name: str) -> str | None:
    """The format that a file's name implies."""
    name = name.lower()
    return next((format for format, endings in FORMATS.items() if name.endswith(endings)), None)


def ending_of(source: Source) -> str:
    """The usual ending for a file that holds these bytes."""
    endings = FORMATS[source.format]
    return next((ending for ending in endings if (ending in _ZIPPED) == source.zipped), endings[0])


def writes_label(format: str, kind: str) -> bool:
    kinds = getattr(format_module(format), "WRITES_LABELS", ())
    return kinds is True or kind in kinds


def writes_verses(format: str) -> bool:
    """Whether it has a place for each verse's own breaths."""
    return getattr(format_module(format), "WRITES_VERSES", False)


@cache
def format_module(format: str) -> ModuleType:
    return import_module(f"breathmark.formats.{format}")


def _read_edited_labels(source: Source, scores: Iterable[Score], options: ReadOptions) -> None:
    """A writer knows where a file's texts are, so it is asked to write nothing."""
    from breathmark.formats.edited import users_labels
    from breathmark.formats.marks import PieceMarks
    from breathmark.music.provenance import noted_labels

    marks = {score.piece: PieceMarks(score, lambda _: {}, lambda _: (), seen=[]) for score in scores}
    with suppress(BreathmarkError):  # a file that cannot be marked has none of our labels
        format_module(source.format).mark(source, marks, options)
    for each in marks.values():
        each.score.labels = users_labels(each.seen or [], noted_labels(each.score.comments), each.score.timeline.end)


def read_scores(source: Source, options: ReadOptions) -> Iterator[Score | Melody | ReadError]:
    """Every piece of a source, with an error in the place of each that cannot be read. JSON Lines hold melodies."""
    try:
        if not source.data.strip(_BLANK):
            raise ReadError("the file is empty")
        check_tunes(source, options.most_notes)
        items = list(format_module(source.format).parse(source, options))
    except ReadError as error:
        items = [error]
    for index, item in enumerate(items):
        if isinstance(item, Score):
            item.id = item.id or (source.stem if len(items) == 1 else f"{source.stem}#{index + 1}")
            item.source, item.piece = source.name, index
            item.midi = source.data if source.format == "midi" else None
            drop_unsung(item)
            if item.comments:
                from breathmark.formats.ticks import credit_ticks

                credit_ticks(item)
    scores = (item for item in items if isinstance(item, Score) and item.comments)
    if labelled := [score for score in scores if any(_LABELLED.search(comment) for comment in score.comments)]:
        _read_edited_labels(source, labelled, options)
    for item in items:
        yield type(item)(item.cause, item.place, source.name) if isinstance(item, ReadError) else item
