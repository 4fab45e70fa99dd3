"""Phrases and sections start where a theme comes back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.phrases.sections import sections
from breathmark.repeats.themes import Repeats
from made_up import part, piece, signed
from phrasing import Told
from support import melodies, tune


@pytest.fixture(autouse=True)
def short_melodies_have_themes(monkeypatch):
    monkeypatch.setattr("breathmark.phrases.promises.returns._THEMED", 0)


def with_returns(melody, ends, fixed=()):
    """What is made of a model's ``ends``, of which some are breath marks."""
    melody = melody.unmarked().with_marks(breaths=tuple(fixed))
    return list(breathmark.segment(melody, model=Told(dict.fromkeys(ends, 0.9))).phrase_ends)


@pytest.mark.parametrize(
    ("ends", "fixed", "wanted"),
    [
        ([15, 47], [], [15, 31, 47]),  # one is added
        ([15, 29, 47], [], [15, 31, 47]),  # a near one moves, from either side
        ([15, 32, 47], [], [15, 31, 47]),
        ([15, 23, 47], [], [15, 23, 31, 47]),
        ([15, 32, 47], [32], [15, 32, 47]),
    ],
)
def test_a_return_in_another_key_starts_a_phrase(ends, fixed, wanted):
    assert with_returns(piece("A B A+5"), ends, fixed) == wanted


def test_another_theme_is_followed_too():
    melody = piece("A B C B-2")
    assert with_returns(melody, [15, 31, 63]) == [15, 31, 63]
    assert with_returns(signed(melody, (16, "double_bar")), [15, 31, 63]) == [15, 31, 47, 63]


def test_an_added_upbeat_stays_with_the_theme():
    melody = tune([*part("A"), *part("B")[:14], 55, *part("A")], [1] * 29 + [2] + [1] * 17, meter="4/4")
    assert with_returns(melody, [15, 29, 46]) == [15, 29, 46]


def test_a_return_splits_no_word():
    word_end = [note != 31 for note in range(48)]
    assert with_returns(piece("A B A", syllables=["la"] * 48, word_end=word_end), [15, 47]) == [15, 47]


def test_an_ostinato_is_not_cut_up():
    assert with_returns(tune([60, 64, 67, 64] * 50, meter="4/4"), [199]) == [199]


def section_bars(melody):
    return [(end + 1) // 4 for end in sections(Repeats(melody), melody.phrase_ends)]


@pytest.mark.parametrize(
    ("names", "bars"),
    [
        ("A A B C D E A A B", [12, 24, 36]),
        ("A B C D A B E F G A B", [8, 16, 24, 36, 44]),
        ("A A B A A A B A A A B A", [16, 32, 48]),
    ],
)
def test_sections_start_and_stop_with_what_comes_back(names, bars):
    assert section_bars(piece(names)) == bars


def test_a_repeated_first_half_stays_whole_and_so_does_its_return():
    melody = signed(piece("A B C D+7 E+7 F G H A B I D E"), (80, "repeat_end"))
    assert section_bars(melody) == [20, 32, 52]


@given(melodies(max_notes=40), st.integers(1, 9), st.integers(1, 4))
def test_boundaries_stay_in_order_and_sections_are_among_them(motto, size, times):
    melody = tune(motto.pitch * times, motto.duration * times, meter=motto.meter[0])
    given_ends = melody.with_phrases(range(size - 1, len(melody), size), "file").phrase_ends
    ends = with_returns(melody, given_ends, given_ends[::2])
    assert ends == sorted({*ends, *given_ends[::2], len(melody) - 1})
    found = sections(Repeats(melody), ends)
    assert found == sorted(set(found) & set(ends) | {ends[-1]})
