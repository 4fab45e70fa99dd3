"""Note names. A spelling is a letter, sharps or flats, and an octave: ``C4``, ``F#5``, ``Bb3``."""

import re
from functools import lru_cache

LETTERS = "CDEFGAB"
SEMITONES = dict(zip(LETTERS, (0, 2, 4, 5, 7, 9, 11)))
_FIFTHS = "FCGDAEB"
_SPELLING = re.compile(r"([A-G])(#{0,4}|b{0,4})(-?[0-9]{1,2})")
# How many fifths each mode's signature lies above that of the major key on the same tonic.
MODE_FIFTHS = {
    "lydian": 1,
    "major": 0,
    "mixolydian": -1,
    "dorian": -2,
    "minor": -3,
    "phrygian": -4,
    "locrian": -5,
}
MAJOR_MODES = "major", "ionian", "lydian", "mixolydian"  # those with a major third
MODES_BY_PREFIX = {mode[:3]: mode for mode in MODE_FIFTHS} | {"ion": "major", "aeo": "minor"}


def _note_name(letter: str, alter: int) -> str:
    return letter + ("#" * alter if alter > 0 else "b" * -alter)


@lru_cache(maxsize=2048)
def spell(letter: str, alter: int, octave: int) -> tuple[int, str]:
    """The MIDI number and the spelling of a note."""
    return 12 * (octave + 1) + SEMITONES[letter] + alter, f"{_note_name(letter, alter)}{octave}"


@lru_cache(maxsize=2048)
def parse_spelling(spelling: str) -> tuple[str, int, int]:
    """Letter, alteration and octave. Raises ValueError for anything else."""
    match = _SPELLING.fullmatch(spelling)
    if not match:
        raise ValueError(f"{spelling!r} is not a note name such as F#4")
    return match[1], match[2].count("#") - match[2].count("b"), int(match[3])


def pitch_class(name: str) -> int:
    """Of a name without an octave, such as ``F#``."""
    return spell(*parse_spelling(f"{name}4"))[0] % 12


@lru_cache(maxsize=4096)
def spelling_at(pitch: int, fifths: int) -> str:
    """A MIDI number by the name that lies so many fifths above C, or by the first above that which fits it."""
    alter, index = divmod(fifths + (7 * pitch - fifths) % 12 + 1, 7)
    letter = _FIFTHS[index]
    return spell(letter, alter, (pitch - alter - SEMITONES[letter]) // 12 - 1)[1]


def spelling_in(pitch: int, signature: int = 0, minor: bool = False) -> str:
    """A MIDI number by one of the twelve names nearest a key. In C major they run from E flat to G sharp."""
    return spelling_at(pitch, signature - (2 if minor else 3))


def transpose(letter: str, alter: int, octave: int, steps: int, semitones: int) -> tuple[int, str]:
    """Move a note by an interval of so many diatonic steps and semitones."""
    pitch = spell(letter, alter, octave)[0] + semitones
    new_octave, index = divmod(7 * octave + LETTERS.index(letter) + steps, 7)
    new_alter = pitch - spell(LETTERS[index], 0, new_octave)[0]
    if abs(new_alter) > 2:
        return pitch, spelling_in(pitch)
    return spell(LETTERS[index], new_alter, new_octave)


def signature_alters(fifths: int) -> dict[str, int]:
    """What a key signature of so many sharps (negative: flats) does to each letter."""
    return {letter: (fifths - index + 6) // 7 for index, letter in enumerate(_FIFTHS)}


def key_fifths(tonic: str, mode: str) -> int:
    """The signature of a key such as ``("Bb", "major")``."""
    alter = tonic.count("#") - tonic[1:].count("b")
    return _FIFTHS.index(tonic[0]) - 1 + 7 * alter + MODE_FIFTHS[mode]


def key_tonic(fifths: int, mode: str) -> str:
    """The tonic of a signature in a mode."""
    alter, index = divmod(fifths - MODE_FIFTHS[mode] + 1, 7)
    return _note_name(_FIFTHS[index], alter)


@lru_cache(maxsize=2048)
def fifths_from_c(spelling: str) -> int:
    """A note's place on the line of fifths: F is -1, C is 0, and F sharp is 6."""
    letter, alter, _ = parse_spelling(spelling)
    return _FIFTHS.index(letter) - 1 + 7 * alter


def key_number(key: str) -> int:
    """For a name such as ``F# minor``: the tonic's pitch class, plus 12 if it is minor."""
    tonic, mode = key.split()
    return pitch_class(tonic) + 12 * (mode == "minor")
