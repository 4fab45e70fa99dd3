"""Where two versions of some music differ, once their keys and note values are made equal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Flags, Integers
from breathmark.patterns.compare.alignment import Cost, Readings, Scoring, align
from breathmark.patterns.compare.table import UNKNOWN, Stretches

# Strains may change places, and a repeat may be a sign in one copy and written out in the other.
REORDERED = Scoring(pitch=Cost(0.8, 3), pace=Cost(0.3, 12), run=0.2, skip=0.3, jump=5)
_BY_BARS = REORDERED._replace(position=Cost(0.01, 6))  # of two ways to leave notes out, the one that keeps the beat
_BAR_NUMBER = re.compile(r"[0-9]{1,4}(?![0-9])")
_WIDEST = 40  # characters of bars in a table
_RUN = 6  # notes; this and `_NEAR` were chosen on rearranged copies of Nottingham's tunes
_POWERS = 257 ** np.arange(_RUN + 1)
_NEAR = 4  # notes; a match that goes on further away has jumped


class Version(NamedTuple):
    height: NDArray[Any]
    value: NDArray[Any]  # as in `NoteTable`


class Comparison(NamedTuple):
    pairs: Integers  # a row for each note of the one version that has a counterpart, with that
    differing: Integers  # the notes that the other version lacks, or has at another pitch or length


def _usual(differences: NDArray[Any]) -> Any:
    values, counts = np.unique(differences, return_counts=True)
    return values[counts.argmax()]


def differing_notes(one: Version, other: Version, pairs: Integers, move: int | None = None) -> Flags:
    """For each note of the one, which lies higher by ``move``, or else by as much as most of its notes do.

    A length does not count where it depends on what follows: at an end or a jump.
    """
    own, theirs = pairs.T
    step = np.diff(theirs, append=-1)
    goes_on = (step > 0) & (step <= _NEAR) | (own == own[-1]) & (theirs < len(other.value) - 1)
    goes_on &= own < len(one.value) - 1
    moves, scales = (mine[own] - yours[theirs] for mine, yours in zip(one, other))
    moved = moves != (_usual(moves) if move is None else move)
    timed = np.abs(scales - _usual(scales)) > 1  # lengths are rounded logarithms
    differs = np.ones(len(one.value), bool)
    differs[own] = moved | timed & goes_on
    return differs


def _version(melodies: Stretches, number: int) -> tuple[Version, list[range]]:
    """With its bars."""
    rows = slice(melodies.first[number], melodies.first[number] + melodies.size[number])
    table = melodies.table
    position = table.position[rows]
    edges = [0, *(np.flatnonzero((position[1:] <= position[:-1]) & (position[1:] != UNKNOWN)) + 1), len(position)]
    return Version(table.pitch[rows].astype(int), table.value[rows].astype(int)), list(map(range, edges, edges[1:]))


def _runs(version: Version) -> Integers:
    """A number for the run that starts at each note. The last one's length depends on what follows."""
    heights, values = (np.convolve(column, _POWERS[:size], "valid") for column, size in zip(version, (_RUN, _RUN - 1)))
    return heights * _POWERS[-1] + values[: len(heights)]


def _in_runs(one: Version, other: Version, free: Flags) -> Flags:
    """The one's notes that lie in a run which the other has among its ``free`` notes."""
    if min(len(one.height), len(other.height)) < _RUN:
        return np.zeros(len(one.height), bool)
    wanted = _runs(other)[np.convolve(free, np.ones(_RUN, int), "valid") == _RUN]
    return np.convolve(np.isin(_runs(one), wanted, kind="sort"), np.ones(_RUN, int)) > 0


def _has_bar(one: Version, other: Version, bar: range, free: Flags) -> bool:
    for start in np.flatnonzero(free & (other.height == one.height[bar.start])).tolist():
        own, theirs = slice(bar.start, bar.stop), slice(start, start + len(bar))
        same = np.array_equal(one.height[own], other.height[theirs]) and free[theirs].all()
        if same and np.abs(one.value[own] - other.value[theirs])[:-1].max(initial=0) <= 1:
            return True
    return False


