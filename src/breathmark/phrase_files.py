"""Each phrase as a JSON Lines or MIDI file of its own, for people who build data sets."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from breathmark.batch.stream import Stream
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import json_line, to_record
from breathmark.formats.midi.clip import clip
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody
from breathmark.output import FilePath, Output, Shareable, sealed
from breathmark.phrases.segmentation import Segmentation

_NAME_BYTES = 120
_MIDI_HEADER = 32  # bytes, at most, before a clip's remark
Form = Literal["jsonl", "midi"]
_KINDS = {
    ".jsonl": sealed("a phrase", b',"seal":"%b"}\n'),
    ".mid": sealed("a phrase", b"Seal\0\0\0\x10%b"),  # a chunk, which other programs pass over
}


class _Phrases(NamedTuple):
    stem: str
    opening: bytes  # how each file begins, which tells whose phrase it holds
    files: list[bytes]  # a line lacks its closing brace, which the seal brings


def _stem(melody: Melody) -> str:
    """Letters, digits and a few signs, so that an id is never a path, a hidden file or an option."""
    part = f"_part{melody.part_number}" if melody.part_number not in (None, "1") else ""
    name = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", melody.id + part)).strip("_-")
    return name.encode()[:_NAME_BYTES].decode(errors="ignore") or "melody"


def _cut(shareable: Shareable, form: Form, result: Segmentation) -> _Phrases:
    melody = replace(result.melody, source=shareable(result.melody.source))
    whole = {"id": melody.id, "source": melody.source, "piece": melody.piece, "part_number": melody.part_number}
    files = []
    for heard in whole_phrases(melody):
        name = "-".join(str(part) for part in (melody.id, heard.number, heard.ending) if part is not None)
        phrase = replace(heard.cut_from(melody), id=name)
        where = {"phrase_of": whole, "phrase": heard.number, "first_note": heard.runs[0][0]}
        if form == "midi":
            files.append(clip(phrase, json_line(where).encode().rstrip()))
        else:
            files.append(json_line(where | to_record(phrase)).encode().removesuffix(b"}\n"))
    opening = json_line({"phrase_of": whole}).encode().removesuffix(b"}\n")
    return _Phrases(_stem(melody), opening, files)


class _Folder:
    """A melody's files replace those that an earlier run wrote for it, unless one was edited, and no others."""

    def __init__(self, path: FilePath, inputs: list[str], form: Form, force: bool) -> None:
        self.suffix = ".mid" if form == "midi" else ".jsonl"
        self.path, self.force = Path(os.path.expanduser(path)), force
        if self.path.exists() and not self.path.is_dir():
            raise BreathmarkError("--phrases-to needs a folder", source=str(path))
        self.inputs = {os.path.realpath(name) for name in inputs}
        if any(self.path.resolve().is_relative_to(name) for name in self.inputs):
            raise BreathmarkError("the phrases would be read as inputs; choose a folder outside them", source=str(path))
        self.uses: dict[bytes, int] = {}  # by a short digest of the stem, to stay small on a whole archive

    def _file(self, stem: str, number: int) -> Path:
        return self.path / f"{stem}-{number:02}{self.suffix}"

    def _is_earlier(self, file: Path, phrases: _Phrases) -> bool:
        if not file.is_file() or os.path.realpath(file) in self.inputs:
            return False
        with file.open("rb") as opened:
            return phrases.opening in opened.read(_MIDI_HEADER + len(phrases.opening))

    def _free_stem(self, phrases: _Phrases) -> str:
        key = hashlib.blake2b(phrases.stem.casefold().encode(), digest_size=8).digest()
        while True:
            use = self.uses[key] = self.uses.get(key, 0) + 1
            stem = phrases.stem if use == 1 else f"{phrases.stem}~{use}"
            files = (self._file(stem, number) for number in range(1, len(phrases.files) + 1))
            if all(not os.path.lexists(file) or self._is_earlier(file, phrases) for file in files):
                return stem

    def add(self, phrases: _Phrases) -> None:
        stem = self._free_stem(phrases)
        files = (self._file(stem, number) for number in count(1))
        outputs = [Output(next(files), _KINDS[self.suffix], force=self.force) for _ in phrases.files]
        earlier = takewhile(lambda file: self._is_earlier(file, phrases), files)
        spare = [Output(file, _KINDS[self.suffix], force=self.force) for file in earlier]
        for output, data in zip(outputs, phrases.files):
            output.write(data)
        for output in spare:
            output.path.unlink()


def with_phrase_files(results: Stream[Segmentation], path: FilePath, form: Form, force: bool) -> Stream[Segmentation]:
    """The same results, whose phrases are also written into a folder."""
    if form not in get_args(Form):
        raise BreathmarkError(f"phrases can be written as jsonl or midi, not {form!r}")
    folder = _Folder(path, results.batch.files, form, force)

    def writing(pairs: Iterable[tuple[Any, _Phrases]]) -> Iterator[Any]:
        for result, phrases in pairs:
            try:
                folder.add(phrases)
            except BreathmarkError as error:
                if isinstance(error.__cause__, OSError):
                    raise
                results.batch.report(error)
            yield result

    return results.through(partial(_cut, Shareable(results.batch.files), form), writing)
