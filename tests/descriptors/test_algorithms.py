"""The vectorised algorithms against worked examples and against plain loops written from their definitions."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import pairwise
from math import log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import from_record
from breathmark.descriptors.expectancy import pitch_proximity, pitch_reversal
from breathmark.descriptors.gpr import gpr_sum
from breathmark.descriptors.grouper import GrouperParameters, group
from breathmark.descriptors.idyom import peak_ends
from breathmark.descriptors.lbdm import lbdm_strength, top_share_ends
from breathmark.descriptors.ppm import Symbols, learn, predict
from breathmark.models import tenney
from breathmark.music.arrays import NoteArrays
from breathmark.music.meter import parse_meter
from support import melodies, tune

NAN = np.nan
EXAMPLE = from_record(
    {
        "pitch": [60, 62, 64, 65, 72, 71, 69, 67],
        "onset": [0, 1, 2, 3, 6, "13/2", 7, 8],
        "duration": [1, 1, 1, 2, "1/2", "1/2", 1, 2],
    }
)
SIZE = 3
sequences = st.lists(st.lists(st.integers(0, SIZE - 1), min_size=1, max_size=14), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lbdm_strength, [NAN, 0.0119, 0.0924, 1.0, 0.0728, 0.0348, NAN, NAN]),
        (gpr_sum, [0, 0, 0, 1.1071, 0, 0, 0, 0]),
        (pitch_proximity, [NAN, NAN, 2, 1, 7, 1, 2, 2]),
        (pitch_reversal, [NAN, NAN, 0, 0, 0, 1, 0, 0]),
    ],
)
def test_worked_example(function, expected):
    np.testing.assert_allclose(function(NoteArrays([EXAMPLE])), expected, atol=5e-5)


def test_top_share_is_taken_over_the_whole_corpus():
    assert top_share_ends([EXAMPLE, tune([60] * 8)], 2 / 16) == [[2, 3], []]


def test_grouper_small_case():
    notes = NoteArrays([tune([60] * 12, [1, 1, 1, 2] * 3)])
    assert np.flatnonzero(group(notes, GrouperParameters(ideal_length=4)).ends).tolist() == [3, 7, 11]


def grouping_score(melody, first, stop):
    onset = [*melody.onset, melody.onset[-1] + melody.duration[-1]]

    def gap(cut):
        if cut in (0, len(melody)):
            return 0
        return 500 * (2 * (onset[cut] - onset[cut - 1]) - melody.duration[cut - 1]) / (onset[cut] / cut)

    penalty = 0
    if melody.meter[0]:
        cycle = 2 * parse_meter(melody.meter[0]).bar
        penalty = {0: 0, cycle / 2: 150}.get(abs(onset[first] % cycle - onset[stop] % cycle), 300)
    length = stop - first
    return sqrt(length) * ((gap(first) + gap(stop)) / 2 - 600 * abs(log2(length / 10)) - penalty)


@given(st.lists(melodies(max_notes=26), min_size=1, max_size=2))
def test_grouper_finds_the_best_grouping(batch):
    notes = NoteArrays(batch)
    for melody, ends in zip(batch, notes.split(group(notes).ends)):
        best = [0]
        for stop in range(1, len(melody) + 1):
            best.append(max(best[i] + grouping_score(melody, i, stop) for i in range(max(stop - 19, 0), stop)))
        cuts = [0, *(np.flatnonzero(ends) + 1).tolist()]
        assert sum(grouping_score(melody, *span) for span in pairwise(cuts)) == pytest.approx(best[-1])


@given(st.lists(melodies(), min_size=1, max_size=3))
def test_tenney_against_exact_arithmetic(batch):
    def peaks(values):
        return [i + 1 for i in range(1, len(values) - 1) if values[i - 1] < values[i] > values[i + 1]]

    notes = NoteArrays(batch)
    found = [notes.split(level.starts) for level in tenney.clangs_and_segments(notes, tenney.Parameters())]
    for melody, clangs, segments in zip(batch, *found):
        pitch, onset, duration = melody.pitch, melody.onset, melody.duration
        steps = [2 * (onset[i + 1] - onset[i]) + abs(pitch[i + 1] - pitch[i]) for i in range(len(melody) - 1)]
        firsts = [0, *peaks(steps)]
        spans = [range(*span) for span in pairwise([*firsts, len(melody)])]
        means = [Fraction(sum(pitch[i] * duration[i] for i in s), sum(duration[i] for i in s)) for s in spans]
        distances = [
            abs(means[k + 1] - means[k]) + onset[later] - onset[first] + steps[later - 1]
            for k, (first, later) in enumerate(pairwise(firsts))
        ]
        assert np.flatnonzero(clangs).tolist() == firsts[1:]
        assert np.flatnonzero(segments).tolist() == [firsts[k] for k in peaks(distances)]


class PlainPpm:
    def __init__(self, order, short_term=False):
        self.order, self.short_term = order, short_term
        self.full, self.excluded = defaultdict(Counter), defaultdict(Counter)

    def suffixes(self, history):
        return [tuple(history[len(history) - k :]) for k in range(min(len(history), self.order) + 1)]

    def distribution(self, history):
        seen = [s for s in self.suffixes(history) if self.full[s]]
        top = next((k for k, s in enumerate(seen) if s and len(self.full[s]) == 1), len(seen) - 1)
        result, left, passed = np.zeros(SIZE), 1, set()
        for k in range(top, -1, -1):
            shortened = k == top < len(seen) - 1
            counts = (self.excluded if self.short_term and not shortened else self.full)[seen[k]]
            total = sum(count for symbol, count in counts.items() if symbol not in passed)
            escape = 1 + list(counts.values()).count(1) if self.short_term else len(counts)
            if total:
                for symbol, count in counts.items():
                    result[symbol] += left * count / (total + escape)
                left *= escape / (total + escape)
            passed = set(counts)
        result += left / (SIZE + 1 - len(self.full[()]))
        return result / result.sum()

    def hear(self, sequence):
        result = []
        for place, symbol in enumerate(sequence):
            result.append(self.distribution(sequence[:place]))
            novel = True
            for context in reversed(self.suffixes(sequence[:place])):
                if novel:
                    self.excluded[context][symbol] += 1
                novel = novel and symbol not in self.full[context]
                self.full[context][symbol] += 1
        return result


def as_symbols(batch):
    return Symbols(np.concatenate(batch), np.concatenate([np.arange(len(sequence)) for sequence in batch]), SIZE)


@given(sequences, st.integers(0, 8))
def test_short_term_ppm(batch, order):
    expected = [row for sequence in batch for row in PlainPpm(order, True).hear(sequence)]
    np.testing.assert_allclose(predict(as_symbols(batch), order, short_term=True), expected, rtol=1e-4)


@given(sequences, sequences, st.integers(0, 6))
def test_long_term_ppm_starts_afresh_for_each_melody(training, batch, order):
    expected = []
    for sequence in batch:
        model = PlainPpm(order)
        expected += [model.hear(heard) for heard in [*training, sequence]][-1]
    found = predict(as_symbols(batch), order, learn(as_symbols(training), order))
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@given(sequences, st.integers(0, 6))
def test_folds_in_one_pass_equal_folds_one_by_one(batch, order):
    expected = {}
    for fold in range(3):
        model = PlainPpm(order)
        for number in sorted(range(len(batch)), key=lambda number: number % 3 == fold):
            heard = model.hear(batch[number])
            if number % 3 == fold:
                expected[number] = heard
    folds = np.repeat(np.arange(len(batch)) % 3, list(map(len, batch)))
    found = predict(as_symbols(batch), order, folds=folds)
    np.testing.assert_allclose(found, np.concatenate([expected[number] for number in sorted(expected)]), rtol=1e-4)


def test_a_context_of_too_few_melodies_is_not_stored():
    memory = learn(as_symbols([[0, 1, 2, 2, 2, 2, 2], [0, 1, 0]]), 5, least_melodies=2)
    assert [len(contexts.keys) for contexts in memory] == [1, 2, 1]  # the empty one; 0 and 1; then 0 1


@given(st.lists(st.floats(0.1, 20), min_size=1, max_size=30, unique_by=lambda value: round(value, 1)))
def test_peak_picking(values):
    expected = [
        i - 1
        for i in range(2, len(values) - 1)
        if values[i - 1] < values[i] >= values[i + 1]
        and values[i] > np.average(values[:i], weights=range(1, i + 1)) + 1.28 * np.std(values[:i], ddof=1)
    ]
    assert peak_ends(np.array(values)) == expected
