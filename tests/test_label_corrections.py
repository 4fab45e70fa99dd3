"""Cadences, keys, letters and parts of the form that a user has corrected, in a record or in a marked copy."""

import json
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import breathmark
from reporting.tunes import HOSTILE, HYMN
from support import ROOT, TWINKLE
from test_annotate_labels import SCORES

ABIDE = ROOT / "examples" / "abide.abc"
RONDO = ROOT / "examples" / "k333-rondo.abc"


def label(kind, onset, text, end=None, **more):
    return {"kind": kind, "onset": str(onset), "end": str(onset if end is None else end), "text": text, **more}


def corrections(folder, *records):
    path = folder / "corrections.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def said(path, kind, **options):
    labels = breathmark.analyse(path, **options)[0].labels_of(kind)
    return [(label.onset, label.text, label.by) for label in labels]


@pytest.fixture
def hymn(tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    return tmp_path / "hymn.abc"


def test_a_list_of_cadences_stands_whole_in_every_command(cli, hymn, tmp_path):
    labels = [label("cadence", 12, "F: PAC"), label("cadence", 28, "Bb: PAC", by="model", confidence=0.9)]
    given = corrections(tmp_path, {"id": "hymn", "labels": labels})
    (record,) = cli("cadences", hymn, "--json", "--explain", "--corrections", given).records
    found = [(each["bar"], each["beat"], each["type"], each["key"], each["by"]) for each in record["cadences"]]
    assert found == [("4", "1", "PAC", "F major", "user"), ("8", "1", "PAC", "Bb major", "model")]
    assert [record["cadences"][0]["approach"][-1][name] for name in ("chord", "bass", "top")] == ["I", "F3", "C5"]
    assert "perfect authentic cadence in F major (from the user)" in cli("cadences", hymn, "--corrections", given).out
    expected = [(12, "F: PAC", "user"), (28, "Bb: PAC", "model")]
    assert said(hymn, "cadence", corrections=given) == expected
    (copy,) = breathmark.annotate(hymn, tmp_path / "out", with_labels="cadences", corrections=given)
    assert said(copy.path, "cadence") == expected
    assert said(hymn, "phrase", corrections=given) == said(hymn, "phrase")


def test_a_kind_can_be_emptied_and_a_later_record_leaves_the_other_kinds(hymn, tmp_path):
    keys = [label("key", 0, "Bb major"), label("key", 10, "f")]
    given = corrections(tmp_path, {"id": "hymn", "labels": keys}, {"id": "hymn", "label_kinds": ["cadence"]})
    (harmony,) = breathmark.cadences(hymn, corrections=given)
    assert (harmony.cadences, harmony.keys[1]) == ((), (10, "3", 3, "F minor", "user"))


def test_letters_are_kept_and_follow_their_music_when_the_boundaries_change(cli, tmp_path):
    letters = [label("letter", 0, "X", 16), label("letter", 32, "X'4", 48)]
    given = corrections(tmp_path, {"id": "twinkle", "phrase_ends": [6, 13, 27], "labels": letters})
    (record,) = cli("form", TWINKLE, "--json", "--corrections", given).records
    assert [record["phrase_letters"][index] for index in (0, 1, 3)] == ["X", "X", "X''''"]
    assert record["letters_by"] == ["user", "user", "model", "user"]


def test_the_parts_of_a_form_are_the_users(cli, hymn, tmp_path):
    parts = [label("form", 0, "bar form", 32), label("form", 0, "Stollen", 12), label("form", 12, "Section B'", 32)]
    given = corrections(tmp_path, {"id": "hymn", "labels": [*parts, label("form", 16, "variation 2", 24)]})
    (record,) = cli("form", hymn, "--json", "--corrections", given).records
    names = "name", "letter", "depth", "first_bar", "last_bar", "by"
    assert (record["form"], record["form_by"]) == ("bar form", "user")
    assert [tuple(span[name] for name in names) for span in record["outline"]] == [
        ("Stollen", "A", 1, 1, 3, "user"),
        (None, "B'", 1, 4, 8, "user"),
        ("variation", "a", 2, 5, 6, "user"),
    ]
    assert "bar form (from the user)" in cli("form", hymn, "--corrections", given).out


@pytest.mark.parametrize("path", [ABIDE, RONDO, ROOT / "examples" / "k331-theme.mscz"])
def test_all_labels_given_back_change_nothing(tmp_path, path):
    labels = breathmark.analyse(path)[0].labels
    given = corrections(tmp_path, {"source": path.name, "labels": [each.to_record() for each in labels]})
    assert breathmark.analyse(path, corrections=given)[0].labels == labels


@settings(max_examples=10)
@given(st.sets(st.integers(0, 40), min_size=1))
def test_phrases_can_be_given_as_labels(tmp_path_factory, ends):
    melody = breathmark.notes(TWINKLE)[0]
    labels = [label("phrase", melody.onset[end], "", melody.onset[end] + melody.duration[end]) for end in ends]
    given = corrections(tmp_path_factory.mktemp("phrases"), {"id": "twinkle", "labels": labels})
    assert breathmark.segment(TWINKLE, corrections=given)[0].phrase_ends == (*sorted(ends), 41)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (label("chord", 0, "V"), "line 1: a label's kind must be one of"),
        (label("cadence", 0, "H: PAC"), "line 1: a cadence is named as in 'A: HC'"),
        (label("key", 0, "dorian"), "line 1: a key is named as in"),
        (label("form", 4, "coda", 2), "cannot end before it"),
        (label("form", 0, "x" * 61), "1 to 60 characters"),
        (label("cadence", "soon", "PAC"), "where a time such as"),
        (label("letter", 0, "A", part="tuba"), "there is no part 'tuba'"),
        (label("phrase", 0, "", 800), "a phrase label lies at quarter 800"),
        (label("cadence", 99, "PAC"), "a cadence label lies at quarter 99, and the piece ends at 32"),
    ],
)
def test_a_bad_label_gets_one_line_and_the_model_answers(cli, hymn, tmp_path, bad, cause):
    status, out, err = cli("cadences", hymn, "--corrections", corrections(tmp_path, {"id": "hymn", "labels": [bad]}))
    assert (status, out, err.count("\n"), cause in err) == (1, cli("cadences", hymn).out, 1, True)


