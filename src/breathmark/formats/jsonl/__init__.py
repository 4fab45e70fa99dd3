"""JSON Lines, one melody a line: our own records, and those of MTCFeatures."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from breathmark import limits
from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats.jsonl.mtcfeatures import as_own_record
from breathmark.formats.jsonl.records import from_record, to_record
from breathmark.formats.jsonl.writer import mark
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import decode
from breathmark.music.melody import Melody

__all__ = ["from_record", "json_line", "mark", "melody_from", "parse", "record_lines", "record_of", "to_record"]

WRITES_VERSES = True

_NAN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN')


def json_line(record: object) -> str:
    return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE).decode()


def record_lines(source: Source, encoding: str | None = None) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    numbered = enumerate(decode(source.data, encoding).lines(), source.first_line)
    return [(number, line.lstrip("\ufeff")) for number, line in numbered if line.strip()]


def record_of(line: str) -> dict[str, Any]:
    try:
        # Python writes a gap of pandas as NaN, which JSON lacks.
        record = orjson.loads(_NAN.sub(lambda match: match[1] or "null", line) if "NaN" in line else line)
    except orjson.JSONDecodeError as error:
        raise ReadError(f"this is not valid JSON ({error.msg}, at column {error.colno})") from None
    return record if isinstance(record, dict) else {}


def melody_from(record: Mapping[str, Any], most_notes: int = limits.NOTES, **defaults: Any) -> Melody:
    """From a record of either kind. The ``defaults`` are those of `from_record`."""
    if not record.keys() & {"pitch", "onset", "features"}:
        raise NotAScoreError("the record is not a melody: it needs pitch, onset and duration")
    if "pitch" not in record and "features" in record:
        record = as_own_record(record)
    if isinstance(pitch := record.get("pitch"), list):
        limits.check(len(pitch), most_notes, "notes in a voice")
    return from_record(record, **defaults)


def parse(source: Source, options: ReadOptions) -> Iterator[Melody | ReadError]:
    lines = record_lines(source, options.encoding)
    alone = len(lines) == 1 and source.first_line == 1
    items: list[Melody | ReadError] = []
    for piece, (number, line) in enumerate(lines, source.first_record):
        id = source.stem if alone else f"{source.stem}#{piece + 1}"
        try:
            items.append(melody_from(record_of(line), options.most_notes, id=id, source=source.name, piece=piece))
        except ReadError as error:
            items.append(type(error)(error.cause, f"line {number}"))
    if all(isinstance(item, NotAScoreError) for item in items):
        yield from items[:1]
    else:
        # Among melodies, a record of another kind is a fault and must not be passed over.
        yield from (ReadError(i.cause, i.place) if isinstance(i, ReadError) else i for i in items)
