"""Which melodies are versions of one tune.

`hearing` turns melodies into vectors, `pairs` gives two of them a chance, and `grouping` makes families of those.
`examples` carries phrases from a tune to its variants.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Integers
from breathmark.patterns.compare.differences import Comparison, compare
from breathmark.patterns.compare.table import Stretches
from breathmark.patterns.families.grouping import grouped
from breathmark.patterns.families.pairs import NEVER, Pairs, Tunes, comparable, pairs_within, shifts_between, weighed

Verdict = Literal["duplicate", "variant", "alone", "unrelated"]
_COPIES_TRIED = 3  # for each melody; a limit on time, since one is enough for its verdict


def both_compared(some: Tunes, others: Tunes, pairs: Pairs) -> list[tuple[Comparison, Comparison]]:
    ones, twos = some.melodies.pick(pairs.ones), others.melodies.pick(pairs.twos)
    shifts = shifts_between(ones, twos)
    return list(zip(compare(ones, twos, shifts), compare(twos, ones, -shifts)))


def are_duplicates(comparisons: Sequence[tuple[Comparison, Comparison]]) -> Flags:
    return np.array([not (len(one.differing) or len(two.differing)) for one, two in comparisons], bool)


def _may_be_duplicates(some: Tunes, others: Tunes, pairs: Pairs) -> Flags:
    return (some.compass[pairs.ones] == others.compass[pairs.twos]) & ((pairs.log_odds > 0) | (pairs.log_odds <= NEVER))


def judged(one: Tunes, others: Tunes, among: int) -> Iterator[tuple[Verdict, float, Sequence[Comparison]]]:
    """One melody against each of some others: the verdict, its chance, and unless they are unrelated what differs."""
    pairs = weighed(one, others, np.zeros(len(others), int), np.arange(len(others)), among)
    related = pairs.log_odds > 0
    due = np.flatnonzero(related | _may_be_duplicates(one, others, pairs))
    compared = dict(zip(due.tolist(), both_compared(one, others, pairs.pick(due))))
    for number, chance in enumerate(pairs.chances.tolist()):
        if number in compared and are_duplicates([compared[number]])[0]:
            yield "duplicate", 1.0, compared[number]
        else:
            yield ("variant", chance, compared[number]) if related[number] else ("unrelated", chance, ())


class Grouping(NamedTuple):
    tunes: Tunes
    families: Integers
    pairs: Pairs  # each both ways
    duplicate: Flags  # for each pair

    def nearest(self) -> Pairs:
        """For each melody a duplicate, or else the likeliest of its family, or else of all."""
        ones, twos, log_odds = self.pairs
        order = np.lexsort((twos, -log_odds, self.families[ones] != self.families[twos], ~self.duplicate, ones))
        return self.pairs.pick(order[np.diff(ones[order], prepend=-1) != 0])


def group(tunes: Tunes) -> Grouping:
    pairs = pairs_within(tunes)
    alike = pairs.pick(_may_be_duplicates(tunes, tunes, pairs)).both_ways().likeliest(_COPIES_TRIED)
    tried = np.unique(len(tunes) * np.minimum(alike.ones, alike.twos) + np.maximum(alike.ones, alike.twos))
    duplicate = np.isin(len(tunes) * pairs.ones + pairs.twos, tried)
    duplicate[duplicate] = are_duplicates(both_compared(tunes, tunes, pairs.pick(duplicate)))
    pairs.log_odds[duplicate] = -NEVER
    copies = zip(pairs.ones[duplicate].tolist(), pairs.twos[duplicate].tolist())
    families = grouped(len(tunes), pairs, tunes.fitted["demand"], copies)
    return Grouping(tunes, families, pairs.both_ways(), np.tile(duplicate, 2))


def families_of(melodies: Stretches) -> Integers:
    """A melody that is too long to compare is alone."""
    families = np.zeros(len(melodies.size), int)
    if len(short := comparable(melodies)):
        families[short] = group(Tunes(melodies.pick(short))).families
    families[families == 0] = families.max() + 1 + np.arange(len(families) - len(short))
    return families