def test_labels_are_not_put_on_other_notes(cli, hymn, tmp_path):
    record = breathmark.to_record(breathmark.notes(hymn)[0]) | {"labels": [label("cadence", 12, "F: PAC")]}
    hymn.write_text(HYMN.replace("B d c B | c d c2", "B d c B | c d e2"))
    status, out, err = cli("cadences", hymn, "--corrections", corrections(tmp_path, record))
    assert (status, "no longer matches" in err, "user" in out) == (1, True, False)


@pytest.mark.parametrize("name", SCORES)
def test_a_users_own_words_go_into_a_copy_and_come_back(tmp_path, name):
    (path := tmp_path / name).write_bytes(SCORES[name])
    words = HOSTILE + "%\\:"
    labels = [label("form", 0, "Fine", 4), label("form", 4, words, 12), label("letter", 0, "Trio", 2)]
    given = corrections(tmp_path, {"source": name, "labels": labels, "phrase_ends": [1, 2]})
    (copy,) = breathmark.annotate(path, tmp_path / "out", with_labels="form,letters", corrections=given)
    assert [text for text in said(copy.path, "form") if text[2] == "user"] == [(0, "Fine", "user"), (4, words, "user")]
    assert said(copy.path, "letter")[0] == (0, "Trio", "user")
    assert breathmark.read(copy.path)[0].timeline == breathmark.read(path)[0].timeline


def edited(copy, old, new, count=1):
    text = copy.read_text(encoding="utf-8").replace("&#8249;", "‹").replace("&#8250;", "›")
    assert re.search(old, text)
    copy.write_text(re.sub(old, new, text, count=count), encoding="utf-8")
    return copy


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("typed", ["‹a: DC›", "a: DC", "‹DC›"])
def test_a_cadence_that_is_edited_in_a_copy_is_the_users_from_then_on(tmp_path, name, typed):
    (path := tmp_path / name).write_bytes(SCORES[name])
    labels = [label("cadence", 2, "C: IAC", by="model"), label("cadence", 10, "C: PAC", by="model")]
    given = corrections(tmp_path, {"source": name, "labels": labels})
    (copy,) = breathmark.annotate(path, tmp_path / "out", with_labels="cadences", corrections=given)
    edited(copy.path, "‹C(:|&colon;) IAC›", typed.replace(":", "&colon;") if name.endswith("krn") else typed)
    expected = [(2, "a: DC" if ":" in typed else "C: DC", "user"), (10, "C: PAC", "model")]
    assert said(copy.path, "cadence") == expected
    (again,) = breathmark.annotate(copy.path, tmp_path / "again", with_labels="cadences", replace=True)
    assert said(again.path, "cadence") == expected
    assert again.path.read_text(encoding="utf-8").count(" DC") == 1


