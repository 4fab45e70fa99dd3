"""What a ``<Chord>`` or a ``<Rest>`` holds. Most of the time of reading goes here, so each is walked once."""

from breathmark.formats.musescore import values
from breathmark.formats.verses import Lyric
from breathmark.formats.xmltree import Element
from breathmark.music.melody import Place
from breathmark.music.score import DOTTED_TIE, HIDDEN, TIE, Note, Time

VOICES_ON_A_STAFF = 4
_GRACES = {
    "acciaccatura",
    "appoggiatura",
    "grace4",
    "grace16",
    "grace32",
    "grace8after",
    "grace16after",
    "grace32after",
}
_SOLID = ("0", "solid")
_SLASHES = ("slash", "5")


class Chord:
    value: str | None = None
    dots: str | None = None
    stated: str | None = None  # the length of a whole-bar rest, or of one half of a tremolo
    tuplet: str | None = None  # in version 2
    voice = 0  # in version 2
    marks = 0
    grace = small = hidden = False
    slurs: tuple[Element, ...] = ()
    lyrics: tuple[Lyric, ...] = ()

    def __init__(self, element: Element) -> None:
        self._heads = []
        for child in values.children(element):
            name = child.tag
            if name == "Note":
                self._heads.append(child)
            elif name == "durationType":
                self.value = child.text
            elif name != "BeamMode" and name != "eid" and name != "StemDirection":
                self._take(child, name)

    def _take(self, child: Element, name: str) -> None:
        if name == "dots":
            self.dots = child.text
        elif name == "Slur" or (name == "Spanner" and child.get("type") == "Slur"):
            self.slurs += (child,)
        elif name == "Articulation" or name == "Ornament":
            self.marks |= values.mark_of(child)
        elif name == "Lyrics":
            self.lyrics += tuple(values.lyric_of(child))
        elif name == "duration":
            self.stated = f"{child.get('z')}/{child.get('n')}" if "z" in child.attrib else child.text
        elif name in _GRACES:
            self.grace = True
        elif name == "Tuplet":
            self.tuplet = child.text
        elif name == "track":
            self.voice = int(child.text or "") % VOICES_ON_A_STAFF
        elif name == "small":
            self.small = child.text != "0"
        elif name == "visible":
            self.hidden = child.text == "0"

    def notes(self, onset: Time, length: Time, place: Place) -> list[Note]:
        """Its heads, without rhythm slashes, and without cue notes, which are both small and silent."""
        notes = []
        for head in self._heads:
            pitch = tpc = None
            marks, small, silent, slash = self.marks, self.small, False, False
            for child in values.children(head):
                name = child.tag
                if name == "pitch":
                    pitch = child.text
                elif name == "tpc":
                    tpc = child.text
                elif name == "eid" or name == "Accidental":
                    pass
                elif name == "Tie" or (name == "Spanner" and child.get("type") == "Tie" and values.opens(child)):
                    marks |= TIE | DOTTED_TIE * any(style.text not in _SOLID for style in child.iter("lineType"))
                elif name == "visible":
                    marks |= HIDDEN * (child.text == "0")
                elif name == "play":
                    silent = child.text == "0"
                elif name == "small":
                    small = small or child.text != "0"
                elif name == "head":
                    slash = child.text in _SLASHES
            if not (slash or (small and silent)):
                number, spelling = values.pitch_of(pitch, tpc)
                notes.append(Note(onset, length, number, spelling, place, marks))
        return notes
