"""The user's corrections, in a file that the commands read. It is written anew, and whole, at each edit.

The page knows a correction as an object: for a melody its ``ends`` and its progress, and for a piece its lists of
``labels``. A record that belongs to no open piece stays in the file as it is.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

from filelock import FileLock

from breathmark.app.library import Corrected, Library, last_change, melody_key, piece_id
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import json_line, to_record
from breathmark.formats.jsonl.fields import single
from breathmark.inputs.correction_records import Record, records_of
from breathmark.inputs.corrections import Corrections
from breathmark.inputs.discovery import Found, shown
from breathmark.inputs.reading import Correction, UsersPhrases
from breathmark.music.labels import UsersLabels
from breathmark.music.melody import Melody
from breathmark.output import whole_file
from breathmark.reporting.backing import list_name

Stored = dict[str, Any]
_PROGRESS = "form", "phrases", "checked", "settled", "marks"
_PATIENCE = 20  # seconds, for another app that is writing the same file


class ConflictError(Exception):
    """Another tab has changed the correction since this one saw it."""


class _Kept(NamedTuple):
    record: Record
    path: str | None = None  # of the input that it belongs to
    correction: Correction | None = None

    @property
    def piece(self) -> str | None:
        return self.correction and piece_id(self.path or "", self.correction.first_line, self.correction.slot[0])

    @property
    def key(self) -> str | None:
        if not (self.correction and (piece := self.piece)):
            return None
        return melody_key(piece, self.correction.slot[1]) if self.correction.labels is None else piece


def _stored(record: Record, correction: Correction, earlier: Stored | None) -> Stored | None:
    if phrases := correction.phrases:
        progress = record.fields.get("progress")
        own = {name: progress[name] for name in _PROGRESS if name in progress} if isinstance(progress, dict) else {}
        verses = (
            {"verses": {str(verse): list(ends) for verse, ends in phrases.verses.items()}} if phrases.verses else {}
        )
        return {"ends": sorted({*phrases.ends}), **verses, **own}
    lists = {list_name(*name): [label.to_record() for label in own] for name, own in (correction.labels or {}).items()}
    return {"labels": (earlier or {}).get("labels", {}) | lists} if lists else earlier


def _fields(stored: Stored, melody: Melody, source: str) -> dict[str, Any]:
    """The record for a correction. It holds the notes, so that it is never applied to others."""
    fields = to_record(melody.unphrased()) | {"source": source}
    if (lists := single(stored, "labels", dict)) is not None:
        if not all(isinstance(own, list) for own in lists.values()):
            raise BreathmarkError("each kind of label needs a list")
        empty = [name for name, own in lists.items() if not own and not name.startswith("letter")]
        return fields | {"labels": [label for own in lists.values() for label in own], "label_kinds": empty}
    verses = (single(stored, "verses", dict) or {}).items()
    return fields | {
        "phrase_ends": stored.get("ends"),
        "phrases_from": "user",
        "verse": None,
        "verses": [{"verse": int(verse) if verse.isdecimal() else verse, "phrase_ends": ends} for verse, ends in verses]
        or None,
        "progress": {name: stored[name] for name in _PROGRESS if name in stored},
    }


class Keeper:
    def __init__(self, path: Path, library: Library) -> None:
        """Raises if the file holds anything but corrections, since it is going to be rewritten."""
        self.path, self._library, self._lock = path, library, RLock()
        self._bytes = b""
        self._changed: dict[str, float] = {}  # when each input last was, as it was traced
        self._kept = self._read()

    def _read(self) -> list[_Kept]:
        def refuse(error: BreathmarkError) -> None:
            raise error

        found = self.path.read_bytes() if self.path.exists() else b""
        kept = list(map(_Kept, Corrections([str(self.path)], refuse).records)) if found.strip() else []
        self._bytes = found
        return kept

    def trace(self, files: Sequence[Found]) -> None:
        """Find which of the records that belong nowhere yet are for these files."""
        with self._lock:
            self._changed |= {found.path: last_change(found.path) for found in files}
            loose = [index for index, kept in enumerate(self._kept) if not kept.correction]
            tracer = Corrections([], self._library.batch.report)
            tracer.records = [self._kept[index].record for index in loose]
            tracer.trace(files, self._library.options, self._library.batch.options.get("format"), lambda _: None)
            for number, (path, correction) in tracer.homes.items():
                self._kept[loose[number]] = _Kept(tracer.records[number], path, correction)

    @contextmanager
    def _current(self) -> Iterator[list[_Kept]]:
        """Another program may have written the file, or edited a score. A dropped score may have been replaced."""
        with self._lock:
            if (self.path.read_bytes() if self.path.exists() else b"") != self._bytes:
                self._kept = self._read()
                self.trace(self._library.files)
            paths = {kept.path for kept in self._kept if kept.path}
            if stale := {path for path in paths if last_change(path) != self._changed.get(path)}:
                self._kept = [_Kept(kept.record) if kept.path in stale else kept for kept in self._kept]
                names = set(map(os.path.basename, stale))
                self.trace([found for found in self._library.files if os.path.basename(found.path) in names])
            yield self._kept

    def stored(self) -> dict[str, Stored]:
        """By their keys, as the page knows them."""
        stored: dict[str, Stored] = {}
        with self._current() as records:
            for kept in records:
                if (
                    kept.key
                    and kept.correction
                    and (own := _stored(kept.record, kept.correction, stored.get(kept.key)))
                ):
                    stored[kept.key] = own
        return stored

    def corrections_of(self, found: Found) -> list[Correction]:
        with self._current() as records:
            return [kept.correction for kept in records if kept.correction and kept.path == found.path]

    def phrases(self) -> Mapping[str, Corrected]:
        """By piece."""
        pieces: dict[str, dict[str | None, UsersPhrases]] = {}
        with self._current() as records:
            for kept in records:
                if kept.piece and kept.correction and kept.correction.phrases:
                    pieces.setdefault(kept.piece, {})[kept.correction.slot[1]] = kept.correction.phrases
        return pieces

    def labels(self, piece: str) -> UsersLabels:
        with self._current() as records:
            lists = (kept.correction.labels or {} for kept in records if kept.correction and kept.key == piece)
            return {name: own for each in lists for name, own in each.items()}

    def _new(self, key: str, stored: Stored, melody: Melody) -> _Kept:
        piece, _, part = key.partition("-")
        found, first_line, index = self._library.addresses[piece]
        source = found.relative if self._library.is_dropped(found) else shown(os.path.abspath(found.path))
        record, *others = records_of(str(self.path), _fields(stored, melody, source))
        if others or (record.labels is None) == (key == piece):
            raise BreathmarkError("a melody's correction holds its phrases, and a piece's its labels")
        phrases = UsersPhrases(record.ends, record.verses) if record.ends else None
        return _Kept(record, found.path, Correction(first_line, (index, part or None), phrases, record.labels))

    def save(self, key: str, before: Stored | None, after: Stored | None, melody: Melody) -> Stored | None:
        """Put ``after`` in the place of ``before``. Returns it as it is now stored, and on the disk."""
        new = [self._new(key, after, melody)] if after else []
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock, FileLock(self.path.with_name(f".{self.path.name}.lock"), _PATIENCE):
                if self.stored().get(key) != before:
                    raise ConflictError
                kept = [each for each in self._kept if each.key != key] + new
                data = "".join(json_line(each.record.fields) for each in kept).encode()
                with whole_file(self.path) as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                self._kept, self._bytes = kept, data
                return self.stored().get(key)
        except OSError as error:
            raise BreathmarkError(f"cannot write: {error.strerror or error}", source=str(self.path)) from error
