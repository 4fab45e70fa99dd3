"""Which phrases of a long melody are worth comparing, so that the work grows only with their number."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from breathmark.patterns.compare.passage import Passage
from breathmark.patterns.compare.transformations import shape

_ALL_COMPARED = 30
_NEAREST = 4  # in each view
_ROWS_AT_ONCE = 256
_VIEW_LENGTH = 64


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
    pairs = {(later - 1, later) for later in range(1, len(passages))}
    for texts in zip(*map(_views, passages)):
        pairs.update(_nearest(texts))
    shaped: defaultdict[bytes, list[int]] = defaultdict(list)
    for later, passage in enumerate(passages):
        same = shaped[shape(passage)]
        pairs.update((earlier, later) for earlier in (*same[:1], *same[-2:]))
        same.append(later)
    return sorted(pairs)
