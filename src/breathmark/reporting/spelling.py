"""Which accidentals are printed."""

from breathmark.music.key import inferred_spelling
from breathmark.music.melody import Melody
from breathmark.music.pitch import parse_spelling, signature_alters, spell

Written = tuple[str, int, int]  # letter, alteration, octave


def written_pitches(melody: Melody) -> list[Written]:
    """The file's spellings, where it has usable ones."""
    pitches = list(map(parse_spelling, melody.note_names))
    odd = [note for note, own in enumerate(pitches) if abs(own[1]) > 2 or spell(*own)[0] != melody.pitch[note]]
    inferred = inferred_spelling(melody) if odd else ()
    for note in odd:
        pitches[note] = parse_spelling(inferred[note])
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
