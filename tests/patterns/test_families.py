import csv
import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.evaluation.corpus import group_of, load_labelled
from breathmark.evaluation.families import b_cubed
from breathmark.patterns.families.grouping import grouped
from breathmark.patterns.families.pairs import MOST_NOTES, Pairs
from support import melodies, tune
from variants import BOOK, GREENSLEEVES, HYMN, JOY, KESH, SETTINGS, TWINKLE, setting

FIRST_PART, SECOND_PART = list(range(55)), list(range(55, len(JOY)))


def test_two_books_are_grouped_and_the_bars_that_differ_are_named(cli):
    """The Kincora has held notes where the Kesh has quavers, and the King's Head is Soldier's Joy written out in C."""
    records = cli("families", BOOK, SETTINGS, TWINKLE.source, "--json").records
    assert [(r["family"], r["size"], r["verdict"], r["nearest"]) for r in records[:4]] == [
        (1, 2, "variant", "settings#1"),
        (2, 2, "duplicate", "settings#2"),
        (1, 2, "variant", "tunes#1"),
        (2, 2, "duplicate", "tunes#2"),
    ]
    assert records[0]["differing_bars"] == records[0]["nearest_differing_bars"] == [1, 2, 5, 6, 16]
    assert (records[1]["differing_bars"], records[1]["score"]) == ([], 1)
    assert (records[4]["family"], records[4]["verdict"], records[4]["differing_bars"]) == (3, "alone", None)
    assert records[4]["score"] < 0.1
    assert [each.to_record() for each in breathmark.families([BOOK, SETTINGS, TWINKLE.source])] == records


@pytest.mark.parametrize(
    "change",
    [
        {"up": 7},
        {"slower": 2},
        {"notes": 2 * FIRST_PART + 2 * SECOND_PART},
        {"notes": SECOND_PART + FIRST_PART},
        {"notes": 2 * SECOND_PART + FIRST_PART, "up": -14, "slower": 3},
        {"phrase_ends": [3, 50]},
    ],
)
def test_key_values_repeats_order_and_marks_leave_a_duplicate(change):
    found = breathmark.families([JOY, KESH, GREENSLEEVES, setting(JOY, "copy", **change)], jobs=1)
    assert [each.verdict for each in found] == ["duplicate", "alone", "alone", "duplicate"]


@given(melodies(), st.integers(-12, 12))
def test_any_melody_is_the_duplicate_of_itself_in_another_key(melody, up):
    higher = breathmark.from_record(breathmark.to_record(melody) | {"pitch": [p + up for p in melody.pitch]})
    assert [each.verdict for each in breathmark.families([melody, higher], jobs=1)] == ["duplicate"] * 2


