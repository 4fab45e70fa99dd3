"""The shipped model, through the command, on music whose analysis nobody disputes."""

import csv
import io
import json
from fractions import Fraction

import numpy as np
import pytest
import verovio
from hypothesis import given, settings
from hypothesis import strategies as st

import breathmark
from breathmark import limits
from breathmark.errors import BreathmarkError, ReadError
from breathmark.harmony import harmonies_of, harmony_of
from breathmark.harmony.model import load
from breathmark.music.score import BREATH, FERMATA, PHRASE_END, QUARTER, Note, Part, Score, Timeline, Voice
from breathmark.networks.shipped import BUNDLED
from period import PERIOD, as_kern, as_midi, as_musicxml
from support import TWINKLE


@pytest.fixture
def written(tmp_path):
    def write(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


def told(analysis):
    return [(cadence.bar, cadence.beat, cadence.type, cadence.key) for cadence in analysis.cadences]


def as_mei():
    toolkit = verovio.toolkit()
    toolkit.loadData(as_kern().decode())
    return toolkit.getMEI().encode()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.musicxml", as_musicxml),
        ("a.krn", as_kern),
        ("a.mei", as_mei),
        ("a.mid", as_midi),
        ("one-track.mid", lambda: as_midi(tracks=1)),
    ],
)
def test_a_period_has_a_half_and_a_perfect_cadence_in_every_format(written, name, make):
    [analysis] = breathmark.cadences(written(name, make()))
    assert told(analysis) == [("4", 1, "HC", "C major"), ("8", 1, "PAC", "C major")]
    assert [(key.onset, key.key) for key in analysis.keys] == [(0, "C major")]


def test_notated_formats_agree_to_the_last_digit(written):
    files = [written("a.musicxml", as_musicxml()), written("a.krn", as_kern()), written("a.mei", as_mei())]
    assert len({breathmark.cadences(file, explain=True).cadences for file in files}) == 1


@pytest.mark.parametrize(("arrival", "kind"), [("C3,G3,E4,C5", "PAC"), ("C3,G3,C4,E4", "IAC"), ("A2,E3,C4,C5", "DC")])
def test_the_type_follows_the_outer_voices(written, arrival, kind):
    text = f"{PERIOD.rpartition('|')[0]} | {arrival}:4 | {PERIOD.split('|', 4)[4]}"
    assert ("8", 1, kind, "C major") in told(breathmark.cadences(written("a.krn", as_kern(text))))


def test_a_bass_that_steps_to_the_tonic_makes_no_perfect_cadence(written):
    text = PERIOD.replace("G2,G3,E4,C5 G2,G3,D4,B4", "F3,C4,F4,A4 D3,D4,F4,B4")
    assert told(breathmark.cadences(written("a.krn", as_kern(text))))[-1] == ("8", 1, "IAC", "C major")


@pytest.mark.parametrize(("semitones", "key"), [(3, "Eb major"), (4, "E major"), (-2, "Bb major"), (1, "Db major")])
def test_transposing_changes_only_the_names(written, semitones, key):
    plain, moved = (breathmark.cadences(written("a.mid", as_midi(semitones=n)))[0] for n in (0, semitones))
    assert {cadence.key for cadence in moved.cadences} == {key}
    assert moved.curves.cadence == pytest.approx(plain.curves.cadence, abs=1e-4)


def test_fermatas_and_phrase_marks_are_not_seen(written):
    [score] = breathmark.read(written("a.krn", as_kern()))
    before = harmony_of(score)
    for note in score.notes[::5]:
        note.marks |= FERMATA | BREATH | PHRASE_END
    assert all(map(np.array_equal, harmony_of(score).curves, before.curves))


def test_the_explanation_gives_the_chords_and_outer_voices(written):
    close = breathmark.cadences(written("a.krn", as_kern()), explain=True).cadences[-1]
    assert [" ".join(line) for line in zip(*(step[:4] for step in close.approach))] == [
        "ii6 V(64) V I",
        "F2 G2 G2 C3",
        "D5 C5 B4 C5",
        "2 1 7 1",
    ]


def test_text_json_and_csv_say_the_same(cli, written):
    file = written("a.krn", as_kern())
    record = json.loads(cli("cadences", file, "--json").out)
    assert record["keys"] == [{"onset": "0", "bar": "1", "beat": "1", "key": "C major", "by": "model"}]
    probability = record["cadences"][1].pop("probability")
    assert record["cadences"][1] == {
        "onset": "28",
        "bar": "8",
        "beat": "1",
        "type": "PAC",
        "key": "C major",
        "by": "model",
    }
    assert f"bar 8, beat 1: perfect authentic cadence in C major ({probability:.2f})" in cli("cadences", file).out
    rows = list(csv.DictReader(io.StringIO(cli("cadences", file, "--csv", "--explain").out)))
    assert [(row["onset"], row["type"], row["chords"].split()[-1]) for row in rows] == [
        ("12.0", "HC", "V"),
        ("28.0", "PAC", "I"),
    ]


