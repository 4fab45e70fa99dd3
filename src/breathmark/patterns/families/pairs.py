"""The chance that two melodies are versions of one tune. The vectors settle most pairs, and the aligner the rest."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.music.arrays import Floats, Integers, ranges
from breathmark.music.melody import Melody
from breathmark.networks.logistic import sigmoid
from breathmark.patterns.compare.alignment import Readings, align, likely_shifts, perfect_total
from breathmark.patterns.compare.differences import REORDERED
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import Stretches, tabulate
from breathmark.patterns.families.hearing import Heard, Model, echoes, hear, load, shortlist

MOST_NOTES = 6_000
# These were set by judgement, and checked on `dev`.
FEWEST_NOTES = 10  # a shorter melody is too easily like another, and can be only a duplicate
NEVER = -30.0  # log odds
_USUAL_NOTES = 60  # a longer melody offers each note more chances of a like one
_FITTED_AMONG = 800  # melodies, about as many as the chances were fitted among
_DOUBTFUL = -5, 5  # the log odds between which a pair is aligned
NEAREST = 24, 96, 384  # the melodies that each is compared with; the next is tried while half are its variants


def comparable(melodies: Stretches) -> Integers:
    """The numbers of those that are not too long."""
    return np.flatnonzero(melodies.size <= MOST_NOTES)


class Tunes:
    def __init__(self, melodies: Stretches, model: Model | None = None) -> None:
        model = model or load()
        self.melodies, self.fitted = melodies, model.fitted
        self.heard: Heard = hear(melodies, model)

    @classmethod
    def of(cls, melodies: Iterable[Melody], model: Model | None = None) -> "Tunes":
        return cls(tabulate(list(map(Line, melodies))), model)

    def __len__(self) -> int:
        return len(self.melodies.size)

    @cached_property
    def compass(self) -> NDArray[np.uint64]:
        """A bit for each pitch that a melody has, from its lowest. Duplicates have the same."""
        sizes, first = self.melodies.size, self.heard.first
        pitch = self.melodies.table.pitch[ranges(self.melodies.first, sizes)].astype(int)
        above = pitch - np.repeat(np.minimum.reduceat(pitch, first), sizes)
        return np.bitwise_or.reduceat(np.uint64(1) << (above % 64).astype(np.uint64), first)


class Pairs(NamedTuple):
    ones: Integers
    twos: Integers
    log_odds: Floats

    @property
    def chances(self) -> Floats:
        return sigmoid(self.log_odds)

    def pick(self, which: Any) -> "Pairs":
        return Pairs(*(column[which] for column in self))

    def with_more(self, more: "Pairs") -> "Pairs":
        return Pairs(np.append(self.ones, more.ones), np.append(self.twos, more.twos), np.append(self[2], more[2]))

    def both_ways(self) -> "Pairs":
        return self.with_more(self._replace(ones=self.twos, twos=self.ones))

    def likeliest(self, count: int) -> "Pairs":
        """So many for each first melody, in order."""
        ordered = self.pick(np.lexsort((self.twos, -self.log_odds, self.ones)))
        return ordered.pick(np.arange(len(self.ones)) - np.searchsorted(ordered.ones, ordered.ones) < count)


def shifts_between(ones: Stretches, others: Stretches) -> Integers:
    """The figures of both vote, so that it does not matter which comes first."""
    if not len(ones.size):
        return np.arange(0)
    (forth, ayes), (back, more) = (likely_shifts(*pair, Readings(), 3) for pair in ((ones, others), (others, ones)))
    shifts, votes = np.vstack([forth, -back]), np.vstack([ayes, more])
    totals = ((shifts[:, None] == shifts) * votes).sum(axis=1) - np.abs(shifts) / 1000
    return shifts[totals.argmax(axis=0), np.arange(len(ones.size))]


def heard_clues(some: Tunes, others: Tunes, ones: Integers, twos: Integers) -> Floats:
    found = echoes(some.heard, others.heard, ones, twos)
    sizes = np.sort([some.melodies.size[ones], others.melodies.size[twos]], axis=0)
    lengths = np.log(sizes / _USUAL_NOTES)
    return np.column_stack(
        [np.ones(len(ones)), found.mean(axis=0), np.ptp(found, axis=0), *lengths.clip(0), *lengths.clip(max=0)]
    )


def aligned_clues(ones: Stretches, others: Stretches) -> Floats:
    """The share of a perfect match that each melody finds in the other."""
    shares, shifts = np.zeros((2, len(ones.size))), shifts_between(ones, others)
    for way, (sources, targets, shift) in enumerate([(ones, others, shifts), (others, ones, -shifts)]):
        for pairs, alignments in align(sources, targets, Readings(shift=shift), REORDERED) if len(shift) else ():
            shares[way, pairs] = alignments.totals / perfect_total(sources.size[pairs], REORDERED)
    return np.column_stack([shares.mean(axis=0), np.ptp(shares, axis=0)])


def in_doubt(log_odds: Floats) -> Integers:
    return np.flatnonzero((log_odds > _DOUBTFUL[0]) & (log_odds < _DOUBTFUL[1]))


def weighed(some: Tunes, others: Tunes, ones: Integers, twos: Integers, among: int = 0) -> Pairs:
    """The others were chosen from ``among`` so many. Twice as many hold twice as many that are alike by accident."""
    crowding = np.log(max(among, len(others), _FITTED_AMONG) / _FITTED_AMONG)
    clues = heard_clues(some, others, ones, twos)
    log_odds = (clues * some.fitted["heard"]).sum(axis=1)
    due = in_doubt(log_odds - crowding)
    aligned = aligned_clues(some.melodies.pick(ones[due]), others.melodies.pick(twos[due]))
    log_odds[due] = (np.hstack([clues[due], aligned]) * some.fitted["aligned"]).sum(axis=1)
    log_odds -= crowding
    short = np.minimum(some.melodies.size[ones], others.melodies.size[twos]) < FEWEST_NOTES
    return Pairs(ones, twos, np.where(short, NEVER - sigmoid(-log_odds / 4), log_odds))  # their order is kept


def candidates(tunes: Tunes, which: Integers, count: int) -> Integers:
    """Each pair once, as ``len(tunes) * earlier + later``."""
    ones, twos = shortlist(tunes.heard, tunes.heard, count, which)
    return np.unique(len(tunes) * np.minimum(ones, twos) + np.maximum(ones, twos))


def pairs_within(tunes: Tunes) -> Pairs:
    """Those that are worth comparing, each once."""
    due, found = np.arange(len(tunes)), Pairs(np.arange(0), np.arange(0), np.zeros(0))
    for count in NEAREST:
        new = candidates(tunes, due, count)
        new = new[~np.isin(new, len(tunes) * found.ones + found.twos)]
        found = found.with_more(weighed(tunes, tunes, *np.divmod(new, len(tunes))))
        variants = np.bincount(found.pick(found.log_odds > 0).both_ways().ones, minlength=len(tunes))
        if not len(due := np.flatnonzero(2 * variants >= count)):
            break
    return found
