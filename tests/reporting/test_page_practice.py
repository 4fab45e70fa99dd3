"""Playing for practice: loops, the tempo, and single voices, in real browsers."""

from itertools import pairwise

import pytest

import breathmark
from breathmark import report
from reporting.tunes import HYMN
from support import tune

ENDINGS = "X:1\nM:2/4\nL:1/4\nK:C\n|: CD | EF |1 G2 :|2 c2 | ed | c2 |]\n"


def first_heard(tab, count):
    pitches = tab.wait(f"pitches.length >= {count} && pitches.slice(0, {count})")
    tab.click("#play")
    tab.run("pitches.splice(0)")
    return pitches


def test_a_loop_takes_the_right_ending(tab, tmp_path):
    (tmp_path / "tune.abc").write_text(ENDINGS)
    report(breathmark.notes(tmp_path / "tune.abc")[0].with_phrases([4, 5], "file"), tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    tab.click("#play")
    assert tab.heard() == [60, 62, 64, 65, 67, 60, 62, 64, 65, 72, 76, 74, 72]
    tab.click("#loop")
    for chip, last in (1, 67), (2, 72):
        tab.click(f"#form .chip:nth-child({chip})")
        tab.click("#play")
        assert first_heard(tab, 15) == [60, 62, 64, 65, last] * 3


@pytest.mark.parametrize("button", ["#earlier", "#later"])
def test_a_second_ending_still_completes_its_phrase_when_the_boundary_is_moved(tab, tmp_path, button):
    (tmp_path / "tune.abc").write_text(ENDINGS.replace("G2", "GA").replace("2 c2", "2 Bc"))
    melody = breathmark.notes(tmp_path / "tune.abc")[0]
    report(melody.with_phrases([5, 7], "file"), tmp_path / "r.html")
    tab.open(tmp_path / "r.html").click('[data-boundary="5"] .face')
    tab.click(button)
    tab.click("#form .chip:nth-child(2)")
    assert tab.text("#chosen").startswith("Phrase 1, later ending")
    (form,) = breathmark.form(melody.with_phrases(tab.boundaries, "user"))
    assert [phrase.name for phrase in form.phrases] == ["1", "1, ending 2", "2"]


def test_play_starts_at_the_chosen_note_and_voices_are_muted(tab, tmp_path):
    (tmp_path / "hymn.abc").write_text(HYMN)
    report(tmp_path / "hymn.abc", tmp_path / "r.html")
    tab.open(tmp_path / "r.html").listen()
    tab.click('[data-note="22"]')
    tab.click("#mixer summary")
    tab.click("#voices li:last-child button")
    tab.click("#play")
    assert tab.heard() == [41, 46]
    tab.click("#voices li:first-child input")
    tab.click("#play")
    assert sorted(tab.heard()) == [41, 46, 69, 70]


def test_notes_sound_at_the_tempo_which_is_changed_while_they_play(tab, tmp_path):
    played = tune([60, 62, 64], seconds=[5, 7, 8], performed=True)
    report([tune([60, 62, 64, 65] * 50, tempo=120), played], tmp_path / "r.html")

    def steps():
        times = tab.wait("starts.length > 3 && starts.slice(-3)")
        return [round(later - earlier, 2) for earlier, later in pairwise(times)]

    tab.open(tmp_path / "r.html", "#1").listen()
    tab.click("#play")
    assert (tab.run("$('#tempo').value"), steps()) == ("120", [0.5, 0.5])
    tab.run("($('#tempo').value = 30, $('#tempo').dispatchEvent(new Event('input')), starts.splice(0))")
    assert (steps(), tab.text("#play")) == ([2, 2], "Stop")
    tab.open(tmp_path / "r.html", "#2").listen()
    tab.click("#play")
    first, second, third = tab.heard() and tab.run("starts")
    assert (second - first, third - second) == pytest.approx((2, 1))
