"""The page in a real browser."""

import json
import shutil
from dataclasses import replace

import pytest

import breathmark
from breathmark import report
from reporting.tunes import FUGUE, HOSTILE, hostile_file
from support import TWINKLE, tune

LINES = [6, 13, 20, 27, 34]


@pytest.fixture(scope="module")
def twinkle(tmp_path_factory):
    """With a phrase for each line of the verse, whatever the model thinks."""
    path = tmp_path_factory.mktemp("page") / "twinkle.html"
    report(breathmark.notes(TWINKLE)[0].with_phrases(LINES, "file"), path, model=["default", "always"])
    return path


def numbers(page, selector, name):
    return page.eval_on_selector_all(selector, f"nodes => [...new Set(nodes.map(node => +node.dataset.{name}))]")


def boundaries(page):
    return numbers(page, "[data-boundary]", "boundary")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def download(page, path):
    with page.expect_download() as waiting:
        page.click("#download")
    waiting.value.save_as(path)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_open_play_correct_reload_download_and_annotate(visit, cli, tmp_path):
    song = shutil.copy(TWINKLE, tmp_path)
    assert cli("report", song, "-o", tmp_path / "report.html").status == 0
    page = visit(tmp_path / "report.html")
    found = boundaries(page)
    assert found == list(breathmark.segment(song).phrase_ends[:-1])

    page.click("#play")
    page.wait_for_selector(".sounding")
    page.click("#play")
    assert page.locator(".sounding").count() == 0

    page.click('[data-note="1"]')
    page.click("#toggle")
    corrected = sorted({*found} ^ {1})
    page.reload()
    page.wait_for_selector(".line")
    assert boundaries(page) == corrected

    (record,) = download(page, tmp_path / "corrections.jsonl")
    assert (record["phrases_from"], "model" in record) == ("user", False)
    assert cli("annotate", "--corrections", tmp_path / "corrections.jsonl", song, "-o", tmp_path / "out").status == 0
    (read,) = cli("notes", tmp_path / "out", "--json").records
    assert (read["phrase_ends"], read["phrases_from"]) == ([*corrected, 41], "user")


def test_a_phrase_sounds_its_own_pitches(visit, twinkle):
    page = visit(twinkle)
    page.evaluate("""() => {
        const start = OscillatorNode.prototype.start;
        window.heard = [];
        OscillatorNode.prototype.start = function (time) { heard.push(this.frequency.value); start.call(this, time); };
    }""")
    page.fill("#speed", "1")
    page.click("#form .chip >> nth=1")
    page.click("#play-phrase")
    page.wait_for_selector('[data-ink="13"].sounding', state="attached")
    assert page.evaluate("heard") == pytest.approx([349.2, 349.2, 329.6, 329.6, 293.7, 293.7, 261.6], abs=0.1)


def test_the_keyboard_adds_moves_removes_and_undoes(visit, twinkle):
    page = visit(twinkle)
    page.focus("#score")
    press(page, "ArrowDown", "Shift+ArrowRight", "ArrowDown", "Delete", "ArrowLeft", "ArrowLeft", "Enter")
    assert boundaries(page) == [7, 11, 20, 27, 34]
    press(page, "End", "Enter", "Shift+ArrowLeft", "Control+z")
    assert boundaries(page) == [7, 20, 27, 34]
    press(page, "Control+z", "Control+z")
    assert (boundaries(page), page.is_disabled("#download")) == (LINES, True)
    press(page, "Control+y")
    assert boundaries(page) == [7, 13, 20, 27, 34]


def test_a_boundary_is_dragged_to_another_line(visit, twinkle):
    page = visit(twinkle)
    page.drag_and_drop('[data-boundary="6"] .face', '[data-note="9"]')
    assert boundaries(page) == [9, 13, 20, 27, 34]
    assert numbers(page, ".line:first-child [data-ink]", "ink") == list(range(10))
    assert page.locator("#form .chip").all_inner_texts()[:2] == ["·", "·"]


def test_a_boundary_gives_its_reasons_and_a_phrase_its_relatives(visit, twinkle):
    page = visit(twinkle)
    page.click('[data-boundary="13"] .face')
    assert "It is marked in the file" in page.inner_text("#panel")
    assert "it ends on the tonic" in page.inner_text("#panel")
    page.click('[data-phrase="0"] text')
    page.click("#relative-4")
    assert "repeated" in page.inner_text("#panel")
    assert numbers(page, ".matching", "ink") == [*range(7), *range(28, 35)]