@given(st.sets(st.integers(0, len(GREENSLEEVES) // 4 - 1), min_size=1, max_size=3))
def test_the_notes_that_were_changed_are_those_that_differ(chosen):
    moved = sorted(4 * number + 1 for number in chosen)
    _, variant = breathmark.families([GREENSLEEVES, setting(GREENSLEEVES, "other", up=2, moved=moved)], jobs=1)
    record = variant.to_record()
    assert (record["verdict"], record["differing_notes"]) == ("variant", moved)
    assert record["differing_bars"] == sorted({int(GREENSLEEVES.bar[note]) for note in moved})


def test_a_setting_with_a_part_missing_is_no_duplicate_and_without_bars_notes_are_named():
    whole, half = breathmark.families([JOY, setting(JOY, "half", FIRST_PART)], jobs=1)
    assert (whole.verdict, half.verdict, half.to_record()["differing_bars"]) == ("variant", "variant", [])
    assert {9, 10, 11, 12, 13, 14} <= {*whole.to_record()["differing_bars"]}
    unbarred = breathmark.families([TWINKLE, setting(TWINKLE, "slow", slower=2, moved=[9])], jobs=1)[1]
    assert str(unbarred.differences[0]) == "note 10"


def test_the_order_of_the_inputs_changes_no_family():
    tunes = [JOY, KESH, GREENSLEEVES, HYMN, TWINKLE]
    tunes += [setting(each, f"{each.id} varied", moved=[3, 11]) for each in tunes[:3]]

    def families(order):
        found = breathmark.families(order, jobs=1)
        return {frozenset(other.id for other in found if other.family == each.family) for each in found}

    assert families(tunes) == families(tunes[::-1])
    assert sorted(map(len, families(tunes))) == [1, 1, 2, 2, 2]


def test_a_few_notes_are_too_little_for_a_variant_and_one_melody_is_alone():
    scraps = [tune([60, 62, 64, 65, last], id=str(last)) for last in (67, 69)]
    assert [each.verdict for each in breathmark.families(scraps, jobs=1)] == ["alone", "alone"]
    [lone] = breathmark.families(JOY)
    assert (lone.family, lone.nearest, lone.score) == (1, None, 0)


def test_a_bad_or_too_long_input_gets_its_line_and_the_rest_are_grouped(cli, tmp_path):
    (tmp_path / "long.abc").write_text(f"X:1\nL:1/8\nK:C\n{'CDEF' * (MOST_NOTES // 4 + 1)}\n")
    (tmp_path / "bad.krn").write_text("no music")
    outcome = cli("families", tmp_path, BOOK, SETTINGS, "--json")
    assert (outcome.status, outcome.err.count("\n")) == (1, 2)
    assert [record["family"] for record in outcome.records] == [1, 2, 1, 2]
    assert cli("families", tmp_path / "bad.krn")[:2] == (1, "")


def test_the_table_serves_as_splits(cli, tmp_path):
    table = cli("families", BOOK, SETTINGS, "--csv").out
    (tmp_path / "families.csv").write_text(table)
    assert [row["group"] for row in csv.DictReader(io.StringIO(table))] == ["1", "2", "1", "2"]

    own = [melody.with_phrases([23], "user") for melody in breathmark.notes([BOOK, SETTINGS])]
    first, second, third, fourth = map(group_of, load_labelled(breathmark.Batch(own), tmp_path / "families.csv", ()))
    assert first == third != second == fourth


def test_search_gives_the_same_verdicts(cli):
    queries = cli("search", BOOK, SETTINGS, "--json").records
    assert [[match["verdict"] for match in query["matches"]] for query in queries] == [
        ["variant", "unrelated"],
        ["duplicate", "unrelated"],
    ]
    variant, unrelated = queries[0]["matches"]
    assert variant["differing_bars"] == variant["query_differing_bars"] == [1, 2, 5, 6, 16]
    assert unrelated["chance"] < 0.1 < 0.9 < variant["chance"]
    assert unrelated["same"] < len(KESH) / 2
    assert breathmark.search("GAGGAB ABA", BOOK).matches[0].verdict is None


def test_form_names_the_bars_in_which_a_phrase_differs(cli):
    rows = csv.DictReader(io.StringIO(cli("form", f"{BOOK}#2", "--csv").out))
    assert [(row["letter"], row["differs_in"]) for row in rows] == [
        ("A", ""),
        ("A'", "bars 6-8"),
        ("B", ""),
        ("B'", "bars 14-16"),
    ]
    transposed = breathmark.form(TWINKLE).to_record()["relations"]
    assert {len(relation["differing_notes"]) for relation in transposed if relation["similarity"] == 1} == {0}


def test_a_second_ending_differs_only_in_itself_and_a_raised_half_is_no_change_of_key(tmp_path):
    book = tmp_path / "book.abc"
    opening = "X:{}\nM:6/8\nL:1/8\nK:G\n{}\n\n".format
    book.write_text(
        opening(1, "|: GAG GAB | ABA ABd | edd gdB |1 AGF G3 :|2 AGA B3 |]")
        + opening(2, "E3 F3 | D3 G3 | e2e e2d | e3 e3 | E3 F3 | D3 G3 | f2f f2e | f3 f3 |]")
    )
    first, second = breathmark.notes(book)
    forms = breathmark.form([first.with_phrases([21], "user"), second.with_phrases([9], "user")], jobs=1)
    assert [list(form.csv_rows())[-1][-1] for form in forms] == ["bar 5", "bars 7-8"]


def test_a_pair_has_one_chance_in_either_order(corpora):
    """One is in A minor and one in A major, so several transpositions compete."""
    pair = [f"{corpora}/formats/nottingham/{name}" for name in ("hpps.abc#15", "reelsr-t.abc#7")]
    forth, back = (breathmark.families(order, jobs=1)[0].score for order in (pair, pair[::-1]))
    assert forth == pytest.approx(back, abs=1e-4)


def pairs_of(chances):
    ones, twos = np.array(list(chances)).T
    values = np.array(list(chances.values()))
    return Pairs(ones, twos, np.log(values / (1 - values)))


def test_one_chance_likeness_does_not_chain_two_families():
    within = {pair: 0.99 for group in ([0, 1, 2], [3, 4, 5, 6]) for pair in combinations(group, 2)}
    assert grouped(8, pairs_of(within | {(2, 3): 0.9, (6, 7): 0.4}), 0.5).tolist() == [2, 2, 2, 1, 1, 1, 1, 3]


@given(st.dictionaries(st.sampled_from(list(combinations(range(8), 2))), st.floats(0.001, 0.999), min_size=1))
def test_every_member_has_a_likely_relative_and_larger_families_come_first(chances):
    families = grouped(8, pairs_of(chances), 0.5)
    sizes = np.bincount(families)[1:]
    assert sizes.tolist() == sorted(sizes, reverse=True)
    linked = {
        each for pair, chance in chances.items() if chance > 0.5 and len({*families[[*pair]]}) == 1 for each in pair
    }
    assert linked == {*np.flatnonzero(sizes[families - 1] > 1)}


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["a", "b", "c", ""])), min_size=1))
def test_b_cubed_is_its_definition(rows):
    rows = [(1, "a"), *rows]
    known = [row for row in rows if row[1]]
    precision, recall = (
        np.mean([known.count(row) / sum(other[side] == row[side] for other in known) for row in known])
        for side in (0, 1)
    )
    found, named = zip(*rows)
    assert b_cubed(np.array(found), named) == pytest.approx((precision, recall, 2 / (1 / precision + 1 / recall)))


