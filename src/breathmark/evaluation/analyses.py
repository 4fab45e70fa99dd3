"""Analysts' labels of whole scores: a JSON Lines file with a record for each, in the terms of the DCML corpora."""

import os
import re
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from breathmark.evaluation.label_files import read_by_id
from breathmark.music.labels import CADENCE_TYPES
from breathmark.music.pitch import pitch_class
from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array

NUMERAL = re.compile(r"([b#]*)((?i:VII|VI|V|IV|III|II|I))(?!t)")
_DEGREES = ("I", "II", "III", "IV", "V", "VI", "VII")
_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10))


class Labels(NamedTuple):
    """Times are ticks, and keys are numbered as in `breathmark.harmony.Curves`."""

    id: str
    corpus: str
    work: str
    split: str
    length: int
    cadences: Array
    types: list[str]
    arrivals: Array
    starts: Array
    chords: Array
    keys: Array  # of each chord
    numerals: list[str]

    def chord_at(self, ticks: Array) -> Array:
        """The index of the chord in force at each time; before the first, the first."""
        return np.maximum(np.searchsorted(self.chords, ticks, "right") - 1, 0)


def related_key(numerals: str, key: int) -> int:
    """The key that a numeral such as ``bIII`` or ``vi/V`` names from within ``key``. Lower case is minor."""
    for numeral in reversed(numerals.split("/")):
        match = NUMERAL.match(numeral)
        if not match:
            raise ValueError(f"{numeral!r} is not a Roman numeral")
        degree = _SCALES[key >= 12][_DEGREES.index(match[2].upper())] + match[1].count("#") - match[1].count("b")
        key = (key + degree) % 12 + 12 * match[2].islower()
    return key


def _ticks(times: list[str | None]) -> Array:
    return np.array([round(Fraction(time) * QUARTER) for time in times if time is not None], np.int64)


def _labels(record: dict[str, Any]) -> Labels:
    name = record["key"]
    home = pitch_class(name.capitalize()) + 12 * name[0].islower()
    chords, types = record["chords"], [cadence["type"] for cadence in record["cadences"]]
    if unknown := set(types) - CADENCE_TYPES.keys():
        raise ValueError(f"{min(unknown)!r} is not a type of cadence")
    keys = {numeral: related_key(numeral, home) for numeral in {chord[1] for chord in chords}}
    return Labels(
        record["id"],
        record.get("corpus", ""),
        record.get("work", record["id"]),
        record.get("split", ""),
        int(_ticks([record.get("length", 0)])[0]),
        _ticks([cadence["onset"] for cadence in record["cadences"]]),
        types,
        _ticks([phrase["end"] for phrase in record.get("phrases", ())]),
        _ticks([phrase["next"] for phrase in record.get("phrases", ())]),
        _ticks([chord[0] for chord in chords]),
        np.array([keys[chord[1]] for chord in chords], int),
        [chord[2] for chord in chords],
    )


def read_labels(path: str | os.PathLike[str]) -> dict[str, Labels]:
    """Each score's labels, by its id."""
    return read_by_id(path, _labels, "a score's labels")
