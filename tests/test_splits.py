"""The table of --splits."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.commands import train
from breathmark.evaluation.folds import cross_validated
from breathmark.training import fitting
from support import tune


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("songs").mkdir()
    for number in range(1, 7):
        melody = tune([60, 62, 64, 65, 67, 65, 64, 60 + number], [1, 1, 1, 3] * 2, phrase_ends=[3, 7])
        record = breathmark.to_record(melody) | {"id": f"deut00{number}"}
        Path(f"songs/deut00{number}.jsonl").write_text(json.dumps(record))


def trained_on(monkeypatch, table, **options):
    learned = []

    def fit(name, items, **settings):
        learned.extend(item.melody.id for item in items)
        return fitting.fit(name, items, **settings)

    monkeypatch.setattr(train, "fit", fit)
    Path("splits.csv").write_text(table)
    return learned, breathmark.train("songs", model="lbdm", splits="splits.csv", **options)


def test_dev_and_test_are_kept_out_of_training(monkeypatch):
    splits = ["train", "dev", "test", "train", "spare", "dev"]
    table = "id,split\n" + "".join(f"deut00{number},{split}\n" for number, split in enumerate(splits, 1))
    learned, training = trained_on(monkeypatch, table)
    assert learned == ["deut001", "deut004"]
    assert (training.melodies, training.after.melodies) == (2, 2)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_plain_variants_match_and_the_rest_are_counted_aloud(monkeypatch, delimiter):
    table = """My songs

ID,Split
deut001,Training
deut002.krn,TRAIN
DEUT003,train
songs/deut004.jsonl,Validation
deut005,trian
deut077,train
"""
    remarks = []
    learned, training = trained_on(monkeypatch, table.replace(",", delimiter), on_remark=remarks.append)
    assert (learned, training.after.melodies) == (["deut001", "deut002", "deut003"], 1)
    assert remarks == [
        "splits.csv: left out 1 melody not in the table (deut006)",
        "splits.csv: left out 1 melody in a split that is not train, dev, test or spare ('trian')",
        "splits.csv: found no melody for 1 id (deut077)",
    ]


def test_python_warns_and_a_single_column_will_do():
    Path("splits.csv").write_text("id\ndeut001\n")
    with pytest.warns(UserWarning, match=r"5 melodies not in the table \(deut002, deut003, deut004, \.\.\.\)"):
        assert breathmark.evaluate("songs", model="rest", splits="splits.csv").score().melodies == 1


def test_ids_that_differ_only_in_case_stay_apart():
    Path("splits.csv").write_text("id,split\nA,Testing\na,train\n")
    songs = [tune([60] * 4, id="A", phrase_ends=[3]), tune([60] * 4, id="a", phrase_ends=[1, 3])]
    score = breathmark.evaluate(songs, model="rest", splits="splits.csv", split="test").score()
    assert (score.melodies, score.boundaries) == (1, 0)


@given(st.lists(st.integers(0, 4), min_size=1))
def test_each_item_is_held_out_once_and_never_learned_then(folds):
    rounds = list(cross_validated(range(len(folds)), folds, set))
    assert sorted(item for _, held in rounds for item in held) == list(range(len(folds)))
    assert all(learned == set(range(len(folds))) - set(held) for learned, held in rounds)


def test_an_accent_makes_one_style_however_it_is_spelled():
    Path("splits.csv").write_text("id,style\ndeut001,L\u00e4ndler\ndeut002,La\u0308ndler\n", encoding="utf-8")
    scores = breathmark.evaluate(["songs/deut001.jsonl", "songs/deut002.jsonl"], model="rest", splits="splits.csv")
    assert scores.score("ländler").melodies == 2
