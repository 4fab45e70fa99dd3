"""Reading a melody's page, in real browsers that have no Times font."""

import random
from itertools import pairwise

import pytest

from breathmark import report
from breathmark.reporting.engraving.strip import Head, Slice, Strip
from breathmark.reporting.figure import line_breaks
from reporting.sightreading import read_page
from reporting.tab import DESKTOP, PHONE
from reporting.tunes import HOSTILE, hostile_file, long_song
from support import tune

OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


def test_a_phrase_sounds_its_own_pitches_and_lights_them(tab, twinkle):
    tab.open(twinkle).listen()
    tab.click("#form .chip:nth-child(2)")
    tab.run("""new MutationObserver(() => $$(".sounding").map((node) => (node.dataset.lit = "")))
        .observe($("#score"), { subtree: true, attributeFilter: ["class"] })""")
    tab.click("#play-choice")
    assert tab.heard() == [65, 65, 64, 64, 62, 62, 60]
    assert (tab.numbers("[data-lit]", "ink"), tab.boxes(".sounding")) == (list(range(7, 14)), [])


def test_a_boundary_gives_its_reasons_and_a_phrase_its_relatives(tab, twinkle):
    tab.open(twinkle).click('[data-boundary="13"] .face')
    assert "It is marked in the file" in tab.text("#panel")
    assert "it ends on the tonic" in tab.text("#panel")
    tab.click('[data-phrase="0"] text')
    tab.click("#relative-4")
    assert "repeated" in tab.text("#panel")
    assert tab.numbers(".matching", "ink") == [*range(7), *range(28, 35)]


def test_each_model_is_set_against_the_files_marks(tab, twinkle):
    tab.open(twinkle)
    assert "always: 5 agreed, 0 missed, 36 extra" in tab.text("#models")
    assert len(tab.boxes(".line .confidence")) == 2 * 6
    tab.click("#models p:nth-last-child(2) button")
    assert tab.boundaries == list(range(41))


def test_users_text_stays_text(tab, tmp_path):
    path = hostile_file(tmp_path)
    report(path, tmp_path / "one.html")
    tab.open(tmp_path / "one.html").click('[data-note="0"]')
    assert (tab.run("document.title"), tab.text("#title")) == (f"{HOSTILE} ({HOSTILE}) · breathmark", HOSTILE)
    assert tab.texts(".music text") == [HOSTILE, "&amp;", "<i>", "]]>"]
    assert path.name in tab.text("#facts")
    assert HOSTILE in tab.text("#chosen")
    assert tab.texts(".bar")[-1] == tab.texts(".bars span")[-1] == "<b>"
    tab.click("#confirm")
    assert tab.download(tmp_path / "c.jsonl")[0]["title"] == HOSTILE
    report([path, path], tmp_path / "two.html")
    assert tab.open(tmp_path / "two.html").text("td.title") == f"{HOSTILE} ({HOSTILE})"
    assert tab.boxes("img") == []


def test_on_a_phone_every_note_is_shown_once_and_nothing_overflows(tab, tmp_path):
    tunes = [tune([67, 69] * 40, meter="4/4", phrase_ends=[79]), tune([60, 72] * 30, performed=True)]
    report(tunes, tmp_path / "r.html")
    assert not tab.open(tmp_path / "r.html", size=(320, 568)).run(OVERFLOWS)
    for number, melody in enumerate(tunes, 1):
        tab.open(tmp_path / "r.html", f"#{number}", (320, 568)).click("#confirm")
        assert len(tab.boxes("[data-ink]")) == len(tab.numbers("[data-ink]", "ink")) == len(melody)
        assert not tab.run(OVERFLOWS)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_syllables_do_not_overlap_in_a_wide_font(tab, tmp_path, size):
    words = ["Schmerz", "schwimmt", "stillt", "Wellen,", "schlicht", "жизнь", "lilt", "strengths"] * 6
    report(tune([67, 69] * 24, ["1/4"] * 48, meter="4/4", syllables=words, phrase_ends=[47]), tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=size).run("$$('.music').map((node) => (node.style.fontFamily = 'monospace'))")
    boxes = tab.boxes(".music text")
    gaps = [after["left"] - before["right"] for before, after in pairwise(boxes) if after["left"] > before["left"]]
    assert len(boxes) == 48
    assert min(gaps) > 0


def test_primes_stay_with_their_letter(tab, tmp_path):
    variants = [[60, 62, 64, 65, 67, 69, 67, last] for last in (65, 64, 62, 60)]
    melody = tune([pitch for variant in variants for pitch in variant], phrase_ends=[7, 15, 23, 31])
    report(melody, tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=(320, 568)).click("#form .chip:last-child")
    assert tab.texts("#form .chip") == ["A", "A′", "A′′", "A′′′"]
    heights = [box["height"] for box in tab.boxes(".chip, .letter")]
    assert len(heights) == 8
    assert max(heights) < 30


def test_the_heading_says_how_sure_a_guessed_part_is(tab, tmp_path):
    melody = tune([60, 62], part="Flute", part_confidence=0.62, part_reason="it moves by steps")
    report([melody, tune([60, 64], part="Oboe", id="other")], tmp_path / "r.html")
    facts = tab.open(tmp_path / "r.html", "#1").text("#facts")
    assert facts.startswith("Flute, taken for the melody with a chance of 62% (it moves by steps) · ")
    assert tab.open(tmp_path / "r.html", "#2").text("#facts").startswith("Oboe · ")


def test_the_page_and_the_figure_break_lines_alike(tab, tmp_path):
    lengths = random.Random(0).choices(["1/4", "1/2", 1, "3/2", 2], k=200)
    report(tune([67] * 200, lengths, meter="3/4"), tmp_path / "r.html")
    packed = read_page(tmp_path / "r.html")[1][0]["line"]
    strip = Strip([Slice(*values) for values in packed["slices"]], [Head(*head) for head in packed["heads"]], [], 0, 0)
    tab.open(tmp_path / "r.html")
    for width in (5_000, 18_700):
        lines = tab.run(f"""(await import("page/layout.js")).layOut(
            (await (await import("page/data.js")).loadMelody(0)).strip, [0], {width}).lines""")
        assert [0, *(line["stop"] for line in lines)] == line_breaks(strip, 0, len(strip.slices), width)


def test_on_paper_the_whole_melody_is_shown_without_the_controls(tab, tmp_path):
    report(long_song(), tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=PHONE).as_printed()
    assert len(tab.numbers("[data-ink]", "ink")) == 160
    assert {box["height"] for box in tab.boxes("header, #choice, .options")} == {0}
    assert tab.boxes("#map")[0]["top"] + 0.01 >= tab.boxes("#score")[0]["bottom"] > 0  # browsers round their edges
