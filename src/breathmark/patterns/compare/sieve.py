"""Rough likenesses of a query to whole melodies, quick enough for an archive. They choose which are aligned."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Integers
from breathmark.patterns.compare.table import NoteTable, Stretches

_LONGEST_OPENING = 32  # notes; the counts must fit a byte
_HEIGHTS = 25


def _changes(column: NDArray[np.int8]) -> NDArray[np.int8]:
    return np.diff(column, prepend=column[:1])


def _views(melodies: Stretches) -> list[NDArray[Any]]:
    """A byte a note: two of height above the melody's mean with place in the phrase, and one of interval."""
    table = melodies.table
    mean = np.add.reduceat(table.step, melodies.first, dtype=np.int32) / melodies.size
    height = np.clip(table.step - np.repeat(np.rint(mean).astype(np.int8), melodies.size), -10, 10) + 12
    height, place = height.view(np.uint8), np.maximum(table.place, 0).view(np.uint8)
    interval = (np.clip(_changes(table.step), -7, 7) + 7).view(np.uint8)
    quarter, downbeat = place // 26, (table.position == 0).view(np.uint8)
    return [height + _HEIGHTS * (quarter + 4 * downbeat), height + _HEIGHTS * (place // 17), interval + 16 * quarter]


def _best(likeness: NDArray[Any], count: int) -> Integers:
    return np.argsort(-likeness, kind="stable")[:count]


class Sieve:
    def __init__(self, melodies: Stretches) -> None:
        self.melodies = melodies

    @cached_property
    def _texts(self) -> list[list[bytes]]:
        cuts = list(map(slice, self.melodies.first.tolist(), (self.melodies.first + self.melodies.size).tolist()))
        return [list(map(view.tobytes().__getitem__, cuts)) for view in _views(self.melodies)]

    @cached_property
    def _motion(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        return _changes(self.melodies.table.pitch), _changes(self.melodies.table.value)

    def like_tune(self, query: Stretches, count: int) -> Integers:
        """The melodies with the longest subsequences in common with the query."""
        from rapidfuzz.distance import LCSseq
        from rapidfuzz.process import cdist

        likeness = np.zeros(len(self.melodies.size))
        # Two variants' means may round to different steps.
        for view, texts, shifts in zip(_views(query), self._texts, ((-1, 0, 1), (-1, 0, 1), (0,))):
            versions = [(view.astype(int) + shift).astype(np.uint8).tobytes() for shift in shifts]
            likeness += cdist(versions, texts, scorer=LCSseq.similarity).max(axis=0)
        return _best(likeness / np.sqrt(self.melodies.size), count)

    def holding(self, query: NoteTable, count: int, rhythm: bool, opening: int = _LONGEST_OPENING) -> Integers:
        """The melodies that best hold the query's opening intervals, allowing for a few added or missing notes."""
        intervals, paces = self._motion
        wanted = zip(*(_changes(column)[1:opening].tolist() for column in (query.pitch, query.value)))
        total = np.zeros(len(intervals), np.int8)  # for each note, the best count of an opening that ends on it
        for note, (interval, pace) in enumerate(wanted, 1):
            total = np.roll(total, 1)
            if note % 3 == 0:
                slipped = total - 2
                np.maximum(total[1:], slipped[:-1], out=total[1:])
                np.maximum(total[:-1], slipped[1:], out=total[:-1])
            same = (intervals == interval).view(np.int8)
            total += same
            total += same
            if rhythm and note < len(query.pitch) - 1:
                total += (paces == pace).view(np.int8)
        return _best(np.maximum.reduceat(total, self.melodies.first), count)
