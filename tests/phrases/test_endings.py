import csv
import io

import pytest

import breathmark
from breathmark.phrases.route import route_of
from phrasing import LongNotes, abc

STRAINS = """G | c B c d | e d c B | A B c d | e3 G | c B c d | e d c B | A G A B |1 c3 :|2 c3 e ||
g f e f | g a g e | f e d e | f3 d | g f e f | g a g e | f e d B |1 c3 e :|2 c4 |]"""


@pytest.mark.parametrize("length", [None, "4bars"])
def test_a_second_ending_completes_the_phrase_that_leads_to_it(length):
    (result,) = breathmark.segment(abc(STRAINS), model=LongNotes(), phrase_length=length)
    assert [phrase.bars for phrase in result.phrases] == ["0-4", "4-8", "4-7, 9", "9-13", "13-17", "13-16, 18"]
    heading, _, *rows = str(result).splitlines()
    assert heading.endswith("4 phrases")
    assert [row[2:13].strip() for row in rows] == ["1", "2", "2, ending 2", "3", "4", "4, ending 2"]
    assert [row[11] for row in result.csv_rows()] == [16] * 5 + [17]


@pytest.mark.parametrize("model", ["default", "lbdm", "rest"])
def test_every_model_closes_both_endings(cli, tmp_path, model):
    (tmp_path / "a.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{STRAINS}\n")
    rows = list(csv.DictReader(io.StringIO(cli("segment", tmp_path, "--csv", "--model", model).out)))
    assert {"8", "9", "17", "18"} <= {row["last_bar"] for row in rows}
    (record,) = cli("segment", tmp_path, "--json", "--model", model).records
    assert len(record["probability"]) == len(record.get("strength", record["pitch"])) == len(record["pitch"])


def test_the_model_hears_each_join_once():
    (melody,) = abc("|: C D E F :: G A B c |1 d4 :|2 e4 |]")
    assert "".join(name[0] for name in route_of(melody).melody.note_names) == "CDEFGABCDGABCE"


def test_a_strain_closes_before_the_upbeat_that_fills_its_last_bar():
    (melody,) = abc("G |: c B A B | c2 d e :| f e d B | c4 |]")
    (result,) = breathmark.segment(melody, model=LongNotes(3), explain=True)
    assert result.phrase_ends == (5, 12)
    assert result.reasons[0][0] == ("the repeated strain closes", True)


def test_a_breath_is_measured_through_each_ending():
    (melody,) = abc("C D E F |1 G2 z2 :|2 c4 |]")
    (result,) = breathmark.segment(melody, model=LongNotes(), phrase_length="6s")
    lengths = [row[11] for row in result.csv_rows()]
    assert len(lengths) > 2
    assert max(lengths) <= 6


def test_nottingham(corpora):
    (result,) = breathmark.segment(f"{corpora}/formats/nottingham/jigs.abc#1", phrase_length="4bars")
    assert [round(row[11] / 3) for row in result.csv_rows()] == [4] * 6
