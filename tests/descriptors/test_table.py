from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from breathmark import BreathmarkError
from breathmark.descriptors.table import FEATURES, NEEDS_PHRASES, SUBSETS, choose_features, feature_table
from support import melodies, tune

NAN = np.nan
WALTZ = tune([67, 72, 74, 76, 67, 72, 71, 72], [1, 1, 1, 3, 1, 2, 1, 3], meter="3/4", phrase_ends=[3, 7])


def test_groups_and_subsets_have_the_papers_sizes():
    assert list(Counter(feature.group for feature in FEATURES.values()).values()) == [58, 30, 31, 34, 9]
    assert list(map(len, SUBSETS.values())) == [58, 30, 31, 88, 119, 51, 122, 153, 131, 162]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("scaledegreethird", [5, 1, 2, 3, 5, 1, 7, 1]),
        ("intervalfourth", [5, 2, 2, -9, 5, -1, 1, NAN]),
        ("midipitchfirst", [NAN, NAN, 67, 72, 74, 76, 67, 72]),
        ("IOIbeatfractionthirdfourth", [1, 1, 2, 0, 2, 0, 2, NAN]),
        ("completesmeasuresong", [0, 0, 1, 1, 0, 1, 0, 0]),
        ("noteoffset", [0, 1, 2, 3, 0, 1, 2, 3]),
        ("beatoffset", [0, 1, 2, 3, 0, 1, 3, 4]),
        ("wordendthird", [NAN] * 8),
    ],
)
def test_values_worked_by_hand(name, expected):
    np.testing.assert_array_equal(feature_table([WALTZ], [name]).column(name), expected)


def test_the_papers_rows():
    table = feature_table([WALTZ, tune([60, 62, 64]), WALTZ], ["ambitus"], paper_rows=True)
    assert table.note.tolist() == [2, 3, 4, 5, 6] * 2
    assert table.melody.tolist() == [0] * 5 + [2] * 5
    assert table.labels.tolist() == [False, True, False, False, False] * 2


def test_no_metre_is_invented():
    names = ["beatstrengththird", "meternumerator", "completesmeasuresong", "onthebeatthird"]
    assert np.isnan(feature_table([tune([60, 62, 64])], names).values).all()


@settings(max_examples=15)
@given(st.lists(melodies(max_notes=30), min_size=2, max_size=3))
def test_a_melodys_features_do_not_depend_on_its_batch(batch):
    together = feature_table(batch, FEATURES)
    np.testing.assert_array_equal(together.values[together.melody == 1], feature_table(batch[1:2], FEATURES).values)
    for name, feature in FEATURES.items():
        column = together.column(name)
        assert feature.values is None or set(column[~np.isnan(column)]) <= set(range(len(feature.values)))


@settings(max_examples=15)
@given(melodies(min_notes=6, max_notes=30))
def test_only_ground_truth_features_see_the_phrases(melody):
    marked, unmarked = (feature_table([m], FEATURES) for m in (melody.with_phrases([2], "file"), melody))
    for name in FEATURES:
        if name in NEEDS_PHRASES:
            assert np.isnan(unmarked.column(name)).all()
        else:
            np.testing.assert_array_equal(marked.column(name), unmarked.column(name))


def test_information_content_may_be_given():
    table = feature_table([WALTZ], ["informationcontentsecond"], information_content=[np.arange(8.0)])
    np.testing.assert_array_equal(table.values[:, 0], [NAN, *range(7)])


def test_choosing_features():
    assert choose_features("el-nolyr") == choose_features("pitch, rhythm") == SUBSETS["El. NoLyr"]
    assert choose_features(["lbdm", "LBDMthird", "ambitus"])[3:] == ("lbdmfourth", "lbdmfifth", "ambitus")
    with pytest.raises(BreathmarkError, match="did you mean lbdmthird"):
        choose_features("lbdmthrid")


def test_conditions_in_words():
    assert FEATURES["IOIbeatfractionthirdfourth"].say("=", "-") == "the next note is shorter than this note"
    assert FEATURES["IOIbeatfractionthird"].say(">=", 1.25) == "the length of this note in beats is at least 1.25"
    assert FEATURES["nextisrestthird"].say("=", 0) == "no rest follows this note"
    assert not any(set("[]{}|") & set(f.wording + "".join(f.sayings)) for f in FEATURES.values())
