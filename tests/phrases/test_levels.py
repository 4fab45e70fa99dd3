from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import Segmenter
from breathmark.music.heard import whole_phrases
from breathmark.phrases.decoding import Pace, best_cuts, unevenness
from phrasing import Erratic, LongNotes, Told, abc, signed_melodies
from support import TWINKLE, melodies, tune

LENGTHS = st.sampled_from([None, "shorter", "longer", "5notes", "2bars", "3s"])


@given(st.lists(signed_melodies(), min_size=1, max_size=3), LENGTHS)
def test_levels_nest_and_do_not_depend_on_the_batch(batch, length):
    segmenter = Segmenter(model=Erratic(), phrase_length=length, tempo=100, sections=True, explain=True)
    for melody, result in zip(batch, segmenter(batch)):
        if isinstance(result, Exception):
            assert "no metre" in str(result)
            continue
        assert result.to_record() == segmenter([melody])[0].to_record()
        assert result.phrase_ends in result.levels
        assert len(result.levels) <= 5
        assert result.section_ends == result.levels[0]
        assert result.levels[0][-1] == len(melody) - 1
        assert all(set(coarse) < set(fine) for coarse, fine in pairwise(result.levels))
        assert len(list(result.csv_rows())) == len(result.phrases) == len(result.phrase_ends)
        assert str(result) != result.outline()
        for phrase in whole_phrases(result.melody):
            assert phrase.cut_from(melody).pitch == tuple(melody.pitch[note] for note in phrase.notes)


@given(melodies(min_notes=20))
def test_shorter_and_longer_are_the_next_levels(melody):
    shorter, usual, longer = (
        breathmark.segment(melody, model=LongNotes(), phrase_length=length)[0] for length in ("shorter", None, "longer")
    )
    here = usual.levels.index(usual.phrase_ends)
    assert shorter.phrase_ends in usual.levels[here : here + 2]
    assert longer.phrase_ends in usual.levels[max(here - 1, 0) : here + 1]


def test_the_levels_of_a_plain_tune():
    (result,) = breathmark.segment(abc("C D E F | G A G2 | A B c B | A G G2 | " * 2), model=LongNotes())
    assert result.levels[:3] == ((13, 27), (6, 13, 20, 27), (3, 6, 10, 13, 17, 20, 24, 27))


@pytest.mark.parametrize("level", [0, 1, 2])
def test_a_models_own_levels_are_kept_whichever_it_chooses(level):
    own = (8, 23), (2, 8, 19, 23), (2, 5, 8, 12, 16, 19, 21, 23)
    (result,) = breathmark.segment(tune(range(50, 74)), model=Told(levels=own, level=level))
    assert result.phrase_ends == own[level]
    assert set(own[max(level - 1, 0) :]) <= set(result.levels)


def test_sections_follow_the_signs_and_a_long_melody_has_a_handful():
    line = "C D E F | G4 | "
    (signed,) = breathmark.segment(abc(f"{line * 3}:| {line * 5}"), model=LongNotes())
    assert signed.levels[0] == (14, 39)
    pitch = np.random.default_rng(0).integers(60, 72, 1000).tolist()
    (long,) = breathmark.segment(tune(pitch, [1, 1, 1, 1, 4] * 200), model=LongNotes())
    assert 2 <= len(long.levels[0]) <= 8
    assert len(long.levels) == 5


def test_the_text_shows_the_nesting(cli):
    rows = cli("segment", TWINKLE, "--levels", "--keep-phrases", "--phrase-length", "2bars").out.splitlines()[2:]
    depth = {row.split()[0]: len(row) - len(row.lstrip()) for row in rows}
    assert depth["1-4"] < depth["1-2"] == depth["3-4"] < depth["1"]


