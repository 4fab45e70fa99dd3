"""The report's corrections, written into the original files."""

import json
import shutil
from pathlib import Path

import pytest

import breathmark
from musescore_files import BREATH, mscx
from scores import measure, mei, musicxml
from support import CASES, write_namesakes

SONG = "**kern\t**kern\n4C\t4c\n4D\t4d\n4E\t4e\n4F\t4f\n*-\t*-\n"


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_namesakes(SONG)


def correct(path, ends, index=0, fields=None, **options):
    melody = breathmark.notes(path, **options)[index].with_phrases(ends, "user")
    with open("fixes.jsonl", "a") as file:
        print(json.dumps(breathmark.to_record(melody) | (fields or {})), file=file)


def annotate(cli, *paths):
    return cli("annotate", *paths, "--corrections", "fixes.jsonl", "-o", "out", "--model", "rest")


def phrases(path="out", **options):
    return [(melody.phrase_ends, melody.phrases_from) for melody in breathmark.notes(path, **options)]


def test_paths_may_be_left_out_and_the_last_correction_holds(cli):
    correct("songs/a/song.krn", [2])
    correct("songs/a/song.krn", [0])
    correct("songs/b/song.krn", [1])
    assert annotate(cli).status == 0
    assert phrases() == [((0, 3), "user"), ((1, 3), "user")]


def test_the_folder_may_have_moved_and_ids_may_repeat(cli):
    correct("songs/b/song.krn", [1], fields={"source": "C:\\Users\\me\\songs\\b\\song.krn"})
    shutil.move("songs", "archive")
    assert annotate(cli, "archive").status == 0
    assert phrases() == [((3,), "model"), ((1, 3), "user")]


def test_the_part_is_the_records(cli):
    correct("songs/a/song.krn", [1], part=2)
    assert annotate(cli).status == 0
    assert phrases(part="all") == [((3,), "model"), ((1, 3), "user")]


@pytest.mark.parametrize(
    "name", ["abc_tunebook_latin1_crlf.abc", "esac_two_tunes_dos.sm", "mxl_utf16.mxl", "midi_unquantised.mid"]
)
def test_other_formats(cli, name):
    correct(CASES / name, [1], -1)
    assert annotate(cli).status == 0
    last = breathmark.notes("out")[-1]
    assert (last.phrase_ends, last.phrases_from) == ((1, len(last) - 1), "user")


def test_a_collection_whose_records_name_other_sources(cli):
    Path("all.jsonl").write_text(cli("notes", "songs", "--json").out)
    correct("all.jsonl", [2], 1)
    assert annotate(cli, "all.jsonl").status == 0
    assert phrases() == [((3,), "model"), ((2, 3), "user")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("4d", "4g"), "note 2 has pitch 62, and in the file now 67"),
        (("4F\t4f\n", ""), "it has 4 notes, and the file now has 3"),
        (("4F\t4f", "2F\t2f"), "note 4 has duration 1, and in the file now 2"),
    ],
)
def test_changed_notes_are_refused(cli, change, cause):
    correct("songs/a/song.krn", [1])
    Path("songs/a/song.krn").write_text(SONG.replace(*change))
    outcome = annotate(cli, "songs")
    assert (outcome.status, len(outcome.err.splitlines())) == (1, 1)
    assert cause in outcome.err
    assert [path.parent.name for path in Path("out").rglob("*.krn")] == ["b"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"source": "elsewhere/song.krn"}, "fits both"),
        ({"part_number": "7"}, "no longer has this melody in part 7"),
        ({"phrases_from": "model"}, "no phrases or labels from the user"),
        ({"source": None}, "fits both"),
    ],
)
def test_other_refusals(cli, fields, cause):
    correct("songs/a/song.krn", [1], fields=fields)
    outcome = annotate(cli, "songs")
    assert outcome.status == 1
    assert cause in outcome.err
    assert "user" not in {author for _, author in phrases()}


def test_a_later_run_does_not_undo_corrections(cli):
    correct("songs/a/song.krn", [1])
    annotate(cli, "songs")
    assert "holds corrections" in cli("annotate", "songs", "-o", "out", "--model", "rest").err
    assert phrases()[0] == ((1, 3), "user")
    correct("songs/a/song.krn", [2])
    assert annotate(cli, "songs").status == 0
    assert phrases()[0] == ((2, 3), "user")


@pytest.mark.parametrize("name", ["song.abc", "song.musicxml", "song.mscx", "song.mei", "song.krn"])
def test_a_correction_may_end_no_phrase_at_the_files_own_breath_mark(cli, name):
    first = measure('{c4/4}{d4/4 xml:id="d"}', after='<breath startid="#d"/>')
    songs = {
        "song.abc": b"X:1\nL:1/4\nK:C\nC !breath!D E F|\n",
        "song.musicxml": musicxml("C4 D4, | E4 F4"),
        "song.mscx": mscx(f"C4 D4 {BREATH} | E4 F4"),
        "song.mei": mei(first, measure("{e4/4}{f4/4}")),
        "song.krn": b"**kern\n4c\n4d,\n4e\n4f\n*-\n",
    }
    Path(name).write_bytes(songs[name])
    correct(name, [2])
    assert annotate(cli).status == 0
    [melody] = breathmark.notes("out")
    assert (melody.breaths, melody.phrase_ends, melody.phrases_from) == ((1,), (2, 3), "user")
    assert breathmark.segment("out").phrase_ends == (2, 3)
    [again] = breathmark.annotate("out", "again", replace=True, model="rest")
    assert breathmark.notes(again.path).breaths == (1,)
