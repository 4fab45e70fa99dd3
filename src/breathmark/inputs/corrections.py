"""A user's corrections, traced to the melodies that they belong to: by name first, and then by the music."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, product, takewhile
from typing import NamedTuple

import numpy as np

from breathmark.display import counted
from breathmark.errors import BreathmarkError, ReadError, printable
from breathmark.exchange.frame import Frame
from breathmark.formats import NAME_THEIR_PIECES, format_of
from breathmark.formats.source import LISTS_OF_RECORDS, ReadOptions, Source, stem_of
from breathmark.inputs.correction_records import Record, exchanged_records, records_in
from breathmark.inputs.discovery import Found, load_sources, on_disk, shown
from breathmark.inputs.reading import Correction, Piece, Slot, UsersPhrases, indexed_pieces, lines_of, slots_of
from breathmark.music.heads import heads_of
from breathmark.music.identity import is_another_song, likest, tunes_in
from breathmark.music.labels import UsersLabels
from breathmark.music.melody import Author, Melody
from breathmark.music.rebuilding import score_of
from breathmark.music.score import QUARTER

_GRACES = 0.05  # the share of a MIDI line's notes that may come or go with its quantising
_NAMED = 3  # corrections in a warning


class _Fit(NamedTuple):
    """How well a melody fits a record. The greatest wins."""

    same_file: bool
    same_notes: bool
    shared_steps: int  # of their paths
    agreements: int  # of the next two
    same_place: bool  # in the file
    same_name: bool


class _Candidate(NamedTuple):
    fit: _Fit
    path: str
    correction: Correction
    objection: str | None
    melody: Melody
    unfolded: Sequence[Record] = ()  # what a file of another tool says of this piece


def shared_steps(*paths: Sequence[str]) -> int:
    """How many names all these paths begin with."""
    return sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*paths)))


def _composed(name: str | None) -> str:
    """macOS stores ö as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", name or "")


def _steps(path: str | None) -> list[str]:
    """A path's names from the file upwards. The report may have been made on another system."""
    return [name for name in reversed(re.split(r"[\\/]", _composed(path))) if name not in ("", ".")]


def _nearness(record: Record, path: str) -> tuple[bool, int]:
    """Whether a file is a record's source, and how much of its path it shares, since the folder may have moved."""
    source = on_disk(record.source or "")
    shared = shared_steps(_steps(record.source), _steps(shown(os.path.abspath(path))))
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


def _fitted(record: Record, melody: Melody) -> tuple[tuple[int, ...] | None, str | None]:
    """The record's ends in this melody, or why it no longer has any. Neither, if the melody is other music.

    One for labels has only the last note.
    """
    if record.melody is None:
        if (last := max(chain(record.ends, *record.verses.values()), default=0)) >= len(melody):
            return None, f"it ends a phrase at index {last}, and the melody has {counted(len(melody), 'note')}"
        return (*record.ends, len(melody) - 1), None
    [then], [now] = tunes_in(record.melody), tunes_in(melody)
    if is_another_song(then, now):
        return None, None
    if not (difference := _difference(record.melody, melody)):
        return (*record.ends, len(melody) - 1), None
    ends = _ends_by_place(record.melody, melody)
    return ends, difference if not ends and likest(then, [now]) is not None else None


def _with_ends(record: Record, melody: Melody) -> Record:
    """A phrase or a breath that is given as a label ends at the nearest gap between notes, or else at none."""
    if not record.closings:
        return record
    onsets = np.array(melody.onset_ticks, float)
    opens, closes = np.append(-np.inf, onsets + melody.duration_ticks), np.append(onsets, np.inf)
    ends = defaultdict(set)
    for label in record.closings:
        time = float((label.end - melody.start) * melody.ticks_per_quarter)
        ends[label.verse].add(int(np.maximum(opens - time, time - closes).argmin()) - 1)
    shared = ends.pop(None, set()) - {-1}
    verses = {verse: tuple(sorted(own - {-1} | shared)) for verse, own in ends.items() if verse}
    return record._replace(ends=tuple(sorted(shared)), verses=verses)


def _author(record: Record) -> Author:
    """A melody's phrases have one, and a user who has had a hand in them answers for all."""
    authors = {label.by for label in record.closings} or {"user"}
    return "user" if "user" in authors else "model" if "model" in authors else "file"