@pytest.mark.parametrize("length", [None, "longer", "shorter", "2bars", "1s"])
def test_a_users_phrases_are_given_unchanged_and_without_doubt(length):
    melody = replace(breathmark.notes(TWINKLE)[0], breaths=(20,)).with_phrases([3, 17], "user")
    (result,) = breathmark.segment(melody, phrase_length=length)
    assert (result.phrase_ends, result.melody.phrases_from, result.doubt) == ((3, 17, 41), "user", 0)
    assert (3, 17, 41) in result.levels
    assert "3 phrases from the user" in str(result)
    assert breathmark.segment(melody, replace=True)[0].melody.phrases_from == "model"


@given(st.lists(st.tuples(st.floats(-5, 0), st.floats(0.1, 1.5)), min_size=1, max_size=8))
def test_the_cuts_are_the_best_of_all_that_are_possible(rows):
    merit, lengths = np.array(rows).T
    stops, last = np.cumsum(lengths), len(rows) - 1

    def worth(cuts):
        return merit[cuts].sum() - unevenness(np.diff(stops[cuts], prepend=0)).sum()

    fixed = np.arange(len(rows)) == last
    found = np.flatnonzero(best_cuts(merit, fixed, ~fixed, Pace(stops - lengths, stops)))
    every = ([*cuts, last] for count in range(last + 1) for cuts in combinations(range(last), count))
    assert worth(found) == pytest.approx(max(map(worth, every)), abs=1e-3)


@pytest.mark.parametrize(("length", "notes"), [("10notes", 10), ("500notes", 500), ("5bars", 20)])
def test_a_long_melody_gets_the_wanted_length_throughout(length, notes):
    pitch = np.random.default_rng(0).integers(60, 72, 6000).tolist()
    (result,) = breathmark.segment(tune(pitch, meter="4/4"), model=Told(), phrase_length=length)
    sizes = np.diff(result.phrase_ends, prepend=-1)
    assert notes / 2 <= sizes.min() <= sizes.max() <= 2 * notes


def with_a_return(**fields):
    """A passage of 64 notes, something else, and the passage again 80 notes after its start."""
    passage, between = (
        np.random.default_rng(seed).integers(60, 72, size).tolist() for seed, size in ((1, 64), (2, 16))
    )
    return tune(passage + between + passage, meter="4/4", **fields)


@pytest.mark.parametrize("length", [None, "shorter", "longer", "3bars", "4s"])
def test_equal_music_is_phrased_alike_at_every_level(length):
    (result,) = breathmark.segment(with_a_return(), model=Erratic(3), phrase_length=length, tempo=90)
    for ends in result.levels[1:]:
        assert [end for end in ends if 15 <= end < 48] == [end - 80 for end in ends if 95 <= end < 128]
    assert any(15 <= end < 48 for end in result.phrase_ends)


def test_other_words_or_another_setting_may_be_phrased_otherwise():
    model = Told({30: 0.9, 110: 0.2})
    words = ["la," if note == 30 else "la" for note in range(144)]
    slurs = {"slur": [2 * (note == 30) for note in range(144)]}
    assert breathmark.segment(with_a_return(), model=model).phrase_ends == (30, 79, 110, 143)
    assert breathmark.segment(with_a_return(syllables=words), model=model).phrase_ends == (30, 79, 143)
    assert breathmark.segment(with_a_return(evidence=slurs), model=model).phrase_ends == (30, 79, 143)
    hedging = Told({30: 0.6, 110: 0.45})
    assert 110 in breathmark.segment(with_a_return(syllables=words), model=hedging).phrase_ends


def test_a_published_model_keeps_its_own_answer():
    model = Told({30: 0.9, 110: 0.2})
    model.as_published = True
    assert breathmark.segment(with_a_return(), model=model).phrase_ends == (30, 143)


def test_a_figure_that_goes_round_and_round_is_still_divided():
    (result,) = breathmark.segment(tune([60, 64] * 200, meter="2/4"), model=Told(), phrase_length="4bars")
    assert set(np.diff(result.phrase_ends)) == {8}
