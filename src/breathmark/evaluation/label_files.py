"""A JSON Lines file with an analyst's labels for each whole score, and the pieces of a batch that it speaks of."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError, opening
from breathmark.output import FilePath

Labels = TypeVar("Labels")  # of one score, with its ``id`` and ``split``
Outcome = TypeVar("Outcome")
Reader = Callable[[str], Mapping[str, Any]]
Comparison = Callable[[list[Any], Mapping[str, Any]], Iterable[Outcome | BreathmarkError]]  # of pieces with labels


@lru_cache(maxsize=1)
def _read(path: str, _changed: int, parse: Callable[[dict[str, Any]], Any], what: str) -> dict[str, Any]:
    found = {}
    for number, line in enumerate(Path(path).read_bytes().splitlines(), 1):
        try:
            if line.strip():
                labels = parse(json.loads(line))
                found[labels.id] = labels
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise BreathmarkError(f"not {what}: {cause}", f"line {number}") from None
    return found


def read_by_id(path: FilePath, parse: Callable[[dict[str, Any]], Labels], what: str) -> dict[str, Labels]:
    """``what`` says what a bad line is not."""
    with opening(path):
        return _read(os.fspath(path), os.stat(path).st_mtime_ns, parse, what)


def _compared(
    read: Reader, compare: Comparison[Outcome], path: str, split: str | None, pieces: Sequence[Any]
) -> list[Outcome | BreathmarkError]:
    labelled = read(path)
    unknown = [piece for piece in pieces if piece.id not in labelled]
    wanted = [piece for piece in pieces if piece.id in labelled and split in (None, labelled[piece.id].split)]
    return [
        *(BreathmarkError(f"{path} has no labels with this id", piece.id, piece.source) for piece in unknown),
        *compare(wanted, labelled),
    ]


def outcomes_of(
    batch: Batch,
    over: Callable[[Any], Iterator[Any]],
    labels: FilePath,
    split: str | None,
    read: Reader,
    compare: Comparison[Outcome],
) -> list[Outcome]:
    """For those of the batch's pieces that are in ``split``. ``over`` maps a task over its scores or its analyses."""
    path = os.path.expanduser(labels)
    read(path)
    outcomes = batch.collect(over(partial(_compared, read, compare, path, split and split.lower())))
    if not outcomes:
        raise BreathmarkError(f"there are no labelled scores{f' in {split}' if split else ''} to use", source=path)
    return outcomes
