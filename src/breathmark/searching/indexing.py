"""Keeping an index up to date: only files that are new or changed are read."""

import os
from collections import Counter
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson

from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError, NotAScoreError, ReadError
from breathmark.inputs.discovery import STANDARD_INPUT, Found, shown
from breathmark.music.arrays import Runs, ranges
from breathmark.phrases.segmenter import Segmenter
from breathmark.searching.catalogue import joined
from breathmark.searching.collection import Collection, harvest
from breathmark.searching.index import Index, Problem, Stamp
from breathmark.version import VERSION


class Update(NamedTuple):
    collection: Collection
    read: int  # files that were new or changed
    removed: int


def _stamp(path: str) -> Stamp:
    # Copying tools can restore the time of the contents, but not that of the status.
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _made_with(batch: Batch, segmenter: Segmenter) -> dict[str, Any]:
    model = segmenter.options.get("model", "default")
    if not isinstance(model, str | os.PathLike):
        raise BreathmarkError("an index needs its model as a name or a file")
    settings = {
        **asdict(batch.reading),
        **{name: segmenter.options.get(name) for name in ("phrase_length", "tempo")},
        "format": batch.options.get("format"),
        "model": _stamp(os.fspath(model)) if os.path.isfile(model) else model,
        "corrections": batch.corrections and list(map(_stamp, batch.corrections.paths)),
        **({"examples": repr(adviser)} if (adviser := segmenter.options.get("adviser")) else {}),
        "settings": {name: str(value) for name, value in segmenter.settings.items()},
        "version": VERSION,
    }
    return orjson.loads(orjson.dumps(settings, default=str))


def _key(path: str, folder: str) -> str:
    return os.path.relpath(os.path.realpath(path), folder).replace(os.sep, "/")


def _shortest_path(path: str) -> str:
    return min(os.path.normpath(path), os.path.relpath(path), key=len)


def _survey(batch: Batch, index_path: str, folder: str) -> tuple[dict[str, Found], dict[str, Stamp]]:
    """The files that the batch names now, by their keys."""
    files: dict[str, Found] = {}
    stamps: dict[str, Stamp] = {}
    own_key = _key(index_path, folder)
    for path in batch.paths:
        root = _key(path, folder)
        prefix = "" if root == "." else root + "/"
        for found in batch.find(path):
            if isinstance(found, ReadError):
                batch.report(found)
            elif (key := root if found.named else prefix + found.relative) != own_key:
                try:
                    stamps[key], files[key] = _stamp(found.path), found
                except OSError as error:
                    batch.report(ReadError(f"cannot open: {error.strerror}", source=shown(found.path)))
    return files, stamps


def _subset(index: Index, keys: list[str]) -> Index:
    """The index of these files alone, in this order."""
    if keys == index.files:
        return index
    number = {key: position for position, key in enumerate(index.files)}
    kept = [number[key] for key in keys]
    counts = [index.counts[position] for position in kept]
    firsts = Runs(np.array(index.counts, np.intp)).starts
    return Index(
        index.made_with,
        index.roots,
        keys,
        [index.stamps[position] for position in kept],
        counts,
        {key: index.problems[key] for key in keys if key in index.problems},
        index.catalogue.pick(ranges(firsts[kept], np.array(counts, np.intp))),
    )


def _add(index: Index, files: dict[str, Found], stamps: dict[str, Stamp], batch: Batch, segmenter: Segmenter) -> None:
    """Read these files onto the end of the index. Of two entries for a file, `_subset` keeps the later."""
    key_of = {shown(found.path): key for key, found in files.items()}
    catalogues, counts = [index.catalogue], Counter[str]()
    index.problems = {key: problems for key, problems in index.problems.items() if key not in files}
    # A batch of their own counts only these files in its progress.
    reader = Batch([found.path for found in files.values()], **batch.options | {"corrections": None})
    units = (unit for found in files.values() for unit in batch.sources(found))
    for collection, errors in reader.map_units(partial(harvest, segmenter), units):
        catalogues.append(collection.catalogue)
        counts.update(key_of[str(name)] for name in collection.files)
        for name, error in errors:
            problem = Problem(error.cause, error.place, isinstance(error, NotAScoreError))
            index.problems.setdefault(key_of[str(name)], []).append(problem)
    index.files += files
    index.stamps += [stamps[key] for key in files]
    index.counts += [counts[key] for key in files]
    index.catalogue = joined(catalogues)


def _opened(path: str, force: bool) -> Index:
    """The index that is there, or else an empty one that may take the place."""
    try:
        return Index.open(path) if os.path.exists(path) else Index()
    except BreathmarkError as error:
        if force:
            return Index()
        raise BreathmarkError(f"{error.cause}; give --force to replace it", error.place, path) from None


def indexed_collection(path: str | os.PathLike[str], batch: Batch, segmenter: Segmenter, force: bool = False) -> Update:
    """The batch's melodies by way of an index, which is made or renewed as needed.

    A batch without inputs is given the paths that the index was made of. Indexed files outside the batch are kept.
    """
    path = os.fspath(path)
    folder = os.path.dirname(os.path.realpath(path))
    index = _opened(path, force) if batch.inputs else Index.open(path)
    if not batch.inputs:
        batch.take([_shortest_path(os.path.join(folder, root)) for root in index.roots])
    if len(batch.paths) < len(batch.inputs) or STANDARD_INPUT in batch.paths:
        raise BreathmarkError("only files and folders can be indexed")
    made_with = _made_with(batch, segmenter)
    if index.made_with != made_with:
        index = Index(made_with, index.roots)
    files, stamps = _survey(batch, path, folder)
    known = dict(zip(index.files, index.stamps))
    fresh = {key: found for key, found in files.items() if known.get(key) != stamps[key]}
    # A folder that is missing altogether may be on a drive that is not plugged in.
    roots = [_key(root, folder) for root in batch.paths if os.path.exists(root)]
    gone = {key for key in known.keys() - files.keys() if any(_within(key, root) for root in roots)}
    if fresh or gone:
        _add(index, fresh, stamps, batch, segmenter)
        index = _subset(index, [*files, *(key for key in known if key not in files and key not in gone)])
        every = dict.fromkeys([*index.roots, *roots])
        index.roots = [root for root in every if not any(_within(root, other) for other in every)]
        try:
            index.save(path, force, batch.files)
        except BreathmarkError as error:
            batch.report(error)
    index = _subset(index, list(files))
    for key, problems in index.problems.items():
        for cause, place, passed_over in problems:
            batch.report((NotAScoreError if passed_over else ReadError)(cause, place, shown(files[key].path)))
    names: list[str | None] = []
    for found, count in zip(files.values(), index.counts):
        names += [shown(found.path)] * count
    return Update(Collection(index.catalogue, names), len(fresh), len(gone))


def _within(key: str, root: str) -> bool:
    return key.startswith(root + "/") or (root == "." and key != "." and key.split("/")[0] != "..")
