"""Corrections go where they are meant, last, and reach the files."""

import json
import shutil
from dataclasses import replace

import pytest

import breathmark
from breathmark import report
from reporting.tab import Tab
from reporting.tunes import LINES, Told
from support import ROOT, TWINKLE, tune

STORED = ROOT / "tests" / "stored"
HESITANT = Told({6: 0.6, 13: 0.99, 20: 0.6, 27: 0.99, 34: 0.6})


def phrases_in(cli, folder):
    return [(record["phrase_ends"], record["phrases_from"]) for record in cli("notes", folder, "--json").records]


def test_correct_reload_download_and_annotate_with_no_absolute_path_on_the_way(tab, cli, tmp_path):
    songs = tmp_path / "private" / "songs"
    for name in "ab":
        (songs / name).mkdir(parents=True)
        shutil.copy(TWINKLE, songs / name)
    report(songs, tmp_path / "r.html", model=HESITANT, jobs=1)
    tab.open(tmp_path / "r.html", "#2").click('[data-note="1"]')
    tab.click("#toggle")
    tab.reload()
    assert tab.boundaries == [1, *LINES]

    (record,) = tab.download(tmp_path / "c.jsonl")
    assert (record["source"], record["phrases_from"], "model" in record) == ("songs/b/twinkle.krn", "user", False)
    assert cli("annotate", "--corrections", tmp_path / "c.jsonl", songs, "-o", tmp_path / "out").status == 0
    first, second = phrases_in(cli, tmp_path / "out")
    assert (first[1], second) == ("model", ([1, *LINES, 41], "user"))


def test_a_boundary_at_the_files_breath_mark_is_removed(tab, cli, tmp_path):
    song = tmp_path / "song.abc"
    song.write_text("X:1\nM:4/4\nL:1/4\nK:C\nCDE!breath!F | GABc | cBAG | FEDC |]\n")
    report(song, tmp_path / "r.html", model=Told({7: 0.99}))
    assert tab.open(tmp_path / "r.html").boundaries == [3, 7]
    tab.click('[data-boundary="3"] .face', times=2)
    tab.download(tmp_path / "c.jsonl")
    assert cli("annotate", "--corrections", tmp_path / "c.jsonl", song, "-o", tmp_path / "out").status == 0
    assert phrases_in(cli, tmp_path / "out") == [([7, 15], "user")]


def test_the_keyboard_adds_moves_removes_and_undoes(tab, twinkle):
    tab.open(twinkle).run("$('#score').focus()")
    tab.press("Down", "Shift+Right", "Down", "Delete", "Left", "Left", "Enter")
    assert tab.boundaries == [7, 11, 20, 27, 34]
    tab.press("End", "Enter", "Shift+Left", "Control+z")
    assert tab.boundaries == [7, 20, 27, 34]
    tab.press("Control+z", "Control+z")
    assert (tab.boundaries, tab.run("$('#download').disabled")) == (LINES, True)
    tab.press("Control+y")
    assert tab.boundaries == [7, 13, 20, 27, 34]


def test_an_edit_settles_its_own_place_only(tab, tmp_path):
    report([TWINKLE, tune([60, 62])], tmp_path / "r.html", model=HESITANT)
    tab.open(tmp_path / "r.html", "#1")
    assert tab.numbers(".knob.doubtful", "boundary") == [6, 20, 34]
    tab.click('[data-boundary="6"] .face')
    tab.click("#later")
    tab.click('[data-boundary="34"] .face')
    tab.click("#keep")
    tab.reload()
    assert (tab.boundaries, tab.numbers(".knob.doubtful", "boundary")) == ([7, 13, 20, 27, 34], [20])
    assert tab.text("#credit") == "Edited by you, with 1 still doubtful"
    assert tab.open(tmp_path / "r.html").texts("td.checked") == ["edited", ""]
    tab.open(tmp_path / "r.html", "#1").click("#confirm")
    assert tab.boxes(".knob.doubtful") == []
    assert tab.open(tmp_path / "r.html").texts("td.checked") == ["✓", ""]


def test_nothing_is_wiped_without_a_question(tab, twinkle):
    tab.open(twinkle).click('[data-note="1"]', times=2)
    tab.click("#confirm", times=2)
    assert (tab.boundaries, tab.text("#credit"), tab.browser.questions) == ([1, *LINES], "Phrases checked by you", [])
    tab.click("#discard")
    tab.click("#models p:nth-last-child(2) button")
    assert tab.boundaries == [1, *LINES]
    tab.browser.answer = True
    tab.click("#discard")
    assert tab.boundaries == LINES
    assert [question.split()[0] for question in tab.browser.take_questions()] == ["Discard", "Replace", "Discard"]
    tab.click("#undo")
    assert tab.boundaries == [1, *LINES]


