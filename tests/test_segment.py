import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

import breathmark
from breathmark import BreathmarkError, to_record
from breathmark.cli import COMMANDS
from phrasing import Told
from support import CASES, TWINKLE, melodies, tune


def test_a_person_sees_bars_words_and_confidence(cli):
    outcome = cli("segment", TWINKLE)
    assert outcome.out == f"{breathmark.segment(TWINKLE)}\n"
    number, bars, notes, confidence, *words = outcome.out.splitlines()[3].split()
    assert (number, bars, notes, " ".join(words)) == ("2", "3-4", "7", "How I wonder what you are!")
    assert 0.5 < float(confidence) <= 1


def test_json_says_that_the_phrases_are_a_models(cli):
    [record] = cli("segment", CASES / "kern_pickup_phrases.krn", "--json").records
    assert (record["phrases_from"], record["model"], record["phrase_ends"][-1]) == ("model", "default", 11)
    assert len(record["probability"]) == 12


def test_csv_has_a_row_a_phrase_and_no_formulas(cli, tmp_path):
    (tmp_path / "@a.krn").write_text(TWINKLE.read_text().replace("OTL: ", 'OTL: =1+"2",'))
    rows = list(csv.DictReader(io.StringIO(cli("segment", tmp_path, "--csv").out)))
    assert [(row["first_note"], row["last_bar"], row["onset"]) for row in rows[:2]] == [
        ("0", "2", "0.0"),
        ("7", "4", "8.0"),
    ]
    assert (rows[0]["id"], rows[0]["title"][:8]) == ("'@a", '\'=1+"2",')


def test_keep_marks_holds_the_files_boundaries_and_finds_the_rest():
    marked = breathmark.notes(TWINKLE)[0].with_phrases([17], "file")
    assert 17 not in breathmark.segment(marked).phrase_ends
    assert {6, 17, 34} <= set(breathmark.segment(marked, keep_marks=True).phrase_ends)


@pytest.mark.parametrize(
    ("length", "ends"),
    [("longer", (13, 27, 41)), ("4bars", (13, 27, 41)), ("14 notes", (13, 27, 41)), ("2", (6, 13, 20, 27, 34, 41))],
)
def test_phrase_length(length, ends):
    assert breathmark.segment(TWINKLE, phrase_length=length).phrase_ends == ends


def test_shorter_phrases_divide_the_usual_ones():
    assert set(breathmark.segment(TWINKLE, phrase_length="shorter").phrase_ends) > {6, 13, 20, 27, 34, 41}


@pytest.mark.parametrize(
    ("length", "cause"), [("6s", "needs --tempo"), ("4bars", "no metre"), ("big", "not a phrase length")]
)
def test_a_length_that_cannot_apply_is_refused(length, cause):
    with pytest.raises(BreathmarkError, match=cause):
        breathmark.segment(tune([60] * 9), phrase_length=length)


def test_sections_join_lines_in_pairs():
    assert breathmark.segment(TWINKLE, sections=True).section_ends == (13, 27, 41)


@given(melodies())
def test_phrases_nest_in_sections(melody):
    result = breathmark.segment(melody, sections=True)
    assert {len(melody) - 1} <= set(result.section_ends) <= set(result.phrase_ends)


def test_doubtful_melodies_come_first(cli, tmp_path):
    clear = breathmark.notes(TWINKLE)[0]
    vague = replace(tune(np.random.default_rng(0).integers(60, 72, 40).tolist()), id="vague")
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps(to_record(melody)) for melody in (clear, vague)))
    assert [record["id"] for record in cli("segment", tmp_path, "--json", "--sort", "doubt").records] == [
        "vague",
        "twinkle",
    ]


def test_neighbours_that_share_a_boundary_give_one():
    model = Told({1: 0.46, 2: 0.5, 4: 0.9, 5: 0.8})
    model.threshold = 0.45
    assert breathmark.segment(tune(range(60, 68)), model=model).phrase_ends == (2, 4, 5, 7)


def test_a_models_phrases_in_a_copy_have_its_confidence_or_none(cli, tmp_path):
    [fresh] = cli("segment", TWINKLE, "--json").records
    breathmark.annotate(TWINKLE, tmp_path)
    [kept] = cli("segment", tmp_path, "--keep-phrases", "--json").records
    assert [kept[name] for name in ("probability", "doubt", "levels")] == [
        fresh["probability"],
        fresh["doubt"],
        fresh["levels"],
    ]
    other = "segment", tmp_path, "--keep-phrases", "--model", "lbdm"
    [record] = cli(*other, "--json", "--sort", "doubt").records
    assert (record["phrase_ends"], record["probability"], record["doubt"]) == (fresh["phrase_ends"], None, None)
    assert {row["confidence"] for row in csv.DictReader(cli(*other, "--csv").out.splitlines())} == {""}
    assert "nan" not in cli(*other).out


def test_standard_input_and_no_heavy_imports():
    code = (
        "import sys; from breathmark.cli import main; main(); print({'torch', 'sklearn', 'music21'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, "segment", "-", "--format", "kern"]
    printed = subprocess.run(command, input=TWINKLE.read_bytes(), capture_output=True, check=True).stdout.decode()
    assert "6 phrases" in printed
    assert printed.strip().endswith("set()")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_a_python_function(cli, command):
    assert f"example:\n  breathmark {command}" in cli(command, "--help").out
    assert getattr(breathmark, command).__name__ == command
