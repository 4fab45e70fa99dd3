"""What annotate writes."""

import codecs
import gzip
import json

import pytest

import breathmark
from breathmark.formats import kern
from support import CASES, EXPECTED, TWINKLE

GOOD = [name for name, case in EXPECTED.items() if "melodies" in case]
RECORD = {"title": "Grüße", "pitch": [60, 62, 64, 60], "onset": [0, 1, 4, 5], "duration": [1, 1, 1, 1]}
PHRASED = "**kern\n{4c\n4d}\n{4e\n4r\n4f\n4g}\n*-\n"
TEXTS = {
    "song.krn": "!!!OTL: Grüße\n**kern\n4c\n4d\n4r\n4e\n*-\n",
    "song.abc": "X:1\nT:Grüße\nM:4/4\nL:1/4\nK:C\nC D z E|\n",
    "song.sm": "BOOK\nCUT[Grüße]\nKEY[A1 04 C 4/4]\nMEL[1201 //]\n",
    "song.jsonl": f"{json.dumps(RECORD, ensure_ascii=False)}\n\n" * 2,
    "song.musicxml": (CASES / "xml_grace_cue.musicxml").read_text("utf-8"),
    "song.mei": (CASES / "mei_lyrics_phrases.mei").read_text("utf-8"),
}
SAVED = {
    "bom": (codecs.BOM_UTF8, "utf-8"),
    "utf-16": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "utf-16-be": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "latin-1": (b"", "latin-1"),
}


@pytest.mark.parametrize("name", GOOD)
@pytest.mark.parametrize("options", [(), ("--part", "all")], ids=["melody", "all"])
def test_round_trip(cli, tmp_path, name, options):
    copy = tmp_path / "once" / name
    outcome = cli("annotate", CASES / name, "-o", copy.parent, "--replace", *options)
    assert (outcome.status, outcome.err) == (0, "")
    fields = ("pitch", "onset", "duration", "bar_position", "syllables", "phrase_ends", "phrases_from", "model")
    found, back = cli("segment", CASES / name, "--json", *options), cli("notes", copy, "--json", *options)
    assert [[r[f] for f in fields] for r in back.records] == [[r[f] for f in fields] for r in found.records]
    for folder, again in ("kept", ()), ("replaced", ("--replace",)):
        assert cli("annotate", copy, "-o", tmp_path / folder, *again, *options).status == 0
        assert (tmp_path / folder / name).read_bytes() == copy.read_bytes()


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("way", SAVED)
def test_encoding_and_line_ends_are_kept(tmp_path, name, way):
    bom, encoding = SAVED[way]

    def saved(text):
        declared = {"utf-8": "UTF-8", "latin-1": "ISO-8859-1"}.get(encoding, "UTF-16")
        return bom + text.replace("UTF-8", declared).replace("\n", "\r\n").encode(encoding)

    (tmp_path / name).write_text(TEXTS[name], "utf-8", newline="")
    (tmp_path / f"_{name.upper()}").write_bytes(saved(TEXTS[name]))
    clean, other = breathmark.annotate([tmp_path / name, tmp_path / f"_{name.upper()}"], tmp_path / "out", replace=True)
    assert clean.marked == other.marked > 0
    assert other.path.read_bytes() == saved(clean.path.read_text("utf-8"))


def test_own_phrases_are_kept_unless_replaced_or_added_to(cli, tmp_path):
    song = tmp_path / "song.krn"
    song.write_text(PHRASED)

    def phrases(folder, *options):
        outcome = cli("annotate", song, "-o", tmp_path / folder, "--model", "rest", *options)
        melody = breathmark.notes(tmp_path / folder)[0]
        return melody.phrase_ends, melody.phrases_from, "--replace" in outcome.out

    assert phrases("a") == ((1, 4), "file", True)
    assert (tmp_path / "a" / "song.krn").read_text() == PHRASED
    assert phrases("b", "--replace") == ((2, 4), "model", False)
    assert phrases("c", "--keep-marks") == ((1, 2, 4), "model", False)
    assert phrases("d", "--labels", "fermatas") == ((1, 4), "file", True)


def test_a_bad_tune_gets_its_line_and_the_rest_are_marked(cli, tmp_path):
    bad = "**kern\n4c\t4d\n*-\n"
    (tmp_path / "book.krn").write_text(TEXTS["song.krn"] + bad + TEXTS["song.krn"], "utf-8")
    for _ in range(2):
        outcome = cli("annotate", tmp_path / "book.krn", "-o", tmp_path / "out")
        assert (outcome.status, len(outcome.err.splitlines())) == (1, 1)
    copy = (tmp_path / "out" / "book.krn").read_text("utf-8")
    assert (copy.count("breathmark"), bad in copy) == (2, True)


