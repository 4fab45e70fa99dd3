"""Apriori and event logs."""

import csv
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError
from breathmark.patterns.form.apriori import longest_frequent_sets
from support import TWINKLE, tune


@given(st.lists(st.frozensets(st.sampled_from("CDEFGAB"), min_size=1), min_size=1, max_size=7), st.integers(2, 3))
def test_the_longest_frequent_set_is_the_largest_intersection(phrases, support):
    for index, found in enumerate(longest_frequent_sets(phrases, support)):
        others = phrases[:index] + phrases[index + 1 :]
        shared = [phrases[index].intersection(*group) for group in combinations(others, support - 1)]
        assert len(found) == max(map(len, shared), default=0)
        assert not found or found in shared


def test_repeated_phrases_of_many_notes_are_quickly_one_set():
    phrase = frozenset(map(str, range(60)))
    assert longest_frequent_sets([phrase, phrase]) == [phrase, phrase]


def test_apriori_refuses_what_would_take_hours():
    phrase = frozenset(map(str, range(30)))
    with pytest.raises(BreathmarkError, match="Apriori's limit"):
        longest_frequent_sets([phrase, phrase, *(frozenset([name]) for name in phrase)])


def test_apriori_groups_phrases_by_their_set(cli):
    (record,) = cli("form", TWINKLE, "--method", "apriori", "--json").records
    assert record["phrase_letters"] == ["A", "B", "C", "C", "A", "B"]
    assert record["note_sets"][0] == ["C4", "G4", "A4"]


def namesakes():
    return [tune([60, 62, 64, 60, 62, 64], phrase_ends=[2], id="=<a&b>\x01") for _ in range(2)]


def test_a_csv_log_keeps_cases_apart_and_text_inert(tmp_path):
    breathmark.form(namesakes(), event_log=tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["case:concept:name"] for row in rows] == ["'=<a&b> "] * 2 + ["'=<a&b>  (2)"] * 2
    assert [row["time:timestamp"][17:23] for row in rows[:2]] == ["00.000", "03.000"]


@pytest.mark.filterwarnings("ignore")
def test_pm4py_opens_both_kinds_of_log(cli, tmp_path):
    pm4py = pytest.importorskip("pm4py")
    import pandas

    for name in ("log.xes", "log.csv"):
        assert cli("form", TWINKLE, TWINKLE, "--event-log", tmp_path / name).status == 0
    activities = tuple(letter.rstrip("'") for letter in breathmark.form(TWINKLE).phrase_letters)
    table = pm4py.format_dataframe(pandas.read_csv(tmp_path / "log.csv"))
    for log in (pm4py.read_xes(str(tmp_path / "log.xes")), table):
        assert pm4py.get_variants(log) == {activities: 2}
    breathmark.form(namesakes(), event_log=tmp_path / "odd.xes")
    assert set(pm4py.read_xes(str(tmp_path / "odd.xes"))["case:concept:name"]) == {"=<a&b> ", "=<a&b>  (2)"}


@pytest.mark.parametrize("name", ["log.txt", "song.csv"])
def test_a_bad_name_for_the_log_writes_nothing(cli, tmp_path, name):
    song = tmp_path / "song.csv"
    song.write_bytes(TWINKLE.read_bytes())
    outcome = cli("form", song, "--format", "kern", "--event-log", tmp_path / name)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [TWINKLE.read_bytes()]
