"""Reading a file of corrections. A record is a whole melody, as the page gives it, or only a name; with phrases,
labels or both."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, get_args

from breathmark import limits
from breathmark.errors import BreathmarkError, ReadError, opening, printable
from breathmark.exchange import ENDINGS, exchange_format_of, exchange_module, is_exchanged, piece_named
from breathmark.exchange.frame import Frame
from breathmark.formats.jsonl import melody_from, record_lines, record_of
from breathmark.formats.jsonl.fields import TIMES, column, single, text, times
from breathmark.formats.jsonl.records import verse_ends_in
from breathmark.formats.text import decode
from breathmark.inputs.discovery import Found, find_files, load_sources, shown
from breathmark.music.labels import (
    CADENCE_TYPES,
    KINDS,
    LONGEST_TEXT,
    NO_LABELS,
    Label,
    UsersLabels,
    cadence_in,
    key_in,
)
from breathmark.music.melody import Author, ByVerse, Melody
from breathmark.music.score import QUARTER

_OF_PHRASES = "phrase", "breath"
_PHRASE_FIELDS, _LABEL_FIELDS = (
    {"phrase_ends", "phrases_from", "model", "verses", "progress"},
    {"labels", "label_kinds"},
)
_MOST_LABELS, _DEEPEST = 20_000, 9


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


def _label(fields: Mapping[str, Any]) -> Label:
    kind, by, words = single(fields, "kind", str), single(fields, "by", str) or "user", text(fields, "text") or ""
    if kind not in KINDS:
        raise ReadError(f"a label's kind must be one of {', '.join(KINDS)}")
    if by not in get_args(Author):
        raise ReadError("a label's by must be file, user or model")
    onset, end = times([single(fields, name, *TIMES) for name in ("onset", "end")], "a label")
    if onset is None or not 0 <= onset <= (onset if end is None else end):
        raise ReadError("a label needs an onset from 0, and cannot end before it")
    words, letter = (printable(own).strip().replace("′", "'") for own in (words, text(fields, "letter") or ""))
    if kind not in _OF_PHRASES and not 0 < len(words) <= LONGEST_TEXT >= len(letter):
        raise ReadError(f"the text of a label must have 1 to {LONGEST_TEXT} characters")
    if kind == "cadence" and not cadence_in(words):
        raise ReadError(f"a cadence is named as in 'A: HC', with one of {', '.join(CADENCE_TYPES)}, and not {words!r}")
    if kind == "key" and not key_in(words):
        raise ReadError(f"a key is named as in 'F# minor', and not {words!r}")
    chance, depth = single(fields, "confidence", float, int), single(fields, "depth", int)
    if not (0 <= (chance or 0) <= 1 and 0 < (1 if depth is None else depth) <= _DEEPEST):
        raise ReadError(f"a label's confidence lies from 0 to 1, and its depth from 1 to {_DEEPEST}")
    span = Fraction(onset, QUARTER), Fraction(onset if end is None else end, QUARTER)
    more = {
        "part": text(fields, "part"),
        "depth": depth,
        "verse": single(fields, "verse", int),
        "letter": letter or None,
    }
    return Label(kind, *span, words, by, chance if by == "model" else None, **more)  # type: ignore[arg-type]


def _as_outline(parts: Sequence[Label]) -> list[Label]:
    """One without an end lasts until the next. Without a depth, it goes by those that hold it, or names the whole."""

    def lasting(label: Label) -> Label:
        later = (each.onset for each in parts if each.onset > label.onset and (each.depth or 1) <= (label.depth or 1))
        return label if label.end > label.onset else label._replace(end=next(later, Fraction(limits.QUARTERS)))

    def depth(label: Label) -> int:
        return 1 + sum(o.onset <= label.onset and label.end <= o.end and o[1:3] != label[1:3] for o in inner)

    parts = list(map(lasting, parts))
    edges = parts[0].onset if parts[1:] else 0, max(label.end for label in parts)
    whole = next((label for label in parts if not label.depth and label[1:3] == edges), None)
    inner = [label for label in parts if label is not whole]
    return [label if label is whole or label.depth else label._replace(depth=depth(label)) for label in parts]


def labels_in(fields: Mapping[str, Any]) -> dict[tuple[str, str | None], list[Label]]:
    """By kind, in order of time. A kind that is only named in ``label_kinds`` has none left."""
    kinds, listed = column(fields, "label_kinds", None, str) or (), column(fields, "labels", None, dict) or ()
    if {*kinds} - {*KINDS} or len(listed) > _MOST_LABELS:
        raise ReadError(f"a record may have {_MOST_LABELS:,} labels, of the kinds {', '.join(KINDS)}")
    lists: dict[tuple[str, str | None], list[Label]] = defaultdict(list, {(kind, None): [] for kind in kinds})
    for label in sorted(map(_label, listed), key=lambda label: label.onset):
        lists[label.kind, label.part if label.kind in (*_OF_PHRASES, "letter") else None].append(label)
    return {name: _as_outline(own) if own and name[0] == "form" else own for name, own in lists.items()}


def _closings(lists: Mapping[tuple[str, str | None], list[Label]]) -> dict[str | None, list[Label]]:
    """For each part, its breaths or its phrases: the user's, or else the breaths, unless those are the file's marks."""

    def rank(labels: list[Label]) -> tuple[bool, bool]:
        authors = {label.by for label in labels}
        return "user" in authors, labels[0].kind == "breath"

    lists = {name: own for name, own in lists.items() if name[0] in _OF_PHRASES and own}
    own = (each for (kind, _), each in lists.items() if kind == "phrase" or any(label.by != "file" for label in each))
    return {labels[0].part: labels for labels in sorted(own, key=rank)}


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
    for own_part, labels in _closings(lists).items() if ends is None else ():
        yield record._replace(part=own_part or part, closings=labels, fields=only(labels) | {"label_kinds": []})
    if lists := {name: own for name, own in lists.items() if name[0] not in _OF_PHRASES}:
        yield record._replace(labels=lists, fields=only([label for own in lists.values() for label in own]))


def _with_parts(labels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A label that the user has added to a file of ours is for the part that the others name."""
    own = [label for label in labels if label["kind"] in (*_OF_PHRASES, "letter")]
    parts = {str(label["part"]) for label in own if label.get("part")}
    for label in (label for label in own if parts and not label.get("part")):
        if len(parts) > 1:
            cause = f"the {label['kind']} at quarter {label['onset']} needs its part, since the file has several"
            raise ReadError(cause)
        label["part"] = min(parts)
    return labels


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
    return list(records_of(path, {**identity, "labels": _with_parts(labels)}))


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
