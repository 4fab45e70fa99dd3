"""From a score's time to the seconds at which the page plays it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from breathmark.music.melody import Melody

_USUAL_TEMPO = 100


class Clock:
    """Follows the times at which a melody was played where the file has them, and the tempo otherwise."""

    def __init__(self, melody: Melody) -> None:
        self._pace = 60 / min(max(melody.tempo or _USUAL_TEMPO, 10), 1000)  # seconds a quarter
        self._quarters = self._seconds = np.zeros(1)
        if melody.seconds and len(melody) > 1 and (np.diff(melody.seconds) > 0).all():
            self._quarters = float(melody.start) + np.array(melody.onset_ticks, float) / melody.ticks_per_quarter
            self._seconds = np.array(melody.seconds, float)
            self._pace = np.ptp(self._seconds) / np.ptp(self._quarters)

    def __call__(self, quarters: ArrayLike) -> NDArray[np.float64]:
        """Seconds from the start of the score, to the millisecond."""
        times = np.asarray(quarters, float)
        beyond = times - times.clip(self._quarters[0], self._quarters[-1])
        return (np.interp(times, self._quarters, self._seconds) + beyond * self._pace).round(3)
