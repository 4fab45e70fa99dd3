"""What a format needs to know of the piece whose labels it holds."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import ceil, floor
from typing import Any
from zlib import crc32

import numpy as np

from breathmark import limits
from breathmark.music.bars import Bar, bars_of
from breathmark.music.clock import Clock
from breathmark.music.heads import onset_of, release_of
from breathmark.music.labels import CADENCE_TYPES, Label, cadence_in
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score, Time

Fields = dict[str, Any]  # of a label, as in its record
QUALIFIERS = "by", "part", "depth", "verse", "letter"  # that a format may have no place of its own for


def qualifiers(label: Label) -> Fields:
    return {name: value for name in QUALIFIERS if (value := getattr(label, name)) is not None}


def check(*said: str | float) -> str:
    """It goes with a label's author, and tells whether the user has changed what the label says."""
    text = " ".join(each if isinstance(each, str) else f"{each:.4f}" for each in said)
    return f"c{crc32(text.encode(errors='replace')) % 2**16:04x}"


def checked(fields: Fields, written: object, *said: str | float) -> Fields:
    return fields | {"by": "user"} if written and written != check(*said) else fields


def cadence_named(text: str) -> str | None:
    """A key that is given as a numeral, as in ``V:HC``, is left out."""
    found = re.search(rf"\b(?:{'|'.join(CADENCE_TYPES)})\b", text)
    return text if cadence_in(text) else found and found[0]


class Frame:
    def __init__(self, score: Score, line: Callable[[str | None], Melody], tempo: float | None) -> None:
        """``line`` gives the melody of a part, or the usual one."""
        self.score, self.line, self.clock = score, line, Clock.of_score(score, tempo)

    @property
    def tempo(self) -> float | None:
        """None where the times are those of a performance."""
        return None if self.clock.quarters[1:].size else round(60 / self.clock.pace, 6)

    def timed_at(self, tempo: str | float | None) -> None:
        """A file of ours says by which tempo it was timed."""
        if tempo and 0 < float(tempo) < limits.TEMPO:
            self.clock = Clock.of_score(self.score, float(tempo))

    @cached_property
    def end(self) -> Time:
        return max(self.score.timeline.end, *(note.onset + note.duration for note in self.score.notes))

    @cached_property
    def bars(self) -> list[Bar]:
        return bars_of(self.score.timeline, self.end)

    @cached_property
    def _edges(self) -> tuple[list[Time], Any]:
        notes = {time for note in self.score.notes for time in (note.onset, note.onset + note.duration)}
        edges = sorted({*notes, *(bar[0] for bar in self.bars), self.end})
        return edges, np.array(edges, float) / QUARTER

    def nearest(self, quarters: float) -> Fraction:
        """The start or end of a note or a bar. A time that lies well past the end stays there, to be refused."""
        edges, times = self._edges
        if not -1 < quarters < times[-1] + 16:
            return Fraction(round(quarters))
        return Fraction(edges[np.abs(times - quarters).argmin()], QUARTER)

    def at_seconds(self, seconds: float) -> Fraction:
        return self.nearest(float(self.clock.quarters_at(seconds)))

    def seconds(self, label: Label) -> tuple[float, float]:
        """Tools for audio expect segments to meet, so a phrase or a letter lasts until the next note."""
        end = label.end
        if label.kind in ("phrase", "letter"):
            melody = self.line(label.part)
            following = melody.note_before(ceil((end - melody.start) * melody.ticks_per_quarter)) + 1
            end = Fraction(onset_of(melody, following), QUARTER) if following < len(melody) else end
        # mir_eval rounds to five decimals, and would part an end from the next start if they had more.
        start, stop = self.clock.seconds([label.onset, end]).round(4).tolist()
        return start, stop

    def note_at(self, time: Fraction, part: str | None) -> tuple[Fraction, Fraction]:
        """The start and end of a line's last note that has begun by then."""
        melody = self.line(part)
        note = max(melody.note_before(floor((time - melody.start) * melody.ticks_per_quarter) + 1), 0)
        return Fraction(onset_of(melody, note), QUARTER), Fraction(release_of(melody, note), QUARTER)
