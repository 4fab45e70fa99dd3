"""Key signatures, note names and accidentals."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from breathmark.music.melody import Melody
from breathmark.music.pitch import SEMITONES, key_fifths, key_tonic, parse_spelling, signature_alters, spell

Written = tuple[str, int, int]  # letter, alteration, octave


def _plainest_signature(melody: Melody) -> int:
    """The signature that needs the fewest accidentals. It need not be the key's: modal tunes are written so."""
    if melody.spelling:
        names = Counter(parse_spelling(name)[:2] for name in melody.spelling)

        def accidentals(fifths: int) -> int:
            alters = signature_alters(fifths)
            return sum(count for (letter, alter), count in names.items() if alters[letter] != alter)
    else:
        classes = Counter(pitch % 12 for pitch in melody.pitch)

        def accidentals(fifths: int) -> int:
            scale = {7 * step % 12 for step in range(fifths - 1, fifths + 6)}
            return sum(count for pitch, count in classes.items() if pitch not in scale)

    return min(range(-7, 8), key=lambda fifths: (accidentals(fifths) + 0.02 * len(melody) * abs(fifths) ** 0.5, fifths))


def signatures_of(melody: Melody) -> list[int]:
    """The number of sharps (negative: flats) in force at each note."""
    changes = {}
    for key in melody.keys:
        if key.fifths is not None:
            changes[key.note] = key.fifths
        elif key.tonic and key.mode:
            changes[key.note] = key_fifths(key.tonic, key.mode)
    fifths = changes[min(changes)] if changes else _plainest_signature(melody)
    signatures = []
    for note in range(len(melody)):
        fifths = changes.get(note, fifths)
        signatures.append(fifths if abs(fifths) <= 7 else 0)
    return signatures


@lru_cache(maxsize=4096)
def _spelled_in(pitch: int, fifths: int) -> Written:
    """The name nearest the key on the line of fifths: in C, from E flat to G sharp."""
    step = next(step for step in range(fifths - 3, fifths + 9) if 7 * step % 12 == pitch % 12)
    if step > 12 and step > fifths + 5:
        step -= 12  # a natural reads better than a double sharp
    letter, alter, _ = parse_spelling(key_tonic(step, "major") + "4")
    return letter, alter, (pitch - alter - SEMITONES[letter]) // 12 - 1


def written_pitches(melody: Melody, signatures: Sequence[int]) -> list[Written]:
    """The file's spellings, where it has usable ones."""
    pitches = []
    for note, pitch in enumerate(melody.pitch):
        own = parse_spelling(melody.spelling[note]) if melody.spelling else None
        usable = own and abs(own[1]) <= 2 and spell(*own)[0] == pitch
        pitches.append(own if own and usable else _spelled_in(pitch, signatures[note]))
    return pitches


class Accidentals:
    """What a reader takes each line and space to mean, as a melody goes by."""

    def __init__(self, barred: bool) -> None:
        self.barred = barred
        self.signature: dict[str, int] = {}
        self.in_force: dict[tuple[str, int], int] = {}
        self.in_doubt: set[tuple[str, int]] = set()  # altered a bar or a line ago, so the next note there says which
        self.previous: Written | None = None

    def _forget(self) -> None:
        self.in_doubt |= {place for place, alter in self.in_force.items() if alter != self.signature[place[0]]}
        self.in_force = {}

    def new_bar(self, fifths: int) -> None:
        self.in_doubt = set()
        self._forget()
        self.signature = signature_alters(fifths)

    def hold(self, pitch: Written) -> None:
        """A tie brings a note's accidental into the bar, but only for that note."""
        letter, alter, octave = pitch
        if self.in_force.get((letter, octave), self.signature[letter]) != alter:
            self.in_doubt.add((letter, octave))

    def needed(self, pitch: Written, new_line: bool) -> int | None:
        """The accidental to print. Without barlines, one lasts only while its note is repeated."""
        if new_line or not (self.barred or pitch == self.previous):
            self._forget()
        letter, alter, octave = self.previous = pitch
        place = letter, octave
        shown = place in self.in_doubt or self.in_force.get(place, self.signature[letter]) != alter
        self.in_doubt.discard(place)
        self.in_force[place] = alter
        return alter if shown else None
