import os
import shutil
from random import Random

import pytest

import breathmark
from breathmark.commands.search import Search
from breathmark.models.default import DefaultModel
from breathmark.networks.storage import pack, unpack
from breathmark.searching.collection import Collection
from breathmark.searching.index import Index
from breathmark.searching.ranking import Searcher
from made_up import part, signed, song
from support import ROOT, TWINKLE, tune, write_melodies

QUERY = "CC GG AA G2"
TWINKLE_PITCH, TWINKLE_VALUES = [62, 62, 69, 69, 71, 71, 69], [1, 1, 1, 1, 1, 1, 2]


def random_song(seed, notes=32):
    random = Random(seed)
    pitch = [random.choice([60, 62, 64, 65, 67, 69, 71, 72]) for _ in range(notes)]
    values = [random.choice([1, 1, 2, "1/2"]) for _ in pitch]
    return tune(pitch, values, phrase_ends=list(range(7, notes, 8)), id=f"song{seed}")


def holder(id="holder"):
    return tune([70, 55, *TWINKLE_PITCH, 50], [1, 3, *TWINKLE_VALUES, 1], phrase_ends=[9], id=id)


def test_a_phrase_is_found_in_any_key_and_note_value():
    best, second = breathmark.search(QUERY, [*map(random_song, range(20)), holder()], top=2, jobs=1).matches
    assert (best.id, best.score, best.semitones) == ("holder", 1, 2)
    assert best.notes == list(zip(range(7), range(2, 9)))
    assert second.score < 0.9


def test_rhythm_can_be_ignored():
    dotted = tune(TWINKLE_PITCH, ["3/2", "1/2"] * 3 + [2])
    assert breathmark.search(QUERY, dotted).matches[0].score < 0.9
    assert breathmark.search(QUERY, dotted, ignore_rhythm=True).matches[0].score == 1


def test_a_tune_finds_its_copy_however_phrased_and_then_its_variant():
    query = random_song(3)
    copy = tune([p - 5 for p in query.pitch], [d * 2 for d in query.duration], phrase_ends=[4, 20], id="copy")
    changed = [pitch + 2 * (note % 5 == 0) for note, pitch in enumerate(query.pitch)]
    variant = tune(changed, query.duration, phrase_ends=query.phrase_ends, id="variant")
    ranking = breathmark.search(query, [*map(random_song, range(4, 30)), variant, copy], jobs=1)[0]
    assert ranking.scope == "tune"
    assert [match.id for match in ranking.matches[:2]] == ["copy", "variant"]
    assert ranking.matches[0].score == 1


