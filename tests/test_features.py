import csv
import io
import json

import pandas as pd
import pytest
from scipy.io import arff

import breathmark
from breathmark import BreathmarkError, to_record
from breathmark.descriptors.table import FEATURES
from support import CASES, TWINKLE, tune

PHRASED = CASES / "kern_pickup_phrases.krn"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def jsonl(folder, *melodies):
    path = folder / "tunes.jsonl"
    path.write_text("".join(json.dumps(to_record(melody)) + "\n" for melody in melodies))
    return path


def test_every_format_holds_the_same_table(cli, tmp_path):
    frame = breathmark.features([TWINKLE, PHRASED])
    assert list(frame.columns[7:-1]) == list(FEATURES)
    assert frame["midipitchthird"].tolist() == [p for m in breathmark.notes([TWINKLE, PHRASED]) for p in m.pitch]
    for ending in ("csv", "PARQUET", "arff"):
        assert cli("features", TWINKLE, PHRASED, "-o", tmp_path / f"table.{ending}").status == 0

    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "table.PARQUET"), frame)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv", dtype=frame.dtypes.to_dict()), frame)
    data, meta = arff.loadarff(tmp_path / "table.arff")
    assert meta.names() == [*FEATURES, "class"]
    assert data["lbdmthird"] == pytest.approx(frame["lbdmthird"].to_numpy(), nan_ok=True)
    assert [value.decode() for value in data["contourthird"][:3]] == ["?", "=", "+"]
    assert (data["class"] == b"boundary").sum() == frame["boundary"].sum() > 0


def test_it_says_which_language_was_assumed(cli):
    guessed, told = (cli("features", TWINKLE, "--features", "lyrics", *more) for more in ([], ["--language", "Dutch"]))
    assert "English in 1 melody (a guess" in guessed.err
    assert "Dutch in 1 melody;" in told.err
    assert (rows(guessed.out)[0]["language"], rows(told.out)[0]["language"]) == ("en", "nl")
    assert cli("features", TWINKLE, "--features", "pitch").err == ""


def test_the_papers_rows(cli):
    notes = [int(row["note"]) for row in rows(cli("features", TWINKLE, "--paper-rows", "--features", "ambitus").out)]
    assert notes == list(range(2, len(breathmark.notes(TWINKLE)[0]) - 1))


def test_a_models_phrases_are_not_labels_unless_trusted(cli, tmp_path):
    path = jsonl(tmp_path, tune([60, 62, 64]).with_phrases([1], "model", "lbdm"))
    wary, trusting = (rows(cli("features", path, *more).out) for more in ([], ["--trust-model-phrases"]))
    assert [(row["boundary"], row["noteoffset"]) for row in wary] == [("", "")] * 3
    assert [(row["boundary"], row["phrases_from"]) for row in trusting][:2] == [("False", "model"), ("True", "model")]


def test_users_text_stays_text(cli, tmp_path):
    path = jsonl(tmp_path, tune([60, 58], id='=1+1,"x"\ny', bar=["@a", "@a"]))
    _, row = rows(cli("features", path).out)
    assert (row["id"], row["bar"], row["intervalthird"]) == ('\'=1+1,"x"\ny', "'@a", "-2")


def test_large_input_is_streamed_in_order(tmp_path):
    melodies = [tune([60 + number % 12] * 500, id=str(number)) for number in range(100)]
    summary = breathmark.features(melodies, tmp_path / "table.parquet", names="midipitchthird", jobs=1)
    frame = pd.read_parquet(tmp_path / "table.parquet")
    assert summary.rows == len(frame) == 50_000
    assert frame["id"][::500].tolist() == [melody.id for melody in melodies]


@pytest.mark.parametrize("ending", ["csv", "parquet", "arff"])
def test_a_melody_too_short_for_a_row_gives_an_empty_table(tmp_path, ending):
    assert breathmark.features(tune([60]), tmp_path / f"table.{ending}", paper_rows=True).rows == 0
    assert b"ambitus" in (tmp_path / f"table.{ending}").read_bytes()


def test_a_bad_file_is_reported_and_the_rest_go_on(cli, tmp_path):
    target = tmp_path / "table.csv"
    assert cli("features", CASES / "bad_empty.krn", "-o", target).status == 1
    assert list(tmp_path.iterdir()) == []
    outcome = cli("features", CASES / "bad_empty.krn", PHRASED, "-o", target)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert {row["id"] for row in rows(target.read_text())} == {PHRASED.stem}
    with pytest.raises(BreathmarkError, match="empty"):
        breathmark.features(CASES / "bad_empty.krn")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--features", "colour"], "no feature or subset called 'colour'"),
        (["--language", "fr"], "the languages are"),
        (["-o", "table.xlsx"], "csv, parquet or arff"),
        (["--to", "parquet"], "name a file with -o"),
        (["--idyom", "lbdm"], "not an idyom model"),
    ],
)
def test_bad_options_get_one_line(cli, arguments, message):
    outcome = cli("features", TWINKLE, *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err


def test_an_input_is_never_overwritten(cli, tmp_path):
    path = jsonl(tmp_path, tune([60, 62]))
    before = path.read_bytes()
    assert cli("features", path, "-o", path, "--to", "csv").status == 1
    assert path.read_bytes() == before


def test_the_list_describes_every_feature(cli):
    assert {line.split()[0] for line in cli("features", "--list").out.splitlines() if line} > set(FEATURES)