def test_an_undo_in_one_tab_leaves_the_work_of_another(tab, twinkle):
    tab.open(twinkle).click('[data-note="1"]', times=2)
    second = Tab(tab.browser).open(twinkle)
    second.click('[data-note="3"]', times=2)
    second.send("browsingContext.close")
    tab.send("browsingContext.activate")
    tab.wait("JSON.parse(Object.values(localStorage)[0]).ends.includes(3)")
    tab.press("Control+z")
    tab.reload()
    assert tab.boundaries == [1, 3, *LINES]


@pytest.mark.parametrize(("button", "kept"), [("#take-file", [20]), ("#take-mine", [1, 13])])
def test_marks_that_are_newer_than_a_correction_are_shown_and_asked_about(tab, tmp_path, button, kept):
    melody, other, page = breathmark.notes(TWINKLE)[0], tune([60, 62]), tmp_path / "r.html"
    report([melody.with_phrases([13], "file"), other], page)
    tab.open(page, "#1").click('[data-note="1"]', times=2)
    tab.reload()
    assert (tab.boundaries, tab.run("$('#dispute').hidden")) == ([1, 13], True)

    report([melody.with_phrases([20], "file"), other], page)
    tab.open(page)
    assert (tab.in_sight("#disputes"), tab.run("$('#download').disabled")) == (True, True)
    tab.click("#disputes a")
    tab.wait_for_title("Twinkle")
    assert tab.boundaries == [20]
    assert "marked again" in tab.text("#dispute")
    tab.click(button)
    tab.reload()
    assert (tab.boundaries, tab.run("$('#dispute').hidden")) == (kept, True)


def test_a_models_marks_keep_their_doubts_and_never_displace_a_correction(tab, tmp_path):
    melody = breathmark.notes(TWINKLE)[0]
    report(melody.with_phrases([6, 13], "model", "told"), tmp_path / "r.html", model=HESITANT)
    assert tab.open(tmp_path / "r.html").numbers(".knob.doubtful", "boundary") == [6]
    tab.click("#confirm")
    report(melody.with_phrases([27], "model", "told"), tmp_path / "r.html", model=HESITANT)
    assert (tab.open(tmp_path / "r.html").boundaries, tab.in_sight("#take-file")) == ([6, 13], True)


def test_a_saved_correction_never_lands_on_other_notes(tab, tmp_path):
    melody = tune([60, 62, 64, 65], phrase_ends=[3])
    report(melody, tmp_path / "r.html")
    tab.open(tmp_path / "r.html").click('[data-note="1"]', times=2)
    for pitch, expected in (((60, 62, 64, 67), []), (melody.pitch, [1])):
        report(replace(melody, pitch=pitch), tmp_path / "r.html")
        assert tab.open(tmp_path / "r.html").boundaries == expected


def test_corrections_that_the_browser_cannot_keep_still_download(tab, twinkle, tmp_path):
    tab.open(twinkle).run("(Storage.prototype.setItem = () => { throw new Error('full'); }, 0)")
    tab.click("#confirm")
    assert "cannot keep your corrections" in tab.text("#notice")
    assert tab.download(tmp_path / "c.jsonl")[0]["phrase_ends"] == [*LINES, 41]
    tab.click("#undo")


def test_what_the_first_release_kept_in_a_browser_is_found(tab, tmp_path, monkeypatch):
    """For a file with a relative path, and for a marked record with an absolute one."""
    monkeypatch.chdir(TWINKLE.parent)
    marked = tune([60, 62, 64, 65], phrase_ends=[1], source="/archive/songs/a.krn")
    report([TWINKLE.name, marked], tmp_path / "r.html")
    kept = json.loads((STORED / "browser-format-1.json").read_text(encoding="utf-8"))
    tab.open(tmp_path / "r.html").run(f"Object.assign(localStorage, {json.dumps(kept)})")
    tab.open(tmp_path / "r.html", "#1")
    assert (tab.boundaries, tab.text("#credit")) == ([2, *LINES], "Phrases checked by you")
    assert tab.open(tmp_path / "r.html", "#2").boundaries == [1, 2]
    assert "may be newer" in tab.text("#dispute")
    assert [record["phrase_ends"] for record in tab.download(tmp_path / "c.jsonl")] == [[2, *LINES, 41], [1, 2, 3]]


def test_what_the_first_release_downloaded_is_written(cli, tmp_path):
    assert cli("annotate", "--corrections", STORED / "download-format-1.jsonl", TWINKLE, "-o", tmp_path).status == 0
    assert phrases_in(cli, tmp_path) == [([2, *LINES, 41], "user")]
