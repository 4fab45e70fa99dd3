"""A table that gives melodies their style, group and split."""

import csv
import io
import os
import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from breathmark.errors import BreathmarkError, opening
from breathmark.formats import FORMATS
from breathmark.formats.text import decode
from breathmark.music.melody import Melody

SPLITS = ("train", "dev", "test", "spare")
_SPELLINGS = {"training": "train", "testing": "test"} | dict.fromkeys(
    ("development", "val", "valid", "validation"), "dev"
)
# The header is the first line with a cell "id", and what bounds that cell is the delimiter.
_ID_COLUMN = re.compile(r'(?:^|([,;\t])) *"?id"? *(?:([,;\t])|$)', re.IGNORECASE | re.MULTILINE)
_ENDING = re.compile(rf"(?:{'|'.join(re.escape(end) for ends in FORMATS.values() for end in ends)})(?=#|$)")


class Row(NamedTuple):
    corpus: str = ""
    id: str = ""
    style: str = ""
    group: str = ""
    split: str = ""
    fold: str = ""
    family: str = ""

    def is_home_of(self, melody: Melody) -> bool:
        """Whether the melody's file lies in a folder that the row names, as its corpus or in its id."""
        path = PurePath(_folded(os.path.abspath(melody.source or "")))
        folders = [*filter(None, [self.corpus]), *re.split(r"[\\/]", self.id)[-2:-1]]
        return bool(folders) and all(_folded(name) in (*path.parts, path.stem) for name in folders)


def split_named(name: str) -> str:
    """``Training`` is ``train``."""
    name = name.strip().lower()
    return _SPELLINGS.get(name, name)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _plain(id: str) -> str:
    """An id however it is written: ``songs/DEUT002.krn`` is ``deut002``."""
    return _ENDING.sub("", _folded(id.replace("\\", "/").rpartition("/")[2]))


class Splits:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._by_id = defaultdict(list)
        for row in rows:
            self._by_id[_plain(row.id)].append(row)

    def rows_for(self, melody: Melody) -> list[Row]:
        """The rows that fit best: by their folder, and then by their exact id."""
        rows = self._by_id.get(_plain(melody.id), [])
        if len(rows) > 1:
            rows = [row for row in rows if row.is_home_of(melody)] or rows
            rows = [row for row in rows if row.id == melody.id] or rows
        return rows


@lru_cache(maxsize=2)
def _read(path: str, _changed: int) -> Splits:
    # An accent may be spelled in two ways, which would make two styles or groups of one.
    text = io.StringIO(unicodedata.normalize("NFC", decode(Path(path).read_bytes()).text), newline=None).read()
    if not (found := _ID_COLUMN.search(text)):
        raise BreathmarkError("the table has no id column")
    table = io.StringIO(text[text.rfind("\n", 0, found.start()) + 1 :])
    try:
        header, *lines = csv.reader(table, delimiter=found[1] or found[2] or ",")
    except csv.Error as error:
        raise BreathmarkError(f"this is not a CSV table ({error})") from None
    names = [name.strip().strip('"').lower() for name in header]
    rows = []
    for line in lines:
        cells = dict(zip(names, map(str.strip, line)))
        corpus, id, style, group, split, fold, family = (cells.get(name, "") for name in Row._fields)
        if id:
            rows.append(Row(corpus, id, style.lower(), group, split_named(split), fold, family))
    return Splits(list(dict.fromkeys(rows)))


def read_splits(path: str | os.PathLike[str]) -> Splits:
    with opening(path):
        return _read(os.fspath(path), os.stat(path).st_mtime_ns)
