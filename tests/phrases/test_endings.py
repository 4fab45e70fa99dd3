import csv
import io
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.music.heard import whole_phrases
from breathmark.music.playing import play_out
from breathmark.phrases.route import route_of
from phrasing import Erratic, LongNotes, abc

STRAINS = """G | c B c d | e d c B | A B c d | e3 G | c B c d | e d c B | A G A B |1 c3 :|2 c3 e ||
g f e f | g a g e | f e d e | f3 d | g f e f | g a g e | f e d B |1 c3 e :|2 c4 |]"""


@pytest.mark.parametrize("length", [None, "4bars"])
def test_a_second_ending_completes_the_phrase_that_leads_to_it(length):
    (result,) = breathmark.segment(abc(STRAINS), model=LongNotes(), phrase_length=length)
    assert [phrase.bars for phrase in result.phrases] == ["0-4", "4-8", "4-7, 9", "9-13", "13-17", "13-16, 18"]
    heading, _, *rows = str(result).splitlines()
    assert heading.endswith("4 phrases")
    assert [row[2:13].strip() for row in rows] == ["1", "2", "2, ending 2", "3", "4", "4, ending 2"]
    assert [row[11] for row in result.csv_rows()] == [16] * 4 + [17, 17]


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


def unplayed(result):
    """The rows of every level whose notes are never played in that order."""
    played = f",{','.join(map(str, play_out(result.melody).written))},"
    rows = (row for ends in result.levels for row in whole_phrases(result.melody, ends))
    runs = (run for row in rows for run in (row.notes, range(row.first, row.last + 1)))
    return [run for run in runs if f",{','.join(map(str, run))}," not in played]


BARS = st.sampled_from(["C D E F", "G2 A B", "c3 G", "e2 c2", "d4", "c2 d e/f/", "B A G z"])


@given(
    st.tuples(*(st.lists(BARS, min_size=least, max_size=most) for least, most in [(2, 7), (1, 2), (1, 2), (0, 6)])),
    st.sampled_from(["", "G |: "]),
    st.sampled_from([None, "shorter", "longer", "4bars", "5notes", "6s"]),
)
def test_every_row_is_played_as_it_stands(bars, opening, length):
    body, first, second, rest = map(" | ".join, bars)
    (result,) = breathmark.segment(
        abc(f"{opening}{body} |1 {first} :|2 {second} || {rest} |]"), model=Erratic(), phrase_length=length
    )
    assert unplayed(result) == []


def test_a_first_ending_keeps_its_upbeat():
    (result,) = breathmark.segment(
        abc("G |: c d e f | g2 g2- |1 g2 B c :|2 g2 d d || e f g a | c4 |]"), model=LongNotes(4)
    )
    rows = ["".join(result.melody.note_names[note][0] for note in row.notes) for row in whole_phrases(result.melody)]
    assert rows[:2] == ["GCDEFGGBC", "CDEFGGG"]


def test_a_singer_breathes_before_the_upbeat_of_a_first_ending():
    (melody,) = abc("G |: c d e f |1 g3 G :|2 c4 |]\nw:The wind is in the west. The east.")
    (result,) = breathmark.segment(melody, model=LongNotes())
    assert [(phrase.first, phrase.last) for phrase in result.phrases] == [(0, 5), (7, 7)]
    assert result.phrases[1].words == "wind is in the east."


def test_the_upbeat_after_an_unclosed_second_ending_opens_the_next_strain():
    pytest.importorskip("music21")
    from music21.corpus import getWork

    (form,) = breathmark.form(f"{getWork('oneills1850/1176-1275')}#11")
    assert form.melody.title == "The Bank of Ireland"
    assert min(len(phrase.notes) for phrase in form.phrases) > 8
    assert form.played.sections == ("A", "A", "B")


@pytest.mark.parametrize("length", [None, "longer"])
def test_no_phrase_of_a_nottingham_reel_runs_from_one_ending_into_the_next(corpora, length):
    tunes = breathmark.notes(corpora / "formats/nottingham/reelsd-g.abc", jobs=1)
    tunes = [tune for tune in tunes if any(sign.kind == "ending" for sign in tune.signs)]
    assert len(tunes) > 5
    for result in breathmark.segment(tunes, phrase_length=length, jobs=1):
        endings = [sign for sign in result.melody.signs if sign.kind == "ending"]
        seams = {result.melody.note_before(b.tick) for a, b in pairwise(endings) if a.passes < b.passes}
        assert seams <= set(result.phrase_ends)
        assert unplayed(result) == []


def test_the_table_of_notes_has_the_upbeat_of_a_first_ending(cli, tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nG |: c d e f |1 !breath!g3 G :|2 c4 |]\n")
    rows = list(csv.DictReader(cli("notes", tmp_path, "--labels", "breaths", "--csv").out.splitlines()))
    assert [(row["name"][0], row["phrase"]) for row in rows] == [(name, "1") for name in "GCDEFGGC"]


@pytest.mark.parametrize("name", ["reelsa-c.abc#68", "reelsd-g.abc#28", "hpps.abc#10"])
def test_no_scrap_follows_a_second_ending(corpora, name):
    (result,) = breathmark.segment(f"{corpora}/formats/nottingham/{name}")
    assert min(len(phrase.notes) for phrase in whole_phrases(result.melody)) > 3
