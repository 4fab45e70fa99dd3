"""Whether two phrases begin alike, however they go on."""

from collections.abc import Sequence
from itertools import pairwise

from breathmark.music.playing import bar_ticks_at
from breathmark.patterns.compare.alignment import Readings
from breathmark.patterns.compare.imitation import Imitation, aligned_imitation
from breathmark.patterns.compare.passage import Passage, upbeat_ticks

_FEWEST_MOVES, _FEWEST_MOVED = 4, 7  # changes of pitch in common: on the same steps, and on others
_SMALLEST_SHARE = 0.35  # of the shorter phrase's time
_MISMATCH = 2  # how much more a moment of difference counts than one of agreement


def _agreement(source: Passage, target: Passage, delay: int) -> tuple[int, list[tuple[int, int]]]:
    """For how long the same steps mostly sound at the same times after any upbeat, and the notes that agree."""
    before, after = source.onsets, target.onsets
    old = new = score = best = lasting = count = 0
    now = began = max(delay, upbeat_ticks(source.line.melody, source.notes[0]))
    shift = None
    pairs: list[tuple[int, int]] = []
    quarter = source.quarter
    while score >= 0 and score >= best - 2 * _MISMATCH * quarter and old < len(before) and new < len(after):
        old_end, new_end = before[old] + source.values[old], after[new] + target.values[new] + delay
        if (until := min(old_end, new_end)) > now:
            moved = (target.steps[new] - source.steps[old]) % 7
            shift = moved if shift is None else shift
            score += min(until - now, quarter) * (1 if moved == shift else -_MISMATCH)
            if moved == shift and not (pairs and (pairs[-1][0] == old or pairs[-1][1] == new)):
                pairs.append((old, new))
            if score > best:
                best, lasting, count = score, until - began, len(pairs)
            now = until
        old, new = old + (old_end == until), new + (new_end == until)
    return lasting, pairs[:count]


def _delay(source: Passage, target: Passage) -> int:
    """How much later in its bar the target starts, as where only one of them has an upbeat."""
    one, other = (passage.line.melody.position_ticks[passage.notes[0]] for passage in (source, target))
    bar = bar_ticks_at(source.line.melody, source.notes[0])
    return 0 if one is None or other is None else (other - one + bar // 2) % bar - bar // 2


def opening_imitation(source: Passage, target: Passage, offsets: Sequence[tuple[int, int]]) -> Imitation:
    """Name the likeness of two phrases that share these notes."""
    old, new = offsets[len(offsets) // 2]
    reading = Readings(within_key=True, shift=target.steps[new] - source.steps[old])
    return aligned_imitation(
        source, target, reading, offsets, min(2 * len(offsets) / (len(source) + len(target)), 0.99)
    )


def shared_opening(source: Passage, target: Passage) -> Imitation | None:
    """The imitation, if two phrases of one melody agree for a good part of their time. Ornaments do not matter."""
    if min(len(source), len(target)) <= _FEWEST_MOVES:
        return None
    for delay in {0, _delay(source, target)}:
        lasting, pairs = _agreement(source, target, delay)
        if len(pairs) > _FEWEST_MOVES and lasting >= _SMALLEST_SHARE * min(source.length, target.length):
            heights = [source.steps[old] for old, _ in pairs]
            moves = sum(one != other for one, other in pairwise(heights))
            moved = (target.steps[pairs[0][1]] - heights[0]) % 7
            if moves >= (_FEWEST_MOVED if moved else _FEWEST_MOVES) and len(set(heights)) > 2:
                return opening_imitation(source, target, pairs)
    return None
