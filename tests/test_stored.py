"""Files as the releases wrote them. They are never made again: every later release must open them as they are.

The samples of a rule set, a forest, an attention network and an index are opened beside those parts' other tests.
"""

import json
import shutil
from pathlib import Path

import pytest

import breathmark
from support import ROOT, TWINKLE

STORED = ROOT / "tests" / "stored"
MELODIES = STORED / "melodies-format-1.jsonl"
RECORDS = [json.loads(line) for line in MELODIES.read_text(encoding="utf-8").splitlines()]
THIRD = STORED / "release-0.3"
# The melodies whose results are no longer the stored ones, and why.
CHANGED = {"abc_split_bar_voltas": "its second ending is now heard after the notes that lead to it"}


def test_json_lines_open_whole(cli):
    for stored, read in zip(RECORDS, cli("notes", MELODIES, "--json").records, strict=True):
        fields = stored.keys() - {"probability", "doubt"}
        assert {name: read[name] for name in fields} == {name: stored[name] for name in fields}


def test_a_default_model_gives_the_probabilities_that_it_gave():
    for stored, result in zip(
        RECORDS, breathmark.segment(MELODIES, model=STORED / "default-format-1.npz"), strict=True
    ):
        change = abs(result.probability - stored["probability"]).max()
        assert 0.001 < change < 0.05 if stored["id"] in CHANGED else change <= 0.001


def test_an_earlier_model_finds_the_phrases_that_it_learned():
    assert breathmark.segment(TWINKLE, model=STORED / "lbdm-format-1.npz").phrase_ends == (6, 13, 20, 27, 34, 41)


@pytest.fixture
def annotated(tmp_path, monkeypatch):
    """Four songs, with the copies and the ledger that annotate made of them by the model ``rest``."""
    monkeypatch.chdir(shutil.copytree(STORED / "annotated", tmp_path / "annotated"))


def credits(folder):
    return [(m.phrase_ends, m.phrases_from, m.model, m.breaths) for m in breathmark.notes(folder)]


def test_annotated_copies_keep_their_credit(annotated):
    with_breath, without = ((0, 2, 3, 5), "model", "rest", (2,)), ((0, 3, 5), "model", "rest", ())
    assert credits("copies") == [with_breath, without, without, with_breath]


def test_new_phrases_take_the_place_of_those_in_annotated_copies(annotated):
    anew = breathmark.annotate("songs", "anew", model="always")
    again = breathmark.annotate("copies", "again", model="always", replace=True)
    assert credits("again") == credits("anew")
    assert [copy.path.read_text().count("phrases of part") for copy in again] == [1] * 4
    assert again[-1].path.read_bytes() == anew[-1].path.read_bytes()


def test_a_ledger_still_tells_its_own_copies_from_edited_ones(annotated, cli):
    Path("copies/song.krn").write_text("my work")
    outcome = cli("annotate", "songs", "-o", "copies", "--model", "always")
    assert (outcome.out.count("marked"), outcome.err.count("has been edited")) == (3, 1)
    assert Path("copies/song.krn").read_text() == "my work"


def users_labels(path, **options):
    (piece,) = breathmark.analyse(path, **options)
    labels = [(label.onset, label.text) for label in piece.labels if label.by == "user" and label.kind != "phrase"]
    return piece.melodies[0].phrase_ends, labels


@pytest.mark.parametrize("name", ["app-corrections.jsonl", "hymn.jams", "hymn.dez", "hymn.tsv", "hymn.txt"])
def test_corrected_labels_open_whole(name):
    expected = (6, 11, 23), [(0, "Q"), (12, "F: IAC"), (16, "refrain")]
    assert users_labels(THIRD / "hymn.abc", corrections=THIRD / name) == expected


@pytest.mark.parametrize("copy", sorted(THIRD.glob("song*")), ids=lambda path: path.name)
def test_a_copy_keeps_the_labels_of_its_user(copy):
    ends, labels = users_labels(copy)
    assert (ends[:2], labels) == ((1, 2), [(0, "Q"), (0, "Stollen"), (0, "A minor"), (4, "Abgesang"), (10, "a: DC")])


def test_a_copy_keeps_the_breaths_of_each_verse():
    assert breathmark.notes(THIRD / "verses.abc")[0].verse_ends == {
        1: (4, 9, 14, 19, 25, 29, 34, 39),
        2: (4, 9, 15, 19, 25, 29, 34, 39),
        3: (5, 9, 15, 19, 25, 29, 39),
    }


def test_a_midi_copys_section_markers_are_no_phrases():
    assert credits(THIRD / "sections.mid") == [((6, 13), "model", "default", ())]


def test_a_file_of_labels_is_still_known_to_be_unedited(cli, tmp_path):
    folder = shutil.copytree(THIRD, tmp_path / "labels")
    assert cli("labels", THIRD / "hymn.abc", "--as", "dez", "-o", folder).status == 0
    assert "refrain" not in (folder / "hymn.dez").read_text(encoding="utf-8")


def test_a_default_model_that_hears_grammar_gives_the_probabilities_that_it_gave():
    result = breathmark.segment(ROOT / "examples" / "greensleeves.krn", model=THIRD / "default.npz")
    assert result.probability[[4, 9, 14, 18]] == pytest.approx([0.013, 0.872, 0.002, 0.998], abs=0.001)
