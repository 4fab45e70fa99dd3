"""A melody's key and its notes' names, inferred where the file does not give them.

This is one key for a line, found in microseconds. `breathmark.harmony` follows the changing keys of a whole score.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from breathmark.music.pitch import LETTERS, MODE_FIFTHS, key_fifths, key_tonic, parse_spelling, pitch_class, spelling_in

# Krumhansl and Kessler's (1982) ratings of each semitone above the tonic.
_PROFILES = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
_TEMPLATES = np.array([[np.roll(profile, tonic) for tonic in range(12)] for profile in _PROFILES.values()])
_TEMPLATES -= _TEMPLATES.mean(axis=2, keepdims=True)
_TEMPLATES /= np.linalg.norm(_TEMPLATES, axis=2, keepdims=True)
_FINAL_BONUS = 0.25  # added to the correlation of a key whose tonic is the last note
_MODE_OF = {fifths: mode for mode, fifths in MODE_FIFTHS.items()}


class Key(NamedTuple):
    """The key from one note onwards. A file may give the signature, the tonic and mode, or both."""

    note: int
    fifths: int | None = None
    tonic: str | None = None
    mode: str | None = None


class Pitched(Protocol):
    """As much of a melody as says its key."""

    @property
    def pitch(self) -> Sequence[int]: ...
    @property
    def duration_ticks(self) -> Sequence[int]: ...
    @property
    def spelling(self) -> Sequence[str] | None: ...
    @property
    def keys(self) -> Sequence[Key]: ...
    @property
    def note_names(self) -> Sequence[str]: ...


def _fit(melody: Pitched) -> dict[str, list[float]]:
    """For major and minor, how well each of the twelve tonics suits the notes."""
    weight = np.bincount(np.array(melody.pitch) % 12, np.sqrt(np.array(melody.duration_ticks, float)), 12)
    weight -= weight.mean()
    fit = _TEMPLATES @ weight / (np.linalg.norm(weight) or 1)
    fit[:, melody.pitch[-1] % 12] += _FINAL_BONUS
    return dict(zip(_PROFILES, fit.tolist()))


def key_of(melody: Pitched) -> Key:
    """The opening key, with its signature, tonic and mode all set. Whatever the file gives is kept."""
    _, fifths, tonic, mode = melody.keys[0] if melody.keys else Key(0)
    if tonic and mode not in MODE_FIFTHS:
        mode = None if fifths is None else _MODE_OF.get(fifths - key_fifths(tonic, "major"))
        if mode is None:
            fit, home = _fit(melody), pitch_class(tonic)
            mode = max(fit, key=lambda name: fit[name][home])
    if tonic and mode:
        return Key(0, key_fifths(tonic, mode) if fifths is None else fifths, tonic, mode)
    if fifths is not None and mode in MODE_FIFTHS:
        return Key(0, fifths, key_tonic(fifths, mode), mode)

    fit = _fit(melody)
    signatures = sorted(range(-7, 8), key=abs) if fifths is None else [fifths]
    written = {name.rstrip("-0123456789") for name in set(melody.spelling or ())}

    def merit(key: Key) -> tuple[float, bool]:
        return fit[str(key.mode)][pitch_class(str(key.tonic))], key.tonic in written

    modes = [mode] if mode in fit else list(fit)
    return max((Key(0, count, key_tonic(count, name), name) for count in signatures for name in modes), key=merit)


def tonic_of(melody: Pitched) -> int:
    """The pitch class of the opening key's tonic."""
    return pitch_class(str(key_of(melody).tonic))


def _stretches(melody: Pitched) -> Iterator[tuple[range, int, bool]]:
    """The notes that share a key, with its signature and whether it is minor."""
    keys = [key_of(melody)]
    for note, fifths, tonic, mode in melody.keys[1:]:
        if fifths is None and tonic and mode in MODE_FIFTHS:
            fifths = key_fifths(tonic, mode)
        if fifths is not None:
            keys.append(Key(note, fifths, tonic, mode))
    for key, stop in zip(keys, [*(later.note for later in keys[1:]), len(melody.pitch)]):
        signature = key.fifths or 0
        yield range(key.note, stop), signature if abs(signature) <= 7 else 0, key.mode == "minor"


def signatures_of(melody: Pitched) -> list[int]:
    """The number of sharps (negative: flats) in force at each note."""
    return [signature for notes, signature, _ in _stretches(melody) for _ in notes]


def inferred_spelling(melody: Pitched) -> tuple[str, ...]:
    """Each note's name in its key, whatever the file calls it."""
    keys = _stretches(melody)
    return tuple([spelling_in(melody.pitch[note], fifths, minor) for notes, fifths, minor in keys for note in notes])


@lru_cache(maxsize=2048)
def _step(spelling: str) -> int:
    letter, _, octave = parse_spelling(spelling)
    return 7 * octave + LETTERS.index(letter)


def diatonic_steps(melody: Pitched) -> NDArray[np.int64]:
    """Each note's letter and octave as one number: C0 is 0, D0 is 1, and middle C is 28."""
    return np.fromiter(map(_step, melody.note_names), np.int64, len(melody.pitch))
