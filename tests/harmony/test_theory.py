"""The parts of `breathmark.harmony` that follow rules."""

from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.evaluation.analyses import related_key
from breathmark.harmony.decoding import _MODULATION_COST, peaks, reported, steady_keys
from breathmark.harmony.explanation import numeral
from breathmark.harmony.features import cadence_columns
from breathmark.harmony.model import load
from breathmark.harmony.naming import signature_near
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Reading
from breathmark.music.score import QUARTER, TIE, Note, Part, Score, Voice


def score_of(*notes):
    return Score([Part(voices=[Voice([Note(a * QUARTER, b * QUARTER, p, None, (), *m) for a, b, p, *m in notes])])])


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 5), st.integers(30, 90)), min_size=1))
def test_slices_hold_what_sounds_at_each_onset(notes):
    slices = Slices(Reading(score_of(*notes)).texture)
    assert list(slices.time) == sorted({onset * QUARTER for onset, _, _ in notes})
    for index, time in enumerate(slices.time // QUARTER):
        sounding = {pitch for onset, length, pitch in notes if onset <= time < onset + length}
        assert (slices.bass[index], slices.top[index]) == (min(sounding), max(sounding))
        assert set(np.flatnonzero(slices.sounding[index])) == {pitch % 12 for pitch in sounding}


def test_tied_heads_are_one_note():
    notes = Reading(score_of((0, 1, 60, TIE), (1, 1, 60, TIE), (2, 2, 60), (4, 1, 60))).texture.notes
    assert list(zip(notes.onset // QUARTER, notes.end // QUARTER)) == [(0, 4), (4, 5)]


def test_a_peak_gathers_the_probability_within_a_quarter():
    found = peaks(SimpleNamespace(time=np.array([0, 1, 2, 4]) * QUARTER), np.array([[0.2], [0.4], [0.1], [0.3]]))
    assert list(found.at) == [1, 3]
    assert found.types[:, 0] == pytest.approx([0.7, 0.3])


@given(st.lists(st.tuples(st.integers(0, 2), st.floats(0.5, 1), st.floats(0.5, 4)), min_size=1, max_size=6))
def test_no_path_of_keys_is_better_than_the_one_found(onsets):
    probability = np.array([np.where(np.arange(3) == key, sure, (1 - sure) / 2) for key, sure, _ in onsets])
    weight = np.array([[length] for _, _, length in onsets])

    def worth(path):
        changes = sum(a != b for a, b in pairwise(path))
        return (probability * weight)[np.arange(len(path)), path].sum() - _MODULATION_COST * changes

    best = max(worth(list(path)) for path in product(range(3), repeat=len(onsets)))
    assert worth(steady_keys(probability, weight)) == pytest.approx(best)


@pytest.mark.parametrize(
    ("chord", "name"),
    [
        ((7, "Mm7", 1, False), "V65"),
        ((2, "m", 1, False), "ii6"),
        ((2, "%7", 1, True), "iiø65"),
        ((11, "o", 1, True), "vii°6"),
        ((8, "M", 0, True), "VI"),
        ((8, "M", 0, False), "bVI"),
        ((1, "M", 1, True), "bII6"),
        ((2, "Mm7", 0, False), "V7/V"),
        ((4, "M", 0, False), "V/vi"),
        ((0, "Mm7", 3, True), "V42/iv"),
        ((6, "o7", 0, True), "vii°7/V"),
        ((7, "64", 0, False), "V(64)"),
    ],
)
def test_chords_have_their_textbook_numerals(chord, name):
    assert numeral(*chord) == name


@pytest.mark.parametrize(("key", "near", "signature"), [(6, 4, 6), (6, -4, -6), (12 + 3, -3, -6), (12 + 8, 0, 5)])
def test_a_key_takes_the_signature_nearest_its_surroundings(key, near, signature):
    assert signature_near(key, near) == signature


@pytest.mark.parametrize(
    ("numerals", "home", "key"),
    [("V", 0, 7), ("vi", 0, 21), ("III", 21, 0), ("#iii", 12, 16), ("bVI", 0, 8), ("vi/V", 0, 16), ("VII/v", 12, 5)],
)
def test_analysts_numerals_name_keys(numerals, home, key):
    assert related_key(numerals, home) == key


def test_the_named_columns_are_those_that_the_shipped_network_reads():
    slices = Slices(Reading(score_of((0, 1, 60), (0, 3, 48), (1, 1, 64), (2, 1, 67))).texture)
    columns = cadence_columns(slices, np.eye(24)[np.zeros(len(slices), int)])
    assert np.column_stack(list(columns.values())).shape[1] == load().weights["cadences.embedding.weight"].shape[1]
    assert columns["top"].argmax(axis=1).tolist() == [0, 4, 7]
    assert columns["bass_struck"].tolist() == [True, False, False]


def test_one_cadence_is_not_told_twice():
    slices = SimpleNamespace(time=np.array([0, 2, 4, 8, 12]), bar=np.full(5, 4))
    assert reported(slices, np.array([0.5, 0.8, 0.6, 0.6, 0.3]), np.array([1, 1, 3, 3, 1]), 0.4) == [1, 2, 3]
