"""Which accidentals are printed."""

from functools import lru_cache

from breathmark.music.melody import Melody
from breathmark.music.pitch import parse_spelling, signature_alters, spell, spelling_in

Written = tuple[str, int, int]  # letter, alteration, octave


@lru_cache(maxsize=2048)
def written_pitch(pitch: int, spelling: str | None) -> Written:
    """The file's spelling, where it has a usable one."""
    own = parse_spelling(spelling) if spelling else None
    return own if own and abs(own[1]) <= 2 and spell(*own)[0] == pitch else parse_spelling(spelling_in(pitch))


def written_pitches(melody: Melody) -> list[Written]:
    return list(map(written_pitch, melody.pitch, melody.note_names))


class Accidentals:
    """What a reader takes each line and space to mean, as a staff goes by."""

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

    def needed(self, pitch: Written, new_line: bool, tied: bool) -> int | None:
        """The accidental to print. Without barlines, one lasts only while its note is repeated."""
        if tied:  # it brings its accidental into the bar, but only for itself
            letter, alter, octave = pitch
            if self.in_force.get((letter, octave), self.signature[letter]) != alter:
                self.in_doubt.add((letter, octave))
            return None
        if new_line or not (self.barred or pitch == self.previous):
            self._forget()
        letter, alter, octave = self.previous = pitch
        place = letter, octave
        shown = place in self.in_doubt or self.in_force.get(place, self.signature[letter]) != alter
        self.in_doubt.discard(place)
        self.in_force[place] = alter
        return alter if shown else None
