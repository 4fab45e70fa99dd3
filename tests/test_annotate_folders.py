"""Where annotate writes, what it will not overwrite, and how it resumes."""

import errno
import os
from pathlib import Path

import pytest

import breathmark
from breathmark.annotation.marking import Marker
from support import write_namesakes

SONG = "**kern\n4c\n4r\n4d\n4e\n*-\n"
REST = ("--model", "rest")


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_namesakes(SONG)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in Path(folder).rglob("*.krn")}


@pytest.mark.parametrize(
    ("paths", "copies"),
    [
        (["songs"], ["a/song.krn", "b/song.krn"]),
        (["songs/a", "songs/b/"], ["a/song.krn", "b/song.krn"]),
        (["songs/a/song.krn", "songs/b/song.krn"], ["a/song.krn", "b/song.krn"]),
        (["songs/a/song.krn", "./songs/a/song.krn"], ["song.krn"]),
        (["songs/a", "songs/b/song.krn"], ["a/song.krn", "song.krn"]),
    ],
)
def test_names_of_copies(cli, paths, copies):
    assert cli("annotate", *paths, "-o", "out", *REST).status == 0
    assert sorted(files("out")) == copies


def test_files_that_are_not_scores_are_counted_and_not_copied(cli):
    Path("songs/notes.txt").write_text("x")
    Path("songs/log.jsonl").write_text('{"a": 1}')
    outcome = cli("annotate", "songs", "-o", "out", *REST)
    assert (outcome.status, outcome.err) == (0, "breathmark: passed over 2 files that are not scores\n")
    assert sorted(os.listdir("out")) == [".breathmark-ledger", "a", "b"]


@pytest.mark.parametrize(
    ("path", "output"), [("songs", "songs"), ("songs", "link"), ("songs/a/song.krn", "songs/a"), ("songs", "linked")]
)
def test_no_input_is_overwritten(cli, path, output):
    os.symlink("songs", "link")
    os.mkdir("linked")
    os.symlink("../songs/a", "linked/b")
    outcome = cli("annotate", path, "-o", output, *REST)
    assert outcome.status == 1
    assert "input" in outcome.err
    assert set(files("songs").values()) == {SONG}


def test_an_earlier_copy_that_is_now_an_input_is_not_overwritten(cli):
    cli("annotate", "songs", "-o", "out", *REST)
    before = files("out")["a/song.krn"]
    os.symlink("../out/a/song.krn", "songs/z.krn")
    assert "is an input" in cli("annotate", "songs", "-o", "out", "--model", "always").err
    assert files("out")["a/song.krn"] == before


def test_an_output_folder_inside_the_input_is_not_read(cli):
    for _ in range(2):
        assert cli("annotate", "songs", "-o", "songs/marked", *REST).status == 0
    assert sorted(files("songs/marked")) == ["a/song.krn", "b/song.krn"]


def test_a_file_that_annotate_did_not_write_stays(cli):
    outcome = cli("annotate", "songs/a", "-o", "songs/b", *REST)
    assert "annotate did not write it" in outcome.err
    assert set(files("songs").values()) == {SONG}


def test_an_interrupted_run_resumes_with_what_is_left(cli, monkeypatch):
    replace, done, seen = Path.replace, [], []

    def interrupt_the_second(draft, target):
        if done:
            raise KeyboardInterrupt
        done.append(replace(draft, target))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupt_the_second)
        assert cli("annotate", "songs", "-o", "out", *REST).status == 130
    assert (list(files("out")), os.listdir("out/b")) == (["a/song.krn"], [])
    draft = Path("out/b/.breathmark-0123456789ab.part")
    draft.write_text("left by a killed run")
    os.utime(draft, (0, 0))

    call = Marker.__call__
    monkeypatch.setattr(Marker, "__call__", lambda self, due, options: seen.extend(due) or call(self, due, options))
    assert [copy.status for copy in breathmark.annotate("songs", "out", model="rest")] == ["up to date", "written"]
    assert (len(seen), os.listdir("out/b")) == (1, ["song.krn"])


