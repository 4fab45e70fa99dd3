"""From ``breathmark open`` to a saved score, in real browsers, with no other command."""

import shutil

import pytest

import breathmark
from reporting.browser import eventually
from reporting.serving import Served
from reporting.tab import PHONE, Tab
from reporting.tunes import HYMN
from support import CASES, ROOT, TWINKLE

ABIDE = ROOT / "examples" / "abide.abc"


@pytest.fixture
def serve(tab, tmp_path):
    apps = []

    def start(*arguments):
        apps.append(Served(tmp_path, *arguments))
        tab.browser.allowed.append(apps[-1].address)
        return apps[-1]

    yield start
    tab.send("browsingContext.navigate", url="about:blank", wait="complete")
    for app in apps:
        app.kill()


def saved(tab):
    tab.wait("$('#saved').textContent === 'Saved'")


def ticks(tab):
    return [len(tab.boxes(f'.breath[data-verse="{verse}"]')) for verse in (1, 2, 3)]


def test_a_director_drops_a_hymn_corrects_one_verses_breaths_and_saves_it(tab, serve, tmp_path):
    tab.open(serve().address).drop(CASES / "bad_empty.krn", ABIDE)
    tab.wait_for_title("Abide")
    assert tab.texts("#problem-lines li") == ["bad_empty.krn: the file is empty"]
    tab.enter("#length", "s")
    tab.enter("#breath-tempo", "90")
    breaths = breathmark.segment(ABIDE, phrase_length="6s", tempo=90)[0].melody.verse_ends
    assert (tab.boundaries, ticks(tab)) == (list(breaths[1][:-1]), [len(ends) - 1 for ends in breaths.values()])

    tab.enter("#verse", "2")
    assert tab.boundaries == list(breaths[2][:-1])
    tab.click('[data-note="1"]', times=2)
    saved(tab)
    copy = tab.save("#save-score", tmp_path)
    (melody,) = breathmark.notes(copy)
    assert (copy.name, melody.phrases_from) == ("abide-marked.abc", "user")
    assert melody.verse_ends == breaths | {2: (1, *breaths[2])}

    tab.open(serve().address).drop(ABIDE)
    tab.wait_for_title("Abide")
    tab.enter("#verse", "2")
    assert tab.boundaries == [1, *breaths[2][:-1]]


def test_a_teacher_corrects_labels_and_saves_an_answer_sheet_and_a_page(tab, serve, tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    tab.open(serve("hymn.abc").address).wait("!!$('.cadence-label')")
    tab.click('.cadence[title$="bar 4"]')
    tab.enter("#label-key", "F major")
    tab.enter("#label-type", "IAC")
    tab.wait("$$('.approach tr:first-child td').at(-1)?.textContent === 'I'")
    tab.click("#form .chip")
    tab.enter("#phrase-letter", "Q′")
    tab.click('[data-note="12"]')
    tab.click("#add-part")
    tab.enter("#label-name", "refrain")
    saved(tab)

    (sheet,) = breathmark.analyse(tab.save("#save-answers", tmp_path))
    users = [(label.kind, label.onset, label.text) for label in sheet.labels if label.by == "user"]
    assert {("letter", 0, "Q'"), ("cadence", 12, "F: IAC"), ("form", 16, "refrain")} <= set(users)
    assert (tmp_path / "hymn.abc").read_text() == HYMN

    page = tab.save("#save-page", tmp_path)
    assert str(tmp_path) not in page.read_text(encoding="utf-8")
    tab.open(page)
    assert (tab.texts(".cadence-label.yours text"), tab.text("#form .chip")) == (["F: IAC"], "Q′")


def test_another_part_is_chosen_and_all_singers_are_marked(tab, serve, tmp_path):
    tab.open(serve(ABIDE).address, size=PHONE).wait_for_title("Abide with Me (Soprano)")
    tab.enter("#part", "2.2")
    tab.wait_for_title("Abide with Me (Bass)")
    black, grey = tab.boxes("[data-ink]")[0], tab.boxes("[data-head]:not([data-ink])")[0]
    assert black["top"] > grey["bottom"]
    tab.click("#whole")
    tab.wait("!$('.whole')")
    tab.enter("#part", "singers")
    assert tab.text("#position") == "4 of 4"
    assert all(voice.phrase_ends for voice in breathmark.notes(tab.save("#save-score", tmp_path), part="all"))


def test_a_changed_phrase_gets_its_letter_at_once(tab, serve):
    tab.open((app := serve(TWINKLE)).address).wait_for_title("Twinkle")
    tab.click('[data-note="1"]', times=2)
    melody = breathmark.notes(TWINKLE)[0].with_phrases(tab.boundaries, "user")
    letters = [letter.replace("'", "′") for letter in breathmark.form(melody)[0].phrase_letters]
    tab.wait(f"String($$('#form .chip').map((chip) => chip.textContent)) === {','.join(letters)!r}")
    eventually(lambda: '"form":"A' in app.corrections.read_text(encoding="utf-8"), "the letters for the table")


def test_two_tabs_and_a_killed_server_lose_no_correction(tab, serve, tmp_path):
    app = serve(shutil.copy(TWINKLE, tmp_path))
    found = tab.open(app.address).wait("$$('.knob').length") and tab.boundaries
    second = Tab(tab.browser).open(app.address)
    second.wait_for_title("Twinkle")
    # This one hears nothing of the other, as in another browser.
    second.run("((await import('page/keepers.js')).keeper.catchUp = () => {}, 0)")
    tab.send("browsingContext.activate")
    tab.click('[data-note="1"]', times=2)
    saved(tab)
    second.send("browsingContext.activate")
    second.click('[data-note="3"]', times=2)
    second.wait("$$('.knob[data-boundary=\"1\"]').length && $('#saved').textContent === 'Saved'")
    second.send("browsingContext.close")
    tab.send("browsingContext.activate")
    tab.wait("!!$('[data-boundary=\"3\"]')")

    app.kill()
    assert breathmark.segment(TWINKLE, corrections=app.corrections)[0].phrase_ends[:-1] == (1, 3, *found)
    tab.click('[data-note="9"]', times=2)
    tab.wait("$('#notice').textContent.includes('Your last change is not saved')")
    assert {1, 3, 9} < set(tab.download(tmp_path / "rescued.jsonl")[0]["phrase_ends"])
    tab.send("browsingContext.navigate", url="about:blank", wait="complete")
    tab.browser.questions, tab.browser.faults = [], []