def _placed(labels: UsersLabels, melody: Melody, piece: Piece) -> UsersLabels | str:
    """Each list within the piece, and each of letters under the number of its part; or else an objection."""
    end = melody.start + Fraction(melody.end_tick, melody.ticks_per_quarter)
    if (score := piece.written) and any(labels.values()):
        end = max(end, Fraction(max(score.timeline.end, int(heads_of(score.voices).end.max())), QUARTER))
    placed = {}
    for (kind, part), own in labels.items():
        # A recording may ring on after the last note.
        times = (label.end if kind != "form" and label.end > 2 * end else label.onset for label in own)
        if late := next((time for time in times if time > end), None):
            return f"a {kind} label lies at quarter {late}, and the piece ends at {end}"
        lines = [melody] if part in (None, melody.part_number) else lines_of(piece, ReadOptions(part=part))
        if isinstance(lines, ReadError):
            return lines.cause
        number = lines[0].part_number if kind == "letter" else None
        placed[kind, number] = [label._replace(end=min(label.end, end), part=number) for label in own]
    return placed


def _candidate(
    record: Record, melody: Melody, piece: Piece, path: str, source: Source, slot: Slot, lost: bool
) -> _Candidate | None:
    """``lost`` says that the record's part is gone, and that this is another."""
    record = _with_ends(record, melody)
    same_file, steps = _nearness(record, path)
    if source.in_blocks:  # each of its melodies has a part of its own, and may give another file as its origin
        steps = max(steps, shared_steps(_steps(record.source), _steps(melody.source)))
        if record.part not in (None, melody.part_number, melody.part) or (record.source and not steps):
            return None
    ends, difference = _fitted(record, melody)
    if not (ends or difference):
        return None
    objection = difference and f"the correction no longer matches the notes of {path}: {difference}"
    if lost:
        ends, objection = None, f"{path} no longer has this melody in part {record.part}"
    same_name = record.title == melody.title if record.title else _composed(record.id) == _composed(melody.id)
    tune = record.piece == melody.piece, same_name
    fit = _Fit(same_file, bool(ends) or not record.melody, steps, sum(tune), *tune)
    if isinstance(outside := _placed({("phrase", None): record.closings}, melody, piece), str):
        ends, objection = None, outside
    if record.labels is not None:
        labels = _placed(record.labels, melody, piece) if ends else {}
        objection, labels = (labels, {}) if isinstance(labels, str) else (objection, labels)
        return _Candidate(fit, path, Correction(source.first_line, (slot[0], None), None, labels), objection, melody)
    # The ends of other verses are not traced through a change of the notes.
    phrases = UsersPhrases(ends, record.verses if {*ends} >= {*record.ends} else {}, _author(record)) if ends else None
    return _Candidate(fit, path, Correction(source.first_line, slot, phrases), objection, melody)


def _key_sought(record: Record) -> tuple[str, str]:
    """A file of labels has only its name to go by, and some disks and programs change the case of that."""
    exact, in_any_case = _id_keys(record.id)
    return in_any_case if record.exchanged else exact


def _exact_key(name: str | None) -> tuple[str, str]:
    return "id", _composed(name)


def _id_keys(id: str | None) -> list[tuple[str, str]]:
    return [_exact_key(id), ("id in any case", _composed(id).casefold())]


def _keys(record: Record) -> list[object]:
    """By what a record is sought in a file. One with notes may have moved in its book, or have got another title."""
    if record.melody:
        return [record.piece, _exact_key(record.title or record.id), record.melody.pitch]
    return [_key_sought(record) if record.id else record.piece]


def _lines(index: int, piece: Piece, options: ReadOptions, part: str | None) -> tuple[dict[Slot, Melody], bool]:
    """That part of a piece; or, where it lacks the part, every line, with a flag that says so."""
    lines = lines_of(piece, replace(options, part=part))
    if lost := bool(part) and isinstance(lines, ReadError):
        lines = lines_of(piece, replace(options, part="all"))
    return slots_of(index, piece, lines) if isinstance(lines, list) else {}, lost


