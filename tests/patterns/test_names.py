"""Letters above the phrase, and the textbook's names, in tunes whose form is known."""

import csv
import io

import pytest

import breathmark
from made_up import forms_of, part, piece, signed, song
from support import ROOT, TWINKLE, tune

C_MAJOR = [{"note": 0, "tonic": "C", "mode": "major"}]


def form_of(melody, *sizes):
    """With a coarser level for each list of sizes, which count phrases."""
    ends = melody.phrase_ends
    levels = [[ends[sum(counts[: index + 1]) - 1] for index in range(len(counts))] for counts in sizes]
    return forms_of([melody], [[*levels, ends]])[0]


def names(form):
    return [name.name for name in form.names]


def test_every_level_has_its_letters():
    melody = piece("A B A C D E A B")
    halves = [*range(7, len(melody), 8)]
    (form,) = forms_of([melody], [[[63, 95, 127], [31, 63, 95, 127], melody.phrase_ends, halves]])
    assert ["".join(letters) for letters in form.level_letters] == ["ABA'", "AA'BA", "ABACDEAB", "ABCDABEFGHIJABCD"]


@pytest.mark.parametrize(
    ("phrases", "sizes", "wanted"),
    [
        ("A B C D A B", [2, 2, 2], ["ternary form"]),
        ("A B C D A B E", [2, 2, 2, 1], ["ternary form"]),  # with a coda
        ("A B C D A+7 B+7", [2, 2, 2], []),  # the return is in the wrong key
        ("A B C D A B E F A B", [2] * 5, ["rondo"]),
        ("A B C D A B C D A B", [2] * 5, []),  # one episode makes no rondo
        ("A B A B C D E", [2, 2, 3], ["bar form"]),
        ("A B A B C D C D", [2] * 4, ["binary form"]),
        ("A B C D E F", [2, 2, 2], []),
    ],
)
def test_the_plan_is_named_from_the_letters(phrases, sizes, wanted):
    assert names(form_of(piece(phrases), sizes)) == wanted


@pytest.mark.parametrize(
    ("phrases", "signs", "wanted"),
    [
        ("A B C D", [(32, "repeat_end"), (32, "repeat_start"), (64, "repeat_end")], "binary form"),
        ("A B C A", [(32, "repeat_end"), (32, "repeat_start"), (64, "repeat_end")], "rounded binary form"),
        ("A B C D E", [(32, "repeat_end")], "bar form"),
        ("A B C D", [(32, "fine"), (64, "da_capo")], "ternary form"),
        ("A B C+7 D+7 E+7 F G A B C D E", [(80, "repeat_end")], "sonata form"),
    ],
)
def test_the_plan_is_named_from_the_signs(phrases, signs, wanted):
    assert names(form_of(signed(piece(phrases), *signs))) == [wanted]


def test_variations_are_no_rondo():
    repeats = [(onset, kind) for onset in range(32, 161, 32) for kind in ("repeat_end", "repeat_start")]
    assert names(form_of(signed(piece("A B C D A B E F A B"), *repeats[:-1]), [2] * 5)) == []


def test_in_a_song_the_words_tell_strophes_from_a_refrain():
    def sung(phrases, words):
        syllables = [word for word in words.split() for _ in range(32)]
        return names(form_of(piece(phrases, syllables=syllables), [2] * len(words.split())))

    assert sung("A B A B A B", "one two three") == ["strophic form"]
    assert sung("A B C D A B E F A B", "one two three four five") == ["modified strophic form"]
    assert sung("A B C D A B E F A B", "one two one four one") == ["rondo"]


OPENING = [60, 64, 67, 72, 71, 69, 67, 65]


def answered(question, answer, **fields):
    phrases = [*OPENING, 64, 65, 67, 69, 65, 64, 60, question], [*OPENING, 69, 71, 72, 67, 64, 62, 59, answer]
    return form_of(song(*phrases, meter="4/4", keys=C_MAJOR, **fields))


@pytest.mark.parametrize(("question", "answer", "wanted"), [(62, 60, ["period"]), (60, 62, []), (60, 72, [])])
def test_a_period_answers_an_open_close_with_the_tonic(question, answer, wanted):
    form = answered(question, answer)
    assert (form.phrase_letters, names(form)) == (("A", "A'"), wanted)


@pytest.mark.parametrize(("types", "wanted"), [((3, 1), ["period"]), ((2, 1), ["period"]), ((1, 1), []), ((1, 3), [])])
def test_where_the_harmony_is_known_it_decides(types, wanted):
    kinds = [*[0] * 15, types[0], *[0] * 15, types[1]]
    evidence = {"cadence": [90 * bool(kind) for kind in kinds], "cadence_type": kinds}
    assert names(answered(62, 60, evidence=evidence)) == wanted


def test_a_sentence_repeats_its_idea_and_then_breaks_it_up():
    idea, values = [60, 64, 67, 72, 71, 67], [1, 1, 1, 1, 2, 2]
    fragments, close = [72, 71, 69, 74, 72, 71], [76, 74, 72, 71, 69, 67]
    pitch = [*idea, *(pitch + 2 for pitch in idea), *fragments, *close]
    sentence = tune(pitch, [*values, *values, 2, 1, 1, 2, 1, 1, *values], meter="4/4")
    (name,) = forms_of([sentence])[0].names
    assert (name.name, name.first, name.last) == ("sentence", 0, 23)
    assert not forms_of([tune(idea * 4, values * 4, meter="4/4")])[0].names


@pytest.mark.parametrize("example", ["k331-theme.abc", "k333-rondo.abc"])
def test_mozarts_themes_are_periods(example):
    (form,) = breathmark.form(ROOT / "examples" / example)
    assert [name.evidence for name in form.names] == [
        "bars 1-4 close with a half cadence; bars 5-8 begin alike and close with a perfect authentic cadence"
    ]


@pytest.mark.parametrize("movement", ["K331-1", "K333-3"])
def test_the_whole_movements_open_with_that_period(corpora, movement):
    (form,) = breathmark.form(corpora / "classical" / f"mozart_piano_sonatas-{movement}.mscx")
    opening = next(name for name in form.names if name.name in ("period", "sentence"))
    assert (opening.name, opening.first, form.melody.bar[opening.last]) == ("period", 0, "8")


def test_a_return_keeps_the_themes_letter_however_it_goes_on():
    form = form_of(song(part("A"), part("B"), part("A+5") + part("C", 12), meter="4/4"))
    assert form.phrase_letters == ("A", "B", "A'")
    assert form.relations[0].change.semitones == 5


def test_a_long_melody_reads_as_its_sections():
    lines = str(form_of(piece("A B C D E F G H I J K L A B C D E M"), [6, 6, 6], [2, 4, 6, 2, 4])).splitlines()
    assert lines[1] == "  form: A B A'"
    assert [line.split(maxsplit=2)[::2] for line in lines[4:7]] == [
        ["A", "A B | C D E ."],
        ["B", ". . . . . ."],
        ["A'", "A B | C D E ."],
    ]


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
