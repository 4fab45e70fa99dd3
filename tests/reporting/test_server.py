"""What ``breathmark open`` answers and refuses, and what it leaves on the disk."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest

import breathmark
from breathmark.app.server import MOST_BYTES
from reporting.serving import Served
from support import CASES, ROOT, TWINKLE

CADENCE = {"kind": "cadence", "onset": "14", "end": "14", "text": "C: PAC", "by": "user"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "songs").mkdir()
    for path in TWINKLE, CASES / "bad_empty.krn":
        shutil.copy(path, folder / "songs")
    (folder / "secret.abc").write_text("X:1\nT:Secret\nK:C\nCDEF|\n")
    with Served(folder, "songs") as app:
        yield app


def opened(app, number=0):
    row = app.index()["rows"][number]
    assert app.ask(f"pieces/{row['piece']}/packets")[0] == 200
    return row


def correct(app, key, after, before=None):
    return app.ask(f"corrections/{key}", "PUT", {"before": before, "after": after})[0]


def test_it_lists_the_scores_and_gives_a_bad_file_its_line(served):
    index = served.index()
    assert ([row["file"] for row in index["rows"]], index["problems"]) == (
        ["twinkle.krn"],
        ["songs/bad_empty.krn: the file is empty"],
    )


def test_it_listens_on_loopback_only(served):
    listening = [each for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", served.url.port)]


@pytest.mark.parametrize("path", ["/", "/index", "/wrong/", "/wrong/index", "/%C3%A9/", "//index"])
def test_a_request_without_the_token_is_refused(served, path):
    status, body = served.ask(path)
    assert (status, served.url.path.encode() in body) == (403, False)
    assert served.ask(served.url.path[:-2] + "/index")[0] == 403


def test_a_request_from_another_origin_or_by_another_name_is_refused(served):
    port = served.url.port
    for headers in {"Origin": "http://example.org"}, {"Origin": "null"}, {"Origin": f"http://127.0.0.1:{port + 1}"}:
        assert served.ask("index", **headers)[0] == served.ask("scores?name=a.abc", "POST", b"X:1", **headers)[0] == 403
    for host in f"example.org:{port}", "127.0.0.1", f"localhost.example.org:{port}":
        assert served.ask("index", Host=host)[0] == 403
    assert served.ask("index", Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200


@pytest.mark.parametrize(
    "path",
    ["secret.abc", "../secret.abc", "pieces/..%2Fsecret.abc/packets", "pieces/secret.abc/marked", "songs/twinkle.krn"],
)
def test_no_path_leads_to_a_file(served, path):
    status, body = served.ask(path)
    assert (status, b"Secret" in body) == (404, False)


def test_a_body_over_the_limit_is_refused_before_it_is_sent(served):
    with closing(HTTPConnection("127.0.0.1", served.url.port, timeout=30)) as connection:
        connection.request("POST", served.url.path + "scores?name=a.xml", headers={"Content-Length": MOST_BYTES + 1})
        assert connection.getresponse().status == 413
    assert served.ask(f"corrections/{opened(served)['key']}", "PUT", {"after": {"form": "A" * 9_000_000}})[0] == 413


@pytest.mark.parametrize(
    "after", [{"ends": [99]}, {"ends": "3"}, {"form": "A"}, {"labels": {"cadence": [CADENCE]}}, [1]]
)
def test_a_correction_that_no_command_could_read_is_not_written(served, after):
    assert (correct(served, opened(served)["key"], after), served.corrections.exists()) == (400, False)


def test_a_bad_choice_gets_its_line(served):
    piece = opened(served)["piece"]
    assert "there is no part" in served.json(f"pieces/{piece}/packets?part=tuba")["error"]
    assert {served.ask(f"pieces/{piece}/packets?{query}")[0] for query in ("verse=0", "length=x", "tempo=-1")} == {400}


def test_a_dropped_file_stays_in_its_own_folder_and_keeps_the_formats_limits(tmp_path):
    with Served(tmp_path) as app:
        assert len(app.json("scores?name=../../escaped.krn", "POST", TWINKLE.read_bytes())["pieces"]) == 1
        assert app.json("scores?name=escaped.krn", "POST", TWINKLE.read_bytes())["pieces"] == [opened(app)["piece"]]
        assert app.json("scores?name=big.mid", "POST", b"MThd" + bytes(3_000_000)) == {"pieces": []}
        assert app.ask("scores?name=..", "POST", b"X:1")[0] == 400
        assert [path.relative_to(tmp_path).parts[0][:11] for path in tmp_path.rglob("escaped.krn")] == ["breathmark-"]
        assert [problem.split(" of ")[0] for problem in app.index()["problems"]] == ["big.mid: over the limit"]


def test_corrections_outlast_a_killed_server_and_the_commands_read_them(tmp_path):
    song = shutil.copy(TWINKLE, tmp_path)
    with Served(tmp_path, "twinkle.krn") as app:
        row = opened(app)
        assert correct(app, row["key"], {"ends": [2, 41], "checked": False, "settled": [2]}) == 200
        assert correct(app, row["pieceKey"], {"labels": {"cadence": [CADENCE]}}) == 200
    (analysis,) = breathmark.analyse(song, corrections=app.corrections)
    assert (analysis.phrases[0].phrase_ends, analysis.labels_of("cadence")[0].to_record()) == ((2, 41), CADENCE)
    with Served(tmp_path, song) as app:
        row = opened(app)
        assert app.json("corrections") == {
            row["key"]: {"ends": [2, 41], "checked": False, "settled": [2]},
            row["pieceKey"]: {"labels": {"cadence": [CADENCE]}},
        }
    assert (tmp_path / "twinkle.krn").read_bytes() == TWINKLE.read_bytes()


def test_two_apps_on_one_file_lose_nothing_and_keep_what_is_not_theirs(tmp_path):
    mine = shutil.copy(ROOT / "tests" / "stored" / "download-format-1.jsonl", tmp_path / "mine.jsonl")
    tunes = ROOT / "examples" / "tunes.abc"
    with Served(tmp_path, tunes, "--corrections", mine) as one, Served(tmp_path, tunes, "--corrections", mine) as two:
        rows = opened(one, 0), opened(two, 1), opened(two, 0)
        with ThreadPoolExecutor() as pool:
            done = pool.map(lambda app, row: correct(app, row["key"], {"ends": [1, row["ends"][-1]]}), (one, two), rows)
        assert list(done) == [200, 200]
        assert correct(two, rows[0]["key"], {"ends": [5, rows[0]["ends"][-1]]}) == 409
    ends = [json.loads(line)["phrase_ends"][0] for line in mine.read_text(encoding="utf-8").splitlines()]
    assert ends == [2, 1, 1]


def test_it_never_rewrites_a_file_that_holds_anything_else(cli, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"shopping": ["eggs"]}\n')
    (tmp_path / "songs.jsonl").write_text(cli("segment", TWINKLE, "--json").out, encoding="utf-8")
    for arguments, cause in [
        (["--corrections", tmp_path / "notes.jsonl"], "line 1: the record holds no phrases"),
        ([tmp_path / "songs.jsonl", "--corrections", tmp_path / "songs.jsonl"], "would overwrite an input"),
        (["--corrections", TWINKLE], "ends in .jsonl"),
    ]:
        status, out, err = cli("open", "--no-browser", *arguments)
        assert (status, out, err.count("\n"), cause in err) == (1, "", 1, True)


def test_a_port_that_is_taken_gets_one_line(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = cli("open", "--port", port, "--no-browser", "--corrections", tmp_path / "c.jsonl")
    assert (status, err) == (1, f"breathmark: cannot listen on port {port}: Address already in use\n")


def test_a_correction_never_lands_on_a_score_that_is_edited_meanwhile(tmp_path):
    (song := tmp_path / "song.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nCDEF | GABc | cBAG | FEDC |]\n")
    with Served(tmp_path, song) as app:
        row = opened(app)
        correct(app, row["key"], {"ends": [5, 15]})
        song.write_text(song.read_text().replace("CDEF", "C/C/DEF"))
        assert (app.json("corrections"), "no longer matches" in app.index()["problems"][0]) == ({}, True)
        assert b"from the user" not in app.ask(f"pieces/{row['piece']}/marked")[1]


def test_a_file_that_is_dropped_again_takes_its_own_place_and_keeps_its_correction(tmp_path):
    with Served(tmp_path) as app:
        app.ask("scores?name=song.krn", "POST", TWINKLE.read_bytes())
        correct(app, opened(app)["key"], {"ends": [2, 41]})
        app.ask("scores?name=song.krn", "POST", TWINKLE.read_bytes() + b"!! revised\n")
        assert (len(app.index()["rows"]), app.json("corrections")) == (1, {opened(app)["key"]: {"ends": [2, 41]}})


def test_a_voice_follows_a_corrected_one_that_is_not_shown_and_every_verse_is_saved(tmp_path):
    verses = {"1": [4, 9, 19, 29, 39], "2": [4, 9, 14, 19, 29, 39], "3": [4, 9, 19, 29, 39]}
    with Served(tmp_path, ROOT / "examples" / "abide.abc") as app:
        row = opened(app)
        correct(app, row["key"], {"ends": verses["1"], "verses": verses})
        (shown,) = app.json(f"pieces/{row['piece']}/packets?part=2.2&verse=1")["rows"]
        (tmp_path / "copy.abc").write_bytes(app.ask(f"pieces/{row['piece']}/marked?part=2.2&verse=1")[1])
    soprano, bass = breathmark.notes(tmp_path / "copy.abc", part="1,2.2")
    assert (list(bass.phrase_ends), 4 in bass.phrase_ends) == (shown["ends"], True)
    assert {str(verse): list(ends) for verse, ends in soprano.verse_ends.items()} == verses
