"""The one rule for every output, and paths in what is passed on."""

import json
import os
import shutil
import stat
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import breathmark
from breathmark import BreathmarkError
from breathmark.networks.storage import pack
from breathmark.output import Output, Shareable, sealed
from support import CASES, TWINKLE

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
QUICK = "--model", "rest"
WRITERS = {
    "m.npz": ("train", "--model", "lbdm", "-o"),
    "m.rules": ("train", "--model", "ripper", "--set", "features=rhythm", "-o"),
    "t.csv": ("features", "--features", "lbdm", "-o"),
    "t.arff": ("features", "--features", "lbdm", "-o"),
    "t.parquet": ("features", "--features", "lbdm", "-o"),
    "r.html": ("report", *QUICK, "-o"),
    "r.svg": ("report", *QUICK, "-o"),
    "log.csv": ("form", *QUICK, "--event-log"),
    "log.xes": ("form", *QUICK, "--event-log"),
}


@pytest.fixture(autouse=True)
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("songs").mkdir()
    for number in range(3):
        Path(f"songs/{number}.krn").write_text(TWINKLE.read_text().replace("\n2", "\n}2"))


@pytest.mark.parametrize("name", WRITERS)
def test_only_our_own_file_is_replaced_unless_forced(cli, name):
    command = *WRITERS[name], name, "songs"
    Path(name).write_text("id,source\nmy own work\n")
    refused = cli(*command)
    assert (refused.status, Path(name).read_text()) == (1, "id,source\nmy own work\n")
    assert refused.err.count("\n") == 1
    assert "--force" in refused.err
    assert cli(*command, "--force").status == 0
    written = Path(name).read_bytes()
    assert b"my own work" not in written
    assert (cli(*command).status, Path(name).read_bytes()) == (0, written)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("m.rules", b"Rule 0", b"Rule A"),
        ("r.svg", b"black", b"green"),
        ("r.html", b"</body>", b"<p>For Tuesday</p></body>"),
        ("t.csv", b",boundary", b",boundary,mine"),
        ("t.csv", b",False", b",True"),
        ("t.arff", b",noboundary\n", b",boundary\n"),
        ("t.parquet", b"songs/", b"tunes/"),
        ("log.csv", b",A,", b",refrain,"),
        ("log.xes", b'"A"', b'"refrain"'),
    ],
)
def test_an_edited_file_stays(cli, name, old, new):
    command = *WRITERS[name], name, "songs"
    cli(*command)
    edited = Path(name).read_bytes().replace(old, new)
    Path(name).write_bytes(edited)
    assert (cli(*command).status, Path(name).read_bytes()) == (1, edited)
    assert cli(*command, "--force").status == cli(*command, "--verse", "1").status == 0


def test_sealed_files_are_still_good(cli):
    for name in ("m.rules", "r.svg", "log.xes"):
        cli(*WRITERS[name], name, "songs")
    assert breathmark.evaluate("songs", model="m.rules").score().f1 == 1
    assert etree.parse("r.svg").getroot().tag.endswith("}svg")
    assert Decimal(etree.parse("log.xes").getroot().get("xes.version")) > 0


@given(st.binary(min_size=1), st.integers(0), st.integers(1, 255))
def test_any_changed_byte_breaks_a_seal(tmp_path, data, place, change):
    path, kind = tmp_path / "sealed", sealed("a note", b"# %b\n")
    Output(path, kind, force=True).write(data)
    Output(path, kind)
    written = bytearray(path.read_bytes())
    written[place % len(written)] ^= change
    path.write_bytes(written)
    with pytest.raises(BreathmarkError, match="edited"):
        Output(path, kind)


def test_a_file_of_another_kind_stays(cli):
    cli(*WRITERS["t.csv"], "a.csv", "songs")
    assert "is not an event log" in cli(*WRITERS["log.csv"], "a.csv", "songs").err
    cli("search", "CDEF", "songs", "--index", "a.npz")
    assert "is not a model" in cli(*WRITERS["m.npz"], "a.npz", "songs").err


def test_a_forgotten_name_costs_no_score_and_force_costs_no_input(cli):
    before = Path("songs/0.krn").read_bytes()
    assert cli(*WRITERS["m.npz"], "songs/0.krn", "songs/1.krn", "songs/2.krn").status == 1
    assert "overwrite an input" in cli(*WRITERS["m.npz"], "songs/0.krn", "songs", "--force").err
    assert Path("songs/0.krn").read_bytes() == before


def test_a_file_that_appears_during_the_work_stays():
    output = Output("late", sealed("a note", b"%b"))
    Path("late").write_text("mine")
    with pytest.raises(BreathmarkError, match="--force"):
        output.write(b"ours")
    assert (sorted(os.listdir()), Path("late").read_text()) == (["late", "songs"], "mine")


