"""A collection's families, in real browsers."""

import pytest

from breathmark import report
from reporting.tab import DESKTOP, PHONE
from variants import GREENSLEEVES, HYMN, JOY, KESH, setting


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("families") / "book.html"
    greens = [setting(GREENSLEEVES, "plain"), setting(GREENSLEEVES, "<b>varied</b>", up=2, moved=[4, 21])]
    report([HYMN, *greens, JOY, KESH, setting(JOY, "joy", up=5), setting(JOY, "more joy", moved=[8])], path, jobs=1)
    return path


def test_the_table_lists_by_family_and_leads_to_one(tab, book):
    tab.open(book).click("#sort-family")
    assert tab.texts("td.family") == ["1", "1", "1", "2", "2", "", ""]
    tab.click("td.family a")
    tab.wait_for_title("Family 1: 3 melodies")
    tab.click("#variants a")
    tab.wait_for_title("Soldier")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_variants_stand_note_under_note_with_their_differences_marked(tab, book, size):
    tab.open(book, "#family-2", size)
    assert tab.texts("#variants section:first-child a") == ["plain", "<b>varied</b>"]
    assert tab.numbers("#variants .differing", "ink") == [4, 21]
    for downbeat in (note for note, position in enumerate(GREENSLEEVES.bar_position) if position == 0):
        upper, lower = (tab.boxes(f'#variants section > div:nth-child({n}) [data-ink="{downbeat}"]')[0] for n in (1, 2))
        assert abs(upper["x"] - lower["x"]) < 15
        assert upper["y"] < lower["y"]
    assert tab.run("document.documentElement.scrollWidth <= innerWidth")


def test_a_collection_without_variants_has_no_such_column(tab, tmp_path):
    report([HYMN, JOY], tmp_path / "r.html", jobs=1)
    assert tab.open(tmp_path / "r.html").texts("td.family") == []
