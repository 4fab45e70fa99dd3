"""The table of a collection, in real browsers."""

import pytest

from breathmark import report
from reporting.tab import PHONE
from support import tune

FIGURES = [[60, 64, 67, 72], [71, 62, 62, 65], [60, 61, 60, 73], [77, 70, 69, 55]]
LONG_TITLE = "Es ritten drei Reiter zum Tore hinaus, und Feinsliebchen schaute zum Fenster heraus"


def song(title, *figures, **fields):
    pitch = [note for figure in figures for note in FIGURES[figure]]
    return tune(pitch, title=title, phrase_ends=list(range(3, len(pitch), 4)), **fields)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "few.html"
    songs = [song("Zwölf Grüße", 0, 0), song("Ach, wie ist's moeglich", 0), song("Morgen-Lied", 1, 1)]
    report([*songs, song(LONG_TITLE, 0, 1, 2, 3, part="Second soprano, voice 2")], path)
    return path


def test_a_collection_is_sorted_and_plotted(tab, few):
    tab.open(few)
    assert tab.text("#forms").split("\n") == ["A A", "2", "A", "1", "A B C D", "1"]
    assert len(tab.boxes('#lengths [title="9 phrases of 4 notes"]')) == 1
    styles = tab.each(
        "#lengths :is(b, span), #forms > *", "[getComputedStyle(node).fontSize, getComputedStyle(node).fontWeight]"
    )
    assert {tuple(style) for style in styles} == {("14px", "600")}
    tab.click("#sort-title")
    assert [title[:3] for title in tab.texts("td.title")] == ["Ach", "Es ", "Mor", "Zwö"]
    tab.click("#sort-phrases")
    assert tab.texts("td.phrases") == ["4", "2", "2", "1"]


def test_the_search_forgives_spelling_and_punctuation(tab, few):
    expected = {
        **dict.fromkeys(["zwolf grusse", "Zwoelf Gruesse", "grüße zwölf"], ("Zwö",)),
        **dict.fromkeys(["ach wie ists möglich", "Ach! wie ist’s"], ("Ach",)),
        **dict.fromkeys(["morgenlied", "Morgen Lied"], ("Mor",)),
        **dict.fromkeys(["ABCD", "A B C D", "abcd"], ("Es ",)),
        "A A": ("Zwö", "Mor"),
        "nowhere": (),
    }
    tab.open(few)
    for query, titles in expected.items():
        tab.fill("#search", query)
        assert tuple(title[:3] for title in tab.texts("td.title")) == titles, query


def test_the_search_the_order_and_the_position_outlast_back_and_reload(tab, tmp_path):
    report([song(f"{name} {number}", 0) for number in range(40) for name in ("Song", "Dance")], tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=PHONE).fill("#search", "dance")
    tab.click("#sort-title", times=2)
    row = "#rows tr:nth-child(20) a"
    point = tab.scroll(row, 300)

    def table():
        tab.wait_for_title("80 melodies")
        return tab.run("$('#search').value"), tab.text(row), tab.centre(row)

    tab.reload()
    assert table() == ("dance", "Dance 20", point)
    for way_back in (lambda: tab.run("history.back()"), lambda: tab.click("#all")):
        tab.tap(point)
        tab.wait_for_title("Dance 20 · breathmark")
        tab.reload()
        assert tab.text("#position") == "20 of 40"
        way_back()
        assert table() == ("dance", "Dance 20", point)


def test_next_keeps_its_order_while_melodies_are_checked(tab, few):
    tab.open(few).click("#sort-checked", times=2)
    tab.click("td.title a")
    tab.wait_for_title("Zwölf")
    tab.click("#confirm")
    tab.click("#next")
    tab.wait_for_title("Ach")
    assert tab.text("#position") == "2 of 4"


def test_a_phone_shows_whole_names_and_what_is_checked(tab, few):
    tab.open(few, "#1", PHONE).click("#confirm")
    tab.click("#all")
    tab.wait_for_title("4 melodies")
    assert (tab.text("td.checked"), tab.in_sight("td.checked")) == ("✓", True)
    assert not any(tab.each("td.title", "node.scrollWidth > node.clientWidth"))


def test_on_paper_no_cell_is_cut_off(tab, tmp_path):
    report([song(LONG_TITLE, *[0, 1, 2, 3] * 8, source="a_long_name_for_a_file_of_songs.krn")] * 2, tmp_path / "r.html")
    tab.open(tmp_path / "r.html", size=(700, 900)).as_printed()
    assert tab.each("td", "node.clientWidth > 0 && node.scrollWidth <= node.clientWidth") == [True] * 16


def test_what_remains_is_listed_the_filter_is_named_and_back_keeps_the_focus(tab, few):
    tab.open(few).click("#rows tr:nth-child(3) a")
    tab.wait_for_title("Morgen")
    tab.click("#confirm")
    tab.run("history.back()")
    tab.wait_for_title("4 melodies")
    assert (tab.run("document.activeElement.textContent"), tab.texts("td.doubt")[2]) == ("Morgen-Lied", "0.00")
    tab.click("#remaining")
    tab.click("#forms button")
    assert (tab.texts("td.title"), tab.text("#filter")) == (
        ["Zwölf Grüße"],
        "Only the form A A is listed. List all forms",
    )


def test_a_part_that_may_not_be_the_melody_has_a_column_a_warning_and_a_way(tab, tmp_path):
    report([song(name, 0, part_confidence=chance) for name, chance in (("A", 0.19), ("B", 0.99))], tmp_path / "r.html")
    assert (tab.open(tmp_path / "r.html").texts("td.partChance"), tab.texts("td .unsure")) == (["19%", "99%"], ["19%"])
    assert "only 19%. To choose another, use breathmark open, or give --part" in tab.open(
        tmp_path / "r.html", "#1"
    ).text("#unsure")
    assert tab.open(tmp_path / "r.html", "#2").run("$('#unsure').hidden")
