"""Each phrase as a JSON Lines or MIDI file of its own, for people who build data sets."""

import hashlib
import json
import os
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from breathmark.batch.stream import Stream
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import json_line, to_record
from breathmark.formats.midi.clip import clip
from breathmark.formats.midi.excerpt import Excerpts
from breathmark.formats.midi.markers import CLIP_REMARK
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.discovery import file_identity, on_disk, shown
from breathmark.inputs.reading import read_source
from breathmark.music.heard import whole_phrases
from breathmark.music.identity import MOSTLY, Tune, likest, tune_of
from breathmark.music.melody import Melody
from breathmark.output import FilePath, Output, Shareable, sealed
from breathmark.phrases.segmentation import Segmentation

_NAME_BYTES = 120
_OPENING_BYTES = 16 * 1024
_ALL_BUT = 0.9  # of its notes, for a tune under another number to be the same, and not another setting
_FILE = re.compile(r"(.+)-[0-9]{2,}\.\w+")
_WITHIN_BOOK = re.compile(r"(_[0-9]+)*(_part\w+)?(~[0-9]+)?$")
Form = Literal["jsonl", "midi"]
_SUFFIXES = {"jsonl": ".jsonl", "midi": ".mid"}
_KINDS = {
    "jsonl": sealed("a phrase", b',"seal":"%b"}\n'),
    "midi": sealed("a phrase", b"Seal\0\0\0\x10%b"),  # a chunk, which other programs pass over
}


class _Whole(NamedTuple):
    """The melody that a phrase is from, as `phrase_of` gives it."""

    id: str
    source: str | None
    piece: int
    part_number: str | None
    digest: str | None = None  # of its notes and words
    title: str | None = None

    @property
    def name(self) -> tuple[str, str | None]:
        return unicodedata.normalize("NFC", self.id), self.part_number

    @property
    def keys(self) -> tuple[object, object, object]:
        """By which its files are found again: its music anywhere in its book, its name, and its book."""
        book = self.name[0].partition("#")[0]
        return (book, self.part_number, self.digest), self.name, ("in", book, self.part_number, None)


class _Phrases(NamedTuple):
    whole: _Whole
    origin: object  # the same however the path of its file is spelled; None without one
    files: list[bytes]  # a line lacks its closing brace, which the seal brings


def _stem(whole: _Whole) -> str:
    """Letters, digits and a few signs, so that an id is never a path, a hidden file or an option."""
    part = f"_part{whole.part_number}" if whole.part_number not in (None, "1") else ""
    name = re.sub(r"[^\w-]+", "_", whole.name[0] + part).strip("_-")
    return name.encode()[:_NAME_BYTES].decode(errors="ignore") or "melody"


def _folded(stem: str) -> str:
    """Some disks ignore case, or take an accent apart."""
    return unicodedata.normalize("NFC", stem).casefold()


def _cut(shareable: Shareable, form: Form, sections: bool, result: Segmentation) -> _Phrases:
    source = result.melody.source
    ends = result.section_ends if sections else result.phrase_ends
    melody = replace(result.melody, source=shareable(source), phrase_ends=ends)
    if form == "midi" and result.tempo and not melody.seconds:
        melody = replace(melody, tempo=result.tempo)
    excerpts, result.score = result.score and Excerpts(result.score, melody), None
    notes = repr((melody.pitch, melody.duration_ticks, melody.syllables)).encode()
    digest = hashlib.sha256(notes).hexdigest()[:16]
    whole = _Whole(melody.id, melody.source, melody.piece, melody.part_number, digest, melody.title)
    files = []
    for heard in whole_phrases(melody):
        name = "-".join(str(part) for part in (melody.id, heard.number, heard.ending) if part is not None)
        phrase = replace(heard.cut_from(melody), id=name)
        where = {"phrase_of": whole._asdict(), "phrase": heard.number, "first_note": heard.runs[0][0]}
        if form == "midi":
            remark = json_line(where).encode().rstrip()
            files.append(excerpts.of(heard.runs, remark) if excerpts else clip(phrase, remark))
        else:
            files.append(json_line(where | to_record(phrase)).encode().removesuffix(b"}\n"))
    origin = source and (os.path.realpath(on_disk(source)), whole._replace(source=None), melody.phrase_ends)
    return _Phrases(whole, origin, files)


def _whole_in(file: Path) -> _Whole | None:
    """Whose phrase a file holds, if it begins as ours do."""
    with suppress(OSError, ValueError, TypeError), file.open("rb") as opened:
        text = opened.read(_OPENING_BYTES).partition(CLIP_REMARK)[2].decode(errors="replace")
        whole = _Whole(**json.JSONDecoder().raw_decode(text)[0])
        return whole if isinstance(whole.id, str) else None
    return None


def _tune_in(files: Iterable[bytes], form: Form, whole: _Whole) -> Tune:
    phrases = (item for data in files for item in read_source(Source("", form, data), ReadOptions(part="1")))
    return tune_of([phrase for phrase in phrases if isinstance(phrase, Melody)], whole.title)


@dataclass(eq=False)
class _Earlier:
    """The files that an earlier run wrote for one melody."""

    stem: str
    whole: _Whole
    files: list[Path]
    form: Form

    @cached_property
    def tune(self) -> Tune:
        return _tune_in(map(Path.read_bytes, self.files), self.form, self.whole)


