"""Whether one phrase imitates another, and how."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Integers
from breathmark.patterns.compare.alignment import Cost, Readings, Scoring, align, likely_shifts, perfect_total
from breathmark.patterns.compare.ornaments import ornamentation
from breathmark.patterns.compare.passage import LEVEL, Passage
from breathmark.patterns.compare.table import DOUBLE, Stretches, Tabulated
from breathmark.patterns.compare.transformations import ORIENTATIONS, SAME_SPEED, Transformation, note_for_note

# Phrases that open alike and close differently are heard as one idea, so the opening counts most.
SCORING = Scoring(pitch=Cost(0.7, 3), value=Cost(0.15, 6), position=Cost(0.3, 6), run=0.3, opening=0.7)
# In hymns and dances all phrases have one rhythm, so a wrong pitch is no evidence that two are related at all.
EVIDENCE = SCORING._replace(pitch=Cost(1.1, 2), position=Cost(0.25, 6), run=0.15)
# A variant needs this much evidence, and more where chance could give it: in short phrases, and with each device.
FLOOR, SHORTNESS, DEVICE = 0.27, 1.0, 0.4
_MOSTLY_SCALE = 0.6


class Imitation(NamedTuple):
    change: Transformation
    similarity: float
    notes: Sequence[tuple[int, int]]  # the corresponding notes, as indices in their melodies


def _beyond_chance(change: Transformation, notes: int, passage: Passage) -> bool:
    """Whether so many notes are enough to show a transformation that gives every one of them."""
    if not (change.devices or change.varied or change.ornamented):
        return True
    loose = change.varied + bool(change.ornamented)
    if loose and change.backwards and passage.running >= _MOSTLY_SCALE:
        return False
    moves = len(passage.contour) - passage.contour.count(LEVEL)
    doubts = loose * (change.devices - change.inverted) + 2 * (change.varied and (change.inverted or change.backwards))
    return notes >= 3 + loose + doubts and moves >= 2 * doubts + loose * change.inverted


def exact_imitation(source: Passage, target: Passage) -> Imitation | None:
    """The imitation, if it keeps every note of the shorter passage."""
    if len(source) != len(target):
        found = ornamentation(source, target)
        if found and _beyond_chance(found[0], len(found[1]), min(source, target, key=len)):
            return Imitation(found[0], 2 * len(found[1]) / (len(source) + len(target)), found[1])
        return None
    change = note_for_note(source, target)
    if change and _beyond_chance(change, len(source) - change.varied, source):
        notes = list(zip(source.notes, target.notes[:: -1 if change.backwards else 1]))
        return Imitation(change, _note_for_note_similarity(source, target, change), notes)
    return None


def _note_for_note_similarity(source: Passage, target: Passage, change: Transformation) -> float:
    """1 for an exact imitation; a changed note value or accidental counts as half a note."""
    if not change.varied:
        return 1.0
    order = slice(None, None, -1 if change.backwards else 1)
    recoloured = change.within_key and not (change.moved or change.inverted)
    notes = zip(source.pitch[order], target.pitch, source.values[order], target.values)
    changed = sum(
        (recoloured and old != new) or before * target.quarter != after * source.quarter * change.ratio
        for old, new, before, after in notes
    )
    return 1 - max(changed, 1) / (2 * len(source))


def _speed_changes(sources: Stretches, targets: Stretches) -> Integers:
    """Twice or half the note values, where the passages have about as many notes and most values say so."""
    totals = np.concatenate([[0], np.cumsum(sources.table.value, dtype=np.int64)])
    before, after = (
        (totals[side.first + side.size - 1] - totals[side.first]) / np.maximum(side.size - 1, 1)
        for side in (sources, targets)
    )
    doublings = np.rint((after - before) / DOUBLE)
    plain = (np.abs(after - before - DOUBLE * doublings) < DOUBLE / 4) & (np.abs(doublings) <= 2)
    as_many = 5 * np.abs(sources.size - targets.size) <= sources.size
    return np.where(plain & as_many, DOUBLE * doublings, 0).astype(int)


def _candidates(sources: Stretches, targets: Stretches) -> tuple[Integers, Readings]:
    """The readings worth aligning for each pair: as it stands, and those under which its figures recur."""
    count = len(sources.size)
    figures = np.maximum(sources.size, targets.size) - 2
    stretch = _speed_changes(sources, targets)
    parts = [(np.arange(count), Readings()), (np.flatnonzero(stretch), Readings(stretch=stretch))]
    for within_key, (inverted, backwards) in [(False, (False, False)), *((True, way) for way in ORIENTATIONS)]:
        reading = Readings(within_key, inverted, backwards)
        (shift,), (votes,) = likely_shifts(sources, targets, reading)
        turned = inverted or backwards
        likely = (votes >= (0.4 if turned else 0.25) * figures) & (votes > 1 + turned) & (turned | (shift != 0))
        parts.append((np.flatnonzero(likely), reading._replace(shift=shift, stretch=stretch)))
    columns = zip(*([np.broadcast_to(part, len(pairs)) for part in reading.pick(pairs)] for pairs, reading in parts))
    return np.concatenate([pairs for pairs, _ in parts]), Readings(*map(np.concatenate, columns))


def aligned_imitation(
    source: Passage, target: Passage, reading: Readings, offsets: Sequence[tuple[int, int]], similarity: float
) -> Imitation:
    """Name an alignment that leaves notes out or changes them."""
    if reading.backwards:
        offsets = [(len(source) - 1 - before, after) for before, after in offsets]
    sign = -1 if reading.inverted else 1
    before, after = (source.steps, target.steps) if reading.within_key else (source.pitch, target.pitch)
    kept = [(old, new) for old, new in offsets if after[new] - sign * before[old] == reading.shift] or offsets
    old, new = kept[0]
    semitones = target.pitch[new] - source.pitch[old]
    change = Transformation(
        semitones,
        target.steps[new] - source.steps[old] if semitones else 0,
        bool(reading.within_key) and len({target.pitch[new] - sign * source.pitch[old] for old, new in kept}) > 1,
        bool(reading.inverted),
        bool(reading.backwards),
        Fraction(2) ** int(reading.stretch // DOUBLE) if reading.stretch else SAME_SPEED,
    )
    if len(kept) == len(source) < len(target) or len(kept) == len(target) < len(source):
        change = _with_insertions(source, target, change, kept)
    else:
        change = change._replace(varied=True)
    return Imitation(change, similarity, sorted((source.notes[old], target.notes[new]) for old, new in offsets))


def _with_insertions(
    source: Passage, target: Passage, change: Transformation, kept: Sequence[tuple[int, int]]
) -> Transformation:
    """Every note is kept, but not its time. Short new pitches between the notes are still ornaments."""
    side = int(len(target) > len(source))
    ornate = (source, target)[side]
    notes = sorted(pair[side] for pair in kept)
    added = set(range(len(ornate))).difference(notes)
    usual = sorted(ornate.durations[note] for note in notes)[len(notes) // 2]
    between = notes[0] <= 1 and notes[-1] >= len(ornate) - 1
    short = all(ornate.durations[note] < usual for note in added)
    if between and short and any(ornate.pitch[note] != ornate.pitch[note - 1] for note in added):
        return change._replace(ornamented=("source", "target")[side])
    return change._replace(varied=True)


def _variants(pairs: Sequence[tuple[Passage, Passage]], related: bool) -> list[Imitation | None]:
    tabulated = Tabulated(passage.line for pair in pairs for passage in pair)
    sources, targets = map(tabulated.stretches, zip(*pairs))
    numbers, readings = _candidates(sources, targets)
    sources, targets = sources.pick(numbers), targets.pick(numbers)
    notes = np.maximum(sources.size, targets.size)
    needed = FLOOR + (SHORTNESS + DEVICE * readings.devices) / np.sqrt(notes)
    margins = -needed
    for group, alignments in align(sources, targets, readings, EVIDENCE):
        margins[group] += alignments.totals / perfect_total(notes[group], EVIDENCE)
    order = np.lexsort((-margins, numbers))
    best = order[np.unique(numbers[order], return_index=True)[1]]
    best = best if related else best[margins[best] > 0]
    found: list[Imitation | None] = [None] * len(pairs)
    for group, alignments in align(sources.pick(best), targets.pick(best), readings.pick(best), SCORING):
        similarities = np.clip(alignments.totals / perfect_total(notes[best[group]], SCORING), 0.01, 0.99)
        for index, (trial, similarity) in enumerate(zip(best[group].tolist(), similarities.tolist())):
            source, target = pairs[numbers[trial]]
            reading = Readings(*(part.item(trial) for part in readings))
            found[numbers[trial]] = aligned_imitation(source, target, reading, alignments.note_pairs(index), similarity)
    return found


def imitations(pairs: Sequence[tuple[Passage, Passage]], related: bool = False) -> list[Imitation | None]:
    """How the second passage of each pair imitates the first; None if it does not, unless all are known ``related``."""
    found = [exact_imitation(*pair) for pair in pairs]
    open_pairs = [index for index, imitation in enumerate(found) if imitation is None]
    if open_pairs:
        for index, imitation in zip(open_pairs, _variants([pairs[index] for index in open_pairs], related)):
            found[index] = imitation
    return found