def test_the_experts_families_are_found(corpora):
    with open(corpora / "splits.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if (row["corpus"], row["split"]) == ("mtc", "dev")]
    found = breathmark.families([corpora / "mtc" / f"{row['id']}.krn" for row in rows], jobs=1)
    assert b_cubed(np.array([each.family for each in found]), [row["family"] for row in rows])[-1] > 0.89


def test_shared_phrases_count_families_and_are_the_activities_of_a_log(cli, tmp_path):
    """Three settings of one tune share all their phrases, and two other tunes share their close."""
    close, quarter = [72, 71, 69, 67, 65, 64, 62, 60], len(JOY) // 4
    family = [setting(JOY, f"joy {n}", up=n, phrase_ends=[quarter, 2 * quarter, 3 * quarter]) for n in range(3)]
    others = [tune([*each.pitch[:40], *close], id=each.id, phrase_ends=[39]) for each in (KESH, TWINKLE)]
    clusters = breathmark.motifs([*family, *others], across=True, event_log=tmp_path / "log.csv", jobs=1)
    assert [(cluster.families, cluster.melodies) for cluster in clusters[:2]] == [(2, 2), (1, 3)]
    with open(tmp_path / "log.csv", encoding="utf-8") as file:
        events = [(row["family"], row["concept:name"]) for row in csv.DictReader(file)]
    formula = "1: C5 B4 A4 G4 F4 E4 D4 C4"
    assert events[-5:] == [
        ("1", "no formula"),
        ("2", "no formula"),
        ("2", formula),
        ("3", "no formula"),
        ("3", formula),
    ]
    assert "--event-log needs --across" in cli("motifs", BOOK, "--event-log", tmp_path / "other.csv").err