@pytest.mark.parametrize(("sought", "held"), [("BA", "AB"), ("AABBCC", "ABC"), ("ABC", "AABBCC"), ("CAB", "AABBCC")])
def test_a_tune_is_found_with_its_parts_in_another_order_or_repeated(sought, held):
    parts = {name: random_song(seed) for seed, name in enumerate("ABC", 100)}

    def strung(order):
        pitch = [pitch for name in order for pitch in parts[name].pitch]
        values = [value for name in order for value in parts[name].duration]
        return tune(pitch, values, phrase_ends=list(range(7, len(pitch), 8)), id=order)

    others = [random_song(seed, 64) for seed in range(20)]
    best, second = breathmark.search(strung(sought), [*others, strung(held)], top=2, jobs=1).matches
    assert best.id == held
    assert 1 > best.score > 0.8 > 0.5 > second.score
    right = sum((sought[asked // 32], asked % 32) == (held[found // 32], found % 32) for asked, found in best.notes)
    assert right >= 31 * len(sought)


def test_a_shortlist_keeps_the_best_matches_of_a_large_collection():
    search = Search([*map(random_song, range(1500)), holder()], jobs=1)
    for query, phrase, id in (
        (QUERY, None, "holder"),
        (random_song(1400), None, "song1400"),
        (random_song(1300), 3, "song1300"),
    ):
        (short,), (full,) = (search.rankings(query, phrase=phrase, top=top) for top in (1, 1501))
        assert short.matches == full.matches[:1]
        assert short.matches[0].id == id


@pytest.mark.parametrize(
    ("query", "message"),
    [("CD", "give at least 4"), ("hello", "neither a file nor notes"), ("gone.krn", "cannot open"), ("zz", "no notes")],
)
def test_a_bad_query_gets_one_line(cli, tmp_path, query, message):
    write_melodies(tmp_path / "a.jsonl", holder())
    outcome = cli("search", query, tmp_path)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err


@pytest.fixture
def songs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(3):
        write_melodies(tmp_path / "songs" / f"{seed}.jsonl", random_song(seed), random_song(seed + 10))
    return tmp_path / "songs"


def test_an_index_notices_added_changed_and_removed_files(cli, songs):
    def check(remark):
        indexed = cli("search", QUERY, "songs", "--json", "--index", "songs/all.index")
        assert indexed.err == (remark and f"breathmark: index: {remark}\n")
        assert (
            indexed.out == cli("search", QUERY, *sorted(f"songs/{p.name}" for p in songs.glob("*.jsonl")), "--json").out
        )
        return indexed.records[0]["matches"][0]

    check("read 3 files, removed 0")
    check("")
    write_melodies(songs / "1b.jsonl", holder("older"))
    assert check("read 1 file, removed 0")["source"] == os.path.join("songs", "1b.jsonl")
    before = (songs / "1b.jsonl").stat()
    write_melodies(songs / "1b.jsonl", holder("newer"))
    os.utime(songs / "1b.jsonl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check("read 1 file, removed 0")["id"] == "newer"
    (songs / "1b.jsonl").unlink()
    assert check("read 0 files, removed 1")["score"] < 1


def test_an_index_remembers_its_folders_and_keeps_files_outside_a_search(cli, songs, monkeypatch):
    everything = cli("search", QUERY, "songs", "--json", "--index", "all.index")
    some = cli("search", QUERY, "songs/1.jsonl", "--json", "--index", "all.index")
    assert {match["id"] for match in some.records[0]["matches"]} == {"song1", "song11"}
    assert cli("search", QUERY, "--json", "--index", "all.index")[1:] == (everything.out, "")
    monkeypatch.chdir(songs)
    elsewhere = cli("search", QUERY, "--json", "--index", "../all.index")
    assert not elsewhere.err
    assert all(os.path.exists(match["source"]) for match in elsewhere.records[0]["matches"])


def test_other_options_renew_the_index(cli, songs):
    cli("search", QUERY, "songs", "--index", "all.index")
    assert "read 3 files" in cli("search", QUERY, "songs", "--index", "all.index", "--labels", "fermatas").err


def test_a_bad_file_is_reported_at_every_search(cli, songs):
    (songs / "bad.krn").write_text("")
    for _ in range(2):
        outcome = cli("search", QUERY, "songs", "--json", "--index", "all.index")
        assert outcome.status == 1
        assert "bad.krn: the file is empty" in outcome.err
        assert len(outcome.records[0]["matches"]) == 6


@pytest.mark.parametrize(
    ("damage", "message"), [("other", "not written by"), ("newer", "newer breathmark"), ("cut", "damaged")]
)
def test_an_index_that_cannot_be_used_is_left_alone(cli, songs, damage, message):
    path = songs.parent / "all.index"
    cli("search", QUERY, "songs", "--index", path)
    kind, header, arrays = unpack(path.read_bytes())
    data = {
        "other": b"my notes",
        "newer": pack(kind, header | {"index_format": 2}, arrays),
        "cut": pack(kind, header, arrays | {"pitch": arrays["pitch"][:-1]}),
    }[damage]
    path.write_bytes(data)
    outcome = cli("search", QUERY, "songs", "--index", path)
    assert (outcome.status, outcome.out, path.read_bytes()) == (1, "", data)
    assert message in outcome.err
    assert "--force" in outcome.err
    assert cli("search", QUERY, "songs", "--index", path, "--force").status == 0
    assert len(Index.open(path).files) == 3


def test_a_read_only_index_is_not_renewed_and_the_search_goes_on(cli, songs):
    path = songs.parent / "all.index"
    cli("search", QUERY, "songs", "--index", path)
    path.chmod(0o444)
    before = path.read_bytes()
    write_melodies(songs / "new.jsonl", holder())
    outcome = cli("search", QUERY, "--index", path, "--json")
    assert (outcome.records[0]["matches"][0]["id"], path.read_bytes()) == ("holder", before)
    assert "read-only" in outcome.err


def test_an_index_of_an_earlier_release_is_renewed_from_its_own_paths(cli, tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "search-1.index", tmp_path)
    shutil.copy(TWINKLE, tmp_path)
    outcome = cli("search", QUERY, "--index", tmp_path / "search-1.index", "--json")
    assert (outcome.status, [match["score"] for match in outcome.records[0]["matches"]]) == (0, [1])


def test_phrases_of_a_query_are_counted_without_its_second_endings():
    endings = [(14, "ending", 1), (16, "ending_end"), (16, "repeat_end"), (16, "ending", 2), (18, "ending_end")]
    query = signed(song(part("A"), [59, 60], part("B"), meter="2/4"), *endings)
    assert breathmark.search(query, query, phrase=2).query.pitch == tuple(part("B"))


def test_the_stored_index_of_format_1_still_opens():
    index = Index.open(ROOT / "tests" / "stored" / "search-1.index")
    assert index.files == ["twinkle.krn"]
    (match,) = Searcher(Collection(index.catalogue, index.files)).rank(tune(TWINKLE_PITCH, TWINKLE_VALUES)).matches
    assert (match.id, match.source, match.score, match.semitones, match.bars) == (
        "twinkle",
        "twinkle.krn",
        1,
        -2,
        (1, 2),
    )


def test_a_melody_past_the_limit_is_refused_before_the_model_runs(monkeypatch):
    breathmark.load_model()  # which tries its network on two notes
    lengths, score, problems = [], DefaultModel.score, []

    def counting(model, melodies):
        lengths.extend(map(len, melodies))
        return score(model, melodies)

    monkeypatch.setattr(DefaultModel, "score", counting)
    monkeypatch.setattr("breathmark.searching.collection.MOST_NOTES", 10)
    breathmark.search("CDEF", [tune(range(60, 71)), tune(range(60, 68))], jobs=1, on_problem=problems.append)
    assert (lengths, ["10 notes for a search" in str(problem) for problem in problems]) == ([8], [True])
