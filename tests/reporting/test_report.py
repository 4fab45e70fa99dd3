import json
import shutil

import pytest
from lxml import etree

import breathmark
from breathmark import BreathmarkError, report
from breathmark.reporting.setting import setting_of
from reporting.sightreading import read_page
from reporting.tunes import FUGUE, HOSTILE, hostile_file
from support import CASES, TWINKLE, tune

SVG = "{http://www.w3.org/2000/svg}"


def texts_of(figure):
    return [text.text for text in etree.fromstring(figure.encode()).iter(SVG + "text")]


def test_one_song_is_small_and_the_same_each_time(cli, tmp_path):
    first, second = tmp_path / "first.html", tmp_path / "second.HTML"
    assert cli("report", TWINKLE, "-o", first) == (0, "", f"breathmark: wrote 1 melody to {first}\n")
    assert report(TWINKLE, second).melodies == 1
    assert first.read_bytes() == second.read_bytes()
    assert first.stat().st_size < 1_000_000


def test_a_melodys_own_phrases_are_drawn_beside_each_models(tmp_path):
    melody = breathmark.notes(TWINKLE)[0].with_phrases([13, 27], "file")
    report(melody, tmp_path / "r.html", model=["default", "always"])
    (row,), (packet,), _ = read_page(tmp_path / "r.html")
    own, default, always = packet["phrasings"]
    assert (own["ends"], own["model"]) == ([13, 27, 41], None)
    assert row["form"] == " ".join(breathmark.form(melody).phrase_letters)
    assert default["ends"] == list(breathmark.segment(melody).phrase_ends)
    assert always["model"] == "always"
    assert ["marked in the file", True] in own["reasons"][0]


def test_a_bad_file_is_named_and_the_rest_are_shown(cli, tmp_path):
    status, _, err = cli("report", CASES / "bad_empty.krn", TWINKLE, "-o", tmp_path / "r.html")
    assert status == 1
    assert "bad_empty.krn: the file is empty" in err
    assert len(read_page(tmp_path / "r.html")[0]) == 1


