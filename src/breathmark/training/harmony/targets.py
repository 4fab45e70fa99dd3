"""What the networks should say at each onset."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from breathmark.evaluation.analyses import Labels, related_key
from breathmark.harmony.outputs import HEADS, QUALITIES, TYPES
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Texture
from breathmark.music.numerals import NUMERAL
from breathmark.music.score import FERMATA, QUARTER
from breathmark.networks.recurrence import Array

UNKNOWN = -100  # which PyTorch's losses skip
_CHORD = re.compile(rf"{NUMERAL.pattern}(\+M|[o%+M])?(7|65|43|2|64|6)?(\(.*\))?")
_INVERSIONS = {"6": 1, "65": 1, "64": 2, "43": 2, "2": 3}


class Example(NamedTuple):
    texture: Texture
    labels: Labels


def from_fermatas(name: str, texture: Texture) -> Example:
    """A chorale, with a cadence of no given type under each fermata of its soprano."""
    soprano = texture.notes[texture.notes.staff == 0]
    held = np.flatnonzero(soprano.marks & FERMATA)
    ends, starts, none = soprano.onset[held], soprano.onset[held[held + 1 < len(soprano.onset)] + 1], held[:0]
    return Example(texture, Labels(name, "", name, "", 0, ends, [""] * len(ends), ends, starts, none, none, []))


@cache
def chord_of(numeral: str, minor: bool) -> tuple[int, int, int]:
    """The root in semitones above the tonic, the index in `QUALITIES`, and the inversion."""
    chord, _, applied = numeral.partition("/")
    match = _CHORD.match(chord)
    if not match and not chord.startswith(("Ger", "It", "Fr")):
        return UNKNOWN, UNKNOWN, UNKNOWN
    key = related_key(applied, 12 * minor) if applied else 12 * minor
    if not match:
        return (key + (1 if applied else 8)) % 12, list(QUALITIES).index("+6"), 0
    _, degree, form, figures, changes = match.groups("")
    third = "m" if degree.islower() else "M"
    if figures in ("7", "65", "43", "2"):
        quality = {"o": "o7", "%": "%7", "M": "MM7", "": f"{third}m7"}.get(form, "+")
    else:
        quality = "64" if "64" in changes and degree == "V" else form if form in ("o", "+") else third
    return related_key(chord, key) % 12, list(QUALITIES).index(quality), _INVERSIONS.get(figures, 0)


def _placed(slices: Slices, times: Array, values: Array | int = 1, elsewhere: int = 0) -> Array:
    """Each value at the onset nearest its time, if one is within a quarter note."""
    nearest = np.searchsorted((slices.time[:-1] + slices.time[1:]) // 2, times)
    near = abs(slices.time[nearest] - times) <= QUARTER
    target = np.full(len(slices), elsewhere, np.int64)
    target[nearest[near]] = np.broadcast_to(values, len(times))[near]
    return target


def targets(slices: Slices, labels: Labels, tonic: Array) -> Array:
    """A column for each of `HEADS`, with keys and roots counted from ``tonic``."""
    types = np.array([TYPES.index(name) if name else UNKNOWN for name in labels.types], int)
    following = np.append(labels.cadences, 2**60)[np.searchsorted(labels.cadences, slices.time)]
    columns = {
        "cadence": _placed(slices, labels.cadences),
        "type": _placed(slices, labels.cadences, types, UNKNOWN),
        "arrival": _placed(slices, labels.arrivals),
        "start": _placed(slices, labels.starts),
        "bars_to_cadence": np.searchsorted([0.25, 0.5, 1, 2, 4], (following - slices.time) / slices.bar),
    }
    if len(labels.chords):
        chord = labels.chord_at(slices.time)
        key = labels.keys[chord]
        chords = np.array(list(map(chord_of, labels.numerals, (labels.keys >= 12).tolist())))
        root, columns["quality"], columns["inversion"] = chords[chord].T
        columns["root"] = np.where(root == UNKNOWN, UNKNOWN, (root + key - tonic) % 12)
        columns["key"] = (key - tonic) % 12 + key // 12 * 12
        columns["change"] = np.diff(chord, prepend=-1) > 0
    return np.column_stack([columns.get(name, np.full(len(slices), UNKNOWN)) for name in HEADS])