def _rounds(records: Sequence[Record], inputs: Iterable[Found], format: str | None) -> list[list[list[Found]]]:
    """For each record, the files in which to look first, and those in which to look if its notes are not there."""
    namesakes, collections, books = defaultdict(list), [], []
    for found in inputs:
        name, kind = _composed(shown(os.path.basename(found.path))), format_of(found.path) or format
        for key in ("name", name), *_id_keys(stem_of(name)):
            namesakes[key].append(found)
        collections += [found] * (kind in LISTS_OF_RECORDS)
        books += [found] * (kind in NAME_THEIR_PIECES)
    rounds = []
    for record in records:
        if not record.source:
            kind, id = _key_sought(record)
            stems = namesakes[kind, id] + namesakes[kind, id.rpartition("#")[0]]
            rounds.append([list(dict.fromkeys(stems + books)), []])
            continue
        near = {found: _nearness(record, found.path) for found in namesakes["name", "".join(_steps(record.source)[:1])]}
        nearest = max(near.values(), default=None)
        first = [found for found in near if near[found] == nearest]
        rounds.append([first, [found for found in [*near, *collections] if found not in first]])
    return rounds


def _warn_of_unused(
    records: Sequence[Record], candidates: Sequence[list[_Candidate]], warn: Callable[[str], None]
) -> None:
    found = {_composed(each.melody.id).casefold(): each.melody.id for each in chain(*candidates)}
    absent = []
    for record in (record for record, fitting in zip(records, candidates) if not fitting):
        if record.exchanged and (id := found.get(_composed(record.id).casefold())):
            warn(printable(f"{record.name}: not applied, since {id} has a file of labels with its exact name"))
        else:
            absent.append(record.name)
    if absent:
        names = printable(", ".join(absent[:_NAMED] + ["..."] * (len(absent) > _NAMED)))
        warn(f"{names}: not applied, since the music is not among the inputs: {counted(len(absent), 'correction')}")


