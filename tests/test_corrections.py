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


def test_a_corrected_alto_joins_the_soprano(cli):
    Path("duet.musicxml").write_bytes(musicxml("C5 D5|E5 F5", "C4 D4|E4 F4"))
    correct("duet.musicxml", [0], part=2)
    outcome = cli("segment", "duet.musicxml", "--keep-phrases", "--corrections", "fixes.jsonl", "--json")
    breathmark.annotate("duet.musicxml", "out", corrections="fixes.jsonl")
    for records in outcome.records, cli("notes", "out", "--part", "all", "--json").records:
        assert [(r["part_number"], r["phrases_from"]) for r in records] == [("1", "model"), ("2", "user")]
        assert records[1]["phrase_ends"] == [0, 3]
    assert breathmark.notes("duet.musicxml", corrections="fixes.jsonl", part=1).part_number == "1"


def test_a_correction_takes_the_place_of_a_guessed_part():
    band = CASES / "midi_lyrics_second_track.mid"
    guess = breathmark.notes(band)[0]
    [other] = [m.part_number for m in breathmark.notes(band, part="all") if m.part_number != guess.part_number][:1]
    correct(band, [0], part=other)
    assert guess.part_confidence
    assert [m.part_number for m in breathmark.notes(band, corrections="fixes.jsonl")] == [other]


@pytest.mark.parametrize("inputs", [True, None])
def test_a_correction_of_the_tune_names_its_own_part(inputs):
    sonata = shutil.copy(ROOT / "examples" / "k331-theme.mscz", "songs")
    mine = correct(sonata, [5], part="melody")
    assert breathmark.segment(sonata, corrections="fixes.jsonl").phrase_ends == mine.phrase_ends
    assert breathmark.annotate(inputs and sonata, "out", corrections="fixes.jsonl").corrected == 1
    copy = breathmark.notes("out", part="melody")
    assert (copy.phrase_ends, copy.phrases_from) == (mine.phrase_ends, "user")


def test_their_file_may_lie_among_the_inputs(cli):
    correct("songs/twinkle.krn")
    given = "--corrections", shutil.move("fixes.jsonl", "songs")
    assert [r["phrases_from"] for r in cli("segment", "songs", "--json", *given).records] == ["model", "user"]
    assert cli("annotate", "songs", "-o", "out", *given).status == 0
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == ["greensleeves.krn", "twinkle.krn"]
    assert "read 2 files" in cli("search", "CCGG", "songs", "--index", "index", *given).err


@pytest.mark.parametrize(
    ("file", "name", "index"),
    [
        (TWINKLE, {"id": "twinkle"}, 0),
        (TWINKLE, {"source": "twinkle.krn"}, 0),
        (ROOT / "examples" / "tunes.abc", {"id": "tunes#2"}, 1),
        (CASES / "esac_two_tunes_dos.sm", None, 1),
    ],
)
def test_a_name_and_phrases_are_enough(file, name, index):
    melodies = breathmark.notes(file)
    record = (name or {"id": melodies[index].id}) | {"phrase_ends": [2], "phrases_from": "user"}
    Path("fixes.jsonl").write_text(json.dumps(record))
    expected = [m.with_phrases([2], "user") if place == index else m for place, m in enumerate(melodies)]
    assert breathmark.notes([file, "songs/greensleeves.krn"], corrections="fixes.jsonl")[:-1] == expected
    assert breathmark.annotate(file, "out", corrections="fixes.jsonl").corrected == 1


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"id": "twinkle", "phrase_ends": [42]}, "index 42, and the melody has 42 notes"),
        ({"id": "twinkle", "phrase_ends": [-1]}, "line 1: phrase_ends must hold note indices"),
        ({"phrase_ends": [3]}, "needs an id or a source"),
        ({"source": "tunes.abc", "phrase_ends": [3]}, "fits several melodies"),
    ],
)
def test_a_short_record_that_cannot_be_meant_is_refused(cli, record, cause):
    Path("fixes.jsonl").write_text(json.dumps(record))
    outcome = cli("notes", "songs", ROOT / "examples" / "tunes.abc", "--corrections", "fixes.jsonl", "--json")
    assert (outcome.status, outcome.err.count("\n"), cause in outcome.err) == (1, 1, True)
    assert "user" not in {record["phrases_from"] for record in outcome.records}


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


def test_a_short_record_without_a_part_is_for_the_usual_one():
    Path("duet.musicxml").write_bytes(musicxml("C5 D5|E5 F5", "C4 D4|E4 F4"))
    Path("fixes.jsonl").write_text('{"id": "duet", "phrase_ends": [1], "phrases_from": "user"}')
    voices = breathmark.notes("duet.musicxml", corrections="fixes.jsonl", part="all")
    assert [voice.phrases_from for voice in voices] == ["user", None]
