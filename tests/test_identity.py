"""An input is known by its music, whatever its path: in the ledger, in phrase files and in corrections."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.music.identity import Tune, mostly_kept
from support import ROOT, TWINKLE

GREENSLEEVES = ROOT / "examples" / "greensleeves.krn"
EDITED = TWINKLE.read_text().replace("4g\t", "4e\t", 1)
FORMS = pytest.mark.parametrize("form", ["jsonl", "midi"])


@pytest.fixture(autouse=True)
def namesakes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, song in ("a", TWINKLE), ("b", GREENSLEEVES):
        os.mkdir(folder)
        shutil.copy(song, f"{folder}/song.krn")


def correct(path, index=0):
    melody = breathmark.notes(path)[index].with_phrases([4], "user")
    Path("fixes.jsonl").write_text(json.dumps(breathmark.to_record(melody)))
    return melody


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def book(*tunes):
    Path("book.abc").write_text("".join(f"X:1\nL:1/4\nK:C\n{tune}|]\n\n" for tune in tunes))


@given(st.lists(st.lists(st.integers(60, 69), min_size=3), min_size=1, max_size=6), st.integers(0))
def test_an_edit_or_a_new_key_leaves_the_pieces_and_other_notes_do_not(pieces, place):
    def tunes(pieces, length=lambda note: 1):
        return [Tune.of([(pitch, length(note)) for note, pitch in enumerate(piece)], None, ()) for piece in pieces]

    edited = [[0 if note == place % len(piece) else pitch for note, pitch in enumerate(piece)] for piece in pieces]
    assert mostly_kept(tunes(pieces), tunes([[20, 21], *edited[::-1]]))
    assert mostly_kept(tunes(pieces), tunes([[pitch + 5 for pitch in piece] for piece in pieces], lambda note: 2))
    assert not mostly_kept(tunes(pieces), tunes(pieces, lambda note: note + 2))


@pytest.mark.parametrize("fate", [lambda: None, lambda: shutil.rmtree("a"), lambda: os.rename("a", "moved")])
def test_the_copy_of_other_music_stays(cli, fate):
    cli("annotate", "a", "-o", "out")
    before = Path("out/song.krn").read_bytes()
    fate()
    outcome = cli("annotate", "b", "-o", "out")
    assert (outcome.status, Path("out/song.krn").read_bytes()) == (1, before)
    assert "is the copy of other music; give --force" in outcome.err


def test_other_music_at_the_same_path_is_another_piece(cli):
    correct("a/song.krn")
    cli("annotate", "a", "-o", "out", "--corrections", "fixes.jsonl")
    shutil.copy(GREENSLEEVES, "a/song.krn")
    correct("a/song.krn")
    assert cli("annotate", "a", "-o", "out", "--corrections", "fixes.jsonl").status == 1
    assert breathmark.notes("out").pitch == breathmark.notes(TWINKLE).pitch


def test_the_copy_of_a_moved_and_edited_piece_is_renewed(cli):
    cli("annotate", "a", "-o", "out")
    Path("b/song.krn").write_text(EDITED)
    assert cli("annotate", "b", "-o", "out").status == 0
    assert breathmark.notes("out").pitch == breathmark.notes("b").pitch


def test_the_copy_of_a_book_that_has_grown_is_renewed(cli):
    book("CDEF GABc")
    cli("annotate", "book.abc", "-o", "out")
    book("g2 e2 d4", "CDEF GABc", "A,3 B, C4")
    assert cli("annotate", "book.abc", "-o", "out").status == 0
    assert len(breathmark.notes("out")) == 3


def test_a_ledger_holds_no_path_above_the_input_folder(tmp_path):
    home = shutil.copytree("a", tmp_path / "home" / "someone" / "songs")
    breathmark.annotate(home, "stick/out")
    assert b"someone" not in Path("stick/out/.breathmark-ledger").read_bytes()


def test_an_earlier_ledger_loses_its_paths_and_still_knows_other_music(cli):
    shutil.copytree(ROOT / "tests" / "stored" / "annotated" / "copies", "out")
    assert "other music" in cli("annotate", "a", "-o", "out").err
    assert b"../songs" not in Path("out/.breathmark-ledger").read_bytes()
    assert sqlite3.connect("out/.breathmark-ledger").execute("SELECT count(*) FROM copies").fetchone() == (4,)


@FORMS
def test_namesakes_have_their_own_phrase_files_once(tmp_path, form):
    options = {"phrases_to": "out", "phrases_as": form}
    [first] = breathmark.segment(tmp_path / "a/song.krn", **options)
    before = contents("out")
    [second] = breathmark.segment(tmp_path / "b/song.krn", **options)
    assert before.items() < contents("out").items()
    names = set(os.listdir("out"))
    assert len(names) == len(first.phrases) + len(second.phrases)
    Path("a/song.krn").write_text(EDITED)
    for inputs in "b", "./a", ["./b", "a", "./a/song.krn"]:
        breathmark.segment(inputs, **options)
        assert set(os.listdir("out")) == names
    assert breathmark.notes(next(Path("out").glob("song-01.*"))).pitch[:4] == (60, 60, 64, 67)


@FORMS
def test_a_tune_that_moves_in_its_book_keeps_one_set_of_phrase_files(form):
    options = {"phrases_to": "out", "phrases_as": form, "model": "rest"}
    book("CDEF GABc", "g2 e2 d4")
    breathmark.segment("book.abc", **options)
    book("A,3 B, C4", "CDEF GABc", "g2 e2 d4")
    for _ in range(2):
        breathmark.segment("book.abc", **options)
        assert sorted(m.pitch for m in breathmark.notes("out")) == sorted(m.pitch for m in breathmark.notes("book.abc"))
    assert [Path(name).stem for name in sorted(os.listdir("out"))] == ["book_1-01", "book_2-01", "book_3-01"]


def test_a_namesake_with_other_music_gets_the_models_phrases_and_the_correction_a_warning(cli):
    correct("a/song.krn")
    outcome = cli("annotate", "b", "-o", "out", "--corrections", "fixes.jsonl")
    assert (outcome.status, breathmark.notes("out").phrases_from) == (0, "model")
    assert outcome.err == "breathmark: song: not applied, since the music is not among the inputs: 1 correction\n"
    with pytest.warns(UserWarning, match="not applied"):
        breathmark.segment("b", corrections="fixes.jsonl")


def test_a_correction_follows_its_music_when_folders_change_names():
    correct("a/song.krn")
    os.renames("a", "all/b")
    os.renames("b", "all/a")
    assert [m.phrases_from for m in breathmark.notes("all", corrections="fixes.jsonl")] == [None, "user"]


def test_a_correction_follows_its_tune_within_a_book():
    book("CDEF GABc", "g2 e2 dcBA")
    correct("book.abc", 1)
    book("A,3 B, C4", "CDEF GABc", "g2 e2 dcBA")
    assert [m.phrases_from for m in breathmark.notes("book.abc", corrections="fixes.jsonl")] == [None, None, "user"]


def test_without_inputs_a_correction_whose_file_is_gone_fails(cli):
    correct("a/song.krn")
    shutil.rmtree("a")
    outcome = cli("annotate", "--corrections", "fixes.jsonl", "-o", "out")
    assert (outcome.status, "a/song.krn is not there" in outcome.err) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can file names lack an encoding")
def test_names_with_accents_in_a_locale_without_them():
    correct(shutil.move("a/song.krn", "a/grün.krn"))
    locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for words in [*[["segment", "a", "--phrases-to", "phrases"]] * 2, ["annotate", "-o", "out"]]:
        command = [sys.executable, "-m", "breathmark", *words, "--corrections", "fixes.jsonl"]
        done = subprocess.run(command, env=locale, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
    assert sorted(os.listdir("phrases")) == ["grün-01.jsonl", "grün-02.jsonl"]
    assert breathmark.notes("out/grün.krn").phrases_from == "user"


def hymn(title="Morning", words="Now the day is break-ing here", key="C", more=""):
    Path("hymn.abc").write_text(f"X:1\nT:{title}\nL:1/4\nK:{key}\nV:1\nC D E G | E D C2 |]\nw:{words}\n{more}")


@FORMS
def test_the_same_tune_with_other_words_and_another_title_is_another_song(cli, form):
    hymn()
    correct("hymn.abc")
    breathmark.annotate("hymn.abc", "out")
    breathmark.segment("hymn.abc", phrases_to="phrases", phrases_as=form, model="rest")
    hymn("Evening", "Soft-ly fall the sha-dows down")
    assert "other music" in cli("annotate", "hymn.abc", "-o", "out").err
    assert "not applied" in cli("notes", "hymn.abc", "--corrections", "fixes.jsonl").err
    breathmark.segment("hymn.abc", phrases_to="phrases", phrases_as=form, model="rest")
    assert len(os.listdir("phrases")) == 2


@pytest.mark.parametrize("edit", [{"key": "C octave=1"}, {"more": "V:2\nC,4|C,4|]\nV:3\nG,4|G,4|]\n"}])
def test_a_piece_in_a_new_key_or_with_more_voices_is_the_same(cli, edit):
    hymn()
    correct("hymn.abc")
    commands = (
        ("annotate", "hymn.abc", "-o", "out"),
        ("segment", "hymn.abc", "--model", "rest", "--phrases-to", "phrases"),
    )
    assert [cli(*command).status for command in commands] == [0, 0]
    hymn(**edit)
    assert [cli(*command).status for command in commands] == [0, 0]
    assert os.listdir("phrases") == ["hymn-01.jsonl"]
    assert ("no longer matches" in cli("notes", "hymn.abc", "--corrections", "fixes.jsonl").err) == ("key" in edit)


def test_a_tune_that_is_edited_and_moved_in_its_book_keeps_one_set_of_phrase_files():
    book("CDEF GABc BAGF EDCE")
    breathmark.segment("book.abc", phrases_to="out", model="rest")
    book("A,3 B, C4", "CDEF GABc BAGF EDCG")
    breathmark.segment("book.abc", phrases_to="out", model="rest")
    assert sorted(m.pitch for m in breathmark.notes("out")) == sorted(m.pitch for m in breathmark.notes("book.abc"))


def test_two_phrasings_of_one_melody_each_have_their_files():
    melody = breathmark.notes("a")[0]
    two = [melody.with_phrases(ends, "user") for ends in ([6], [13, 27])]
    for _ in range(2):
        breathmark.segment(two, phrases_to="out")
        assert len(os.listdir("out")) == 5