@pytest.mark.parametrize("damage", [(b"4e", b"4f"), (b"4e}", b"4e\t."), (b"4g}", b"4g}\n**kern\n4c")])
def test_a_copy_that_reads_back_wrong_is_not_written(cli, tmp_path, monkeypatch, damage):
    mark = kern.mark
    monkeypatch.setattr(kern, "mark", lambda *arguments: mark(*arguments).replace(*damage))
    (tmp_path / "song.krn").write_text("**kern\n4e\n4r\n4g\n*-\n")
    outcome = cli("annotate", tmp_path / "song.krn", "-o", tmp_path / "out", "--model", "rest")
    assert outcome.status == 1
    assert "not marked" in outcome.err
    assert not (tmp_path / "out").exists()


def test_one_tune_that_cannot_be_marked_does_not_stop_its_book(cli, tmp_path, monkeypatch):
    mark = kern.mark
    monkeypatch.setattr(kern, "mark", lambda *arguments: mark(*arguments).replace(b"{4e", b"*-\n**kern\n{4e"))
    (tmp_path / "book.krn").write_text("".join(f"**kern\n4c\n4r\n4{pitch}\n*-\n" for pitch in "defg"))
    outcome = cli("annotate", tmp_path / "book.krn", "-o", tmp_path / "out", "--model", "rest")
    assert "book#2: not marked" in outcome.err
    assert [melody.phrase_ends for melody in breathmark.notes(tmp_path / "out")] == [(0, 1), None, (0, 1), (0, 1)]


@pytest.fixture
def long_collection(tmp_path):
    """More than one block of JSON Lines."""
    lines = [json.dumps(RECORD | {"id": str(number), "padding": "x" * 4000}) for number in range(300)]
    path = tmp_path / "songs.jsonl.gz"
    path.write_bytes(gzip.compress("\n".join([*lines[:200], "{broken", *lines[200:]]).encode(), 1))
    return path


def test_gzip_comes_back_gzipped_and_whole(cli, tmp_path, long_collection):
    outcome = cli("annotate", long_collection, "-o", tmp_path / "out", "--model", "rest", "-j", 1)
    assert "line 201" in outcome.err
    lines = gzip.decompress((tmp_path / "out" / "songs.jsonl.gz").read_bytes()).splitlines()
    assert lines.pop(200) == b"{broken"
    assert [(r["id"], r["phrase_ends"]) for r in map(json.loads, lines)] == [(str(n), [1, 3]) for n in range(300)]


def test_an_archive_that_breaks_off_gives_no_copy(cli, tmp_path, long_collection):
    long_collection.write_bytes(long_collection.read_bytes()[:-200])
    outcome = cli("annotate", long_collection, TWINKLE, "-o", tmp_path / "out", "--model", "rest", "-j", 1)
    assert "damaged or incomplete" in outcome.err
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [".breathmark-ledger", "twinkle.krn"]


def test_standard_input(cli, tmp_path, monkeypatch):
    with TWINKLE.open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert cli("annotate", "-", "--format", "kern", "-o", tmp_path).status == 0
    assert breathmark.notes(tmp_path / "stdin.krn").phrase_ends == breathmark.segment(TWINKLE).phrase_ends
    with (CASES / "kern_free_metre.krn").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "copy of other music" in cli("annotate", "-", "--format", "kern", "-o", tmp_path).err


def test_workers_write_the_same_copies(tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(5):
        (tmp_path / "in" / f"{number}.krn").write_text(TWINKLE.read_text() + f"!! {'x' * 300_000}\n")
    alone, shared = (breathmark.annotate(tmp_path / "in", tmp_path / str(jobs), jobs=jobs) for jobs in (1, 2))
    assert len(alone) == 5
    assert [copy.path.read_bytes() for copy in alone] == [copy.path.read_bytes() for copy in shared]


def test_melodies_are_not_files(tmp_path):
    with pytest.raises(breathmark.BreathmarkError, match="give it their paths"):
        breathmark.annotate(breathmark.notes(TWINKLE), tmp_path)


@pytest.mark.parametrize("length", ["shorter", "longer", "2bars", "3s"])
def test_every_level_can_be_marked(tmp_path, length):
    [copy] = breathmark.annotate(TWINKLE, tmp_path, phrase_length=length, tempo=120, replace=True)
    found = breathmark.segment(TWINKLE, phrase_length=length, tempo=120)
    assert breathmark.notes(copy.path).phrase_ends == found.phrase_ends


def test_a_phrase_that_outlasts_the_breath_is_named(cli, tmp_path):
    (tmp_path / "song.abc").write_text("X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:C\nC D z2|E4-|E4|\n")
    outcome = cli("annotate", tmp_path / "song.abc", "-o", tmp_path / "out", "--phrase-length", "3s")
    assert "stagger, with no good place to breathe: the phrase that ends in bar 2" in outcome.out
