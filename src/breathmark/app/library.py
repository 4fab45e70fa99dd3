"""The pieces that the user has named or dropped in. Nothing else is ever read."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import mkdtemp
from typing import Any, NamedTuple

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError, printable
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import Found, load_sources
from breathmark.inputs.reading import Piece, Unit, UsersPhrases, indexed_pieces, lines_of
from breathmark.output import Shareable
from breathmark.reporting.entries import Entry, Shown, listed, shown_of
from breathmark.reporting.families import family_fields
from breathmark.reporting.sheet import MOST_NOTES, SheetMaker

Corrected = Mapping[str | None, UsersPhrases]  # the user's phrases for one piece, by part
_LONGEST_NAME = 200  # bytes


class Address(NamedTuple):
    """Where a piece is."""

    found: Found
    first_line: int  # of its block, in JSON Lines
    piece: int


def last_change(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def piece_id(path: str, first_line: int, piece: int) -> str:
    return hashlib.sha256(repr((path, first_line, piece)).encode()).hexdigest()[:16]


def melody_key(id: str, part: str | None) -> str:
    """What a melody's correction is kept under. That of a piece's labels is under its id."""
    return f"{id}-{part or ''}"


@dataclass(frozen=True, kw_only=True)
class _Listed(Source):
    found: Found
    corrected: Mapping[str, Corrected]  # by piece


def with_corrected_parts(analysis: Analysis, corrected: Corrected) -> Analysis:
    """Where no part is asked for, those that the user has corrected are shown. They still have the model's phrases."""
    if not corrected or analysis.options.part or not analysis.piece.written:
        return analysis
    lines = lines_of(analysis.piece._replace(corrected=corrected), analysis.options)
    numbers = [line.part_number or "" for line in lines] if isinstance(lines, list) else []
    if not numbers or numbers == [line.part_number for line in analysis.lines]:
        return analysis
    return analysis.with_options(replace(analysis.options, part=",".join(numbers)))


def keyed(entries: Sequence[Entry], shown: Shown, id: str) -> Sequence[Entry]:
    for entry, sheet in zip(entries, shown.sheets):
        part = sheet.melody.part_number if shown.setting.analysis.piece.written else None
        entry.row |= {"key": melody_key(id, part), "pieceKey": id, "piece": id}
    return entries


def _listing(make: SheetMaker, shareable: Shareable, units: list[Unit], options: ReadOptions) -> list[Any]:
    """Each piece's id, address and entries, or its fault."""
    results: list[Any] = [unit for unit in units if isinstance(unit, BreathmarkError)]
    analyses, places = [], {}
    for source in (unit for unit in units if isinstance(unit, _Listed)):
        for index, piece in indexed_pieces(source, options):
            if isinstance(piece, Piece):
                own = piece_id(source.found.path, source.first_line, index)
                analyses.append(with_corrected_parts(Analysis(piece, options), source.corrected.get(own, {})))
                places[id(piece)] = own, Address(source.found, source.first_line, index)
            else:
                results.append(piece)
    faults, shown = shown_of(make, analyses)
    placed = ((*places[id(each.setting.analysis.piece)], each) for each in shown)
    return [*results, *faults, *((own, at, keyed(listed(each, shareable), each, own)) for own, at, each in placed)]


