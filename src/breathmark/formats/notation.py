"""What readers collect from a score, before ties, chords and bars are resolved into melodies."""

from dataclasses import dataclass, field
from fractions import Fraction

from breathmark.melody import Key, Place, SignKind

# Readers count time in these ticks. Common note values come out whole, which is fast;
# any other stays an exact Fraction.
QUARTER = 2**8 * 3**2 * 5 * 7
Time = int | Fraction

TIE = 1  # tied to the next note
FERMATA = 2
BREATH = 4
PHRASE_END = 8


def ticks(quarters: int | Fraction, divisor: int = 1) -> Time:
    """``quarters / divisor`` quarter notes, in ticks."""
    whole, remainder = divmod(quarters * QUARTER, divisor)
    return Fraction(quarters * QUARTER, divisor) if remainder else whole


@dataclass(slots=True)
class Note:
    """One written note head. Grace and cue notes are never added."""

    onset: Time
    duration: Time
    pitch: int
    spelling: str | None
    place: Place  # a melody's place for a note is that of its first head, then that of its last tied head
    marks: int = 0
    syllable: str | None = None
    word_end: bool = False
    seconds: float | None = None


@dataclass
class Timeline:
    """What the voices of a part share. Each list is in order of time."""

    barlines: list[tuple[Time, str | None]] = field(default_factory=list)  # the next bar's printed number
    meters: list[tuple[Time, str | None]] = field(default_factory=list)  # None is free metre
    keys: list[tuple[Time, Key]] = field(default_factory=list)  # Key.note is filled in later
    signs: list[tuple[Time, SignKind, tuple[int, ...]]] = field(default_factory=list)
    end: Time = 0  # with any final rest
    tempo: float | None = None
    performed: bool = False


@dataclass
class Voice:
    """The notes of one voice, with every note of its chords."""

    notes: list[Note] = field(default_factory=list)
    name: str | None = None
    rests: list[tuple[Time, Time]] = field(default_factory=list)  # start and end of those that are printed


@dataclass
class Part:
    """An instrument or a staff, with its voices from the top down."""

    name: str | None = None
    voices: list[Voice] = field(default_factory=list)
    timeline: Timeline = field(default_factory=Timeline)
    # Where two voices share chords and the file says whose a phrase is: by voice, from 1, its last head's onset.
    phrase_ends: dict[int, set[Time]] = field(default_factory=dict)


@dataclass
class Piece:
    """A tune or a movement, with its parts from the top down."""

    parts: list[Part] = field(default_factory=list)
    title: str | None = None
    id: str | None = None  # the record's own, where the format has one
    place: str | None = None  # where it starts, for messages: "line 12"
    comments: list[str] = field(default_factory=list)  # those that may be annotate's notes
    melody_part: int | None = None  # an index into parts, where the format has its own rule