@on_posix
def test_links_and_permissions_are_respected(cli):
    cli(*WRITERS["t.csv"], "real.csv", "songs/0.krn")
    os.symlink("real.csv", "link.csv")
    os.chmod("real.csv", 0o600)
    assert cli(*WRITERS["t.csv"], "link.csv", "songs").status == 0
    assert (os.readlink("link.csv"), stat.S_IMODE(os.stat("real.csv").st_mode)) == ("real.csv", 0o600)
    assert set(pd.read_csv("real.csv")["id"]) == {0, 1, 2}
    os.chmod("real.csv", 0o400)
    assert "read-only" in cli(*WRITERS["t.csv"], "link.csv", "songs").err


@on_posix
def test_a_pipe_is_written_to_and_not_replaced(cli):
    os.mkfifo("pipe.arff")
    reader = os.open("pipe.arff", os.O_RDONLY | os.O_NONBLOCK)
    assert cli(*WRITERS["t.arff"], "pipe.arff", "songs/0.krn").status == 0
    assert os.read(reader, 9) == b"@relation"
    os.close(reader)
    assert Path("pipe.arff").is_fifo()


def test_training_removes_only_its_own_checkpoints(cli):
    for name in ("m.npz.checkpoint", "m.npz.checkpoint1"):
        Path(name).write_bytes(pack("checkpoint", {"name": name}, {}))
    shutil.copy("m.npz.checkpoint", "m.npz.checkpoint2023")
    Path("m.npz.checkpoint2024").write_text("mine")
    cli(*WRITERS["m.npz"], "m.npz", "songs")
    assert sorted(os.listdir()) == ["m.npz", "m.npz.checkpoint2023", "m.npz.checkpoint2024", "songs"]


def test_a_file_at_the_checkpoints_name_stays(cli):
    pytest.importorskip("torch", reason="training needs PyTorch: install breathmark[train]")
    Path("m.npz.checkpoint").write_text("mine")
    outcome = cli("train", "--from", "default", "songs", "-o", "m.npz", "--force")
    assert (outcome.status, Path("m.npz.checkpoint").read_text()) == (1, "mine")
    assert outcome.err.endswith("move it away\n")


def test_an_edited_phrase_file_stays_and_the_other_melodies_go_on(cli):
    command = "segment", "songs", "--phrases-to", "phrases"
    cli(*command, "--model", "always")
    edited = Path("phrases/0-09.jsonl")
    text = edited.read_text().replace('"title":"', '"title":"My ')
    edited.write_text(text)
    outcome = cli(*command, *QUICK)
    assert (outcome.status, edited.read_text()) == (1, text)
    assert "--force" in outcome.err
    assert [len(list(Path("phrases").glob(f"{number}-*"))) for number in range(3)] == [42, 1, 1]
    assert (cli(*command, *QUICK, "--force").status, len(os.listdir("phrases"))) == (0, 3)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "log.csv", "log.xes", "phrases"])
def test_an_absolute_path_is_cut_to_the_input_folder(cli, tmp_path, name):
    writer = WRITERS.get(name, ("segment", *QUICK, "--phrases-to"))
    assert cli(*writer, name, tmp_path / "songs").status == 0
    if name == "t.parquet":
        text = pd.read_parquet(name).to_csv()
    else:
        text = Path("phrases/1-01.jsonl" if name == "phrases" else name).read_text()
    assert "songs/1.krn" in text
    assert tmp_path.name not in text


def test_what_is_left_of_a_path(tmp_path, monkeypatch):
    cut = Shareable([tmp_path / "songs", CASES / "x.krn", "/a/one/y.krn", "/a/two/y.krn"])
    assert cut(str(tmp_path / "songs/a/x.krn")) == "songs/a/x.krn"
    assert [cut(str(CASES / "x.krn")), cut("/a/two/y.krn")] == ["x.krn", "two/y.krn"]
    assert [cut("/home/someone/x.krn"), cut("C:\\Users\\someone\\x.krn")] == ["x.krn", "x.krn"]
    assert [cut("../songs/x.krn"), cut(None)] == ["../songs/x.krn", None]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert Shareable([tmp_path])(str(tmp_path / "songs/x.krn")) == "songs/x.krn"


@on_posix
def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir("songs")
    Path(tmp_path / "splits.csv").write_text("id,split\n0,train\n1,dev\n2,test\n")
    Path(tmp_path / "c.jsonl").write_text(json.dumps(breathmark.to_record(breathmark.notes("0.krn")[0])))
    breathmark.train("~/songs", "~/m.npz", model="lbdm", splits="~/splits.csv")
    options = {"model": "~/m.npz", "corrections": "~/c.jsonl"}
    breathmark.report("~/songs", "~/r.html", **options)
    breathmark.annotate(Path("~/songs"), "~/out", **options)
    breathmark.segment("~/songs", phrases_to="~/phrases", **options)
    breathmark.form("~/songs", event_log="~/log.csv", **options)
    breathmark.search("~/songs/0.krn", "~/songs", index="~/index", **options)
    assert {"m.npz", "r.html", "out", "phrases", "log.csv", "index"} < set(os.listdir(tmp_path))
    assert not os.path.exists("~")
