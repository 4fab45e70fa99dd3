"""Ornamentation: every note of the plain passage is kept, in its place, and others are added between."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction

from breathmark.patterns.compare.passage import LEVEL, Passage
from breathmark.patterns.compare.transformations import SAME_SPEED, Transformation, pitch_change

_MOST_NOTES_FOR_ONE = 5
_RATIOS = frozenset(map(Fraction, ("2", "1/2", "3", "1/3", "4", "1/4", "3/2", "2/3")))


def _at_same_times(plain: Passage, ornate: Passage, ratio: Fraction) -> list[int] | None:
    """The ornate passage's notes that start when the plain one's do, if none is missing."""
    times: Sequence[int] = plain.onsets
    ornate_times: Sequence[int] = ornate.onsets
    end = times[-1] + plain.values[-1]
    if ratio is not SAME_SPEED:
        times, end = [time * ratio.numerator for time in times], end * ratio.numerator
        ornate_times = [time * ratio.denominator for time in ornate_times]
    if ornate_times[-1] >= end or not set(ornate_times).issuperset(times):
        return None
    return [bisect_left(ornate_times, time) for time in times]


def _delayed(plain: Passage, ornate: Passage, windows: list[tuple[int, int]]) -> Iterator[list[int]]:
    """Where appoggiaturas or turns delay some of the notes, each still sounds within its own time."""
    for before, after in ((plain.pitch, ornate.pitch), (plain.steps, ornate.steps)):
        for sign in (1, -1):
            for shift in dict.fromkeys(height - sign * before[0] for height in after[: windows[0][1]]):
                kept = []
                for height, (start, stop) in zip(before, windows):
                    if sign * height + shift not in after[start:stop]:
                        break
                    kept.append(after.index(sign * height + shift, start))
                else:
                    if 2 * sum(note == start for note, (start, _) in zip(kept, windows)) >= len(kept):
                        yield kept


def _layings(plain: Passage, ornate: Passage, scale: Fraction) -> Iterator[tuple[Passage, Fraction]]:
    """The directions and speeds in which the plain passage might lie under the ornate one."""
    yield plain, scale
    longer, shorter = ornate.length * scale.denominator, plain.length * scale.numerator
    if longer == shorter:
        yield plain.backwards(), scale
    elif 12 * longer % shorter == 0 and Fraction(longer, shorter) in _RATIOS:
        ratio = Fraction(ornate.length, plain.length)
        yield from ((plain, ratio), (plain.backwards(), ratio))


def _readings(plain: Passage, ornate: Passage, scale: Fraction) -> Iterator[tuple[Passage, Fraction, list[int], bool]]:
    """Each laying that fits, the ornate passage's notes that may be the plain one's, and whether others adorn them."""
    for laid, ratio in _layings(plain, ornate, scale):
        if starts := _at_same_times(laid, ornate, ratio):
            windows = list(zip(starts, [*starts[1:], len(ornate)]))
            # Notes that are only struck again, as for more syllables, are no ornaments.
            adorned = any(ornate.contour[start : stop - 1].strip(LEVEL) for start, stop in windows)
            yield laid, ratio, starts, adorned
            if adorned:
                yield from ((laid, ratio, kept, True) for kept in _delayed(laid, ornate, windows) if kept != starts)


def ornamentation(source: Passage, target: Passage) -> tuple[Transformation, list[tuple[int, int]]] | None:
    """The transformation and the corresponding notes, if one passage is the other with notes added."""
    added = len(target) > len(source)
    plain, ornate = (source, target) if added else (target, source)
    if len(plain) < 2 or len(ornate) > _MOST_NOTES_FOR_ONE * len(plain):
        return None
    scale = SAME_SPEED if plain.quarter == ornate.quarter else Fraction(ornate.quarter, plain.quarter)
    found = []
    for laid, ratio, kept, ornaments in _readings(plain, ornate, scale):
        skeleton = ornate.line.selection([ornate.notes[note] for note in kept])
        before, after = (laid, skeleton) if added else (skeleton, laid)
        inverted = before.contour != after.contour
        if change := pitch_change(before, after, inverted):
            change = change._replace(
                backwards=laid is not plain,
                ratio=ratio / scale if added else scale / ratio,
                ornamented=("target" if added else "source") if ornaments else None,
                varied=change.varied or not ornaments,
            )
            found.append((change, sorted(zip(before.notes, after.notes))))
    return min(found, key=lambda reading: (reading[0].varied, reading[0].devices), default=None)
