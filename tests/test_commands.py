"""What all commands share: one function behind both interfaces, and the same options."""

import csv
import inspect
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import Batch, BreathmarkError, Score
from breathmark.cli import COMMANDS
from breathmark.music.arrays import distinct
from scores import musicxml
from support import CASES, EXPECTED, ROOT, TWINKLE, melodies, tune

BOOK = "".join(
    f"X:{number}\nT:Tune {number}\nL:1/4\nK:C\n{notes}\n\n" for number, notes in enumerate(["CD", "EF", "GA"], 1)
)
CHOIR = musicxml(
    "C5:1:la D5:1:la", "G4 A4", "E4 F4", "C3 D3", "C6 D6", names=["Soprano", "Alto", "Tenor", "Bass", "Piano, staff 2"]
)
# Each command's arguments before its inputs, and after them.
ARGUMENTS = {name: ((), ()) for name in COMMANDS if name not in ("open", "reproduce", "rebuild")} | {
    "annotate": ((), ("out",)),
    "report": ((), ("r.html",)),
    "search": (("CDEF",), ()),
    "rules": (("ripper",), ()),
}
del ARGUMENTS["train"]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("jigs.abc").write_text(BOOK)
    Path("choir.musicxml").write_bytes(CHOIR)


@pytest.mark.parametrize("name", ARGUMENTS)
@pytest.mark.parametrize("folder", ["empty", "bad"])
def test_python_and_the_command_line_refuse_alike(cli, name, folder):
    Path(folder).mkdir()
    if folder == "bad":
        shutil.copy(CASES / "bad_empty.krn", folder)
    before, after = ARGUMENTS[name]
    with pytest.raises(BreathmarkError, match="were found" if folder == "empty" else "the file is empty") as raised:
        getattr(breathmark, name)(*before, folder, *after)
    outcome = cli(name, *before, folder, *(["-o", *after] if after else []))
    assert outcome == (1, "", f"breathmark: {raised.value}\n")


def test_a_function_shows_its_own_help_and_streams():
    assert "explain" in inspect.signature(breathmark.segment).parameters
    assert breathmark.segment.__doc__.startswith("Find the phrases")
    assert next(iter(breathmark.notes.stream("jigs.abc"))).title == "Tune 1"
    with pytest.raises(TypeError, match="unknown option 'modle'"):
        breathmark.segment(TWINKLE, modle="lbdm")


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["soprano", "alto"], ["Soprano", "Alto"]),
        (["1,3"], ["Soprano", "Tenor"]),
        (["bass, 1, soprano"], ["Bass", "Soprano"]),
        (["Piano, staff 2"], ["Piano, staff 2"]),
        (["Piano, staff 2", "2"], ["Piano, staff 2", "Alto"]),
        (["singers"], ["Soprano", "Alto", "Tenor", "Bass"]),
    ],
)
def test_several_parts(cli, flags, names):
    outcome = cli("notes", "choir.musicxml", "--json", *(f"--part={flag}" for flag in flags))
    assert [record["part"] for record in outcome.records] == names
    assert [melody.part for melody in breathmark.notes("choir.musicxml", part=flags)] == names


def test_a_part_that_is_not_there_is_named(cli):
    assert "there is no part 'altoo'" in cli("notes", "choir.musicxml", "--part", "1,altoo").err
    assert "no part has words" in cli("notes", "jigs.abc#1", "--part", "singers").err


def test_one_tune_of_a_book(cli):
    whole = cli("notes", "jigs.abc", "--json")
    assert whole.records[2]["id"] == "jigs#3"
    assert cli("notes", "jigs.abc#3", "--json").records == whole.records[2:]
    Path("all.jsonl").write_text(whole.out)
    assert [breathmark.notes(name).title for name in ("all.jsonl#2", "all.jsonl#jigs#3")] == ["Tune 2", "Tune 3"]
    assert cli("notes", "jigs.abc#4") == (1, "", "breathmark: jigs.abc: there is no tune '4' among its 3\n")
    shutil.copy(TWINKLE, "in F#.krn")
    assert breathmark.notes("in F#.krn").id == "in F#"


