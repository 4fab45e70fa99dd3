"""The map of a piece, its levels, and playing from it, in real browsers."""

from itertools import pairwise

import pytest

import breathmark
from breathmark import report
from reporting.tab import PHONE
from reporting.tunes import FUGUE, HYMN, LINES, Told
from support import ROOT, TWINKLE, tune

GRADED = Told({3: 0.3, 6: 0.8, 10: 0.3, 13: 0.99, 17: 0.3, 20: 0.8, 24: 0.3, 27: 0.99, 31: 0.3, 34: 0.8, 38: 0.3})


@pytest.fixture
def levels(tmp_path):
    """Those of the page r.html, without the last note."""
    report(TWINKLE, tmp_path / "r.html", model=GRADED)
    found = [list(ends[:-1]) for ends in breathmark.segment(TWINKLE, model=GRADED).levels]
    assert 0 < found.index(LINES) < len(found) - 1
    return found


def test_the_levels_are_nested_spans_that_lead_to_their_notes(tab, tmp_path, levels):
    tab.open(tmp_path / "r.html", size=PHONE).listen()
    tab.click("#overview summary")
    edges = tab.each(".level", "[...node.querySelectorAll('.span')].map((span) => parseFloat(span.style.left))")
    assert tab.texts(".outline .span")[:3] == ["A", "B", "A"]
    assert list(map(len, edges)) == [len(ends) + 1 for ends in levels[levels.index(LINES) :]]
    assert all(set(coarser) < set(finer) for coarser, finer in pairwise(edges))
    assert tab.texts(".level.shown .span") == tab.texts("#form .chip")
    tab.click(".level:nth-last-child(2) .span:last-child")
    first = levels[-1][-1] + 1
    assert tab.numbers(".matching", "ink") == list(range(first, 42))
    assert tab.in_sight(f'[data-note="{first}"]')
    tab.click("#play-choice")
    assert tab.heard() == list(breathmark.notes(TWINKLE).pitch[first:])
    tab.click("#to-map")
    assert tab.in_sight(".level.shown")


def test_the_outline_has_rows_with_its_names(tab, tmp_path):
    report(ROOT / "examples" / "k331-theme.abc", tmp_path / "r.html")
    tab.open(tmp_path / "r.html")
    assert tab.texts(".outline .span") == ["period", "antecedent", "consequent"]
    assert not any("Level" in heading for heading in tab.texts("#map .heading"))
    tab.click(".outline .span")
    assert tab.text("#chosen") == "Period: bars 1\u20138"


def test_the_brackets_move_between_levels_and_one_is_accepted(tab, tmp_path, levels):
    middle = levels.index(LINES)
    tab.open(tmp_path / "r.html").click("#finer")
    assert (tab.boundaries, tab.run("$('#download').disabled")) == (levels[middle + 1], True)
    tab.click("#coarser", times=2)
    assert tab.boundaries == levels[middle - 1]
    tab.click("#accept")
    tab.reload()
    assert tab.boundaries == levels[middle - 1]
    assert tab.download(tmp_path / "c.jsonl")[0]["phrase_ends"] == [*levels[middle - 1], 41]


def test_trying_a_level_leaves_a_correction_alone(tab, tmp_path, levels):
    tab.open(tmp_path / "r.html").click('[data-note="1"]', times=2)
    tab.click("#finer")
    tab.click("#accept")
    assert tab.browser.take_questions() == ["Replace your correction of this melody?"]
    tab.click("#coarser")
    assert tab.boundaries == [1, *LINES]


