"""Phrases that a singer can take in one breath of so many seconds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.descriptors.spelling import LEANING_CLASSES, WORD_COLUMNS, word_codes
from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Flags, Floats
from breathmark.music.melody import Melody
from breathmark.phrases.decoding import Pace, best_cuts, phrases_of
from breathmark.phrases.levels import Ladder, merit_of
from breathmark.phrases.places import Places
from breathmark.phrases.promises.words import Words
from breathmark.repeats.themes import Repeats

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


def _pauses(melody: Melody) -> Floats:
    """1 where the words pause at punctuation, and -1 after a small word that leans on the next."""
    if not melody.syllables:
        return np.zeros(len(melody))
    words = dict(zip(WORD_COLUMNS, np.array(word_codes(melody)).T))
    return np.where(words["punctuation"] > 0, 1.0, -1.0 * np.isin(words["word_class"], LEANING_CLASSES))


@dataclass(frozen=True)
class Breath:
    amount: float  # seconds
    tempo: float | None = None

    def objection(self, melody: Melody) -> BreathmarkError | None:
        if self.tempo or melody.tempo or melody.seconds:
            return None
        return BreathmarkError(
            "the file gives no tempo, so a length in seconds needs --tempo", melody.id, melody.source
        )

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

    def rungs(self, places: Places, ends: Flags, repeats: Sequence[Repeats]) -> tuple[list[Flags], Flags]:
        """Divide the phrases that are too long. Equal places agree first, and then each takes what more it needs."""
        starts, stops = self.seconds(places)
        words, pace = Words(places), Pace(starts / self.amount, stops / self.amount, _breath_cost)
        breathless = words.breathless(starts, stops, self.amount)
        merit = merit_of(places) + _SENSE * np.concatenate(list(map(_pauses, places.melodies)))
        merit[places.like[breathless | words.between_syllables()]] -= _BREAKS_A_WORD
        ends = ends & ~(breathless & ~places.known & ~places.closes)
        for attempt in range(_ROUNDS):
            phrases = phrases_of(ends)
            free = phrases.spread(self.outlasting(places, ends)[phrases.lasts] > 0) & ~breathless
            if not attempt:
                free &= ~places.barred
            elif not (free & ~ends).any():
                break
            cuts = best_cuts(merit, ends, free, pace)
            if attempt:  # a breath that one pass needs is written, and so holds for all
                ends = ends | np.isin(places.first_time, places.first_time[cuts])
            else:
                ends = ends | cuts[places.like] & ~breathless & ~places.given
        return Ladder(places, ends, repeats).rungs(), ends