class Library:
    def __init__(self, batch: Batch, make: SheetMaker, drops: Path, corrections: Path) -> None:
        """Dropped files are put into the folder ``drops``, which lasts as long as the app runs."""
        self.batch, self.drops, self.shareable = batch, drops, Shareable(batch.files)
        self.options = replace(batch.reading, most_notes=MOST_NOTES)
        self._list = partial(_listing, make, self.shareable)
        # Corrections that lie in an input folder are no music.
        found = (each for path in batch.paths for each in batch.find(path))
        own = os.path.realpath(corrections)
        self._named = [each for each in found if not isinstance(each, Found) or os.path.realpath(each.path) != own]
        self.files = [each for each in self._named if isinstance(each, Found)]
        self.addresses: dict[str, Address] = {}
        self.entries: list[Entry] = []
        self.reading = bool(batch.paths)
        self._families: list[dict[str, Any]] = []

    def is_dropped(self, found: Found) -> bool:
        return Path(found.path).is_relative_to(self.drops)

    def sources(self, found: Found) -> Iterator[Source | BreathmarkError]:
        """A dropped file goes by its name alone."""
        for source in load_sources(found, None if self.is_dropped(found) else self.batch.options.get("format")):
            if not self.is_dropped(found):
                yield source
            elif isinstance(source, Source):
                yield replace(source, name=found.relative)
            else:
                yield BreathmarkError(source.cause, source.place, found.relative)

    def _units(self, files: Iterable[Found | BreathmarkError], corrected: Mapping[str, Corrected]) -> Iterator[Unit]:
        for found in files:
            for source in self.sources(found) if isinstance(found, Found) else [found]:
                good = isinstance(source, Source)
                yield _Listed(**vars(source), found=found, corrected=corrected) if good else source  # type: ignore[arg-type]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.batch.problems)))

    def _shelve(self, id: str, address: Address, entries: Sequence[Entry]) -> None:
        if id not in self.addresses:
            self.addresses[id] = address
            self.entries += entries

    def read(self, corrected: Mapping[str, Corrected]) -> None:
        """List the named inputs. The page shows each piece as soon as it is done."""
        try:
            for result in self.batch.map_units(self._list, self._units(self._named, corrected), MOST_NOTES):
                self._shelve(*result)
            self.batch.finish(found=not self.batch.paths)
        except BreathmarkError as error:
            self.batch.report(error)
        finally:
            self.reading = False

    def receive(self, name: str, data: bytes) -> Found:
        """Keep a dropped file, unless it is one that is known."""
        name = printable(PureWindowsPath(name).name).strip()
        if name in ("", ".", "..") or len(name.encode(errors="replace")) > _LONGEST_NAME:
            raise BreathmarkError("the file needs a name, of at most 200 letters")
        for found in self.files:
            if (
                os.path.basename(found.path) == name
                and os.path.isfile(found.path)
                and Path(found.path).read_bytes() == data
            ):
                return found
        path = Path(mkdtemp(dir=self.drops), name)
        path.write_bytes(data)
        self.files.append(found := Found(str(path), name, named=True))
        return found

    def _retire_namesakes(self, found: Found, titles: set[str]) -> None:
        """A dropped file takes the place of an earlier one that has its name and its title."""
        for earlier in [own for own in self.files if own != found and own.relative == found.relative]:
            ids = {id for id, address in self.addresses.items() if address.found == earlier}
            if self.is_dropped(earlier) and any(
                e.row["piece"] in ids and e.row["title"] in titles for e in self.entries
            ):
                self.entries[:] = [entry for entry in self.entries if entry.row["piece"] not in ids]
                self.files.remove(earlier)
                self._families = []
                os.remove(earlier.path)

    def add(self, found: Found) -> list[str]:
        """The ids of a file's pieces, once they are listed."""
        results = self._list(list(self._units([found], {})), self.options)
        good = [result for result in results if not isinstance(result, BreathmarkError)]
        self._retire_namesakes(found, {entry.row["title"] for *_, entries in good for entry in entries})
        for result in results:
            self.batch.report(result) if isinstance(result, BreathmarkError) else self._shelve(*result)
        return [id for id, *_ in good]

    def rows(self) -> list[dict[str, Any]]:
        """The families are sought once all is read."""
        entries = list(self.entries)
        if not self.reading and len(self._families) != len(entries):
            self._families = family_fields([entry.tune for entry in entries]) if entries else []
        return [entry.row | family for entry, family in zip(entries, self._families + [{}] * len(entries))]
