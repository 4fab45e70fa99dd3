"""Phrases that a user corrected in the report, traced back to the melodies that they belong to."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product, takewhile
from typing import NamedTuple

from breathmark.batch.discovery import Found, load_sources
from breathmark.batch.reading import Correction, Slot, read_slots, read_source
from breathmark.display import counted
from breathmark.errors import BreathmarkError, ReadError
from breathmark.formats import format_of
from breathmark.formats.source import LISTS_OF_RECORDS, ReadOptions
from breathmark.music.melody import Melody

Report = Callable[[BreathmarkError], None]
_GRACES = 0.05  # the share of a MIDI line's notes that may come or go with its quantising


class _Candidate(NamedTuple):
    path: str
    correction: Correction
    same_tune: tuple[bool, bool]  # by its place in the file, and by its name
    difference: str | None


def shared_steps(*paths: Sequence[str]) -> int:
    """How many names all these paths begin with."""
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths)))


def _composed(name: str) -> str:
    """macOS stores ö as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", name)


def _steps(path: str) -> list[str]:
    """A path's names from the file upwards. The report may have been made on another system."""
    return [name for name in reversed(re.split(r"[\\/]", _composed(path))) if name not in ("", ".")]


def _nearness(record: Melody, path: str) -> tuple[bool, int]:
    """Whether a file is a record's source; else how much of its path it shares, since the folder may have moved."""
    source = record.source or ""
    shared = shared_steps(_steps(source), _steps(os.path.abspath(path)))
    return os.path.exists(source) and os.path.exists(path) and os.path.samefile(source, path), shared


def _difference(record: Melody, melody: Melody) -> str | None:
    if len(record) != len(melody):
        return f"it has {len(record)} notes, and the file now has {len(melody)}"
    for name in ("pitch", "duration", "onset"):
        for number, (then, now) in enumerate(zip(getattr(record, name), getattr(melody, name)), 1):
            if then != now:
                return f"note {number} has {name} {then}, and in the file now {now}"
    return None


def _ends_by_place(record: Melody, melody: Melody) -> tuple[int, ...] | None:
    """A MIDI file's notes are known by their ticks, whatever values they were given, and with or without graces."""
    if not (record.seconds and melody.seconds and record.place and melody.place):
        return None
    then, now = (set(zip(each.pitch, each.place or ())) for each in (record, melody))
    if len(then ^ now) > _GRACES * len(then) or len({place for _, place in then ^ now}) < len(then ^ now):
        return None
    ticks = [place[1] for place in melody.place]
    starts = (bisect_left(ticks, record.place[end + 1][1]) for end in (record.phrase_ends or ())[:-1])
    return tuple(sorted({*(start - 1 for start in starts if start), len(melody) - 1}))


def _candidate(record: Melody, melody: Melody, path: str, first_line: int, slot: Slot) -> _Candidate:
    same_name = record.title == melody.title if record.title else _composed(record.id) == _composed(melody.id)
    difference = _difference(record, melody)
    ends = _ends_by_place(record, melody) if difference else record.phrase_ends
    correction, difference = Correction(first_line, slot, ends), None if ends else difference
    return _Candidate(path, correction, (record.piece == melody.piece, same_name), difference)


