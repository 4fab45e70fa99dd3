"""A period in four parts, as a harmony textbook would write it, in any key and several formats."""

from breathmark.music.pitch import parse_spelling, spell
from midi_files import QUARTER, midi, note, signature
from scores import musicxml

_OPENING = "C3,G3,E4,C5 C3,C4,G4,E5 B2,D4,G4,D5 C3,E4,G4,C5 | F3,C4,A4,C5 F3,B3,G4,D5 E3,C4,G4,E5 C3,C4,G4,E5"
_HALF = "F2,A3,F4,C5 F3,A3,F4,D5 E3,C4,G4,E5 C3,C4,G4,E5 | G2,B3,G4,D5:4"
_CLOSE = "F2,A3,F4,C5 F2,A3,F4,D5 G2,G3,E4,C5 G2,G3,D4,B4 | C3,G3,E4,C5:4"
PERIOD = " | ".join([_OPENING, _HALF, _OPENING, _CLOSE])


def _bars(text, voice):
    """The name and length of each note of a voice, counted from the top."""
    chords = [[chord.partition(":") for chord in bar.split()] for bar in text.split("|")]
    return [[(names.split(",")[3 - voice], int(length or 1)) for names, _, length in bar] for bar in chords]


def as_musicxml(text=PERIOD):
    parts = [" | ".join(" ".join(f"{n}:{length}" for n, length in bar) for bar in _bars(text, v)) for v in range(4)]
    attributes = "<key><fifths>0</fifths></key><time><beats>4</beats><beat-type>4</beat-type></time>"
    return musicxml(*parts, attributes=attributes)


def as_kern(text=PERIOD):
    def token(name, length):
        letter, _, octave = parse_spelling(name)
        return f"{4 // length}{letter.lower() * (octave - 3) or letter * (4 - octave)}"

    rows = [[word] * 4 for word in ("**kern", "*k[]", "*M4/4")]
    for number, voices in enumerate(zip(*(_bars(text, voice) for voice in (3, 2, 1, 0))), 1):
        rows += [[f"={number}"] * 4, *([token(*each) for each in chord] for chord in zip(*voices))]
    return "".join("\t".join(row) + "\n" for row in [*rows, ["=="] * 4, ["*-"] * 4]).encode()


def as_midi(text=PERIOD, semitones=0, tracks=4):
    events = [[signature(0, 4)] for _ in range(tracks)]
    for voice in range(4):
        now = 0
        for name, length in (each for bar in _bars(text, voice) for each in bar):
            pitch = spell(*parse_spelling(name))[0] + semitones
            events[voice % tracks] += note(now, now + length * QUARTER, pitch, voice % tracks)
            now += length * QUARTER
    return midi(*events)