def test_each_model_is_set_against_the_files_marks(visit, twinkle):
    page = visit(twinkle)
    assert "always: 5 agreed, 0 missed, 36 extra" in page.inner_text("#models")
    assert page.locator(".line .confidence").count() == 2 * 6
    page.click("#models button >> nth=-1")
    assert boundaries(page) == list(range(41))


def test_a_saved_correction_never_lands_on_other_notes(visit, tmp_path):
    melody = tune([60, 62, 64, 65], phrase_ends=[3])
    report(melody, tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    page.dblclick('[data-note="1"]')
    for pitch, expected in (((60, 62, 64, 67), []), (melody.pitch, [1])):
        report(replace(melody, pitch=pitch), tmp_path / "r.html")
        assert boundaries(visit(tmp_path / "r.html")) == expected


def test_corrections_that_the_browser_cannot_keep_still_download(visit, twinkle, tmp_path):
    page = visit(twinkle)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.click("#confirm")
    assert "cannot keep your corrections" in page.inner_text("#notice")
    assert download(page, tmp_path / "c.jsonl")[0]["phrase_ends"] == [*LINES, 41]


def test_users_text_stays_text(visit, tmp_path):
    path = hostile_file(tmp_path)
    report(path, tmp_path / "one.html")
    page = visit(tmp_path / "one.html")
    page.click('[data-note="0"]')
    assert (page.title(), page.inner_text("#title")) == (f"{HOSTILE} · breathmark", HOSTILE)
    assert page.locator(".music text").all_text_contents() == [HOSTILE, "&amp;", "<i>", "]]>"]
    assert path.name in page.inner_text("#facts")
    assert HOSTILE in page.inner_text("#panel")
    assert page.locator(".bar").all_text_contents()[-1] == "<b>"
    page.click("#confirm")
    assert download(page, tmp_path / "c.jsonl")[0]["title"] == HOSTILE
    report([path, path], tmp_path / "two.html")
    page = visit(tmp_path / "two.html")
    assert page.inner_text("td.title") == f"{HOSTILE} ({HOSTILE})"
    assert page.locator("img").count() == 0


def test_a_collection_is_searched_sorted_and_plotted(visit, tmp_path):
    figure, other = [60, 64, 67, 72], [71, 62, 62, 65]
    tunes = [
        tune(figure * 2, title="Zwölf", phrase_ends=[3]),
        tune(figure, title="Abend", phrase_ends=[3]),
        tune(other * 2, title="Morgen", phrase_ends=[3]),
    ]
    report(tunes, tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.inner_text("#forms").split("\n") == ["A A", "2", "A", "1"]
    assert page.locator('#lengths [title="5 phrases of 4 notes"]').count() == 1
    page.click("#sort-title")
    assert page.locator("td.title").all_inner_texts() == ["Abend", "Morgen", "Zwölf"]
    page.click("#sort-doubt")
    doubts = [float(text) for text in page.locator("td.doubt").all_inner_texts()]
    assert doubts == sorted(doubts, reverse=True)
    page.fill("#search", "zwolf")
    page.click("td.title a")
    page.click("#confirm")
    assert page.inner_text("#title") == "Zwölf"
    page.click("text=All melodies")
    page.wait_for_selector("#collection:not([hidden])")
    assert page.locator("td.checked").all_inner_texts() == ["✓"]


def test_a_fugue_has_lanes_whose_entries_sound(visit, tmp_path):
    (tmp_path / "fugue.abc").write_text(FUGUE)
    report(tmp_path / "fugue.abc", tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.inner_text("#voices-title") == "3 voices, 3 entries of the subject (S) or its answer (A)"
    page.click(".entry rect >> nth=0")
    assert page.wait_for_selector("#lanes .sounding", state="attached").get_attribute("data-lane-note").startswith("0-")


def test_on_a_phone_every_note_is_shown_once_and_nothing_overflows(visit, tmp_path):
    tunes = [tune([67, 69] * 40, meter="4/4", phrase_ends=[79]), tune([60, 72] * 30, performed=True)]
    report(tunes, tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    page.set_viewport_size({"width": 360, "height": 700})
    overflows = "document.documentElement.scrollWidth > innerWidth"
    assert not page.evaluate(overflows)
    for number, melody in enumerate(tunes, 1):
        visit(tmp_path / "r.html", f"#{number}").reload()
        page.wait_for_selector(".line")
        assert page.locator("[data-ink]").count() == len(numbers(page, "[data-ink]", "ink")) == len(melody)
        assert not page.evaluate(overflows)
