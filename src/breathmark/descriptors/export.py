"""Feature tables as CSV, ARFF and data frames, a block of melodies at a time."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.descriptors.catalogue import BOOLEAN, FEATURES
from breathmark.music.arrays import Floats
from breathmark.output import csv_text

if TYPE_CHECKING:
    from pandas import DataFrame

ABOUT_MELODY = ("id", "source", "part", "language", "phrases_from")
_ARFF_CLASSES = ("noboundary", "boundary")
_ROWS_AT_ONCE = 10_000


class Block(NamedTuple):
    """Some melodies' rows. It holds nothing else of them, so that it travels cheaply from a worker."""

    names: tuple[str, ...]
    values: Floats
    about: Sequence[tuple[str | None, ...]]  # `ABOUT_MELODY` for each melody
    melody: NDArray[np.int64]
    note: NDArray[np.int64]
    bar: list[str | None]
    boundary: Floats  # NaN in an unmarked melody


def _texts(column: Floats, values: Sequence[str] | None, missing: str) -> list[str]:
    distinct, place = np.unique(column, return_inverse=True)
    texts = [missing if isnan(x) else values[int(x)] if values else f"{x + 0:.12g}" for x in distinct.tolist()]
    return np.array(texts, object)[place].tolist()


def _lines(block: Block, classes: Sequence[str], missing: str) -> Iterator[str]:
    """Each row's features and label. These are numbers and fixed words, which need no quoting."""
    kinds = [*(FEATURES[name].values for name in block.names), classes]
    for start in range(0, len(block.note), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        columns = (*block.values[rows].T, block.boundary[rows])
        yield from map(",".join, zip(*(_texts(column, kind, missing) for column, kind in zip(columns, kinds))))


def csv_header(names: Sequence[str]) -> str:
    return csv_text([(*ABOUT_MELODY, "note", "bar", *names, "boundary")])


def csv_rows(block: Block) -> str:
    def cells(*texts: str | None) -> str:
        """The user's texts, made safe, each with a comma after it."""
        return csv_text([(*texts, "end")]).removesuffix("end\r\n")

    about = [cells(*facts) for facts in block.about]
    bars = {bar: cells(bar) for bar in set(block.bar)}
    rows = zip(block.melody.tolist(), block.note.tolist(), block.bar, _lines(block, BOOLEAN, ""))
    return "".join(f"{about[melody]}{note},{bars[bar]}{line}\r\n" for melody, note, bar, line in rows)


def arff_header(names: Sequence[str]) -> str:
    """Only the features and the class, since a learner would take any other column as evidence."""
    kinds = {**{name: FEATURES[name].values for name in names}, "class": _ARFF_CLASSES}
    lines = (f"@attribute {name} {'{' + ','.join(kind) + '}' if kind else 'numeric'}\n" for name, kind in kinds.items())
    return f"@relation phrases\n{''.join(lines)}@data\n"


def arff_rows(block: Block) -> str:
    return "".join(line + "\n" for line in _lines(block, _ARFF_CLASSES, "?"))


def data_frame(blocks: Sequence[Block]) -> "DataFrame":
    """Numbers are floats, true-or-false features are nullable booleans, and the other nominal ones categories."""
    import pandas as pd

    def typed(column: Floats, values: Sequence[str] | None) -> Any:
        if values == BOOLEAN:
            return pd.arrays.BooleanArray(column == 1, np.isnan(column))
        return pd.Categorical.from_codes(np.nan_to_num(column, nan=-1).astype(np.int8), values) if values else column

    about = np.concatenate(
        [np.array(block.about, object).reshape(-1, len(ABOUT_MELODY))[block.melody] for block in blocks]
    )
    columns: dict[str, Any] = {name: pd.array(texts, "string") for name, texts in zip(ABOUT_MELODY, about.T)}
    columns["note"] = np.concatenate([block.note for block in blocks])
    columns["bar"] = pd.array([bar for block in blocks for bar in block.bar], "string")
    for place, name in enumerate(blocks[0].names):
        columns[name] = typed(np.concatenate([block.values[:, place] for block in blocks]), FEATURES[name].values)
    columns["boundary"] = typed(np.concatenate([block.boundary for block in blocks]), BOOLEAN)
    return pd.DataFrame(columns, copy=False)
