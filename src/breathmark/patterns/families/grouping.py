"""From pairs to families: the groups whose members are likeliest on average to be variants join first.

They join only if some pair between them is more likely than not, so that every variant has such a relative.
Larger groups need more such pairs, or chance likenesses would chain them: with a ``demand`` of 1, half of all pairs.
"""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush

import numpy as np

from breathmark.music.arrays import Integers
from breathmark.patterns.families.pairs import Pairs

_NEGLIGIBLE, _EVEN = 0.01, 0.5


class _Groups:
    """A group goes by the number of one member. Pairs that were never compared count as unrelated."""

    def __init__(self, count: int, pairs: Pairs) -> None:
        self.members = {number: [number] for number in range(count)}
        self.home = list(range(count))
        self.totals: list[dict[int, float]] = [{} for _ in range(count)]
        self.linked: list[set[int]] = [set() for _ in range(count)]  # the melodies of such pairs
        likely = pairs.pick(pairs.chances > _NEGLIGIBLE).both_ways()
        for one, two, chance in zip(likely.ones.tolist(), likely.twos.tolist(), likely.chances.tolist()):
            self.totals[one][two] = chance
            self.linked[one].update([two] * (chance > _EVEN))

    def offer(self, one: int, two: int) -> tuple[float, int, int]:
        return -self.totals[one][two] / (len(self.members[one]) * len(self.members[two])), one, two

    def may_join(self, one: int, two: int, demand: float) -> bool:
        pairs = len(self.members[one]) * len(self.members[two])
        enough = self.totals[one][two] > _EVEN * pairs**demand
        return bool(enough) and not self.linked[one].isdisjoint(self.members[two])

    def join(self, one: int, two: int) -> int:
        gone, kept = sorted((one, two), key=lambda group: len(self.members[group]))
        for member in self.members[gone]:
            self.home[member] = kept
        self.members[kept] += self.members.pop(gone)
        self.linked[kept] |= self.linked[gone]
        links, self.totals[gone] = self.totals[gone], {}
        for other, total in links.items():
            del self.totals[other][gone]
            if other != kept:
                self.totals[kept][other] = self.totals[other][kept] = total + self.totals[kept].get(other, 0)
        return kept


def grouped(count: int, pairs: Pairs, demand: float, duplicates: Iterable[tuple[int, int]] = ()) -> Integers:
    """Each melody's family. They are numbered from 1, the largest first, and then as their melodies come."""
    groups = _Groups(count, pairs)
    for one, two in duplicates:
        if groups.home[one] != groups.home[two]:
            groups.join(groups.home[one], groups.home[two])
    offers = [groups.offer(one, two) for one in groups.members for two in groups.totals[one] if one < two]
    heapify(offers)
    while offers:
        offer = _, one, two = heappop(offers)
        if two in groups.totals[one] and groups.offer(one, two) == offer and groups.may_join(one, two, demand):
            kept = groups.join(one, two)
            for other in groups.totals[kept]:
                heappush(offers, groups.offer(kept, other))
    families = np.zeros(count, int)
    for number, members in enumerate(sorted(groups.members.values(), key=lambda own: (-len(own), min(own))), 1):
        families[members] = number
    return families
