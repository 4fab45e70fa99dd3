"""Each phrase as a JSON Lines file of its own, for people who build data sets."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from breathmark.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.formats.jsonl import json_line, to_record
from breathmark.music.melody import Melody
from breathmark.output import whole_file
from breathmark.phrases.segmentation import Segmentation
from breathmark.phrases.segmenter import Segmenter

_NAME_BYTES = 120


class _Phrases(NamedTuple):
    stem: str
    opening: bytes  # how each of the lines begins, which tells whose phrase a file holds
    lines: list[bytes]


def _stem(melody: Melody) -> str:
    """Letters, digits and a few signs, so that an id is never a path, a hidden file or an option."""
    part = f"_part{melody.part_number}" if melody.part_number not in (None, "1") else ""
    name = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", melody.id + part)).strip("_-")
    return name.encode()[:_NAME_BYTES].decode(errors="ignore") or "melody"


def _cut(then: Callable[[Segmentation], Any] | None, result: Segmentation) -> tuple[Any, _Phrases]:
    melody = result.melody
    whole = {"id": melody.id, "source": melody.source, "piece": melody.piece, "part_number": melody.part_number}
    lines = []
    for number, (first, last) in enumerate(melody.spans, 1):
        # Without the list of all boundaries, a cut costs the phrase's length and not the melody's.
        phrase = replace(melody, phrase_ends=(last,), id=f"{melody.id}-{number}").excerpt(first, last)
        where = {"phrase_of": whole, "phrase": number, "first_note": first}
        lines.append(json_line(where | to_record(phrase)).encode())
    opening = json_line({"phrase_of": whole}).encode().removesuffix(b"}\n")
    return then(result) if then else result, _Phrases(_stem(melody), opening, lines)


class _Folder:
    """A melody's files replace those that an earlier run wrote for it, and no others."""

    def __init__(self, path: str | os.PathLike[str], inputs: list[str]) -> None:
        self.path = Path(path)
        if self.path.exists() and not self.path.is_dir():
            raise BreathmarkError("--phrases-to needs a folder", source=str(path))
        self.inputs = {os.path.realpath(name) for name in inputs}
        if any(self.path.resolve().is_relative_to(name) for name in self.inputs):
            raise BreathmarkError("the phrases would be read as inputs; choose a folder outside them", source=str(path))
        self.uses: dict[bytes, int] = {}  # by a short digest of the stem, to stay small on a whole archive

    def _file(self, stem: str, number: int) -> Path:
        return self.path / f"{stem}-{number:02}.jsonl"

    def _is_earlier(self, file: Path, phrases: _Phrases) -> bool:
        if not file.is_file() or os.path.realpath(file) in self.inputs:
            return False
        with file.open("rb") as opened:
            return opened.read(len(phrases.opening)) == phrases.opening

    def _free_stem(self, phrases: _Phrases) -> str:
        key = hashlib.blake2b(phrases.stem.casefold().encode(), digest_size=8).digest()
        while True:
            use = self.uses[key] = self.uses.get(key, 0) + 1
            stem = phrases.stem if use == 1 else f"{phrases.stem}~{use}"
            files = (self._file(stem, number) for number in range(1, len(phrases.lines) + 1))
            if all(not os.path.lexists(file) or self._is_earlier(file, phrases) for file in files):
                return stem

    def add(self, phrases: _Phrases) -> None:
        stem = self._free_stem(phrases)
        for number, line in enumerate(phrases.lines, 1):
            with whole_file(self._file(stem, number)) as file:
                file.write(line)
        for number in count(len(phrases.lines) + 1):
            if not self._is_earlier(self._file(stem, number), phrases):
                break
            self._file(stem, number).unlink()


def with_phrase_files(
    batch: Batch,
    segmenter: Segmenter,
    then: Callable[[Segmentation], Any] | None,
    folder: str | os.PathLike[str] | None,
) -> Iterator[Any]:
    """Like ``batch.map(segmenter, then)``, but also writes the phrases into ``folder``, if there is one."""
    if folder is None:
        return batch.map(segmenter, then)
    files = _Folder(folder, batch.paths)

    def results() -> Iterator[Any]:
        for result, phrases in batch.map(segmenter, partial(_cut, then)):
            files.add(phrases)
            yield result

    return results()
