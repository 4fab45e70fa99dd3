"""Phrases of the length that the user wants."""

import re
from dataclasses import dataclass

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Flags, Floats
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.phrases.cutting import best_cuts, phrases_of, unevenness
from breathmark.phrases.levels import OWN_RUNG, Ladder
from breathmark.phrases.places import Places

_AMOUNT = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(bars?|notes?|s|seconds?|)")
_STEPS = {"shorter": 1, "longer": -1}
_GRAIN = 2**10 * 3**3 * 5 * 7  # of a bar; whole numbers add up alike in any batch
_RUNG_MERIT = 0.5
_SENSE = 3.0  # among places that are all unlikely ends of a phrase, the words know best where to breathe
_BREAKS_A_WORD = 5.0
_SLACK = 1e-6
_ROUNDS = 4


def _breath_cost(lengths: Floats) -> Floats:
    """Each breath costs a little, and a very short phrase more, so that no single note is left over."""
    cost: Floats = 1 - np.log(np.clip(lengths, 1e-3, 0.5))
    # A piece with no place to breathe in it is taken, however long.
    cost[:, 1:][lengths[:, 1:] > 1 + _SLACK] = np.inf
    return cost


def _bars(places: Places) -> Floats:
    """How many bars each note fills, up to the next. A passage with no metre takes the melody's longest bar."""
    bar = places.by_meter(lambda meter: float(parse_meter(meter).bar) if meter else 0.0)
    bar = np.where(bar, bar, places.spread(np.maximum.reduceat(bar, places.starts)))
    return places.gap_ticks / (places.quarter * np.where(bar, bar, 1))


def _pauses(melody: Melody) -> Floats:
    """1 where the words pause at punctuation, and -1 after a small word that leans on the next."""
    from breathmark.models.default.words import LEANING_CLASSES, WORD_COLUMNS, word_codes

    if not melody.syllables:
        return np.zeros(len(melody))
    words = dict(zip(WORD_COLUMNS, np.array(word_codes(melody)).T))
    return np.where(words["punctuation"] > 0, 1.0, -1.0 * np.isin(words["word_class"], LEANING_CLASSES))


@dataclass(frozen=True)
class PhraseLength:
    amount: float
    unit: str  # so many "levels" finer than the model's own, about so many "bars" or "notes", or at most "seconds"
    tempo: float | None = None

    @classmethod
    def parse(cls, text: str | float, tempo: float | None = None) -> "PhraseLength":
        """``shorter``, ``longer``, ``4bars`` (or just 4), ``12notes`` or ``6s``."""
        text = str(text).strip().lower()
        if text in _STEPS:
            return cls(_STEPS[text], "levels")
        match = _AMOUNT.fullmatch(text)
        if not match or not float(match[1]):
            raise BreathmarkError(f"{text!r} is not a phrase length: use shorter, longer, 4bars, 12notes or 6s")
        return cls(float(match[1]), {"n": "notes", "s": "seconds"}.get(match[2][:1], "bars"), tempo)

    def objection(self, melody: Melody) -> BreathmarkError | None:
        """Why a melody cannot have this length."""
        if self.unit == "bars" and not any(melody.meter):
            return BreathmarkError("there is no metre, so give the length in notes", melody.id, melody.source)
        if self.unit == "seconds" and not (self.tempo or melody.tempo or melody.seconds):
            cause = "the file gives no tempo, so a length in seconds needs --tempo"
            return BreathmarkError(cause, melody.id, melody.source)
        return None

    def seconds(self, places: Places) -> tuple[Floats, Floats]:
        """When each note starts and stops."""
        tick = 60 / places.spread([self.tempo or melody.tempo or 120 for melody in places.melodies]) / places.quarter
        starts, lengths = places.onset_ticks * tick, places.duration_ticks * tick
        for melody, first in zip(places.melodies, places.starts.tolist()):
            if melody.seconds and len(melody) > 1 and not self.tempo:
                rows = slice(first, first + len(melody))
                starts[rows] = melody.seconds
                pace = np.diff(melody.seconds) / np.diff(melody.onset_ticks)
                lengths[rows] = places.duration_ticks[rows] * np.append(pace, pace[-1])
        return starts, starts + lengths

    def outlasting(self, places: Places, ends: Flags) -> Floats:
        """At the end of each phrase that is too long for a breath, its seconds; elsewhere 0."""
        starts, stops = self.seconds(places)
        phrases = phrases_of(ends)
        seconds = np.zeros(places.count)
        seconds[phrases.lasts] = stops[phrases.lasts] - starts[phrases.starts]
        return np.where((seconds > self.amount * (1 + 2 * _SLACK)) & ~places.given, seconds, 0)

    def _within_breath(self, places: Places, ends: Flags) -> Flags:
        """Divide the phrases that are too long. Equal places agree first, and then each takes what more it needs."""
        starts, stops = self.seconds(places)
        breathless = places.words.breathless(starts, stops, self.amount)
        merit = places.merit(ends) + _SENSE * np.concatenate(list(map(_pauses, places.melodies)))
        merit[places.like[breathless | places.words.between_syllables()]] -= _BREAKS_A_WORD
        ends = ends & ~(breathless & ~places.known & ~places.closes)
        for attempt in range(_ROUNDS):
            phrases = phrases_of(ends)
            free = phrases.spread(self.outlasting(places, ends)[phrases.lasts] > 0) & ~breathless
            if not attempt:
                free &= ~places.barred
            elif not (free & ~ends).any():
                break
            cuts = best_cuts(free, ends, merit, starts / self.amount, stops / self.amount, _breath_cost)
            ends = ends | (places.at_every_pass(cuts) if attempt else cuts[places.like] & ~breathless & ~places.given)
        return ends

    def _of_length(self, places: Places, ladder: Ladder) -> Flags:
        steps = np.rint(_GRAIN * (_bars(places) if self.unit == "bars" else np.ones(places.count))).astype(np.int64)
        starts, wanted = places.total_before(steps), _GRAIN * self.amount
        levels = ladder.coarser(ladder.ends, ladder.divisions), ladder.ends, ladder.finer(ladder.ends)
        merit = ladder.merit + _RUNG_MERIT * np.sum(levels, axis=0)
        # A cut is judged against the best of an ordinary stretch, or poor places would make for longer phrases.
        stretches = phrases_of(places.following(starts // wanted, -1) != starts // wanted)
        best, owner = np.maximum.reduceat(merit, stretches.starts), places.melody[stretches.starts]
        merit -= places.spread(np.bincount(owner, best) / np.bincount(owner))
        fixed = places.known | ladder.divisions
        cuts = best_cuts(~places.barred, fixed, merit, starts / wanted, (starts + steps) / wanted, unevenness)
        return places.agreed(cuts) | fixed

    def rungs(self, places: Places, ends: Flags) -> tuple[list[Flags], Flags]:
        """The levels, and the ends for this length among them. Known boundaries stay."""
        if self.unit == "levels":
            rungs = Ladder(places, ends).rungs(places.known & ~places.given if self.amount < 0 else None)
            return rungs, np.where(places.given, ends, rungs[OWN_RUNG + int(self.amount)])
        if self.unit == "seconds":
            ends = self._within_breath(places, ends)
        else:
            ends = self._of_length(places, Ladder(places, ends))
        return Ladder(places, ends).rungs(), ends
