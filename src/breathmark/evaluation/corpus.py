"""Labelled melodies, with the style, group and split that a ``splits.csv`` gives them."""

import csv
import io
import os
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple

from breathmark.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.formats.text import decode
from breathmark.lines import with_labels
from breathmark.music.melody import Melody

# This group is a chain of thousands of loosely linked tunes, so each of its melodies is resampled alone.
LARGEST_TRUE_GROUP = 1000


class Row(NamedTuple):
    corpus: str = ""
    id: str = ""
    style: str = ""
    group: str = ""
    split: str = ""
    fold: str = ""


class Labelled(NamedTuple):
    melody: Melody
    row: Row


@lru_cache(maxsize=2)
def _read_splits(path: str, _changed: int) -> dict[str, list[Row]]:
    text = decode(Path(path).read_bytes()).text.strip()
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *lines = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator)) or [[]]
    except csv.Error as error:
        raise BreathmarkError(f"this is not a CSV table ({error})", source=path) from None
    names = [name.strip().lower() for name in header]
    if "id" not in names:
        raise BreathmarkError("the table has no id column", "line 1", path)
    rows: dict[str, list[Row]] = {}
    for line in lines:
        cells = dict(zip(names, map(str.strip, line)))
        row = Row(*(cells.get(name, "") for name in Row._fields))
        rows.setdefault(row.id, []).append(row._replace(style=row.style.lower(), split=row.split.lower()))
    return rows


def read_splits(path: str | os.PathLike[str]) -> dict[str, list[Row]]:
    """The rows for each id."""
    try:
        return _read_splits(os.fspath(path), os.stat(path).st_mtime_ns)
    except OSError as error:
        raise BreathmarkError(f"cannot open: {error.strerror}", source=os.fspath(path)) from None


def _in_corpus(melody: Melody, row: Row) -> bool:
    path = PurePath(os.path.abspath(melody.source or ""))
    return row.corpus in (*path.parts, path.stem)


def _listed(splits: str, wanted: Collection[str], melodies: list[Melody]) -> list[Labelled | BreathmarkError]:
    table = read_splits(splits)
    found: list[Labelled | BreathmarkError] = []
    for melody in melodies:
        rows = table.get(melody.id, [])
        rows = [row for row in rows if _in_corpus(melody, row)] or rows
        if len(rows) > 1:
            cause = "the table of splits has this id twice, and no folder names its corpus"
            found.append(BreathmarkError(cause, melody.id, melody.source))
        elif rows and (not wanted or rows[0].split in wanted):
            by_fermatas = rows[0].style == "chorale" and melody.fermatas
            found.append(Labelled(with_labels(melody, "fermatas") if by_fermatas else melody, rows[0]))
    return found


def _one_copy_each(items: Sequence[Labelled]) -> list[Labelled]:
    """Where another folder holds a copy of a corpus, the one in the corpus's own folder counts."""
    at_home = {item.row for item in items if _in_corpus(*item)}
    return [item for item in items if item.row not in at_home or _in_corpus(*item)]


def _objection(melody: Melody, trust_models: bool) -> BreathmarkError | None:
    if melody.phrase_ends is None:
        hint = " (to use its fermatas, give --labels fermatas)" if melody.fermatas else ""
        return BreathmarkError(f"the melody has no phrase marks{hint}", melody.id, melody.source)
    if melody.phrases_from == "model" and not trust_models:
        cause = "its phrases are a model's guess; to use them all the same, give --trust-model-phrases"
        return BreathmarkError(cause, melody.id, melody.source)
    return None


def load_labelled(
    batch: Batch,
    splits: str | os.PathLike[str] | None = None,
    wanted: Collection[str] = (),
    *,
    trust_models: bool = False,
) -> list[Labelled]:
    """The batch's labelled melodies; with ``splits``, only those that it lists, in the ``wanted`` splits.

    Each unlabelled one is a problem of the batch. If no melody is usable, that is an error.
    """
    if splits is None:
        if wanted:
            raise BreathmarkError("--split needs --splits, the table that assigns melodies to splits")
        # Voices and copies of one piece stay together.
        items = [Labelled(m, Row(id=m.id, group=f"{m.source}/{m.piece}/{m.id}")) for m in batch.map()]
    else:
        splits = os.path.expanduser(splits)
        read_splits(splits)
        items = _one_copy_each(list(batch.map(partial(_listed, os.fspath(splits), wanted))))
    batch.finish(found=splits is not None)
    objections = [_objection(item.melody, trust_models) for item in items]
    if all(objections):
        if objections:
            raise objections[0]  # type: ignore[misc]
        if batch.problems:
            raise batch.problems[-1]
        among = f" in {' or '.join(wanted)} of {splits}" if wanted else ""
        raise BreathmarkError(f"there are no melodies{among} to use")
    for objection in filter(None, objections):
        batch.report(objection)
    return [item for item, objection in zip(items, objections) if not objection]


def group_of(item: Labelled) -> str:
    return item.row.group or f"{item.row.corpus}/{item.row.id}"
