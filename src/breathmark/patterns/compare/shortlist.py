"""Rough likenesses of phrases, which choose the pairs that are worth aligning.

Exact matches are asked of the index of repeats, and the rest are common subsequences of steps.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, combinations, pairwise

import numpy as np

from breathmark.patterns.compare.passage import Passage
from breathmark.patterns.compare.transformations import shape
from breathmark.repeats.index import RunIndex, first_and_latest

_ALL_COMPARED = 30
_NEAREST = 4  # in each view
_ROWS_AT_ONCE = 256
_VIEW_LENGTH = 64
_FIGURE = 4  # intervals
_COMMONEST_FIGURE = 200  # a figure that more phrases than this hold says nothing about any of them


def _views(passage: Passage) -> tuple[bytes, bytes]:
    """Its intervals, which a change of key leaves alone, and its steps on the beats, which ornaments mostly do."""
    steps = passage.steps
    beats = range(0, passage.length, passage.quarter)[:_VIEW_LENGTH]
    return (
        passage.moves[:_VIEW_LENGTH],
        bytes([steps[bisect_right(passage.onsets, beat) - 1] % 7 for beat in beats]),
    )


def _nearest(texts: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import cdist

    for start in range(0, len(texts), _ROWS_AT_ONCE):
        stop = start + _ROWS_AT_ONCE
        for later, likeness in enumerate(cdist(texts[start:stop], texts[:stop], scorer=ratio, dtype=np.int8), start):
            for earlier in np.argsort(-likeness[:later], kind="stable")[:_NEAREST].tolist():
                yield earlier, later


def likely_pairs(passages: Sequence[Passage]) -> list[tuple[int, int]]:
    """All pairs of a few passages. Of many, each with the one before it and with the earlier ones most like it."""
    if len(passages) <= _ALL_COMPARED:
        return list(combinations(range(len(passages)), 2))
    pairs = set(pairwise(range(len(passages))))
    for texts in zip(*map(_views, passages)):
        pairs.update(_nearest(texts))
    earlier, later = first_and_latest(np.unique(list(map(shape, passages)), return_inverse=True)[1].astype(np.uint64))
    return sorted(pairs.union(zip(earlier.tolist(), later.tolist())))


def neighbours(outlines: Sequence[tuple[int, ...]]) -> list[list[int]]:
    """For each run of intervals, the others that share many of its figures, most first.

    A collection has too many phrases for `likely_pairs`, whose work grows with the square of their number.
    """
    keys = RunIndex(np.fromiter(chain.from_iterable(outlines), np.int64)).every(_FIGURE).tolist()
    edges = pairwise(accumulate(map(len, outlines), initial=0))
    figures = [set(keys[start : stop - _FIGURE + 1]) for start, stop in edges]
    holders, same = defaultdict(list), defaultdict(list)
    for number, (outline, own) in enumerate(zip(outlines, figures)):
        same[outline].append(number)
        for figure in own:
            holders[figure].append(number)
    found = []
    for number, (outline, own) in enumerate(zip(outlines, figures)):
        near = set(same[outline][:_COMMONEST_FIGURE])
        near.update(*(holders[figure] for figure in own if len(holders[figure]) <= _COMMONEST_FIGURE))
        near.discard(number)
        shares = {other: len(own & figures[other]) / max(len(own), len(figures[other])) for other in near}
        found.append(sorted((other for other in near if shares[other] >= 0.4), key=lambda o: (-shares[o], o)))
    return found