def _compared(ones: Stretches, others: Stretches, number: int, pairs: Integers, shift: int) -> Comparison:
    """An upbeat or an ending is too short to repay a jump, so what the aligner leaves over is sought once more."""
    (one, bars), (other, _) = _version(ones, number), _version(others, number)
    (own, theirs), differs = pairs.T, differing_notes(one, other, pairs)
    if not differs.any():
        return Comparison(pairs, np.arange(0))
    one = Version(one.height + shift, one.value - _usual(one.value[own] - other.value[theirs]))
    free = np.ones(len(other.height), bool)
    free[theirs[~differs[own]]] = False
    at_a_jump = np.zeros(len(differs), bool)
    jumps = np.flatnonzero(np.abs(np.diff(theirs) - 1) > _NEAR)
    for before, after in zip([0, *own[jumps], own[-1]], [own[0], *own[jumps + 1], len(differs)]):
        at_a_jump[max(before - _NEAR, 0) : after + _NEAR] = True
    differs &= ~(_in_runs(one, other, free) | at_a_jump & _in_runs(one, other, np.ones_like(free)))
    for bar in bars:
        inside = slice(bar.start, bar.stop)
        counterparts = theirs[slice(*own.searchsorted([bar.start, bar.stop]))]
        if differs[inside].any() and (at_a_jump[inside].any() or not len(counterparts)):
            there = free | (len(counterparts) < len(bar))
            there[counterparts] = True
            differs[inside] &= not _has_bar(one, other, bar, there)
    return Comparison(pairs, np.flatnonzero(differs))


def corresponding(
    ones: Stretches, others: Stretches, shifts: Integers, scoring: Scoring = REORDERED
) -> Iterator[tuple[int, Integers]]:
    """The number of each pair of melodies, in no set order, with their corresponding notes."""
    for numbers, alignments in align(ones, others, Readings(shift=shifts), scoring) if len(shifts) else ():
        for index, number in enumerate(numbers.tolist()):
            yield number, np.array(alignments.note_pairs(index))


def compare(ones: Stretches, others: Stretches, shifts: Integers) -> list[Comparison]:
    """Each melody against its other, which lies so many semitones higher."""
    found = dict(corresponding(ones, others, shifts, _BY_BARS))
    return [_compared(ones, others, number, found[number], shift) for number, shift in enumerate(shifts.tolist())]


@lru_cache(maxsize=4096)
def _bar_number(bar: str | None) -> int:
    number = _BAR_NUMBER.match(bar or "")
    return int(number[0]) if number else UNKNOWN


def bar_numbers(bars: Iterable[str | None]) -> NDArray[np.int16]:
    """Of bars that are printed so."""
    return np.fromiter(map(_bar_number, bars), np.int16)


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


class Difference(NamedTuple):
    """The places at which a version differs from another."""

    notes: list[int]
    bars: list[int] | None  # by their printed numbers; None if it has none

    @classmethod
    def at(cls, notes: Integers, bars: NDArray[Any]) -> "Difference":
        """``bars`` has a number for each of the version's notes."""
        barred = bars.min() != UNKNOWN and bars.min() < bars.max()
        return cls(notes.tolist(), sorted({*bars[notes].tolist()}) if barred else None)

    def __str__(self) -> str:
        """Such as ``bars 3, 7-8``; empty if there are none."""
        noun, numbers = ("note", [note + 1 for note in self.notes]) if self.bars is None else ("bar", self.bars)
        return f"{noun}{'s' * (len(numbers) > 1)} {_ranges(numbers)}" if numbers else ""


def differences_record(differences: Sequence[Difference], other: str) -> dict[str, Any]:
    """A melody's own, and with that prefix the other's. They are null for melodies that are unrelated."""
    return {
        f"{prefix}differing_{field}": getattr(difference, field, None)
        for difference, prefix in zip(differences or (None, None), ("", other))
        for field in ("bars", "notes")
    }


def in_words(differences: Sequence[Difference]) -> str:
    """Where a melody differs from another; or, if it only lacks something, where the other does."""
    own, theirs = map(str, differences or ("", ""))
    return own or (theirs and f"lacks notes of its {theirs}")


def shortened(differences: Sequence[Difference]) -> str:
    text = in_words(differences)
    return text if len(text) <= _WIDEST else text[:_WIDEST].rpartition(",")[0] + ", ..."