@pytest.mark.parametrize("name", ["r.html", "r.svg"])
def test_with_no_melody_an_earlier_report_is_left_alone(cli, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    (tmp_path / "empty").mkdir()
    assert cli("report", CASES / "bad_empty.krn", "-o", tmp_path / name).status == 1
    with pytest.raises(BreathmarkError, match="no scores were found"):
        report(tmp_path / "empty", tmp_path / name, force=True)
    assert (tmp_path / name).read_text() == "earlier"


def test_a_score_is_never_the_output(cli, tmp_path):
    song = shutil.copy(TWINKLE, tmp_path)
    status, _, err = cli("report", song, "-o", song)
    assert (status, "must end in .html" in err) == (1, True)
    assert (tmp_path / TWINKLE.name).read_bytes() == TWINKLE.read_bytes()


def test_a_melody_past_the_limit_is_refused_and_the_rest_are_shown(tmp_path):
    problems = []
    written = report([tune([60] * 10_001), tune([60, 62])], tmp_path / "r.html", on_problem=problems.append)
    assert written.melodies == 1
    assert [problem.cause for problem in problems] == ["over the limit of 10,000 notes for a melody in a report"]


def test_corrections_are_kept_for_these_notes_of_this_file_only(tmp_path):
    tunes = [
        tune([60, 62]),
        tune([60, 63]),
        tune([60, 62], [1, 2]),
        tune([60, 62], source="b.krn"),
        tune([60, 62], piece=1),
    ]
    report([*tunes, tunes[0].with_phrases([0], "file")], tmp_path / "r.html")
    keys = [row["key"] for row in read_page(tmp_path / "r.html")[0]]
    assert len(set(keys[:-1])) == len(tunes)
    assert keys[-1] == keys[0]


def test_a_figure_has_the_words_the_letters_and_whose_phrases_they_are(tmp_path):
    melody = breathmark.notes(TWINKLE)[0].with_phrases([13, 27], "file")
    report(melody, tmp_path / "figure.svg")
    figure = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    words = list(melody.syllables)
    middle = breathmark.form(melody).phrase_letters[1].replace("'", "′")
    credit = "Phrases as marked in the file"
    assert texts_of(figure) == [*words[:14], "A", *words[14:28], middle, *words[28:], "A", credit]
    root = etree.fromstring(figure.encode())
    assert {"#" + id for id in root.xpath("//@id")} == set(root.xpath("//@*[local-name()='href']"))


def test_a_long_phrase_is_broken_to_fit_a_page(tmp_path):
    report(tune([67] * 120, meter="4/4", phrase_ends=[119]), tmp_path / "figure.svg")
    root = etree.parse(tmp_path / "figure.svg").getroot()
    assert float(root.get("width").removesuffix("mm")) < 175
    assert root.xpath("count(//*[@*='#smufl-E0A4'])") == 120


def test_users_text_stays_text_in_a_figure(tmp_path):
    report([hostile_file(tmp_path), tune([60], title="bell\x07\ufffe", syllables=["\x00"])], tmp_path / "figure.svg")
    assert HOSTILE in texts_of((tmp_path / "figure.svg").read_text(encoding="utf-8"))


def test_a_figure_refuses_what_it_cannot_show(tmp_path):
    with pytest.raises(BreathmarkError, match="one model"):
        report(TWINKLE, tmp_path / "figure.svg", model=["default", "always"])
    with pytest.raises(BreathmarkError, match="limit of 100 melodies"):
        report([tune([60])] * 101, tmp_path / "figure.svg")
    assert not list(tmp_path.iterdir())


def test_results_show_as_music_in_a_notebook():
    results = breathmark.segment(TWINKLE)
    assert results._repr_svg_() == results[0]._repr_svg_()
    assert {"Twin", "Phrases found by breathmark’s model default"} <= set(texts_of(results._repr_svg_()))
    assert texts_of(breathmark.notes([tune([60])] * 12)._repr_svg_())[-1] == "… and 2 more melodies"
    assert breathmark.Results(["not a melody"])._repr_svg_() is None


@pytest.mark.parametrize(("part", "melodies"), [(None, 3), ("all", 3), (2, 1)])
def test_a_fugue_shows_its_voices_and_entries(tmp_path, part, melodies):
    (tmp_path / "fugue.abc").write_text(FUGUE)
    report(tmp_path / "fugue.abc", tmp_path / "r.html", part=part)
    rows, _, (piece,) = read_page(tmp_path / "r.html")
    assert [row["piece"] for row in rows] == [0] * melodies
    assert [(entry["bar"], entry["line"]) for entry in piece["lanes"]["entries"]] == [("1", 1), ("3", 0), ("5", 2)]


def test_voices_in_different_chunks_of_work_share_their_lanes(tmp_path, monkeypatch):
    monkeypatch.setattr("breathmark.analysis.batch._CHUNK_WEIGHT", 1)
    (tmp_path / "fugue.abc").write_text(FUGUE)
    report(breathmark.notes(tmp_path / "fugue.abc", part="all"), tmp_path / "r.html", jobs=1)
    assert [len(piece["lanes"]["voices"]) for piece in read_page(tmp_path / "r.html")[2]] == [3]


def test_bachs_fugues_are_told_from_his_chorales(corpora):
    def share(files):
        return sum(bool(setting_of(piece).lanes) for piece in breathmark.analyse(files, jobs=1)) / len(files)

    assert share(sorted((corpora / "patterns" / "fugues").glob("*.krn"))[::4]) == 1
    assert share(sorted((corpora / "chorales").glob("*.krn"))[:40]) == 0


def test_a_voice_has_one_name_in_the_table_and_on_the_map(tmp_path):
    silent_top = "X:1\nM:4/4\nL:1/8\nK:C\nV:0\nz8 |]\n" + FUGUE.split("K:C\n")[1]
    (tmp_path / "fugue.abc").write_text(silent_top)
    report(tmp_path / "fugue.abc", tmp_path / "r.html")
    rows, _, (piece,) = read_page(tmp_path / "r.html")
    numbers = [melody.part_number for melody in breathmark.notes(tmp_path / "fugue.abc", part="all")]
    assert [row["part"] for row in rows] == piece["lanes"]["voices"] == [f"Part {number}" for number in numbers]


def test_no_absolute_path_is_in_the_page(tmp_path):
    songs = tmp_path / "private" / "songs"
    songs.mkdir(parents=True)
    (songs / "fugue.abc").write_text(FUGUE)
    report([songs, shutil.copy(TWINKLE, songs.parent)], tmp_path / "r.html")
    everything = (tmp_path / "r.html").read_text(encoding="utf-8") + json.dumps(read_page(tmp_path / "r.html"))
    assert "songs/fugue.abc" in everything
    assert "private" not in everything


def test_jumps_are_written_over_the_staff(tmp_path):
    signs = [{"onset": 0, "kind": "segno"}, {"onset": 2, "kind": "fine"}, {"onset": 4, "kind": "dal_segno"}]
    report(tune([60, 62, 64, 65], meter="2/4", signs=signs, phrase_ends=[3]), tmp_path / "figure.svg")
    assert texts_of((tmp_path / "figure.svg").read_text(encoding="utf-8"))[:3] == ["Segno", "Fine", "D.S."]


def test_a_packet_holds_the_whole_record(cli, tmp_path):
    report(CASES / "kern_pickup_phrases.krn", tmp_path / "r.html")
    record = json.loads(cli("notes", CASES / "kern_pickup_phrases.krn", "--json").out)
    assert read_page(tmp_path / "r.html")[1][0]["record"] == record | {"source": "kern_pickup_phrases.krn"}