def test_a_second_value_is_not_dropped_in_silence(cli):
    outcome = cli("evaluate", "jigs.abc", "--hide", "rests", "--hide", "lyrics")
    assert outcome == (2, "", "breathmark evaluate: --hide can be given only once (see --help)\n")


def test_a_name_that_looks_like_a_flag(cli):
    shutil.copy(TWINKLE, "-x.krn")
    outcome = cli("notes", "jigs.abc#1", "--json", "--", "-x.krn")
    assert [record["source"] for record in outcome.records] == ["jigs.abc", "-x.krn"]


@pytest.mark.parametrize("encoding", ["macintosh", "MacRoman", "latin9", "cp850"])
def test_any_name_of_an_encoding(encoding):
    Path("a.abc").write_bytes("X:1\nT:Schön\nK:C\nCD".encode(encoding))
    assert breathmark.notes("a.abc", encoding=encoding).title == "Schön"


@pytest.mark.parametrize(
    "options", [{"meter": "3"}, {"pickup": "one"}, {"pickup": -1}, {"pickup": "1/0"}, {"meter": "2/4", "pickup": 2}]
)
def test_a_bad_metre_or_pickup_is_refused(options):
    with pytest.raises(BreathmarkError, match=r"the (metre|pickup) must"):
        Batch(TWINKLE, **options)


def test_notes_as_csv(cli):
    rows = list(csv.DictReader(io.StringIO(cli("notes", CASES / "kern_pickup_phrases.krn", "--csv").out)))
    assert [row["phrase"] for row in rows] == list("111111222233")
    assert [row["note"] for row in rows if row["ends_phrase"] == "True"] == ["5", "9", "11"]
    assert [rows[0][name] for name in ("name", "pitch", "bar", "onset")] == ["D4", "62", "0", "0.0"]


def test_read_gives_whole_scores_that_every_function_takes():
    [score] = breathmark.read("choir.musicxml")
    assert isinstance(score, Score)
    assert [note.pitch for note in score.notes] == [72, 74, 67, 69, 64, 65, 48, 50, 84, 86]
    assert breathmark.notes(score, part="all") == breathmark.notes("choir.musicxml", part="all")


def test_the_voices_of_a_piece_in_json_lines_make_one_score(cli, monkeypatch):
    Path("two.jsonl").write_text(2 * cli("notes", "choir.musicxml", "--part", "all", "--json").out)
    monkeypatch.setattr("breathmark.analysis.batch._CHUNK_WEIGHT", 1)
    assert [len(score.parts) for score in breathmark.read("two.jsonl", jobs=1)] == [5, 5]
    assert [len(piece.melodies) for piece in breathmark.analyse("two.jsonl", jobs=1)] == [5, 5]


def test_labels_are_taken_once_from_json_lines():
    Path("a.jsonl").write_text(json.dumps(breathmark.to_record(tune([60] * 4, fermatas=[1]))))
    [piece] = breathmark.analyse("a.jsonl", labels="fermatas")
    assert piece.melodies[0].phrase_ends == (1, 3)


@given(st.lists(st.integers(-3, 3)))
def test_distinct_is_numpys_unique(values):
    assert distinct(np.array(values)).tolist() == np.unique(values).tolist()


@given(melodies())
def test_a_melody_survives_being_made_a_score(melody):
    [again] = breathmark.notes(breathmark.read(melody)[0])
    for name in ("pitch", "onset", "duration", "bar_position", "meter"):
        assert getattr(again, name) == getattr(melody, name)


@pytest.mark.parametrize("path", [name for name in EXPECTED if not name.startswith("bad_")])
def test_so_do_the_bars_of_real_files(path):
    for melody in Batch(CASES / path).map():
        [again] = breathmark.notes(breathmark.read(melody)[0])
        assert (again.onset, again.bar_position, again.meter) == (melody.onset, melody.bar_position, melody.meter)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_title_is_read_in_any_usual_encoding(encoding):
    Path("a.abc").write_bytes("X:1\nT:Schön\nK:C\nCD".encode(encoding))
    assert breathmark.notes("a.abc").title == "Schön"


