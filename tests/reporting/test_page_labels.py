"""The whole score in the page, and correcting its labels, in real browsers."""

import json

import pytest

import breathmark
from breathmark import report
from reporting.tab import PHONE
from reporting.tunes import HOSTILE, HYMN, LINES, Told
from support import ROOT, TWINKLE

WITH_PRELUDE = HYMN.replace("B d c B | c d c2 | d e d c | c4 | B", "z4 | z4 | z4 | z4 | B")


@pytest.fixture
def hymn(tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    report(tmp_path / "hymn.abc", tmp_path / "r.html")
    return tmp_path / "hymn.abc"


def downloaded(tab, path, kind):
    tab.download(path.with_name("c.jsonl"))
    labels = breathmark.analyse(path, corrections=path.with_name("c.jsonl"))[0].labels_of(kind)
    return [(label.onset, label.end, label.text, label.by) for label in labels]


def test_all_staves_are_shown_with_a_cadences_chords_and_bass(tab, hymn):
    tab.open(hymn.with_name("r.html"))
    assert len(tab.numbers("[data-head]", "head")) == len(breathmark.read(hymn)[0].notes)
    assert len(set(tab.each("[data-ink], [data-head]", "getComputedStyle(node).color"))) == 2
    tab.click(".cadence:last-child")
    assert tab.texts(".approach tr:nth-child(2) td")[-2:] in (["F2", "B♭2"], ["F3", "B♭2"])
    assert tab.texts(".chord")[-1] == "I"
    assert tab.numbers(".bass", "head")[-1] == len(breathmark.read(hymn)[0].notes) - 1
    tab.click("#whole")
    tab.wait("!$('[data-head]')")
    assert len(tab.numbers("[data-ink]", "ink")) == 24


def test_a_cadence_is_added_moved_changed_removed_and_undone(tab, hymn):
    tab.open(hymn.with_name("r.html")).click('[data-note="1"]')
    found = tab.texts(".cadence-label text")
    tab.click("#add-cadence")
    tab.click("#onset-later")
    tab.enter("#label-type", "EC")
    tab.enter("#label-key", "G minor")
    tab.reload()
    labels = downloaded(tab, hymn, "cadence")
    assert (labels[0], {by for *_, by in labels[1:]}, len(labels)) == (
        (2, 2, "g: EC", "user"),
        {"model"},
        len(found) + 1,
    )
    assert {by for *_, by in downloaded(tab, hymn, "phrase")} == {"model"}
    for _ in labels:
        tab.click(".cadence")
        tab.click("#label-remove")
    assert downloaded(tab, hymn, "cadence") == []
    tab.click("#undo")
    assert tab.texts(".cadence-label text") == found[-1:]


def test_a_key_starts_at_a_note_and_its_neighbour_follows(tab, hymn):
    tab.open(hymn.with_name("r.html")).click('[data-note="7"]')
    tab.click("#add-key")
    tab.enter("#label-key", "F major")
    tab.enter("#onset-bar", "4")
    assert downloaded(tab, hymn, "key") == [(0, 12, "Bb major", "model"), (12, 32, "F major", "user")]


def test_the_form_and_its_parts_are_named_and_the_copy_of_the_page_holds_them(tab, tmp_path):
    report(TWINKLE, tmp_path / "r.html", model=Told(dict.fromkeys(LINES, 0.99)))
    tab.open(tmp_path / "r.html").click(".outline .span:nth-child(2)")
    tab.enter("#label-name", HOSTILE)
    tab.enter("#onset-bar", "3")
    tab.click("#form-name")
    tab.enter("#label-name", "ternary form")
    tab.click("#form .chip")
    tab.enter("#phrase-letter", "<i>")
    tab.click('[data-note="29"]', times=2)
    tab.download(tmp_path / "c.jsonl")
    (form,) = breathmark.form(TWINKLE, corrections=tmp_path / "c.jsonl")
    assert (form.outline.form, form.phrase_letters[0]) == ("ternary", "<i>")
    assert [(span.title, span.first_bar, span.by) for span in form.outline.largest[:2]] == [
        ("Section A", 1, "model"),
        (HOSTILE, 3, "user"),
    ]

    copy = tab.save("#save-page", tmp_path)
    tab.run("localStorage.clear()")
    tab.open(copy)
    assert (copy.name, tab.text("#form-name"), tab.text("#form .chip"), 29 in tab.boundaries) == (
        "r-corrected.html",
        "ternary form",
        "<i>",
        True,
    )
    assert (tab.boxes("img"), tab.text("#credit")) == ([], "Phrases corrected by the person who saved this page")


def test_the_labels_that_a_release_kept_in_a_browser_are_found(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "tests" / "stored" / "release-0.3")
    report("hymn.abc", tmp_path / "r.html")
    with open("browser.json", encoding="utf-8") as kept:
        tab.open(tmp_path / "r.html").run(f"Object.assign(localStorage, {json.dumps(json.load(kept))})")
    tab.reload()
    assert (tab.boundaries, tab.text("#form .chip"), tab.texts(".cadence-label text")[1]) == ([6, 11], "Q", "F: IAC")


def test_a_cadence_in_the_prelude_is_shown_where_it_is(tab, tmp_path):
    (tmp_path / "song.abc").write_text(WITH_PRELUDE)
    (tmp_path / "c.jsonl").write_text('{"id": "song", "labels": [{"kind": "cadence", "onset": 4, "text": "Bb: HC"}]}')
    report(tmp_path / "song.abc", tmp_path / "r.html", part=1, corrections=tmp_path / "c.jsonl")
    tab.open(tmp_path / "r.html").click("#whole")
    tab.wait("!$('.whole')")
    assert tab.boxes(".cadence-label") == []
    tab.click(".cadence")
    tab.wait("!!$('.cadence-label.chosen')")
    (label,), note = tab.boxes(".cadence-label"), tab.boxes('[data-head="16"]')[0]
    assert (label["left"] < note["left"] < label["right"], tab.in_sight(".cadence-label")) == (True, True)


def test_on_a_phone_the_music_comes_before_the_map(tab, hymn):
    assert tab.open(hymn.with_name("r.html"), size=PHONE).in_sight('[data-note="0"]')
