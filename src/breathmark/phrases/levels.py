"""The levels above and below a batch's phrases: the model's own where it has them, and derived ones elsewhere."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, Runs
from breathmark.music.playing import bar_ticks_at
from breathmark.phrases.decoding import Pace, best_cuts, best_of_each, decode, phrases_of
from breathmark.phrases.places import EVEN, Places
from breathmark.phrases.sections import sections
from breathmark.repeats.themes import Repeats

OWN_RUNG = 3  # where the ends themselves stand among `Ladder.rungs`
# These shape the levels that a model does not give, and were set by hand. The level nearest each editor's has F1 0.90
# on `dev`; `benchmarks/levels.py labelled` measures it.
_HANDFUL = 8  # sections
_LONG = 240  # notes
_IDEA = 16  # notes; a longer phrase has parts
_STEP = (1.25, 3.5)  # how many times more phrases a level has than the one above it, at least and at most
_BALANCE = 4.0  # what it costs to divide a phrase at a quarter of its length
_DIVISIBLE = 0.65  # the share of the usual length below which a phrase is not divided
_LEAST = 1e-9
# In log probability. With each editor's usual length given, F1 on `dev` falls by 0.002 and 0.001 without these two.
_SHORT_NOTE, _OFF_FINAL = 0.3, 0.2
_HELD_BY_ANOTHER = 3.0  # without it, the hymnal's voices share 0.1% fewer of their breaths


def merit_of(places: Places, *, alone: bool = False) -> Floats:
    """How good each place is as a boundary. Among sure ones, a long note or the final's pitch wins.

    Unless a voice is heard ``alone``, a place is worse where those that follow it could not breathe.
    """
    probability = np.maximum(places.levels.mean(axis=0) if len(places.levels) else places.probability, _LEAST)
    merit: Floats = np.log(probability)
    length = np.log2(np.maximum(places.gap_ticks, 1))
    usual = places.spread(np.add.reduceat(length, places.starts) / places.lengths)
    merit += _SHORT_NOTE * np.clip(length - usual - 2, -3, 0)
    merit -= _OFF_FINAL * ((places.pitch - places.spread(places.pitch[places.lasts])) % 12 != 0)
    merit[places.held] -= 0 if alone else _HELD_BY_ANOTHER
    return merit


class Ladder:
    """Boundaries at each level round these ``ends``. Each level lies inside the next finer one."""

    def __init__(self, places: Places, ends: Flags, repeats: Sequence[Repeats]) -> None:
        self.places, self.ends, self.repeats = places, ends, repeats
        self.merit = merit_of(places)
        self.starts = places.onset_ticks.astype(float)
        self.stops = self.starts + places.gap_ticks

    def _counts(self, ends: Flags) -> Integers:
        return np.add.reduceat(ends, self.places.starts, dtype=np.int64)

    def _usual_length(self, ends: Flags) -> Floats:
        """At each row, the median length of its melody's phrases."""
        phrases, melodies = phrases_of(ends), Runs(self._counts(ends))
        lengths = self.stops[phrases.lasts] - self.starts[phrases.starts]
        lengths = lengths[np.lexsort((lengths, melodies.melody))]
        middle = (
            lengths[melodies.starts + melodies.lengths // 2] + lengths[melodies.lasts - melodies.lengths // 2]
        ) / 2
        return self.places.spread(np.maximum(middle, 1))

    def _models_own(self, ends: Flags, levels: Iterable[Flags], derived: Flags) -> Flags:
        """For each melody, the last of these levels that is a step away from the ends; else the derived one."""
        count = self._counts(ends)
        for level in levels:
            other = self._counts(level)
            ratio = np.maximum(count, other) / np.minimum(count, other)
            derived = np.where(self.places.spread((_STEP[0] <= ratio) & (ratio <= _STEP[1])), level, derived)
        return derived

    @cached_property
    def divisions(self) -> Flags:
        """The ends at repeat signs, double bars and jumps, and each melody's last."""
        places = self.places
        divisions = places.closes & self.ends
        divisions[places.lasts] = True
        signed = [(route, start) for route, start in zip(places.routes, places.starts.tolist()) if route.divisions]
        rows = np.flatnonzero(self.ends).tolist() if signed else []
        for route, start in signed:
            melody = route.melody
            for tick in route.divisions:
                # A pickup may stand before the sign, or a last note after it.
                note = max(melody.note_before(tick), 0)
                after = bisect_left(rows, start + note)
                near = [row for row in rows[max(after - 1, 0) : after + 1] if row >= start]
                row = min(near, key=lambda row: max(tick - self.stops[row], self.starts[row] + 1 - tick))
                divisions[row] |= max(tick - self.stops[row], self.starts[row] - tick) < bar_ticks_at(melody, note)
        return divisions

    def _joined(self, ends: Flags, fixed: Flags) -> Flags:
        wanted = 2 * self._usual_length(ends)
        return best_cuts(self.merit, fixed, ends, Pace(self.starts / wanted, self.stops / wanted))

    def coarser(self, ends: Flags, fixed: Flags) -> Flags:
        own = ((row > EVEN) & ends | fixed for row in self.places.levels)
        return decode(self.places, self._models_own(ends, own, self._joined(ends, fixed)), fixed=fixed, free=ends)

    def _divided(self, ends: Flags) -> Flags:
        """Each phrase in two, unless it is short already."""
        phrases = phrases_of(ends)
        start = phrases.spread(self.starts[phrases.starts])
        length = phrases.spread(self.stops[phrases.lasts]) - start
        worth = self.merit - 16 * _BALANCE * ((self.stops - start) / np.maximum(length, 1) - 0.5) ** 2
        unfit = self.places.barred | (phrases.index < 1) | (phrases.remaining < 2)
        worth[unfit | (length < _DIVISIBLE * self._usual_length(ends))] = -np.inf
        cuts = best_of_each(worth, phrases)
        divided = ends.copy()
        divided[cuts[worth[cuts] > -np.inf]] = True
        return divided

    def finer(self, ends: Flags) -> Flags:
        places = self.places
        own = ((row > EVEN) | ends for row in places.levels[::-1])
        divided, phrases = self._divided(ends), phrases_of(ends)
        finer = self._models_own(ends, own, divided)
        # The model's finer levels know little of whole movements, and may leave a long phrase whole.
        finer |= divided & phrases.spread((np.add.reduceat(finer, phrases.starts) == 1) & (phrases.lengths > _IDEA))
        return decode(places, finer, fixed=ends)

    def _landmarks(self) -> Flags:
        """The `divisions`, and in a long melody the sections that its returns and interludes show."""
        places, landmarks = self.places, self.divisions.copy()
        for index in np.flatnonzero((self._counts(self.ends) > _HANDFUL) & places.longer_than(_LONG)).tolist():
            landmarks[places.rows_of(index)[sections(self.repeats[index], places.notes_in(self.ends, index))]] = True
        return landmarks

    def _sections(self, ends: Flags, landmarks: Flags) -> Flags:
        """The landmarks; where there are none, a handful of these ends."""
        marked = self.places.spread(self._counts(landmarks) > 1)
        ends = np.where(marked, landmarks, ends)
        while (many := ~marked & self.places.spread(self._counts(ends) > _HANDFUL)).any():
            fewer = self._joined(ends, landmarks | ends & ~many)
            if (fewer == ends).all():
                break
            ends = fewer
        return ends

    def rungs(self, certain: Flags | None = None) -> list[Flags]:
        """Sections, two coarser levels, the ends and two finer ones. The next coarser has the ``certain`` ends too."""
        landmarks = self._landmarks()
        longer = self.coarser(self.ends, landmarks if certain is None else landmarks | certain)
        few = self.places.spread(self._counts(longer) <= _HANDFUL)
        longest = longer if few.all() else self.coarser(longer, landmarks | longer & few)
        shorter = self.finer(self.ends)
        return [self._sections(longest, landmarks), longest, longer, self.ends, shorter, self.finer(shorter)]