def test_an_untouched_copy_is_the_models_and_a_deleted_cadence_stays_deleted(tmp_path):
    (copy,) = breathmark.annotate(ABIDE, tmp_path, with_labels="cadences,letters,form,sections")
    assert breathmark.read(copy.path)[0].labels == {}
    edited(copy.path, '"_‹[^›]*›"', "")
    assert said(copy.path, "cadence") == said(ABIDE, "cadence")[1:]


def test_a_letter_and_a_part_that_are_edited_in_a_copy_are_the_users(tmp_path):
    (copy,) = breathmark.annotate(TWINKLE, tmp_path, with_labels="letters,form")
    before = breathmark.form(TWINKLE)[0]
    edited(edited(copy.path, "‹A›", "‹Z›"), "‹Part B", "‹Bridge")
    after = breathmark.form(copy.path)[0]
    assert (after.phrase_letters, after.letters_by[:2]) == (("Z", *before.phrase_letters[1:]), ("user", "model"))
    assert [(span.title, span.onset, span.by) for span in after.outline.largest] == [
        ("Section A", Fraction(0), "model"),
        ("Bridge", Fraction(16), "user"),
        ("Section A", Fraction(32), "model"),
    ]
    (again,) = breathmark.annotate(copy.path, tmp_path / "again", with_labels="letters,form")
    assert again.path.read_text(encoding="utf-8").count("Bridge") == 1
    assert breathmark.form(again.path)[0].outline == after.outline


def test_a_key_and_a_part_that_starts_within_a_bar_go_into_a_copy_and_come_back(tmp_path):
    parts = [("Section A", 0, 16, "model"), ("Section B", 16, 18, "model"), ("refrain", 18, 48, "user")]
    labels = [label("form", onset, text, end, depth=1, by=by) for text, onset, end, by in parts]
    labels += label("key", 0, "C major", by="model"), label("key", 16, "G major")
    given = corrections(tmp_path, {"id": "twinkle", "labels": labels})
    (copy,) = breathmark.annotate(TWINKLE, tmp_path / "out", with_labels="form,keys", corrections=given)
    assert [(s.title, s.onset, s.end, s.by) for s in breathmark.form(copy.path)[0].outline.largest] == parts
    assert said(copy.path, "key") == [(0, "C major", "model"), (16, "G major", "user")]


def test_names_of_any_wording_keep_their_depths_through_a_copy(hymn, tmp_path):
    parts = [(0, "A", 1), (8, "coda", 2), (16, "first, bit", 1)]
    labels = [label("form", onset, text, depth=depth) for onset, text, depth in parts]
    given = corrections(tmp_path, {"id": "hymn", "labels": labels})
    (copy,) = breathmark.annotate(hymn, tmp_path / "out", with_labels="form,letters", corrections=given)
    (form,) = breathmark.form(copy.path)
    assert [(span.onset, span.name, span.depth) for span in form.outline.spans if span.by == "user"] == parts
    assert ([span.end for span in form.outline.largest], set(form.letters_by)) == ([16, 32], {"model"})


def test_annotating_again_never_drops_a_letter_that_the_user_typed(hymn, tmp_path):
    (copy,) = breathmark.annotate(hymn, tmp_path / "out", with_labels="letters", part="all")
    edited(edited(copy.path, 'V:2\n"\\^‹A›"', 'V:2\n"^‹Q›"'), "d e d c", 'd "^‹Y›"e d c')
    (again,) = breathmark.annotate(
        copy.path, tmp_path / "again", with_labels="letters", replace=True, phrase_length="longer"
    )
    assert all(letter in again.path.read_text(encoding="utf-8") for letter in ("‹Q›", "‹Y›"))
    assert "Y" in breathmark.form(again.path)[0].phrase_letters


def test_a_part_may_be_renamed_without_quotes_and_an_editors_cadence_is_not_the_users(tmp_path):
    (copy,) = breathmark.annotate(TWINKLE, tmp_path / "one", with_labels="form")
    assert (16, "Fantasia", "user") in said(edited(copy.path, "‹Part B[^›]*›", "Fantasia"), "form")
    (copy,) = breathmark.annotate(RONDO, tmp_path / "two", with_labels="cadences")
    assert said(edited(copy.path, "cBdc", '"_Bb: IAC"cBdc'), "cadence") == said(RONDO, "cadence")
