"""A saved index: a catalogue, and the state of each file when it was read. It holds no code."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from breathmark import limits
from breathmark.errors import BreathmarkError
from breathmark.networks.storage import pack, unpack
from breathmark.output import FilePath, Kind, Output
from breathmark.patterns.compare.table import NoteTable
from breathmark.searching.catalogue import EMPTY, Catalogue

KIND = "search index"
FORMAT = 1
Stamp = tuple[int, ...]  # a file's size, and when its contents and its status last changed


class Problem(NamedTuple):
    """An error in a file, kept so that a search reports the same with an index as without."""

    cause: str
    place: str | None
    passed_over: bool


@dataclass
class Index:
    """Paths are relative to the index's folder. The catalogue holds the files' melodies in their order."""

    made_with: dict[str, Any] = field(default_factory=dict)  # whatever, if changed, would change the catalogue
    roots: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    stamps: list[Stamp] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    problems: dict[str, list[Problem]] = field(default_factory=dict)
    catalogue: Catalogue = EMPTY

    def save(self, path: FilePath, force: bool = False, inputs: Iterable[FilePath] = ()) -> None:
        """Any file that is there has been opened as an index, or is to be replaced by ``force``."""
        header = {"index_format": FORMAT, "made_with": self.made_with, "roots": self.roots, "problems": self.problems}
        arrays = {
            **self.catalogue.table._asdict(),
            "bars": self.catalogue.bars,
            "sizes": self.catalogue.sizes.astype(np.int32),
            "labels": np.frombuffer(b"\n".join(self.catalogue.labels), np.uint8),
            "files": np.frombuffer(os.fsencode("\0".join(self.files)), np.uint8),
            "stamps": np.array(self.stamps, np.int64).reshape(-1, 3),
            "counts": np.array(self.counts, np.int32),
        }
        Output(path, Kind(f"a {KIND}", lambda _: True), force=force, inputs=inputs).write(pack(KIND, header, arrays))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Index":
        try:
            limits.check(os.path.getsize(path), limits.MODEL_BYTES, "bytes in an index")
            kind, header, arrays = unpack(Path(path).read_bytes())
            if kind != KIND:
                raise BreathmarkError("this is not a search index")
            if header["index_format"] > FORMAT:
                raise BreathmarkError(f"the index has format {header['index_format']}, which needs a newer breathmark")
            return cls._checked(header, arrays)
        except BreathmarkError as error:
            raise BreathmarkError(error.cause, "index", os.fspath(path)) from None
        except (LookupError, TypeError, ValueError, AttributeError):
            raise BreathmarkError("the index is damaged", source=os.fspath(path)) from None
        except OSError as error:
            raise BreathmarkError(f"cannot open: {error.strerror}", source=os.fspath(path)) from None

    @classmethod
    def _checked(cls, header: dict[str, Any], arrays: dict[str, Any]) -> "Index":
        table = NoteTable(*(arrays[name].astype(np.int8, copy=False) for name in NoteTable._fields))
        labels = arrays["labels"].tobytes().splitlines()
        catalogue = Catalogue(table, arrays["bars"], arrays["sizes"].astype(np.intp), labels)
        files = os.fsdecode(arrays["files"].tobytes()).split("\0") if len(arrays["files"]) else []
        stamps, counts = list(zip(*arrays["stamps"].T.tolist())), arrays["counts"].tolist()
        if (
            {column.shape for column in (*table, catalogue.bars)} != {(catalogue.sizes.sum(),)}
            or not sum(counts) == len(labels) == np.count_nonzero(catalogue.sizes > 0) == len(catalogue.sizes)
            or not len(files) == len(stamps) == len(counts)
        ):
            raise ValueError("the parts disagree")
        problems = {file: [Problem(*each) for each in found] for file, found in header["problems"].items()}
        return cls(
            dict(header["made_with"]), list(map(str, header["roots"])), files, stamps, counts, problems, catalogue
        )
