"""A piece, whole and as written: its parts, voices, note heads, verses and timeline."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm
from typing import Literal, NamedTuple

from breathmark import limits
from breathmark.music.labels import UsersLabels
from breathmark.music.melody import Key, Place, SignKind

# Readers count time in these ticks. Common note values come out whole, which is fast;
# any other stays an exact Fraction.
QUARTER = 2**8 * 3**2 * 5 * 7
Time = int | Fraction

TIE = 1  # tied to the next note
FERMATA = 2
BREATH = 4
PHRASE_END = 8
SLUR_START = 16
SLUR_END = 32
TRILL = 64
LINE_END = 128  # a line of karaoke words ends with this note's syllable
HIDDEN = 256  # not printed
DOTTED_TIE = 512  # its tie is dotted or dashed, as for some verses only
BREATH_SIGN = "✓"  # after a word, a breath for that verse alone


def tie_marks(line: str | None) -> int:
    """Of a tie that is drawn with this kind of line."""
    return TIE | DOTTED_TIE * (line in ("dashed", "dotted"))


def scaled(time: Time, top: int, bottom: int) -> Time:
    """``time * top / bottom``, as a whole number if it is one."""
    whole, remainder = divmod(time * top, bottom)
    return Fraction(time * top, bottom) if remainder else whole


def ticks(quarters: int | Fraction, divisor: int = 1) -> Time:
    """``quarters / divisor`` quarter notes, in ticks."""
    return scaled(quarters, QUARTER, divisor)


def common_unit(times: Sequence[Time], quarter: int) -> Time:
    """The longest time that divides a quarter note and every one of ``times``."""
    try:
        return gcd(quarter, *times)  # type: ignore[arg-type]
    except TypeError:
        scale = 1
        for denominator in {time.denominator for time in times}:
            scale = lcm(scale, denominator)
            limits.check_divisions(scale)
        unit = Fraction(gcd(quarter * scale, *(int(time * scale) for time in times)), scale)
        limits.check_divisions(quarter // unit)
        return unit


class Syllable(NamedTuple):
    text: str
    word_end: bool
    breath: Literal["own", "added"] | None = None  # if `BREATH_SIGN` follows it: the file's own, or annotate's


Lyrics = tuple[Syllable | None, ...]  # by verse, as far as the last that sings on a note; a refrain is in each


@dataclass(slots=True)
class Note:
    """One written note head. Grace and cue notes are never added."""

    onset: Time
    duration: Time
    pitch: int
    spelling: str | None
    place: Place  # a melody's place for a note is that of its first head, then that of its last tied head
    marks: int = 0
    lyrics: Lyrics = ()
    seconds: float | None = None  # when it starts in a MIDI file, as played
    end_seconds: float | None = None

    def syllable(self, verse: int) -> Syllable | None:
        """What is sung here in a verse, counted from 1."""
        return self.lyrics[verse - 1] if verse <= len(self.lyrics) else None

    def sing(self, verse: int, syllable: Syllable) -> None:
        padded = self.lyrics + (None,) * (verse - len(self.lyrics))
        self.lyrics = (*padded[: verse - 1], syllable, *padded[verse:])


HeadingKind = Literal[
    "theme", "variation", "minuet", "trio", "coda", "introduction", "exposition", "development", "recapitulation",
    "verse", "refrain", "episode", "tempo", "mark",
]  # fmt: skip


class Heading(NamedTuple):
    """Words over the music that starts here. A rehearsal mark or a marker that names no part is a ``mark``."""

    time: Time
    kind: HeadingKind
    text: str


@dataclass
class Timeline:
    """What the voices of a part share. Each list is in order of time."""

    barlines: list[tuple[Time, str | None]] = field(default_factory=list)  # the next bar's printed number
    meters: list[tuple[Time, str | None]] = field(default_factory=list)  # None is free metre
    keys: list[tuple[Time, Key]] = field(default_factory=list)  # Key.note is filled in later
    signs: list[tuple[Time, SignKind, tuple[int, ...]]] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    end: Time = 0  # with any final rest
    upbeats: list[Time] = field(default_factory=list)  # the starts of bars that the file leaves out of its count
    faint: list[Time] = field(default_factory=list)  # those of the barlines that are dotted or invisible
    tempo: float | None = None
    performed: bool = False
    meter_inferred: bool = False  # the bars come from the notes, and not from the file


@dataclass
class Voice:
    """The notes of one voice, with every note of its chords."""

    notes: list[Note] = field(default_factory=list)
    name: str | None = None
    rests: list[tuple[Time, Time]] = field(default_factory=list)  # start and end of those that are printed
    wordless: bool = False  # known to have no lyrics, which saves looking


class Sound(NamedTuple):
    """How a MIDI part is played, each from 0 to 127. A file that does not say has these values."""

    program: int = 0
    velocity: float = 64.0  # the mean of its notes'
    volume: int = 100
    pan: int = 64


@dataclass
class Part:
    """An instrument or a staff, with its voices from the top down."""

    name: str | None = None
    voices: list[Voice] = field(default_factory=list)
    timeline: Timeline = field(default_factory=Timeline)
    # Where two voices share chords and the file says whose a phrase is: by voice, from 1, its last head's onset.
    phrase_ends: dict[int, set[Time]] = field(default_factory=dict)
    sound: Sound | None = None


@dataclass(repr=False)
class Score:
    """A tune or a movement, with its parts from the top down."""

    parts: list[Part] = field(default_factory=list)
    title: str | None = None
    id: str | None = None  # the record's own, where the format has one; else the file's stem
    place: str | None = None  # where it starts, for messages: "line 12"
    comments: list[str] = field(default_factory=list)  # those that may be annotate's notes
    # Where marks stand at times and not on notes: by the number of a line, the seconds at which its phrases start.
    phrase_starts: dict[str, list[float]] | None = None
    # Without written voices, parts come in any order, and each has its top line and then a voice of all other notes.
    voiced: bool = True
    source: str | None = None
    piece: int = 0  # which tune or movement of the source
    number: str | None = None  # the one that its book gives it, such as ABC's X:
    midi: bytes | None = field(default=None, compare=False)  # the file, whose controllers and drums no part holds
    labels: UsersLabels = field(default_factory=dict)  # those of a marked copy, where the user has edited them

    def __repr__(self) -> str:
        return f"<Score {self.id!r}: {len(self.parts)} parts, {len(self.notes)} note heads>"

    @property
    def timeline(self) -> Timeline:
        """The top part's. The others' differ only in their keys, unless the music is in several metres at once."""
        return self.parts[0].timeline

    @property
    def verses(self) -> int:
        return max([len(note.lyrics) for voice in self.voices if not voice.wordless for note in voice.notes], default=0)

    @property
    def voices(self) -> list[Voice]:
        return [voice for part in self.parts for voice in part.voices]

    @property
    def notes(self) -> list[Note]:
        """Every head, part by part and voice by voice."""
        return [note for part in self.parts for voice in part.voices for note in voice.notes]
