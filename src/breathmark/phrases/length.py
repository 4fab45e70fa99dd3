"""Phrases of a wanted length. A wish gives the levels and its own ends among them; for a breath, see `breath`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Flags, Floats
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.phrases.breath import Breath
from breathmark.phrases.decoding import Pace, decode, phrases_of
from breathmark.phrases.levels import OWN_RUNG, Ladder
from breathmark.phrases.places import Places
from breathmark.repeats.themes import Repeats

_AMOUNT = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(bars?|notes?|s|seconds?|)")
_STEPS = {"shorter": 1, "longer": -1}
_GRAIN = 2**10 * 3**3 * 5 * 7  # of a bar; whole numbers add up alike in any batch
_RUNG_MERIT = 0.5  # for each level with a join there; worth 0.01 in F1 on `dev`, given each editor's usual length


def _bars(places: Places) -> Floats:
    """How many bars each note fills, up to the next. A passage with no metre takes the melody's longest bar."""
    bar = places.by_meter(lambda meter: float(parse_meter(meter).bar) if meter else 0.0)
    bar = np.where(bar, bar, places.spread(np.maximum.reduceat(bar, places.starts)))
    return places.gap_ticks / (places.quarter * np.where(bar, bar, 1))


@dataclass(frozen=True)
class Level:
    finer: int = 0  # than the model's own

    def objection(self, melody: Melody) -> None:
        """Why a melody cannot have this length."""

    def rungs(self, places: Places, ends: Flags, repeats: Sequence[Repeats]) -> tuple[list[Flags], Flags]:
        rungs = Ladder(places, ends, repeats).rungs(places.known & ~places.given if self.finer < 0 else None)
        return rungs, np.where(places.given, ends, rungs[OWN_RUNG + self.finer])


@dataclass(frozen=True)
class About:
    amount: float
    in_bars: bool  # or else in notes

    def objection(self, melody: Melody) -> BreathmarkError | None:
        if self.in_bars and not any(melody.meter):
            return BreathmarkError("there is no metre, so give the length in notes", melody.id, melody.source)
        return None

    def rungs(self, places: Places, ends: Flags, repeats: Sequence[Repeats]) -> tuple[list[Flags], Flags]:
        ladder = Ladder(places, ends, repeats)
        steps = np.rint(_GRAIN * (_bars(places) if self.in_bars else np.ones(places.count))).astype(np.int64)
        starts, wanted = places.total_before(steps), _GRAIN * self.amount
        levels = ladder.coarser(ends, ladder.divisions), ends, ladder.finer(ends)
        merit = ladder.merit + _RUNG_MERIT * np.sum(levels, axis=0)
        # A cut is judged against the best of an ordinary stretch, or poor places would make for longer phrases.
        stretches = phrases_of(places.following(starts // wanted, -1) != starts // wanted)
        best, owner = np.maximum.reduceat(merit, stretches.starts), places.melody[stretches.starts]
        merit -= places.spread(np.bincount(owner, best) / np.bincount(owner))
        pace = Pace(starts / wanted, (starts + steps) / wanted)
        fixed = places.known | places.closes | ladder.divisions
        ends = decode(places, merit, pace=pace, fixed=fixed, free=~places.barred & ~places.given)
        return Ladder(places, ends, repeats).rungs(), ends


def length_from(text: str | float | None, tempo: float | None = None) -> Level | About | Breath:
    """``shorter``, ``longer``, ``4bars`` (or just 4), ``12notes`` or ``6s``."""
    if text is None:
        return Level()
    if (text := str(text).strip().lower()) in _STEPS:
        return Level(_STEPS[text])
    match = _AMOUNT.fullmatch(text)
    if not match or not (amount := float(match[1])):
        raise BreathmarkError(f"{text!r} is not a phrase length: use shorter, longer, 4bars, 12notes or 6s")
    return Breath(amount, tempo) if match[2].startswith("s") else About(amount, not match[2].startswith("n"))
