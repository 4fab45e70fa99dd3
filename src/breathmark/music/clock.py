"""From a score's quarters to seconds, and back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from breathmark.music.arrays import Floats
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score

USUAL_TEMPO = 120  # as in a MIDI file that states none


def _along(values: Any, known: Floats, wanted: Floats, slope: float) -> Floats:
    values = np.asarray(values, float)
    return np.interp(values, known, wanted) + (values - values.clip(known[0], known[-1])) * slope


class Clock(NamedTuple):
    """It follows the times at which notes were played, where the file has them, and otherwise one tempo."""

    quarters: Floats
    played: Floats
    pace: float  # seconds a quarter, beyond those
    known: bool  # false if the tempo is only the usual one

    @classmethod
    def through(cls, times: Sequence[tuple[float, float]], tempo: float | None) -> "Clock":
        """Of the notes of a chord, the earliest counts."""
        quarters, seconds = np.array(sorted(times) or [(0, 0)], float).T
        first = np.diff(quarters, prepend=-1) > 0
        quarters, seconds = quarters[first], seconds[first]
        rising = seconds > np.maximum.accumulate(np.append(-1, seconds[:-1]))
        quarters, seconds = quarters[rising], seconds[rising]
        pace = 60 / (tempo or USUAL_TEMPO) if len(quarters) < 2 else np.ptp(seconds) / np.ptp(quarters)
        return cls(quarters, seconds, pace, bool(times or tempo))

    @classmethod
    def of_score(cls, score: Score, tempo: float | None = None) -> "Clock":
        """``tempo`` stands in for that of notation."""
        notes = [note for note in score.notes if note.seconds is not None]
        times = [(float(note.onset / QUARTER), note.seconds or 0) for note in notes]
        if notes and (last := max(notes, key=lambda note: note.onset + note.duration)).end_seconds:
            times.append((float((last.onset + last.duration) / QUARTER), last.end_seconds))
        return cls.through(times, tempo or score.timeline.tempo)

    @classmethod
    def of_melody(cls, melody: Melody, tempo: float | None = None) -> "Clock":
        times = [(melody.time_in_score(note), time) for note, time in enumerate(melody.seconds or ())]
        return cls.through(times, tempo or melody.tempo)

    def seconds(self, quarters: Any) -> Floats:
        return _along(quarters, self.quarters, self.played, self.pace).clip(0).round(6)

    def quarters_at(self, seconds: Any) -> Floats:
        return _along(seconds, self.played, self.quarters, 1 / self.pace)