class _Folder:
    """A melody's files replace those that an earlier run wrote for the same music, unless one was edited."""

    def __init__(self, path: FilePath, inputs: list[str], form: Form, force: bool) -> None:
        self.path, self.form, self.force = Path(os.path.expanduser(path)), form, force
        if self.path.exists() and not self.path.is_dir():
            raise BreathmarkError("--phrases-to needs a folder", source=str(path))
        self.inputs = {os.path.realpath(name) for name in inputs}
        if any(self.path.resolve().is_relative_to(name) for name in self.inputs):
            raise BreathmarkError("the phrases would be read as inputs; choose a folder outside them", source=str(path))
        self._unopened: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)  # file names by book, then by stem
        self._used: set[str] = set()
        for name in os.listdir(self.path) if self.path.is_dir() else ():
            if name.endswith(_SUFFIXES[form]) and (match := _FILE.fullmatch(name)):
                stem = _folded(shown(match[1]))
                self._unopened[_WITHIN_BOOK.sub("", stem)].setdefault(stem, []).append(name)
                self._used.add(stem)
        self._earlier: defaultdict[object, dict[str, _Earlier]] = defaultdict(dict)  # by each key, then by stem
        self._uses: dict[str, int] = {}  # up to which number a stem is taken
        self._done: dict[object, list[Path]] = {}

    def _open_book(self, stem: str) -> None:
        book = self._unopened.pop(_WITHIN_BOOK.sub("", _folded(stem)), {})
        for own, names in sorted(book.items(), key=lambda item: (len(item[0]), item[0])):
            files = (self.path / name for name in sorted(names, key=lambda name: (len(name), name)))
            wholes = {f: _whole_in(f) for f in files if f.is_file() and os.path.realpath(f) not in self.inputs}
            if whole := next(filter(None, wholes.values()), None):
                earlier = _Earlier(own, whole, [file for file in wholes if wholes[file]], self.form)
                for key in whole.keys:
                    self._earlier[key][own] = earlier

    def _earlier_files(self, phrases: _Phrases) -> _Earlier | None:
        same, namesakes, book = (self._earlier.get(key, {}).values() for key in phrases.whole.keys)
        if same or not book:
            return next(
                (earlier for earlier in same if earlier.whole.name == phrases.whole.name), next(iter(same), None)
            )
        tune = _tune_in((data + b"}" * (self.form == "jsonl") for data in phrases.files), self.form, phrases.whole)
        for others, share in (list(namesakes), MOSTLY), (list(book), _ALL_BUT):
            if (found := likest(tune, [earlier.tune for earlier in others], share)) is not None:
                return others[found]
        return None

    def _files(self, stem: str, phrases: _Phrases, earlier: _Earlier | None) -> tuple[str, list[Path]]:
        """The plain names if they are free; else the melody's own, or the next that are."""
        base, _, number = earlier.stem.partition("~") if earlier else ("", "", "")
        own = [int(number)] if base == _folded(stem) and number.isdecimal() else []
        for use in chain([1], own, count(self._uses.get(_folded(stem), 2))):
            name = f"{stem}~{use}" if use > 1 else stem
            if _folded(name) not in self._used or (earlier and earlier.stem == _folded(name)):
                numbers = range(1, len(phrases.files) + 1)
                files = [self.path / on_disk(f"{name}-{number:02}{_SUFFIXES[self.form]}") for number in numbers]
                mine = {*map(file_identity, earlier.files if earlier else ())} - {None}
                if all(file_identity(file) in mine for file in filter(os.path.lexists, files)):
                    break
        if use not in (1, *own):
            self._uses[_folded(stem)] = use + 1
        return _folded(name), files

    def add(self, phrases: _Phrases, prefix: str) -> list[Path]:
        if phrases.origin and phrases.origin in self._done:
            return self._done[phrases.origin]
        self._done[phrases.origin] = []
        self._open_book(stem := prefix + _stem(phrases.whole))
        if earlier := self._earlier_files(phrases):
            for key in earlier.whole.keys:
                del self._earlier[key][earlier.stem]
        stem, files = self._files(stem, phrases, earlier)
        old = earlier.files if earlier else []
        outputs = {file: Output(file, _KINDS[self.form], force=self.force) for file in [*files, *old]}
        for file, data in zip(files, phrases.files):
            outputs[file].write(data)
        for file in {*old} - {*files}:
            if not any(map(file.samefile, files)):
                file.unlink()
        self._used -= {earlier and earlier.stem}
        self._used.add(stem)
        self._done[phrases.origin] = files
        return files


def with_phrase_files(
    results: Stream[Segmentation], path: FilePath, form: Form, force: bool, sections: bool
) -> Stream[Segmentation]:
    """The same results, whose phrases or ``sections`` are also written into a folder."""
    if form not in get_args(Form):
        raise BreathmarkError(f"phrases can be written as jsonl or midi, not {form!r}")
    folder = _Folder(path, results.batch.files, form, force)

    def writing(pairs: Iterable[tuple[Any, _Phrases]]) -> Iterator[Any]:
        for result, phrases in pairs:
            try:
                files = folder.add(phrases, "sections_" * sections)
                own = result[0] if isinstance(result, tuple) else result  # beside what a later step needs of it
                if files and isinstance(own, Segmentation):
                    ends = (own.section_ends if sections else None) or own.phrase_ends
                    own.clips = [shown(str(files[bisect_left(ends, end)])) for end in own.phrase_ends]
            except BreathmarkError as error:
                if isinstance(error.__cause__, OSError):
                    raise
                results.batch.report(error)
            yield result

    return results.through(partial(_cut, Shareable(results.batch.files), form, sections), writing)
