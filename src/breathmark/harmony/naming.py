"""The names of keys, and the key to which a cadence belongs.

The constants were set by hand, and then measured on the ``dev`` split of ``classical``. There 647 of the 672 labelled
cadences that are found get the analyst's key, or the key to which their chord is applied; the local key gives 615.
Rerun ``benchmarks/cadences.py naming`` after changing any of them.
"""

from collections.abc import Mapping

import numpy as np

from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import run_starts
from breathmark.music.pitch import key_tonic
from breathmark.networks.recurrence import Array

_ROOT_ABOVE_TONIC = {"PAC": 0, "IAC": 0, "PC": 0, "HC": 7}  # of the chord on which the cadence arrives
# How many fifths a key's notes lie above its signature: 2 for a plain scale, and 2.3 on average in `dev`.
_SCALE_CENTRE = 2
# How far unspelt keys lean from no signature towards the main key's. Of the 318 passages in `dev`, any share spells 316
# as the score does. Of the 2,290 in `train`, this one spells 2,280 so, and no lean 2,269.
_HOME_PULL = 0.6


def signature_near(key: int, fifths: float) -> int:
    """Of the signatures in which a key can be written, the nearest to ``fifths``."""
    plain = 7 * (key + 3 * (key >= 12)) % 12
    return int(plain + 12 * np.ceil((fifths - plain) / 12 - 0.5))


class KeyNames:
    """Keys are spelt as the notes are. Where the notes are not spelt, they are kept near the main key."""

    def __init__(self, slices: Slices, keys: Array) -> None:
        firsts = run_starts(keys)
        notes = slices.lowest[firsts]
        spelt = np.add.reduceat(slices.notes.fifths, notes) / np.diff(notes, append=len(slices.of_note)) - _SCALE_CENTRE
        written = np.nan_to_num(slices.notes.signature[0])
        home = signature_near(int(np.bincount(keys, slices.weight[:, 0]).argmax()), written)
        self._near = np.repeat(np.nan_to_num(spelt, nan=_HOME_PULL * home), np.diff(firsts, append=len(keys)))

    def signature(self, index: int, key: int) -> int:
        fifths = signature_near(key, self._near[index])
        return fifths if abs(fifths) <= 7 else signature_near(key, 0)

    def at(self, index: int, key: int) -> str:
        mode = "minor" if key >= 12 else "major"
        return f"{key_tonic(self.signature(index, key), mode)} {mode}"


def cadence_key(kind: str, heads: Mapping[str, Array], keys: Array, index: int) -> int:
    """The local key, unless the chord of the arrival shows that the cadence is in another, however briefly."""
    before = max(index - 1, 0)
    if kind not in _ROOT_ABOVE_TONIC:
        return int(keys[before])
    fits = np.tile(np.roll(heads["root"][index], -_ROOT_ABOVE_TONIC[kind]), 2)
    likely = heads["key"][before] + heads["key"][index]
    return int((fits * likely).argmax())
