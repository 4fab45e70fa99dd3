"""What a melody's phrased variants say of the place after each of its notes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, Runs
from breathmark.networks.logistic import bounded_log_odds, sigmoid
from breathmark.patterns.compare.differences import compare, corresponding
from breathmark.patterns.families.hearing import UNIT, shortlist
from breathmark.patterns.families.pairs import Pairs, Tunes, shifts_between, weighed

# All were chosen on `dev`.
_SHORTLIST, _HEEDED = 16, 6  # examples for a melody
_HALF_HEEDED, _STEEPNESS = 7, 0.5  # of the log odds that an example is a variant
_HALF_ALIKE, _SHARPNESS = 0.7, 12  # of the likeness of two notes
_ENOUGH = 0.5  # the votes that count half as much as any number
_SONG = 55  # notes; editors agree less on longer melodies, whose votes have further weights


def closeness(log_odds: Floats) -> Floats:
    """From 0 to 1, how far the phrases of one melody carry over to another."""
    return sigmoid(_STEEPNESS * (log_odds - _HALF_HEEDED))


def longness(sizes: Integers) -> Floats:
    """From 0 for a song to 1 for a tune of twice its length."""
    return np.log2(sizes / _SONG).clip(0, 1)


class Phrased(NamedTuple):
    """The examples. The arrays have a value for each note."""

    tunes: Tunes
    ends: Flags
    expected: Floats  # the model's chance of an end


class Votes(NamedTuple):
    """For each note of some melodies."""

    clues: Floats  # all 0 where no example has a say
    teacher: Integers  # the closest example that ends a phrase there, or -1


def variants_among(some: Tunes, examples: Tunes, which: Integers | None = None) -> Pairs:
    pairs = weighed(some, examples, *shortlist(some.heard, examples.heard, _SHORTLIST, which))
    return pairs.pick(pairs.log_odds > 0)


def _places(some: Tunes, examples: Tunes, pairs: Pairs) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Corresponding places, and what each pair of them counts. A place follows one note and precedes another."""
    ones, twos = some.melodies.pick(pairs.ones), examples.melodies.pick(pairs.twos)
    firsts = some.heard.first[pairs.ones], examples.heard.first[pairs.twos]
    for pair, notes in corresponding(ones, twos, shifts_between(ones, twos)):
        own, theirs = notes[:, 0] + firsts[0][pair], notes[:, 1] + firsts[1][pair]
        likeness = (some.heard.notes[own].astype(int) * examples.heard.notes[theirs]).sum(axis=1) / UNIT**2
        weight = closeness(pairs.log_odds[pair]) * sigmoid(_SHARPNESS * (likeness - _HALF_ALIKE)) / 2
        yield own, theirs, weight
        # Before an example's first note, its last has ended a phrase.
        before, inner = np.where(notes[:, 1] > 0, theirs - 1, theirs + twos.size[pair] - 1), notes[:, 0] > 0
        yield own[inner] - 1, before[inner], weight[inner]


def votes(some: Tunes, chances: Floats, examples: Phrased, pairs: Pairs) -> Votes:
    """``chances`` are the model's. Where it errs on an example, it is likely to err on the variant too."""
    none = np.arange(0), np.arange(0), np.zeros(0)
    own, theirs, weight = map(np.concatenate, zip(none, *_places(some, examples.tunes, pairs.likeliest(_HEEDED))))
    ends = examples.ends[theirs]
    said = (1, ends, examples.expected[theirs], bounded_log_odds(chances[own]))
    totals = np.column_stack([np.bincount(own, weight * values, len(chances)) for values in said])
    teacher, order = np.full(len(chances), -1), np.lexsort((-theirs, weight))
    order = order[ends[order]]
    teacher[own[order]] = Runs(examples.tunes.melodies.size).melody[theirs[order]]
    clues, runs = totals / (totals[:, :1] + _ENOUGH), Runs(some.melodies.size)
    long = runs.spread(longness(runs.lengths))[:, None]
    return Votes(np.hstack([clues, clues * long]), np.where(2 * totals[:, 1] >= totals[:, 0], teacher, -1))


def copied(some: Tunes, examples: Phrased, pairs: Pairs) -> Floats:
    """For each note, 1 if the examples that hold all of its melody end a phrase there, -1 if none does, or else 0."""
    said, theirs = np.zeros(len(some.heard.weights)), examples.tunes
    pairs = pairs.pick(some.compass[pairs.ones] == theirs.compass[pairs.twos]).likeliest(_HEEDED)
    ones, twos = some.melodies.pick(pairs.ones), theirs.melodies.pick(pairs.twos)
    firsts = zip(some.heard.first[pairs.ones], theirs.heard.first[pairs.twos])
    for (own, other), (notes, differing) in zip(firsts, compare(ones, twos, shifts_between(ones, twos))):
        if not len(differing):
            said[own + notes[:, 0]] += 2 * examples.ends[other + notes[:, 1]] - 1
    return np.sign(said)


def among_themselves(examples: Phrased, most: int) -> tuple[Floats, Floats, Flags]:
    """At the places of so many examples that others have a say on: the model's log odds, the clues and the truth."""
    tunes = examples.tunes
    which = np.unique(np.linspace(0, len(tunes) - 1, most).astype(int))
    clues = votes(tunes, examples.expected, examples, variants_among(tunes, tunes, which)).clues
    counted = (clues[:, 0] > 0) & (Runs(tunes.melodies.size).remaining > 0)
    return bounded_log_odds(examples.expected[counted]), clues[counted], examples.ends[counted]
