"""What a format needs to know of the piece whose labels it holds."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import ceil, floor
from typing import Any

import numpy as np

from breathmark.music.bars import Bar, bars_of
from breathmark.music.clock import Clock
from breathmark.music.heads import onset_of, release_of
from breathmark.music.labels import Label
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score, Time

Fields = dict[str, Any]  # of a label, as in its record
QUALIFIERS = "by", "part", "depth", "verse", "letter"  # that a format may have no place of its own for


def qualifiers(label: Label) -> Fields:
    return {name: value for name in QUALIFIERS if (value := getattr(label, name)) is not None}


class Frame:
    def __init__(self, score: Score, line: Callable[[str | None], Melody], tempo: float | None) -> None:
        """``line`` gives the melody of a part, or the usual one."""
        self.score, self.line, self.clock = score, line, Clock.of_score(score, tempo)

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
        start, stop = self.clock.seconds([label.onset, end]).tolist()
        return start, stop

    def note_at(self, time: Fraction, part: str | None) -> tuple[Fraction, Fraction]:
        """The start and end of a line's last note that has begun by then."""
        melody = self.line(part)
        note = max(melody.note_before(floor((time - melody.start) * melody.ticks_per_quarter) + 1), 0)
        return Fraction(onset_of(melody, note), QUARTER), Fraction(release_of(melody, note), QUARTER)
