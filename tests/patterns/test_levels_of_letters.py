"""Letters above and below the phrase, in tunes whose form is known."""

import csv
import io

from made_up import forms_of, part, piece, song
from support import ROOT, TWINKLE


def test_every_level_has_its_letters():
    melody = piece("A B A C D E A B")
    halves = [*range(7, len(melody), 8)]
    (form,) = forms_of([melody], [[[63, 95, 127], [31, 63, 95, 127], melody.phrase_ends, halves]])
    assert ["".join(letters) for letters in form.level_letters] == ["ABA'", "AA'BA", "ABACDEAB", "ABCDABEFGHIJABCD"]


def test_a_return_keeps_the_themes_letter_however_it_goes_on():
    (form,) = forms_of([song(part("A"), part("B"), part("A+5") + part("C", 12), meter="4/4")])
    assert form.phrase_letters == ("A", "B", "A'")
    assert form.relations[0].change.semitones == 5


def test_csv_has_a_row_for_each_phrase(cli):
    rows = list(csv.DictReader(io.StringIO(cli("form", TWINKLE, "--csv").out.lstrip("\ufeff"))))
    (record,) = cli("form", TWINKLE, "--json").records
    assert [row["letter"] for row in rows] == record["phrase_letters"]
    assert [int(row["last_note"]) for row in rows] == record["phrase_ends"]
    assert "A B B B A B" in cli("form", TWINKLE, "--csv", "--count").out


def test_form_and_segment_agree_on_every_level(cli):
    (form,), (phrases,) = (
        cli(command, ROOT / "examples" / "k333-rondo.abc", "--json").records for command in ("form", "segment")
    )
    assert form["levels"] == phrases["levels"]
    assert list(map(len, form["level_letters"])) == list(map(len, form["levels"]))
    assert form["level_letters"][form["levels"].index(form["phrase_ends"])] == form["phrase_letters"]
