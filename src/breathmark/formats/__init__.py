"""Score files in, melodies out. Nothing after this package knows a file format.

A format is a module named in `FORMATS`, with two functions:

``parse(source, options)`` yields each tune as a `Piece` (or as a finished `Melody`), and a `ReadError`
in the place of one that it cannot read. It raises `ReadError` if the whole file is bad.

``mark(source, melodies, options)`` returns the file's bytes with the phrases of these melodies in place
of those that their voices had, and a note from `provenance`. The melodies were read from the same source
with the same options.
"""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from breathmark.errors import ReadError
from breathmark.formats.assembly import assemble
from breathmark.formats.notation import Piece
from breathmark.formats.parts import choose_lines
from breathmark.formats.provenance import apply_notes
from breathmark.formats.sizes import check_tunes
from breathmark.formats.source import Labels, ReadOptions, Source
from breathmark.melody import Melody

FORMATS = {
    "kern": (".krn", ".kern"),
    "musicxml": (".musicxml", ".xml", ".mxl"),
    "mei": (".mei",),
    "abc": (".abc",),
    "esac": (".sm", ".esac", ".esa"),
    "midi": (".mid", ".midi", ".kar"),
    "musescore": (".mscz", ".mscx"),
    "jsonl": (".jsonl", ".jsonl.gz", ".ndjson"),
}
# Scores that only their own program can open, and how to get MusicXML out of it.
CLOSED_FORMATS = {
    ".sib": "a Sibelius file; in Sibelius choose File > Export > MusicXML",
    ".mus": "a Finale file; in Finale choose File > Export > MusicXML",
    ".musx": "a Finale file; in Finale choose File > Export > MusicXML",
    ".dorico": "a Dorico file; in Dorico choose File > Export > MusicXML",
}

_BLANK = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # with byte order marks


def format_of(name: str) -> str | None:
    """The format that a file's name implies."""
    name = name.lower()
    return next((format for format, endings in FORMATS.items() if name.endswith(endings)), None)


def format_module(format: str) -> ModuleType:
    return import_module(f"breathmark.formats.{format}")


def with_labels(melody: Melody, labels: Labels) -> Melody:
    """Take a melody's fermatas or breath marks as its phrases, which hides them from models."""
    if labels == "phrases":
        return melody
    ends = melody.fermatas if labels == "fermatas" else melody.breaths
    melody = replace(melody, fermatas=()) if labels == "fermatas" else replace(melody, breaths=())
    if ends:
        return melody.with_phrases(ends, "file")
    return replace(melody, phrase_ends=None, phrases_from=None, model=None)


def melodies_of(piece: Piece, part: str | None, id: str, source: str | None, index: int = 0) -> list[Melody]:
    """The chosen voices of a piece."""
    identity = {"id": piece.id or id, "source": source, "piece": index, "title": piece.title}
    return [
        apply_notes(
            assemble(line.notes, line.timeline, part=line.name, part_number=line.number, **identity),
            piece.comments,
        )
        for line in choose_lines(piece, part)
    ]


def read_source(source: Source, options: ReadOptions) -> Iterator[Melody | ReadError]:
    """Every melody of a source, with an error in the place of each that cannot be read."""
    try:
        if not source.data.strip(_BLANK):
            raise ReadError("the file is empty")
        check_tunes(source)
        items = list(format_module(source.format).parse(source, options))
    except ReadError as error:
        items = [error]
    for index, item in enumerate(items):
        if isinstance(item, Piece):
            id = source.stem if len(items) == 1 else f"{source.stem}#{index + 1}"
            try:
                melodies = melodies_of(item, options.part, id, source.name, index)
            except ReadError as error:
                yield ReadError(error.cause, error.place or item.place, source.name)
            else:
                yield from (with_labels(melody, options.labels) for melody in melodies)
        elif isinstance(item, ReadError):
            yield type(item)(item.cause, item.place, source.name)
        else:
            yield with_labels(item, options.labels)
