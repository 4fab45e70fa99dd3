"""The order in which to correct melodies, given that a correction also serves the melody's variants."""

from heapq import heapify, heappop, heappush

import numpy as np

from breathmark.music.arrays import Floats
from breathmark.patterns.compare.table import Stretches
from breathmark.patterns.families.examples import closeness, longness
from breathmark.patterns.families.pairs import Tunes, comparable, pairs_within

_CARRIED = 0.25  # what the doubt of a song's variants counts beside its own; on `dev`, more left more errors


def most_helpful_first(melodies: Stretches, doubts: Floats) -> list[int]:
    """Each in turn is the one that removes most of the doubt that is left. Those with none to remove come last."""
    reach: list[list[tuple[int, float]]] = [[] for _ in doubts]
    if len(short := comparable(melodies)) > 1:
        pairs = pairs_within(Tunes(melodies.pick(short)))
        ones, twos, log_odds = pairs.pick(pairs.log_odds > 0).both_ways()
        for one, two, share in zip(short[ones].tolist(), short[twos].tolist(), closeness(log_odds).tolist()):
            reach[one] += [(two, share)] * bool(doubts[one] > 0)
    left: list[float] = np.nan_to_num(doubts).tolist()
    carried: list[float] = (_CARRIED * (1 - longness(melodies.size))).tolist()

    def offer(melody: int) -> tuple[float, bool, int]:
        worth = left[melody] + sum(left[other] * share * carried[other] for other, share in reach[melody])
        return -worth, not doubts[melody] > 0, melody

    offers, order = list(map(offer, range(len(left)))), []
    heapify(offers)
    while offers:
        # Worth only falls, so an offer that still holds is the best.
        if (now := offer(melody := (made := heappop(offers))[-1])) != made:
            heappush(offers, now)
            continue
        order.append(melody)
        left[melody] = 0
        for other, share in reach[melody]:
            left[other] *= 1 - share
    return order
