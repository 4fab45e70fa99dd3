"""A melody's key and its notes' places on the staff, inferred where the file does not give them."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from breathmark.music.melody import Key, Melody
from breathmark.music.pitch import LETTERS, MODE_FIFTHS, key_fifths, key_tonic, parse_spelling, spell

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


def _pitch_class(name: str) -> int:
    return spell(*parse_spelling(name + "4"))[0] % 12


def _fit(melody: Melody) -> dict[str, list[float]]:
    """For major and minor, how well each of the twelve tonics suits the notes."""
    weight = np.bincount(np.array(melody.pitch) % 12, np.sqrt(np.array(melody.duration_ticks, float)), 12)
    weight -= weight.mean()
    fit = _TEMPLATES @ weight / (np.linalg.norm(weight) or 1)
    fit[:, melody.pitch[-1] % 12] += _FINAL_BONUS
    return dict(zip(_PROFILES, fit.tolist()))


def key_of(melody: Melody) -> Key:
    """The opening key, with its signature, tonic and mode all set. Whatever the file gives is kept."""
    _, fifths, tonic, mode = melody.key or Key(0)
    if tonic and mode not in MODE_FIFTHS:
        mode = None if fifths is None else _MODE_OF.get(fifths - key_fifths(tonic, "major"))
        if mode is None:
            fit, home = _fit(melody), _pitch_class(tonic)
            mode = max(fit, key=lambda name: fit[name][home])
    if tonic and mode:
        return Key(0, key_fifths(tonic, mode) if fifths is None else fifths, tonic, mode)
    if fifths is not None and mode in MODE_FIFTHS:
        return Key(0, fifths, key_tonic(fifths, mode), mode)

    fit = _fit(melody)
    signatures = sorted(range(-7, 8), key=abs) if fifths is None else [fifths]
    written = {name.rstrip("-0123456789") for name in set(melody.spelling or ())}

    def merit(key: Key) -> tuple[float, bool]:
        return fit[str(key.mode)][_pitch_class(str(key.tonic))], key.tonic in written

    modes = [mode] if mode in fit else list(fit)
    return max((Key(0, count, key_tonic(count, name), name) for count in signatures for name in modes), key=merit)


@lru_cache(maxsize=2048)
def _step(spelling: str) -> int:
    letter, _, octave = parse_spelling(spelling)
    return 7 * octave + LETTERS.index(letter)


@lru_cache(maxsize=64)
def _steps_in_key(fifths: int, minor: bool) -> NDArray[np.int64]:
    """The step of each pitch from C0 to B0, spelt with the twelve fifths nearest the key."""
    steps = np.zeros(12, np.int64)
    flattest = fifths - (2 if minor else 3)
    for position in range(flattest, flattest + 12):
        octaves, semitone = divmod(7 * position, 12)
        steps[semitone] = 4 * position - 7 * octaves
    return steps


def diatonic_steps(melody: Melody) -> NDArray[np.int64]:
    """Each note's letter and octave as one number: C0 is 0, D0 is 1, and middle C is 28."""
    if melody.spelling:
        return np.fromiter(map(_step, melody.spelling), np.int64, len(melody))
    key = key_of(melody)
    octave, semitone = np.divmod(np.array(melody.pitch) - 12, 12)
    steps = 7 * octave + _steps_in_key(key.fifths, key.mode == "minor")[semitone]
    for change, until in zip(melody.keys[1:], [*(later.note for later in melody.keys[2:]), len(melody)]):
        if change.fifths is not None:
            span = slice(change.note, until)
            steps[span] = 7 * octave[span] + _steps_in_key(change.fifths, change.mode == "minor")[semitone[span]]
    return steps
