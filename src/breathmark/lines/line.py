"""A line that has been chosen, before it is made a melody."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from breathmark.music.score import Note, Part, Timeline

MELODY = "melody"  # what --part takes for the tune, and its number where it is no one voice
# With a smaller share of a part's notes under its top line, that line is right (F1 0.7) even if all are the tune's.
_BENEATH = 0.15


def is_chordal(part: Part) -> bool:
    """Whether a played part holds more than its top line."""
    counts = [len(voice.notes) for voice in part.voices]
    return sum(counts[1:]) >= _BENEATH * sum(counts) > 0


def usual_compass(pitches: Iterable[int]) -> tuple[int, int]:
    """The lowest pitch and the highest, leaving out a twentieth of the notes at each end."""
    ordered = sorted(pitches)
    return ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]


class Line(NamedTuple):
    """A voice that ``--part`` can choose."""

    number: str  # "2" for the top voice of part 2, "2.2" for the next
    name: str
    notes: list[Note]
    timeline: Timeline
    wordless: bool = False  # as in `Voice`
    confidence: float | None = None  # where it was guessed to be the melody
    reason: str | None = None
    within: str | None = None  # the number of the one part in which a tune was found

    @property
    def staff(self) -> str:
        return self.number.partition(".")[0]

    @property
    def identity(self) -> dict[str, Any]:
        """The fields of `Melody` that say which line it is."""
        guess = {"part_confidence": self.confidence, "part_reason": self.reason}
        return {"part": self.name, "part_number": self.number, **guess}

    @property
    def sung(self) -> bool:
        return not self.wordless and any(note.lyrics for note in self.notes)