def test_a_single_line_says_so_and_gets_no_bass(cli):
    [analysis] = breathmark.cadences(TWINKLE, explain=True)
    assert analysis.single_line
    assert told(analysis)[-1] == ("12", 3, "PAC", "C major")
    assert all(cadence.approach[-1].degree == "1" for cadence in analysis.cadences if cadence.type == "PAC")
    assert {(step.chord, step.bass) for cadence in analysis.cadences for step in cadence.approach} == {(None, None)}
    assert "only implied" in cli("cadences", TWINKLE).out


def test_a_bad_file_gets_a_line_and_the_rest_go_on(cli, written):
    outcome = cli("cadences", written("rests.krn", b"**kern\n*M4/4\n=1\n1r\n*-\n"), written("a.krn", as_kern()))
    assert outcome.status == 1
    assert outcome.err.count("\n") == 1
    assert "rests.krn" in outcome.err
    assert "half cadence" in outcome.out


def test_a_part_cannot_be_chosen():
    with pytest.raises(BreathmarkError, match="leave out --part"):
        breathmark.cadences(TWINKLE, part=1)


def test_too_many_onsets_are_refused(written, monkeypatch):
    monkeypatch.setattr(limits, "ONSETS", 10)
    with pytest.raises(ReadError, match=r"a\.krn.*over the limit of 10 onsets"):
        breathmark.cadences(written("a.krn", as_kern()))


@st.composite
def scores(draw):
    unit = draw(st.sampled_from([QUARTER, QUARTER // 6, Fraction(QUARTER, 11), 40 * QUARTER]))
    heads = st.lists(
        st.tuples(st.integers(0, 40), st.integers(1, 6), st.integers(0, 127), st.integers(0, 127)), min_size=1
    )
    meter = draw(st.sampled_from([None, "4/4", "3/8", "6/8", "5/4", "1/4", "3/1024", "1024/1", "2+3/8"]))
    timeline = Timeline(meters=[(0, meter)], performed=draw(st.booleans()))
    voices = [
        Voice([Note(onset * unit, length * unit, pitch, None, (), marks) for onset, length, pitch, marks in each])
        for each in draw(st.lists(heads, min_size=1, max_size=3))
    ]
    return Score([Part(voices=[voice], timeline=timeline) for voice in voices])


@settings(max_examples=25)
@given(st.lists(scores(), min_size=1, max_size=3))
def test_any_notes_get_an_answer_on_their_own_onsets_whatever_is_in_the_batch(batch):
    model = load()
    eager = type(model)(model.weights, model.header | {"threshold": 1e-6})
    together = harmonies_of(batch, explain=True, model=eager)
    for score, analysis in zip(batch, together, strict=True):
        onsets = {Fraction(note.onset, QUARTER) for note in score.notes}
        assert {event.onset for event in (*analysis.keys, *analysis.cadences)} <= onsets
        assert all(0 <= cadence.probability <= 1 for cadence in analysis.cadences)
        assert json.loads(json.dumps(analysis.to_record()))["keys"][0]["key"] in str(analysis)
    assert harmony_of(batch[-1]).curves.arrival == pytest.approx(together[-1].curves.arrival, abs=1e-3)


def test_the_model_is_small_and_carries_its_card():
    assert (BUNDLED / "cadences.npz").stat().st_size < 2**20
    assert "DCML" in str(load().header["card"])


def test_a_cadence_agrees_with_its_own_explanation(corpora):
    songs = sorted((corpora / "lieder").rglob("*.mxl"))[::60]
    found = [cadence for song in breathmark.cadences(songs, explain=True, jobs=1) for cadence in song.cadences]
    perfect, half = ([each.approach[-1] for each in found if each.type == kind] for kind in ("PAC", "HC"))
    assert min(len(perfect), len(half)) > 10
    assert {(step.chord, step.degree) for step in perfect} <= {("I", "1"), ("i", "1"), (None, "1")}
    assert all(step.chord is None or step.chord.rstrip("234567") == "V" for step in half)


def test_du_bist_die_ruh_has_no_authentic_cadence_in_e_flat_on_a_chord_of_a_flat(corpora):
    song = breathmark.cadences(corpora / "lieder" / "Schubert__Franz" / "lc4919879.mxl")
    climaxes = {(each.type, each.key) for each in song.cadences if each.bar in ("60", "74")}
    assert climaxes <= {("PAC", "Ab major"), ("DC", "Eb major"), ("EC", "Eb major")}


def test_the_tune_is_no_bass_while_the_left_hand_rests(corpora):
    sonata = breathmark.cadences(corpora / "classical" / "beethoven_piano_sonatas-01-1.mscx", explain=True)
    half = next(cadence for cadence in sonata.cadences if cadence.bar == "8")
    assert (half.type, [step.bass for step in half.approach[-3:]]) == ("HC", ["Ab3", "Bb3", "C4"])


def test_a_song_gets_the_same_answer_from_musescore_and_from_its_export(corpora):
    for file in sorted((corpora / "musescore").glob("*.mscz"))[::20]:
        own, exported = breathmark.cadences([file, file.with_suffix(".mxl")], jobs=1)
        assert told(own)
        assert told(own) == told(exported)
