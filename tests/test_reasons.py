from dataclasses import replace

import pytest
from hypothesis import given, settings

import breathmark
from breathmark import from_record, load_model
from breathmark.music.melody import Sign
from breathmark.phrases.reasons import reasons_for
from support import TWINKLE, melodies, tune

REST = from_record({"pitch": [61, 63, 66, 65, 61], "onset": [0, 1, 2, 4, 5], "duration": [1] * 5})


def texts(reasons, own):
    return [reason.text for reason in reasons if reason.own == own]


def test_what_is_observed_in_a_song():
    (melody,) = breathmark.notes(TWINKLE)
    reasons = reasons_for(melody, [6, 13, 20, 27, 34, 41], load_model("default"), [41])
    assert {"a long note", "the words rhyme (star, are; read as English)", "the phrase fills 2 bars"} <= set(
        texts(reasons[0], False)
    )
    assert "the start of phrase 3 returns" in texts(reasons[2], False)
    assert "the opening returns" in texts(reasons[3], False)
    assert "it closes as phrase 1 does" in texts(reasons[4], False)
    assert [texts(some, True) for some in reasons] == [[]] * 5 + [["the melody ends"]]


@pytest.mark.parametrize(("model", "own"), [("rest", True), ("default", False), ("tenney", False)])
def test_a_rest_is_the_models_own_reason_only_if_it_decided(model, own):
    assert ("a rest follows", own) in reasons_for(REST, [2, 4], load_model(model), [4])[0]


def test_a_boundary_that_the_model_did_not_choose_has_no_reason_of_its_own():
    assert texts(reasons_for(REST, [1, 4], load_model("rest"), [4])[0], True) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"breaths": (1,)}, "a breath mark"),
        ({"phrase_ends": (1, 4), "phrases_from": "file"}, "marked in the file"),
        ({"phrase_ends": (1, 4), "phrases_from": "user"}, "marked by the user"),
        ({"phrase_ends": (1, 4), "phrases_from": "model", "model": "gpr"}, "marked in the file by model gpr"),
    ],
)
def test_known_boundaries(changes, expected):
    result = breathmark.segment(replace(REST, **changes), model="always", keep_marks=True, explain=True)
    assert texts(result.reasons[result.phrase_ends.index(1)], True) == [expected]


def test_the_files_marks_are_no_reason_unless_they_were_kept():
    result = breathmark.segment(REST.with_phrases([2], "file"), model="rest", explain=True)
    assert not any("marked" in reason.text for reason in result.reasons[0])


def test_signs_and_a_transposed_opening():
    melody = tune([60, 62, 64, 60, 67, 69, 71, 67])
    melody = replace(melody, fermatas=(3,), signs=(Sign(4 * melody.ticks_per_quarter, "repeat_end"),))
    assert texts(reasons_for(melody, [3, 7], None, [7])[0], False)[:4] == [
        "a fermata",
        "a repeat sign follows",
        "the opening returns at another pitch",
        "a leap follows",
    ]


@pytest.mark.parametrize("model", ["lbdm", "grouper", "idyom", "gpr", "tenney", "rest", "always"])
@settings(max_examples=8)
@given(melody=melodies(max_notes=40))
def test_an_earlier_model_accounts_for_each_of_its_boundaries(model, melody):
    result = breathmark.segment(melody, model=model, explain=True)
    assert [len(texts(reasons, True)) for reasons in result.reasons] == [1] * len(result.phrase_ends)


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ({"cadence": (0, 0, 80, 0, 0), "cadence_type": (0, 0, 3, 0, 0)}, "a half cadence arrives"),
        ({"cadence": (0, 80, 0, 0, 0), "cadence_type": (0, 1, 0, 0, 0)}, "a perfect authentic cadence arrives"),
        ({"slur": (1, 1, 2, 0, 0)}, "a slur ends"),
        ({"line_end": (0, 0, 1, 0, 0)}, "a karaoke line ends"),
        ({"accompaniment": (3, 3, 1, 3, 3)}, "the accompaniment rests"),
        ({"fill": (0, 0, 6, 0, 0)}, "the accompaniment plays on alone"),
    ],
)
def test_what_the_rest_of_the_score_says(evidence, expected):
    plain, informed = (
        texts(reasons_for(m, [2, 4], None, [4])[0], False) for m in (REST, replace(REST, evidence=evidence))
    )
    assert set(informed) - set(plain) == {expected}
