"""Music that is already in Python."""

import subprocess
import sys
from fractions import Fraction

import music21
import numpy as np
import pytest

import breathmark
from breathmark import BreathmarkError
from scores import musicxml, names, notes_of, read, read_all, rhythm
from support import CASES, TWINKLE

SCORES = ["xml_split_bar_repeat", "xml_voices_chords", "xml_pickup_unmarked"]


def one(item, **options):
    [melody] = breathmark.Batch(item, **options).map()
    return melody


def problem(item):
    batch = breathmark.Batch(item)
    with pytest.raises(BreathmarkError) as caught:
        batch.collect(batch.map())
    return str(caught.value)


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ([60, 63, None, 67], "0:1 1:1 3:1"),
        (["C4", "Eb4", None, "G4"], "0:1 1:1 3:1"),
        (np.array([60, 63, 67]), "0:1 1:1 2:1"),
        (list(np.array([60, 63, 67])), "0:1 1:1 2:1"),
        ([(None, 2), (60, 1.5), ("e♭4", "1/2"), (None, 1), ("G4", Fraction(1, 3))], "0:3/2 3/2:1/2 3:1/3"),
        ([[67, 2, 1], [60, -1, 1], [55, -1, 1], [63, 0, 1 / 3]], "0:1 1:1/3 3:1"),
        (np.array([[60, 0, 0.5], [63, 1, 1], [67, 2, 2]]), "0:1/2 1:1 2:2"),
        ({"pitch": np.array([60, 63, 67]), "onset": [0, 1, 2], "duration": [1, 1, "3/2"]}, "0:1 1:1 2:3/2"),
    ],
)
def test_lists_and_records(notes, expected):
    melody = one(notes)
    assert (melody.pitch, rhythm(melody), melody.meter[0]) == ((60, 63, 67), expected, None)


def test_several_inputs_of_any_kind():
    inputs = [[60, 62, 64, 65], ["C4", "D4"], [(60, 1)], TWINKLE]
    assert [len(melody) for melody in breathmark.Batch(inputs).map()] == [4, 2, 1, len(one(TWINKLE))]


def test_a_file_with_a_notes_name_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "C4").write_bytes(TWINKLE.read_bytes())
    assert one(["C4"], format="kern").pitch == one(TWINKLE).pitch


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ([60, "H4"], "index 1: 'H4' is not a pitch"),
        ([(60.5, 1)], "index 0: '60.5' is not a pitch"),
        ([(60, 1), (62, 0)], "index 1: the duration is not above 0"),
        ([(60, 1), (62, 1, 1, 1)], "index 1: a note is a pitch"),
        ([(60, 1), (62, [1])], "index 1: the duration holds"),
        ([None], "no notes"),
        ({"pitch": [60]}, "the record has no onset"),
        (b"bytes", "cannot read a melody from 'bytes'"),
        (music21.note.Note(), "cannot read a melody from 'Note'"),
        (music21.stream.Stream(), "no notes"),
    ],
)
def test_anything_else_is_refused_clearly(item, message):
    assert message in problem(item)


@pytest.mark.parametrize("name", [*SCORES, "xml_transposing", "xml_lyrics_verses_elision", "xml_named_verses"])
def test_a_music21_score_gives_the_melody_of_its_file(name):
    path = CASES / f"{name}.musicxml"
    score = music21.converter.parseData(path.read_text(encoding="utf-8"))
    melody, expected = one(score), read(path.read_bytes())
    assert (notes_of(melody), melody.bar, melody.word_end) == (notes_of(expected), expected.bar, expected.word_end)
    assert (melody.signs, melody.key.fifths) == (expected.signs, expected.key.fifths)


def test_the_voices_of_a_music21_hymn():
    data = musicxml("G4:1:a F4+A4:1:b | C5:1:c B4;:1:d & E4 D4 | E4+C5:2:e")
    score = music21.converter.parseData(data.decode())
    lines = breathmark.Batch(score, part="all").map()
    assert list(map(notes_of, lines)) == list(map(notes_of, read_all(data, part="all")))


def test_music21_streams_of_other_shapes():
    part = music21.converter.parse("tinyNotation: 3/4 c4 trip{d8 e f} g4~ g2.")
    for stream in (part, part.flatten(), part.flatten().notes):
        assert rhythm(one(stream)) == "0:1 1:1/3 4/3:1/3 5/3:1/3 2:4"
    opus = music21.stream.Opus([music21.stream.Score([part]), music21.stream.Score([part.transpose(2)])])
    assert [(m.id, m.pitch[0]) for m in breathmark.Batch(opus).map()] == [("melody#1", 60), ("melody#2", 62)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SCORES)
def test_a_partitura_score_gives_the_melody_of_its_file(name):
    partitura = pytest.importorskip("partitura")
    path = CASES / f"{name}.musicxml"
    score, expected = partitura.load_musicxml(str(path)), read(path.read_bytes())
    assert notes_of(one(score)) == notes_of(one(score.parts[0])) == notes_of(expected)
    assert names(one(score)) == names(expected)
    if name != "xml_voices_chords":
        assert rhythm(one(score.parts[0].note_array())) == rhythm(expected)


def test_neither_library_is_imported():
    code = "import sys, breathmark.formats.objects; sys.exit(bool({'music21', 'partitura'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_score_of_either_library_is_one_piece():
    partitura = pytest.importorskip("partitura")
    path = str(music21.corpus.getWork("bach/bwv66.6"))
    inputs = path, partitura.load_score(path), music21.converter.parse(path, forceSource=True, storePickle=False)
    [file], *objects = ([str(result).splitlines()[1:] for result in breathmark.cadences(item)] for item in inputs)
    assert objects == [[file], [file]]


def test_a_partitura_part_with_a_jump_and_no_notes_is_refused_clearly():
    partitura = pytest.importorskip("partitura")
    part = partitura.score.Part("P", quarter_duration=1)
    part.add(partitura.score.DaCapo(), 0)
    assert "no notes" in problem(part)