class Corrections:
    """Of two records for one melody, the later holds, in one file or in several."""

    def __init__(self, paths: Sequence[str], report: Report) -> None:
        self.paths, self.report = paths, report
        self.records: list[Melody] = []
        self._homes: list[str] = []  # the file of each record
        for path in paths:
            for record in self._read(path):
                self.records.append(record)
                self._homes.append(path)

    def _read(self, path: str) -> Iterator[Melody]:
        for source in load_sources(Found(path, "", named=True), "jsonl"):
            if isinstance(source, ReadError):
                raise source
            for item in read_source(source, ReadOptions()):
                if isinstance(item, ReadError):
                    self.report(ReadError(*item.args))
                elif item.phrase_ends is None or item.phrases_from == "model":
                    self.report(BreathmarkError("the record holds no phrases from the user", item.id, path))
                elif item.source == source.name:
                    self.report(BreathmarkError("the record does not name its source", item.id, path))
                else:
                    yield item

    def _refuse(self, index: int, cause: str) -> None:
        self.report(BreathmarkError(cause, self.records[index].id, self._homes[index]))

    def own_sources(self) -> list[str]:
        """The files that the records name, where they still are."""
        sources = dict.fromkeys(record.source or "" for record in self.records)
        spellings = ((source, _composed(source), unicodedata.normalize("NFD", source)) for source in sources)
        return [found for each in spellings if (found := next(filter(os.path.isfile, each), None))]

    def _in_file(
        self, found: Found, indices: list[int], options: ReadOptions, format: str | None
    ) -> Iterator[tuple[int, _Candidate]]:
        """The melodies of a file that these records may have been made from."""
        # By part, by origin, and by place or name. A record of JSON Lines may give another file as its origin.
        sought: defaultdict[tuple[str | None, str | None, object], set[int]] = defaultdict(set)
        for index in indices:
            record = self.records[index]
            origins = [record.source, None] if _nearness(record, found.path)[1] else [record.source]
            for origin, key in product(origins, (record.piece, _composed(record.title or record.id))):
                sought[record.part_number, origin, key].add(index)
        parts = {part for part, _, _ in sought}
        for source in load_sources(found, format):
            if isinstance(source, ReadError):
                continue  # the run itself reports it
            for part in [None] if source.in_blocks else parts:
                reading = replace(options, part=part or options.part, labels="phrases")
                for slot, melody in read_slots(source, reading)[0].items():
                    number = melody.part_number if source.in_blocks else part
                    origin = None if melody.source == source.name else melody.source
                    keys = melody.piece, _composed(melody.title or ""), _composed(melody.id)
                    for index in {index for key in keys for index in sought.get((number, origin, key), ())}:
                        yield index, _candidate(self.records[index], melody, found.path, source.first_line, slot)

    def _files(self, inputs: Iterable[Found], format: str | None) -> dict[Found, list[int]]:
        """Which records to look for in which file."""
        by_name = defaultdict(list)
        for index, record in enumerate(self.records):
            by_name["".join(_steps(record.source or "")[:1])].append(index)
        namesakes = defaultdict(list)
        collections = []
        for found in inputs:
            for index in by_name.get(_composed(os.path.basename(found.path)), ()):
                namesakes[index].append((_nearness(self.records[index], found.path), found))
            if (format_of(found.path) or format) in LISTS_OF_RECORDS:
                collections.append(found)
        files = defaultdict(list)
        for index in range(len(self.records)):
            nearest = max((nearness for nearness, _ in namesakes[index]), default=None)
            for found in [found for nearness, found in namesakes[index] if nearness == nearest] or collections:
                files[found].append(index)
        return files

    def trace(
        self,
        inputs: Iterable[Found],
        options: ReadOptions,
        format: str | None,
        warn: Callable[[str], None] | None = None,
    ) -> dict[str, list[Correction]]:
        """Each file's corrections. One that no longer fits is reported, and has no ``ends``.

        Those for other files are reported too; or, given ``warn``, only counted.
        """
        candidates = defaultdict(list)
        named: dict[int, str] = {}
        for found, indices in self._files(inputs, format).items():
            named |= {index: found.path for index in indices if _nearness(self.records[index], found.path)[1]}
            for index, candidate in self._in_file(found._replace(tune=None), indices, options, format):
                candidates[index].append(candidate)
        traced, elsewhere = defaultdict(list), 0
        for index, record in enumerate(self.records):
            ranked = sorted(candidates[index], key=lambda c: (not c.difference, sum(c.same_tune), c.same_tune))
            if not ranked and warn and index not in named:
                elsewhere += 1
                continue
            if not ranked:
                part = f" in part {record.part_number}" if record.part_number else ""
                missing = f"{named[index]} no longer has this melody{part}" if index in named else None
                self._refuse(
                    index, missing or f"the correction matches no file: {record.source} is not among the inputs"
                )
                continue
            best = ranked[-1]
            if twin := next(
                (c for c in ranked if c[2:] == best[2:] and c.path != best.path and not c.difference), None
            ):
                self._refuse(index, f"the correction fits both {twin.path} and {best.path}; name only one")
                continue
            if best.difference:
                self._refuse(index, f"the correction no longer matches the notes of {best.path}: {best.difference}")
            traced[best.path].append(best.correction)
        if elsewhere and warn:
            warn(f"not used, since their files are not among the inputs: {counted(elsewhere, 'correction')}")
        return traced