class Corrections:
    """Of two records for one melody, the later holds, in one file or in several."""

    def __init__(
        self, paths: Sequence[str], report: Callable[[BreathmarkError], None], tempo: float | None = None
    ) -> None:
        self.paths, self.report, self.tempo = paths, report, tempo
        self.records: list[Record] = []
        self.melodies: list[Melody] = []  # as they were corrected, once they have been traced
        self.homes: dict[int, tuple[str, Correction]] = {}  # by a record's index, its file and its effect
        for item in (item for path in paths for item in records_in(path)):
            if isinstance(item, Record):
                self.records.append(item)
            else:
                report(item)
        self._exchanged_ids = {_composed(record.id) for record in self.records if record.exchanged}

    def own_sources(self) -> list[str]:
        """The files that the records name. A record whose file is not there is reported, and dropped."""

        def file_of(source: str | None) -> str | None:
            spellings = source or "", _composed(source), unicodedata.normalize("NFD", source or "")
            return next(filter(os.path.isfile, map(on_disk, spellings)), None)

        files = {record.source: file_of(record.source) for record in self.records}
        for record in (record for record in self.records if not files[record.source]):
            cause = f"{record.source} is not there" if record.source else "it has no source"
            self._refuse(record, f"the correction matches no file: {cause}; name the files or folders to annotate")
        self.records = [record for record in self.records if files[record.source]]
        return list(filter(None, files.values()))

    def _refuse(self, record: Record, cause: str) -> None:
        self.report(BreathmarkError(cause, record.name, record.home))

    def _yields_to_exact_name(self, record: Record, melody: Melody) -> bool:
        """Beside a file of labels that has a piece's very name, one in other letter case is for another piece."""
        id = _composed(melody.id)
        return record.exchanged and id != _composed(record.id) and id in self._exchanged_ids

    def _in_file(
        self, found: Found, records: Mapping[int, Record], options: ReadOptions, format: str | None
    ) -> Iterator[tuple[int, _Candidate]]:
        """The melodies of a file that these records may have been made from."""
        sought: defaultdict[object, set[int]] = defaultdict(set)
        for index, record in records.items():
            for key in _keys(record):
                sought[key].add(index)
        for source in load_sources(found._replace(tune=None), format):
            if isinstance(source, ReadError):
                continue  # the run itself reports it
            parts = [None] if source.in_blocks else {record.part for record in records.values()}
            pieces = [(number, piece) for number, piece in indexed_pieces(source, options) if isinstance(piece, Piece)]
            for (number, piece), part in product(pieces, parts):
                lines, lost = _lines(number, piece, options, part)
                for slot, melody in lines.items():
                    keys = None, melody.piece, melody.pitch, _exact_key(melody.title), *_id_keys(melody.id)
                    for index in {index for key in keys for index in sought.get(key, ())}:
                        record = records[index]
                        own = (record.part == part or source.in_blocks) and not self._yields_to_exact_name(
                            record, melody
                        )
                        if own and (candidate := _candidate(record, melody, piece, found.path, source, slot, lost)):
                            yield (
                                index,
                                self._unfolded(record, candidate, piece, options) if record.exchanged else candidate,
                            )

    def _unfolded(self, record: Record, candidate: _Candidate, piece: Piece, options: ReadOptions) -> _Candidate:
        @cache
        def line(part: str | None) -> Melody:
            lines = lines_of(piece, replace(options, part=part)) if part else [candidate.melody]
            if isinstance(lines, ReadError):
                raise ReadError(lines.cause)
            return lines[0]

        melody = candidate.melody
        identity = {"id": melody.id, "source": shown(candidate.path), "piece": melody.piece}
        try:
            frame = Frame(piece.written or score_of(piece.loose), line, self.tempo)
            return candidate._replace(unfolded=exchanged_records(record.home, identity, frame))
        except BreathmarkError as error:
            return candidate._replace(objection=": ".join(filter(None, (error.place, error.cause))))

    def _candidates(
        self, records: Sequence[Record], inputs: Sequence[Found], options: ReadOptions, format: str | None
    ) -> list[list[_Candidate]]:
        candidates: list[list[_Candidate]] = [[] for _ in records]
        for files in zip(*_rounds(records, inputs, format)):
            due: dict[Found, dict[int, Record]] = defaultdict(dict)
            for index, own in enumerate(files):
                for found in () if any(c.fit.same_file or c.fit.same_notes for c in candidates[index]) else own:
                    due[found][index] = records[index]
            for found, sought in due.items():
                for index, candidate in self._in_file(found, sought, options, format):
                    candidates[index].append(candidate)
        return candidates

    def _unfold(self, inputs: Sequence[Found], options: ReadOptions, format: str | None) -> None:
        """Put in the place of each file of another tool the records that it amounts to. One that fits nothing stays."""
        if not (files := [record for record in self.records if record.exchanged]):
            return
        candidates = iter(self._candidates(files, inputs, options, format))
        records: list[Record] = []
        for record in self.records:
            fitting = next(candidates) if record.exchanged else None
            records += (best.unfolded if (best := self._best(record, fitting)) else ()) if fitting else [record]
        # So a file that nobody has touched never overrules one that the user has.
        self.records = sorted(records, key=lambda record: not record.is_the_models)

    def trace(
        self, inputs: Iterable[Found], options: ReadOptions, format: str | None, warn: Callable[[str], None]
    ) -> dict[str, list[Correction]]:
        """Each file's corrections. One whose piece has been edited is reported, and has no ``phrases``."""
        options, files = replace(options, labels="phrases"), list(inputs)
        self._unfold(files, options, format)
        candidates = self._candidates(self.records, files, options, format)
        traced, melodies = defaultdict(list), dict[object, Melody]()
        for index, (record, fitting) in enumerate(zip(self.records, candidates)):
            if best := self._best(record, fitting) if fitting else None:
                traced[best.path].append(best.correction)
                self.homes[index] = best.path, best.correction
            if best and best.correction.phrases:
                melodies[best.path, best.correction[:2]] = best.correction.phrases.on(best.melody)
            elif record.melody and record.ends and not fitting:
                melodies[record.source, record.id, record.part] = record.melody
        self.melodies = list(melodies.values())
        _warn_of_unused(self.records, candidates, warn)
        return traced

    def _best(self, record: Record, candidates: list[_Candidate]) -> _Candidate | None:
        best = max(candidates, key=lambda candidate: candidate.fit)
        for twin in (other for other in candidates if other.fit == best.fit and best.fit.same_notes):
            if not os.path.samefile(twin.path, best.path):
                self._refuse(record, f"the correction fits both {best.path} and {twin.path}; name only one")
                return None
            if twin.correction[:2] != best.correction[:2] and not record.melody:
                self._refuse(record, f"the correction fits several melodies of {best.path}; give its id and part")
                return None
        if best.objection:
            self._refuse(record, best.objection)
        return best
