"""Reading a file of corrections. A record is a whole melody, as the report gives it, or only a name and phrases."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats.jsonl import melody_from, record_lines, record_of
from breathmark.formats.jsonl.fields import column, single, text
from breathmark.formats.jsonl.records import verse_ends_in
from breathmark.inputs.discovery import Found, load_sources
from breathmark.music.melody import ByVerse, Melody


class Record(NamedTuple):
    """What it leaves out is None, and fits anything."""

    home: str  # the file of corrections
    id: str | None
    source: str | None
    piece: int | None
    title: str | None
    part: str | None  # what --part takes
    ends: tuple[int, ...]
    verses: ByVerse
    melody: Melody | None

    @property
    def name(self) -> str:
        return self.id or self.source or ""


def _record(home: str, fields: Mapping[str, Any]) -> Record:
    melody = melody_from(fields) if fields.keys() & {"pitch", "features"} else None
    ends = melody.phrase_ends if melody else column(fields, "phrase_ends", None, int)
    id, source, piece = text(fields, "id"), single(fields, "source", str), single(fields, "piece", int)
    if ends is None or single(fields, "phrases_from", str) == "model":
        raise ReadError("the record holds no phrases from the user")
    if min(ends, default=0) < 0:
        raise ReadError("phrase_ends must hold note indices, from 0")
    if not (id or source):
        raise ReadError("the record needs an id or a source, to say which melody it corrects")
    part = text(fields, "part_number") or text(fields, "part")
    piece = (piece or 0) if melody else piece
    return Record(home, id, source, piece, text(fields, "title"), part, ends, verse_ends_in(fields), melody)


def records_in(path: str) -> Iterator[Record | BreathmarkError]:
    for source in load_sources(Found(path, "", named=True), "jsonl"):
        if isinstance(source, ReadError):
            raise source
        if not (lines := record_lines(source)) and source.first_line == 1:
            yield ReadError("the file is empty", source=source.name)
        for number, line in lines:
            try:
                yield _record(source.name, record_of(line))
            except ReadError as error:
                yield ReadError(error.cause, f"line {number}", source.name)