def test_one_song_starts_without_slow_imports():
    slow = {"bs4", "lxml", "loky", "tqdm", "concurrent.futures"}
    slow |= {f"breathmark.{name}" for name in ("harmony", "patterns", "training", "reporting")}
    code = f"import sys; from breathmark.cli import main; main(); print({slow} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code, "segment", TWINKLE, "--json"], capture_output=True)
    record, *rest = done.stdout.splitlines()
    assert (json.loads(record)["id"], rest) == ("twinkle", [b"set()"])


def test_without_the_research_extra():
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "scipy", "sklearn", "torch"]))
import breathmark
from breathmark.cli import main
from breathmark.models import MODELS
song = {str(TWINKLE)!r}
assert all(len(breathmark.segment(song, model=model).probability) == 42 for model in MODELS)
assert [breathmark.features(song, name).rows for name in ("t.csv", "t.arff")] == [42, 42]
main(["features", song, "-o", "t.parquet"])
main(["train", "--model", "forest", song, "-o", "m.npz"])
main(["reproduce", "corpora"])
try:
    breathmark.features(song)
except breathmark.BreathmarkError as error:
    sys.exit(str(error))
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()
    assert [line.partition(" needs an extra: ")[2] for line in lines] == ['pip install "breathmark[research]"'] * 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("words", "status", "error"),
    [
        (f"'{TWINKLE}' >&-", 1, "breathmark: cannot write: Bad file descriptor\n"),
        (f"'{TWINKLE}' --csv >&-", 1, "breathmark: cannot write: Bad file descriptor\n"),
        ("- --format kern <&-", 1, "breathmark: stdin: cannot open: Bad file descriptor\n"),
        (f"'{TWINKLE}' 2>&-", 0, ""),
    ],
)
def test_a_closed_stream_gives_no_traceback(words, status, error):
    done = subprocess.run(
        f"'{sys.executable}' -m breathmark segment {words}", shell=True, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (status, error)


def test_a_tune_is_named_by_its_place_or_else_by_its_printed_number(cli, tmp_path):
    book = tmp_path / "book.abc"
    book.write_text("X:2\nK:C\nCDEFG|\n\nX:1178\nK:C\nDEFGA|\n")
    assert [breathmark.notes(f"{book}#{tune}").pitch[0] for tune in (1, 2, 1178)] == [60, 62, 62]
    assert "there is no tune '3'" in cli("notes", f"{book}#3").err
    assert cli("search", f"{book}#1178", book, "--json").records[0]["id"] == "book#2"


def test_every_table_counts_from_the_start_of_the_score(cli, tmp_path):
    song = tmp_path / "song.abc"
    song.write_text(
        (ROOT / "examples" / "k331-theme.abc")
        .read_text()
        .replace('hand"\n', 'hand"\nz6|z6|')
        .replace("bass\n", "bass\nz6|z6|")
    )

    def column(command, name="onset"):
        return [row[name] for row in csv.DictReader(cli(command, song, "--csv").out.splitlines())]

    notes = dict(zip(column("notes"), column("notes", "bar")))
    assert column("segment")[0] == column("notes")[0] == "6.0"
    assert [notes[onset] for onset in column("cadences")] == column("cadences", "bar") != []
    assert {*column("segment", "meter_inferred"), *column("cadences", "meter_inferred")} == {"False"}


@pytest.mark.parametrize("command", ["segment", "notes", "form"])
def test_a_table_says_when_bars_were_inferred(cli, tmp_path, command):
    record = breathmark.to_record(breathmark.notes(TWINKLE)[0]) | {"meter_inferred": True}
    (tmp_path / "song.jsonl").write_text(json.dumps(record))
    rows = csv.DictReader(cli(command, tmp_path / "song.jsonl", "--csv").out.splitlines())
    assert {row["meter_inferred"] for row in rows} == {"True"}
