"""Reading a file of corrections. A record is a whole melody, as the page gives it, or only a name; with phrases,
labels or both."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from breathmark import limits
from breathmark.errors import BreathmarkError, ReadError, opening, printable
from breathmark.exchange import ENDINGS, exchange_format_of, exchange_module, is_exchanged, piece_named
from breathmark.exchange.frame import Frame
from breathmark.formats.jsonl import melody_from, record_lines, record_of
from breathmark.formats.jsonl.fields import column, single, text
from breathmark.formats.jsonl.records import verse_ends_in
from breathmark.formats.text import decode
from breathmark.inputs.discovery import Found, find_files, load_sources, shown
from breathmark.inputs.label_records import OF_PHRASES, closings_in, labels_in, with_parts
from breathmark.music.labels import (
    NO_LABELS,
    Label,
    UsersLabels,
)
from breathmark.music.melody import ByVerse, Melody

_PHRASE_FIELDS, _LABEL_FIELDS = (
    {"phrase_ends", "phrases_from", "model", "verses", "progress"},
    {"labels", "label_kinds"},
)


class Record(NamedTuple):
    """It corrects the phrases of one melody, or else labels. What it leaves out is None, and fits anything."""

    home: str  # the file of corrections
    id: str | None
    source: str | None
    piece: int | None
    title: str | None
    part: str | None  # what --part takes
    ends: tuple[int, ...]
    verses: ByVerse
    melody: Melody | None
    labels: UsersLabels | None = None
    closings: Sequence[Label] = ()  # phrases or breaths as labels, in place of the ends
    exchanged: bool = False  # it stands for a whole file of another tool, which can be read only beside its piece
    fields: Mapping[str, Any] = {}  # as they were read, but only those for this half of the line

    @property
    def name(self) -> str:
        return self.id or self.source or ""

    @property
    def is_the_models(self) -> bool:
        lists = self.closings, *(self.labels or {}).values()
        return {label.by for own in lists for label in own} == {"model"}


def records_of(home: str, fields: Mapping[str, Any]) -> Iterator[Record]:
    melody = melody_from(fields) if fields.keys() & {"pitch", "features"} else None
    ends = melody.phrase_ends if melody else column(fields, "phrase_ends", None, int)
    ends = None if single(fields, "phrases_from", str) == "model" else ends
    id, source, piece = text(fields, "id"), single(fields, "source", str), single(fields, "piece", int)
    if not (lists := labels_in(fields)) and ends is None:
        raise ReadError("the record holds no phrases or labels from the user")
    if min(ends or (), default=0) < 0:
        raise ReadError("phrase_ends must hold note indices, from 0")
    if not (id or source):
        raise ReadError("the record needs an id or a source, to say which melody it corrects")
    part = text(fields, "part_number") or text(fields, "part")
    record = Record(home, id, source, (piece or 0) if melody else piece, text(fields, "title"), part, (), {}, melody)

    def only(labels: Sequence[Label] | None) -> dict[str, Any]:
        own = {
            n: value for n, value in fields.items() if n not in (_LABEL_FIELDS if labels is None else _PHRASE_FIELDS)
        }
        return own if labels is None else own | {"labels": [label.to_record() for label in labels]}

    if ends is not None:
        yield record._replace(ends=ends, verses=verse_ends_in(fields), fields=only(None))
    for own_part, labels in closings_in(lists).items() if ends is None else ():
        yield record._replace(part=own_part or part, closings=labels, fields=only(labels) | {"label_kinds": []})
    if lists := {name: own for name, own in lists.items() if name[0] not in OF_PHRASES}:
        yield record._replace(labels=lists, fields=only([label for own in lists.values() for label in own]))


def exchanged_records(path: str, identity: Mapping[str, Any], frame: Frame) -> list[Record]:
    """Those that a file of another tool amounts to, for the piece of this ``frame``. Raises `ReadError`."""
    format = exchange_format_of(path) or ""
    with opening(path), open(path, "rb") as file:
        data = file.read(limits.TEXT_BYTES + 1)
    limits.check(len(data), limits.TEXT_BYTES, "bytes")
    try:
        labels = list(exchange_module(format).read(decode(data, None).text.lstrip("\ufeff"), frame))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, csv.Error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ReadError(printable(f"this is not a file of {format} labels: {cause}")) from None
    if not labels:
        raise ReadError("the file holds no phrases, letters, form, cadences or keys")
    return list(records_of(path, {**identity, "labels": with_parts(labels)}))


def records_in(path: str) -> Iterator[Record | BreathmarkError]:
    """A folder stands for the files of other tools in it."""
    if is_exchanged(path):
        files = [
            found.path for found in find_files(path) if isinstance(found, Found) and exchange_format_of(found.path)
        ]
        if not files or not os.path.exists(path):
            cause = (
                f"the folder has no {', '.join(ENDINGS.values())} file"
                if os.path.isdir(path)
                else "cannot open: No such file or directory"
            )
            raise ReadError(cause, source=path)
        yield from (
            Record(file, piece_named(shown(file)), None, None, None, None, (), {}, None, NO_LABELS, exchanged=True)
            for file in files
        )
        return
    for source in load_sources(Found(path, "", named=True), "jsonl"):
        if isinstance(source, ReadError):
            raise source
        if not (lines := record_lines(source)) and source.first_line == 1:
            yield ReadError("the file is empty", source=source.name)
        for number, line in lines:
            try:
                yield from records_of(source.name, record_of(line))
            except ReadError as error:
                yield ReadError(error.cause, f"line {number}", source.name)
