"""Analysts' labels of whole scores: a JSON Lines file with a record for each, in the terms of the DCML corpora."""

import os
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from breathmark.evaluation.label_files import read_by_id
from breathmark.music.labels import CADENCE_TYPES
from breathmark.music.numerals import key_of_numeral
from breathmark.music.pitch import pitch_class
from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array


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
    tonic, mode = key_of_numeral(numerals, "C minor" if key >= 12 else "C major").split()
    return (key + pitch_class(tonic)) % 12 + 12 * (mode == "minor")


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
