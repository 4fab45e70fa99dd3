"""Taps, double taps and drags, wherever on the screen they fall. Buttons stay where they are."""

import pytest

from breathmark import report
from reporting.tab import DESKTOP, PHONE
from reporting.tunes import long_song

MARKED = list(range(7, 159, 8))
# Small and tall phones, one on its side, and a desktop's low window.
SCREENS = [((320, 568), "touch"), ((390, 844), "touch"), ((740, 360), "touch"), ((1200, 600), "mouse")]


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    path = tmp_path_factory.mktemp("touch") / "song.html"
    report(long_song(), path)
    return path


def heights(tab):
    """Just under the header, the middle, and the last that is not under the dock."""
    (header, panel), (width, height) = tab.boxes("header, #choice"), tab.size
    floor = panel["top"] if panel["width"] > width / 2 else height
    return [header["bottom"] + 6, (header["bottom"] + floor) / 2, floor - 6]


@pytest.mark.parametrize(("size", "pointer"), SCREENS)
def test_a_double_tap_puts_the_boundary_after_that_note(tab, song, size, pointer):
    tab.open(song, size=size)
    notes = [42, 67, 92]
    for note, y in zip(notes, heights(tab)):
        tab.tap(tab.scroll(f'[data-ink="{note}"]', y), pointer, times=2)
    assert tab.boundaries == sorted(MARKED + notes)


@pytest.mark.parametrize(("size", "pointer"), SCREENS)
def test_a_dot_is_dragged_to_another_note(tab, song, size, pointer):
    tab.open(song, size=size)
    dots = [39, 63, 87]
    for dot, y in zip(dots, heights(tab)):
        start = tab.scroll(f'[data-boundary="{dot}"] .face', y)
        tab.drag(start, (tab.centre(f'[data-ink="{dot - 2}"]')[0], y), pointer)
    assert tab.boundaries == [end - 2 if end in dots else end for end in MARKED]


@pytest.mark.parametrize(("size", "pointer"), SCREENS)
def test_a_tap_on_a_letter_shows_its_relatives(tab, song, size, pointer):
    tab.open(song, size=size)
    for phrase, y in zip([5, 8, 11], heights(tab)):
        tab.tap(tab.scroll(f'[data-phrase="{phrase}"] .tag', y), pointer)
        assert tab.text("#chosen").startswith(f"Phrase {phrase + 1} ")
        assert tab.numbers(".related", "phrase") == [other for other in range(phrase % 2, 20, 2) if other != phrase]
        assert tab.in_sight(".relatives .chip")
        tab.click("#close")


def test_a_dot_is_dragged_to_another_line(tab, twinkle):
    tab.open(twinkle)
    tab.drag(tab.centre('[data-boundary="6"] .face'), tab.centre('[data-note="9"]'))
    assert tab.boundaries == [9, 13, 20, 27, 34]
    assert tab.numbers(".line:first-child [data-ink]", "ink") == list(range(10))
    assert tab.texts("#form .chip")[:2] == ["·", "·"]


def test_a_swipe_over_the_notes_chooses_and_changes_nothing(tab, song):
    x, y = tab.open(song, size=PHONE).scroll('[data-ink="42"]', 400)
    tab.drag((x, y), (x, y - 150), "touch")
    assert (tab.boundaries, tab.boxes(".chosen")) == (MARKED, [])


def test_on_a_phone_a_boundarys_reasons_open_when_asked_for(tab, song):
    tab.open(song, size=PHONE).tap(tab.scroll('[data-boundary="39"] .face', 590), "touch")
    assert tab.boxes("#panel")[0]["height"] == 0
    tab.click("#expand")
    assert "It is marked in the file" in tab.text("#panel")
    assert tab.in_sight("#panel p")
    assert tab.in_sight('[data-boundary="39"] .face')


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_earlier_stays_under_the_pointer_and_undo_and_the_warning_stay_in_sight(tab, song, size):
    tab.open(song, size=size).run("(Storage.prototype.setItem = () => { throw new Error('full'); }, 0)")
    tab.click('[data-boundary="87"] .face')
    tab.tap(tab.centre("#earlier"), times=5)
    assert tab.boundaries == [82 if end == 87 else end for end in MARKED]
    assert tab.in_sight("#notice")
    tab.tap(tab.centre("#undo"), times=5)
    assert tab.boundaries == MARKED


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_next_stays_under_the_pointer(tab, tmp_path, size):
    report([long_song(title=f"Song {number}").excerpt(0, 15) for number in range(1, 13)], tmp_path / "r.html")
    point = tab.open(tmp_path / "r.html", "#1", size).centre("#next")
    for number in range(2, 13):
        tab.tap(point)
        tab.wait_for_title(f"Song {number} ")
    assert (tab.text("#position"), tab.centre("#next")) == ("12 of 12", point)


def test_a_finger_that_scrolls_from_a_dot_moves_no_boundary(tab, song):
    x, y = tab.open(song, size=PHONE).scroll('[data-boundary="39"] .face', 400)
    tab.drag((x, y), (x - 12, y - 150), "touch")
    assert (tab.boundaries, tab.run("$('#download').disabled")) == (MARKED, True)