def test_other_options_and_changed_inputs_renew_the_copies(cli):
    cli("annotate", "songs", "-o", "out", *REST)
    cli("annotate", "songs", "-o", "out", "--model", "always")
    assert {melody.model for melody in breathmark.notes("out")} == {"always"}
    Path("songs/a/song.krn").write_text(SONG.replace("c", "g"))
    Path("songs/b/song.krn").write_text("**kern\n4c\t4d")
    assert cli("annotate", "songs", "-o", "out", "--model", "always").status == 1
    assert [melody.pitch[0] for melody in breathmark.notes("out")] == [67, 60]


def test_a_copy_edited_by_hand_stays(cli):
    cli("annotate", "songs", "-o", "out", *REST)
    Path("out/a/song.krn").write_text("my work")
    same = cli("annotate", "songs", "-o", "out", *REST)
    assert (same.status, "edited by hand" in same.out) == (0, True)
    other = cli("annotate", "songs", "-o", "out", "--model", "always")
    assert (other.status, "has been edited" in other.err) == (1, True)
    Path("songs/a/song.krn").write_text("")
    cli("annotate", "songs", "-o", "out", *REST)
    assert files("out")["a/song.krn"] == "my work"


def test_a_full_disk_ends_the_run_with_one_line(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    outcome = cli("annotate", "songs", "-o", "out", *REST)
    assert (outcome.status, len(outcome.err.splitlines()), os.listdir("out/a")) == (1, 1, [])


def test_a_damaged_ledger_gets_one_line(cli):
    os.mkdir("out")
    Path("out/.breathmark-ledger").write_text("not a ledger" * 20)
    outcome = cli("annotate", "songs", "-o", "out", *REST)
    assert outcome.status == 1
    assert "delete it and run again" in outcome.err


@pytest.mark.parametrize("failure", ["gone", "damaged", "no such part"])
def test_a_failure_removes_nothing(cli, failure):
    cli("annotate", "songs/a/song.krn", "-o", "out", *REST)
    before = files("out")
    if failure == "gone":
        os.remove("songs/a/song.krn")
    elif failure == "damaged":
        Path("songs/a/song.krn").write_text("**kern\n4c\t4d")
    part = ("--part", "altoo") if failure == "no such part" else ()
    assert cli("annotate", "songs/a/song.krn", "-o", "out", *REST, *part).status == 1
    assert files("out") == before != {}


@pytest.mark.parametrize("obstacle", ["edited", "foreign", "read-only"])
def test_only_force_replaces_what_is_not_plainly_ours(cli, obstacle):
    cli("annotate", "songs/a", "-o", "out", *REST)
    if obstacle == "edited":
        Path("out/song.krn").write_text("my work")
    elif obstacle == "foreign":
        os.remove("out/.breathmark-ledger")
    else:
        os.chmod("out/song.krn", 0o444)
    before = files("out")
    assert "give --force" in cli("annotate", "songs/a", "-o", "out", "--model", "always").err
    assert files("out") == before
    assert cli("annotate", "songs/a", "-o", "out", "--model", "always", "--force").status == 0
    assert breathmark.notes("out").model == "always"


def test_force_restores_an_edited_copy_but_never_replaces_an_input(cli):
    cli("annotate", "songs/a", "-o", "out", *REST)
    before = files("out")
    Path("out/song.krn").write_text("my work")
    cli("annotate", "songs/a", "-o", "out", *REST, "--force")
    assert files("out") == before
    assert "input" in cli("annotate", "songs/a/song.krn", "-o", "songs/a", *REST, "--force").err
    assert set(files("songs").values()) == {SONG}


def test_one_tune_of_a_book_is_marked_in_a_copy_of_the_whole_book(cli):
    Path("book.krn").write_text(SONG * 3)
    assert cli("annotate", "book.krn#2", "-o", "out", *REST).status == 0
    assert [melody.phrase_ends for melody in breathmark.notes("out")] == [None, (0, 2), None]
    assert "a book has one copy" in cli("annotate", "book.krn#1", "book.krn#3", "-o", "other", *REST).err