def test_a_second_ending_completes_the_phrase_that_leads_to_it(tab, tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:2/4\nL:1/4\nK:C\n|: CD | EF | GA |1 G2 :|2 c2 | ed | cB | AB | c2 |]\n")
    report(breathmark.notes(tmp_path / "tune.abc")[0].with_phrases([6, 7], "file"), tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    tab.click("#form .chip:nth-child(3)")
    assert tab.text("#chosen").startswith("Phrase 2 ")
    tab.click("#form .chip:nth-child(2)")
    assert tab.text("#chosen").startswith("Phrase 1, later ending")
    tab.click("#play-choice")
    assert tab.heard() == [60, 62, 64, 65, 67, 69, 72]


def test_a_second_ending_is_played_without_the_upbeats_that_it_never_has(tab, tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:2/4\nL:1/4\nK:C\nB, |: CD | EF |1 G A :|2 c2 |]\n")
    report(breathmark.notes(tmp_path / "tune.abc")[0].with_phrases([5], "file"), tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    tab.click("#form .chip:nth-child(2)")
    tab.click("#play-choice")
    assert tab.heard() == [60, 62, 64, 65, 72]


def test_a_score_is_played_with_its_other_parts_or_without(tab, tmp_path):
    (tmp_path / "duet.abc").write_text("X:1\nL:1/4\nQ:1/4=400\nK:C\nV:1\nz ed c |]\nV:2\nC2- C [E,G,] |]\n")
    report(tmp_path / "duet.abc", tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    tab.click("#play")
    assert sorted(tab.heard()) == [52, 55, 60, 72, 74, 76]
    tab.click("#mixer summary")
    tab.click("#voices li:first-child button")
    tab.click("#play")
    assert tab.heard() == [76, 74, 72]


def test_keys_and_cadences_are_on_the_map_and_under_the_staff(tab, tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    report(tmp_path / "hymn.abc", tmp_path / "r.html")
    (analysis,) = breathmark.cadences(tmp_path / "hymn.abc")
    tab.open(tmp_path / "r.html", size=PHONE).listen()
    tab.click("#overview summary")
    assert tab.texts(".keys-row .span") == ["B♭ major"]
    assert tab.texts(".cadence-label text") == [f"B♭: {cadence.type}" for cadence in analysis.cadences]
    assert tab.each(".cadence", "node.title")[-1] == "Perfect authentic cadence in B♭ major, bar 8"
    label, note = tab.boxes(".cadence-label")[-1], tab.boxes("[data-ink]")[-1]
    assert label["top"] > note["bottom"]
    assert label["left"] < note["left"] < label["right"]
    tab.click(".cadence:last-child")
    assert tab.numbers(".matching", "ink") == [19, 20, 21, 22, 23]
    tab.click("#play-choice")
    assert sorted(tab.heard()[-4:]) == [46, 62, 65, 70]


def test_an_entry_of_a_fugue_gives_its_bar_and_leads_to_its_notes(tab, tmp_path):
    (tmp_path / "fugue.abc").write_text(
        FUGUE.replace("V:3 clef=bass", 'V:3 name="Violoncello e Contrabasso" clef=bass')
    )
    report(tmp_path / "fugue.abc", tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    assert tab.text("#entries summary") == "3 voices, 3 entries of the subject (S) or its answer (A)"
    assert tab.texts(".entry") == ["A 3", "S 1", "S 5"]
    assert tab.texts(".lane .heading") == ["Part 1", "Part 2", "Violoncello e Contrabasso"]
    assert not any(tab.each(".heading", "node.scrollWidth > node.clientWidth || node.scrollHeight > node.clientHeight"))
    assert tab.text("#facts").startswith("Part 1 · ")
    tab.click(".lane:nth-last-child(2) .entry")
    tab.wait_for_title("Three entries (Violoncello")
    assert tab.text("#chosen") == "Subject, Violoncello e Contrabasso, bar 5"
    assert tab.numbers(".matching", "ink")[:8] == list(range(8))
    assert tab.heard()[:4] == [48, 55, 53, 52]


def test_an_edit_of_a_level_on_trial_asks_and_is_credited_alone(tab, tmp_path, levels):
    finer = levels[levels.index(LINES) + 1]
    moved, untouched = [end for end in finer if end not in LINES][:2]
    tab.open(tmp_path / "r.html").click("#finer")
    tab.click(f'[data-boundary="{moved}"] .face')
    for answer in False, True:
        tab.browser.answer = answer
        tab.click("#later")
        assert (len(tab.browser.take_questions()), tab.run("!$('#download').disabled")) == (1, answer)
    assert "You put a boundary here" in tab.text("#panel")
    tab.click(f'[data-boundary="{untouched}"] .face')
    assert "You" not in tab.text("#panel")
    assert (tab.text(".level.shown .heading"), tab.boxes("#place")[0]["width"] > 0) == ("Yours", True)


@pytest.mark.parametrize("step", ["#finer", "#coarser"])
def test_an_accepted_level_keeps_its_letters_in_the_next_report(tab, tmp_path, levels, step):
    tab.open(tmp_path / "r.html").click(step)
    letters = tab.texts("#form .chip")
    tab.click("#accept")
    tab.download(tmp_path / "c.jsonl")
    report(TWINKLE, tmp_path / "next.html", corrections=tmp_path / "c.jsonl")
    tab.run("localStorage.clear()")
    assert tab.open(tmp_path / "next.html").texts("#form .chip") == letters


def test_a_reason_counts_the_phrases_on_the_page(tab, tmp_path, levels):
    tab.open(tmp_path / "r.html").click('[data-boundary="27"] .face')
    assert "it closes as phrase 3 does" in tab.text("#panel")
    tab.click('[data-note="1"]', times=2)
    tab.click('[data-boundary="27"] .face')
    assert "it closes as phrase 4 does" in tab.text("#panel")


def test_the_map_is_worked_by_rows_and_keeps_its_place(tab, tmp_path, levels):
    def focused():
        return tab.run(
            "[document.activeElement.closest('.row').firstChild.textContent, document.activeElement.textContent]"
        )

    tab.open(tmp_path / "r.html").run("$('#map button').focus()")
    assert tab.each("#map button, #form button", "node.tabIndex").count(0) == 2
    tab.press("Right")
    assert focused() == ["Form", "B"]
    tab.press(*["Down"] * 9, "Home", "Enter")
    assert focused() == [tab.texts("#map .heading")[-1]] * 2
    assert tab.boundaries == levels[-1]


def test_a_name_that_does_not_fit_is_left_out_whole_until_the_map_is_enlarged(tab, tmp_path):
    variants = [[60, 62, 64, 65, 67, 69, 67, last] for last in (65, 64, 62, 60)] * 6
    report(tune([pitch for own in variants for pitch in own], phrase_ends=list(range(7, 192, 8))), tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=PHONE).click("#overview summary")
    letters = tab.texts("#form .chip")
    assert all(shown in ("", letter) for shown, letter in zip(tab.texts(".level.shown .span"), letters, strict=True))
    assert "more names" in tab.text("#zooming")
    tab.click("#zoom")
    assert tab.texts(".level.shown .span") == letters
