"""A user's corrections outlast the model, in every command."""

import csv
import io
import json
import shutil
import unicodedata
from pathlib import Path

import pytest

import breathmark
from scores import musicxml
from support import CASES, ROOT, TWINKLE

MINE = (4, 17, 41)


def correct(path, ends=MINE, **options):
    melody = breathmark.notes(path, **options)[0].with_phrases(ends, "user")
    with open("fixes.jsonl", "a") as file:
        print(json.dumps(breathmark.to_record(melody)), file=file)
    return melody


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("songs").mkdir()
    for name in ("greensleeves.krn", "twinkle.krn"):
        shutil.copy(ROOT / "examples" / name, "songs")


def test_segment_keeps_them_with_no_doubt_unless_told_to_replace(cli):
    correct("songs/twinkle.krn")
    [kept] = cli("segment", "fixes.jsonl", "--json").records
    assert (kept["phrase_ends"], kept["phrases_from"], kept["doubt"]) == (list(MINE), "user", 0)
    [replaced] = cli("segment", "fixes.jsonl", "--json", "--replace").records
    assert (replaced["phrase_ends"], replaced["phrases_from"]) == ([6, 13, 20, 27, 34, 41], "model")


def test_every_command_takes_them(cli):
    correct("songs/twinkle.krn")
    given = {"corrections": "fixes.jsonl"}
    assert [melody.phrase_ends for melody in breathmark.notes("songs", **given)] == [None, MINE]
    assert breathmark.segment("songs", **given)[1].phrase_ends == MINE
    assert breathmark.form("songs", **given)[1].melody.phrase_ends == MINE
    table = breathmark.features("songs/twinkle.krn", names="lbdm", **given)
    assert tuple(table["note"][table["boundary"]]) == MINE
    assert breathmark.evaluate("songs/twinkle.krn", model="always", **given).score().boundaries == 2
    assert breathmark.train("songs/twinkle.krn", model="lbdm", **given).melodies == 1
    assert "5 notes" in str(breathmark.search("songs/twinkle.krn", "songs", phrase=1, **given)).splitlines()[0]
    breathmark.report("songs/twinkle.krn", "r.svg", **given)
    assert "corrected by a user" in Path("r.svg").read_text(encoding="utf-8")
    assert cli("motifs", "songs", "--across", "--corrections", "fixes.jsonl").status == 0


def test_those_of_several_rounds(cli):
    correct("songs/twinkle.krn", [9])
    correct("songs/greensleeves.krn", [5])
    Path("fixes.jsonl").rename("first.jsonl")
    correct("songs/twinkle.krn")
    outcome = cli("segment", "songs", "--json", "--corrections", "first.jsonl", "--corrections", "fixes.jsonl")
    assert [record["phrase_ends"] for record in outcome.records] == [[5, 38], list(MINE)]


def test_an_index_is_renewed_when_they_change(cli):
    correct("songs/twinkle.krn")
    command = "search", "CCGG", "songs", "--index", "index", "--corrections", "fixes.jsonl"
    cli(*command)
    assert cli(*command).err == ""
    correct("songs/twinkle.krn", [9])
    assert "index: read" in cli(*command).err
    assert cli(*command[:2], *command[3:]).out == cli(*command).out


def test_those_for_other_files_are_counted(cli):
    correct("songs/twinkle.krn")
    outcome = cli("segment", "songs/greensleeves.krn", "--corrections", "fixes.jsonl")
    assert outcome.status == 0
    assert outcome.err.endswith("not among the inputs: 1 correction\n")


def test_one_that_no_longer_fits_is_refused(cli):
    correct("songs/twinkle.krn")
    Path("songs/twinkle.krn").write_text(TWINKLE.read_text().replace("4g\t", "4e\t", 1))
    outcome = cli("segment", "songs", "--json", "--corrections", "fixes.jsonl")
    assert (outcome.status, outcome.records[1]["phrases_from"]) == (1, "model")
    assert "no longer matches" in outcome.err


def test_a_correction_says_which_part_is_the_melody():
    Path("duet.musicxml").write_bytes(musicxml("C5 D5|E5 F5", "C4 D4|E4 F4"))
    correct("duet.musicxml", [0], part=2)
    [melody] = breathmark.notes("duet.musicxml", corrections="fixes.jsonl")
    assert (melody.part_number, melody.phrase_ends) == ("2", (0, 3))
    both = breathmark.notes("duet.musicxml", corrections="fixes.jsonl", part="all")
    assert [melody.phrases_from for melody in both] == [None, "user"]


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("inputs", [True, None])
def test_a_name_matches_however_it_is_composed(forms, inputs):
    then, now = (Path(unicodedata.normalize(form, "schön/Röslein.krn")) for form in forms)
    then.parent.mkdir()
    then.write_text(TWINKLE.read_text().replace("!!!OTL", "!!"))
    correct(then)
    then.rename(then.with_name(now.name))
    then.parent.rename(now.parent)
    breathmark.annotate(inputs and now.parent, "out", corrections="fixes.jsonl")
    assert breathmark.notes("out").phrase_ends == MINE


def test_the_final_phrases_of_a_collection_as_csv(cli):
    shutil.copy(CASES / "kern_pickup_phrases.krn", "songs")
    correct("songs/twinkle.krn")
    outcome = cli("segment", "songs", "--keep-phrases", "--corrections", "fixes.jsonl", "--csv")
    ends = {}
    for row in csv.DictReader(io.StringIO(outcome.out)):
        ends.setdefault(row["phrases_from"], []).append(int(row["last_note"]))
    model = list(breathmark.segment("songs/greensleeves.krn").phrase_ends)
    assert ends == {"model": model, "file": [5, 9, 11], "user": list(MINE)}


def test_a_second_round_asks_for_other_melodies():
    first = breathmark.segment("songs", sort="doubt")[0].melody
    mine = correct(first.source, [4, 17])
    breathmark.annotate("songs", "phrased", corrections="fixes.jsonl")
    for again in (
        breathmark.segment("songs", sort="doubt", corrections="fixes.jsonl"),
        breathmark.segment("phrased", sort="doubt"),
    ):
        assert (again[-1].melody.id, again[-1].phrase_ends, again[-1].doubt) == (first.id, mine.phrase_ends, 0)
