"""Braces in kern."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import __version__
from marking import marked, music, read
from support import TWINKLE

NOTE = f"!! breathmark {__version__}: phrases of part 1 from the user"


def kern(*lines):
    return "\n".join(lines).encode()


def bare(data):
    return re.sub(rb"(\r\n|\n)!! breathmark[^\r\n]*|&*[{}]", b"", data)


def test_braces_enclose_ties_and_leave_slurs():
    data = kern("**kern", "(4c", "[4d)", "4d];", "4e 4g", "*-")
    assert marked(data, "kern", [1]) == kern("**kern", "{(4c", "[4d)", "4d];}", "{4e 4g}", "*-", NOTE)


def test_old_braces_go_from_rests_and_grace_notes_of_that_voice_only():
    data = kern(
        "**kern\t\t**kern\t**text", "{2C\t\t{8qd\t{a", ".\t\t4c\tb", ".\t\t4r}\t.", "4D}\t\t&{4e&}\tc}", "*-\t\t*-\t*-"
    )
    assert marked(data, "kern", []).split(b"\n")[1:5] == [
        b"{2C\t\t8qd\t{a",
        b".\t\t{4c\tb",
        b".\t\t4r\t.",
        b"4D}\t\t4e}\tc}",
    ]


def test_each_tune_of_a_file_has_its_own_note():
    tune = kern("!!!OTL: A", "**kern", "4c", "4d", "*-", "")
    copy = marked(marked(tune * 3, "kern", None, [0], [0]), "kern", None, None, [])
    assert [(melody.phrase_ends, melody.phrases_from) for melody in read(copy, "kern")] == [
        (None, None),
        ((0, 1), "user"),
        ((1,), "user"),
    ]
    assert copy.count(b"breathmark") == 2


@given(st.sets(st.integers(0, 41)), st.sets(st.integers(0, 41)))
def test_marking_twice_equals_marking_once(first, second):
    data = TWINKLE.read_bytes()
    copy = marked(marked(data, "kern", first), "kern", second)
    assert copy == marked(data, "kern", second)
    assert read(copy, "kern")[0].phrase_ends == tuple(sorted({*second, 41}))
    assert bare(copy) == data


@pytest.mark.parametrize(("folder", "step"), [("essen", 20), ("mtc", 60), ("chorales", 20), ("patterns/fugues", 12)])
def test_corpus_round_trip(corpora, folder, step):
    paths = sorted((corpora / folder).rglob("*.krn"))[::step]
    assert paths
    for path in paths:
        data = path.read_bytes()
        voices = read(data, "kern", part="all")
        ends = [(*range(4, len(voice) - 1, 5), len(voice) - 1) for voice in voices]
        copy = marked(data, "kern", *ends, part="all")
        after = read(copy, "kern", part="all")
        assert [(music(voice), voice.phrase_ends) for voice in after] == list(zip(map(music, voices), ends)), path.name
        assert bare(copy) == bare(data), path.name
