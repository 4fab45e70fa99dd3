"""The names of keys. ``benchmarks/cadences.py naming`` measures the constants."""

import numpy as np

from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import run_starts
from breathmark.music.pitch import key_tonic
from breathmark.networks.recurrence import Array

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
