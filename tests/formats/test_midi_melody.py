"""Which line of a MIDI file is taken for the melody."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.evaluation.lines import Tune, matches, note_f1
from breathmark.formats.midi import parse
from breathmark.formats.midi.accents import Onsets
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines.measures import columns_of
from breathmark.lines.texture import Texture
from breathmark.music.heads import heads_of
from breathmark.networks.shipped import shipped
from marking import marked
from midi_files import line, midi, name, notes_at, notes_of, one, program, signature, texts
from reporting.sightreading import read_page
from support import ROOT, TWINKLE

[SONG] = breathmark.notes(TWINKLE)
TUNE = [(onset, length, pitch % 12 + 72) for onset, length, pitch in notes_of(SONG)]
BEATS = int(SONG.onset[-1] + SONG.duration[-1])
BASS = [(beat, 2, (36, 43, 41, 43)[beat // 2 % 4]) for beat in range(0, BEATS, 2)]
CHORDS = [(beat, 4, pitch) for beat in range(0, BEATS, 4) for pitch in (84, 88, 91)]
ALBERTI = [(Fraction(n, 2), Fraction(1, 2), (48, 55, 52, 55)[n % 4]) for n in range(2 * BEATS)]
# The right hand rests for the last beat of each long note.
PIANO = midi([signature(0, 4), *notes_at([(on, min(length, 1), p) for on, length, p in TUNE] + ALBERTI)])


def band(tune=(), chords=(), extra=()):
    return midi(notes_at(CHORDS) + list(chords), notes_at(TUNE) + list(tune), [*notes_at(BASS), program(33)], *extra)


@given(st.permutations([CHORDS, TUNE, BASS, ALBERTI]))
def test_the_tune_is_found_in_any_track_and_under_other_parts(parts):
    melody = one(midi(*map(notes_at, parts)))
    assert (melody.part_number, melody.part_reason) == (str(parts.index(TUNE) + 1), "it moves like a melody")
    assert melody.part_confidence > 0.7


def test_a_band_without_a_tune_is_doubtful():
    assert one(midi(*map(notes_at, (CHORDS, BASS, ALBERTI)))).part_confidence < 0.5


def test_a_line_that_was_no_guess_has_no_confidence():
    assert one(band(), part="2").part_confidence is one(midi(notes_at(TUNE))).part_confidence is None


@pytest.mark.parametrize("credit", ["Mel Powell - 2001", "Melody Maker (c) 2001"])
def test_a_name_does_not_make_a_few_notes_the_melody(credit):
    assert one(band(extra=[name(credit) + line([60, 60, 72], 4800)])).part_number == "2"


def test_names_and_words_decide_between_two_tunes():
    other = notes_at([(onset, length, pitch - 3 - (pitch % 12 in (4, 9))) for onset, length, pitch in TUNE], 0.5)
    melody = one(band(name("Backing vocals"), extra=[other + name("MELODY")]))
    assert (melody.part, melody.part_reason) == ("MELODY", "it is named as the melody")
    melody = one(band(name("Melody"), extra=[other + [(t + 240, m) for t, m in texts(["la "] * BEATS)]]))
    assert (melody.part_number, melody.part_reason) == ("4", "it has the words")


def test_the_guess_is_in_records_and_in_text(cli, tmp_path):
    (tmp_path / "band.mid").write_bytes(band())
    [record] = cli("segment", tmp_path, "--json").records
    assert breathmark.from_record(record).part_reason == "it moves like a melody"
    assert f"track 2 (confidence {record['part_confidence']:.2f}: it moves" in cli("segment", tmp_path).out


def test_the_left_hand_does_not_show_through_a_rest():
    melody = one(PIANO)
    assert (melody.pitch, melody.onset) == (tuple(pitch for _, _, pitch in TUNE), SONG.onset)
    assert (melody.part_number, melody.part_reason) == ("melody", "found note by note")
    assert min(one(PIANO, part="1").pitch) < 60
    assert one(PIANO, part="melody") == melody


@pytest.mark.parametrize("under", [(3,), (3, 8), (5, 12, 15)])
def test_the_line_of_a_lone_part_in_chords_is_a_guess(under):
    melody = one(midi(notes_at(TUNE + [(on, length, pitch - gap) for on, length, pitch in TUNE for gap in under])))
    assert (melody.onset, melody.part_reason) == (SONG.onset, "found note by note")
    assert 0 < melody.part_confidence <= 1


def test_a_closing_chord_makes_no_guess():
    assert one(midi(notes_at([*TUNE, (*TUNE[-1][:2], 64), (*TUNE[-1][:2], 67)]))).part_confidence is None


@pytest.mark.parametrize("song", ["pop229", "pop407"])
def test_an_arrangement_without_a_bass_has_a_confidence(corpora, song):
    assert 0 < one((corpora / "pop-piano" / f"{song}.mid").read_bytes()).part_confidence < 1


def test_the_tune_can_be_marked_and_marked_again():
    melody = one(marked(marked(PIANO, "midi", [3]), "midi", [6, 13]))
    assert (melody.part_number, melody.phrase_ends, melody.breaths) == ("melody", (6, 13, len(TUNE) - 1), ())


@pytest.mark.parametrize("data", [PIANO, band()], ids=["piano", "band"])
def test_a_copy_opens_at_the_line_that_was_marked(data):
    melody = one(marked(data, "midi", [3], part="1"))
    assert (melody.part_number, melody.phrase_ends[0], melody.phrases_from) == ("1", 3, "user")


def test_what_the_first_release_stored_still_opens(cli, monkeypatch):
    """Its melody was the top line, and it took this file, which lies beside its beats, as played freely."""
    monkeypatch.chdir(ROOT / "tests" / "stored")
    then = json.loads((ROOT / "tests" / "stored" / "piano-corrections.jsonl").read_text())
    [corrected] = cli("segment", "piano.mid", "--corrections", "piano-corrections.jsonl", "--json").records
    [copy] = cli("notes", "piano-marked.mid", "--json").records
    for now in corrected, copy:
        assert (now["pitch"], now["phrase_ends"], now["phrases_from"]) == (then["pitch"], then["phrase_ends"], "user")
        assert now["onset"] != then["onset"]


def test_a_notated_tune_is_followed_into_another_voice_and_through_its_ties(tmp_path):
    (tmp_path / "piano.abc").write_text(
        "X:1\nM:4/4\nL:1/8\nK:C\n"
        "V:1\nc2e2 g4-|g2f2 e2d2|c4 z4|z8|\n"
        "V:2\nz8|z8|z4 e2g2|a2g2 c'4|\n"
        "V:3 clef=bass\n" + "C,G,E,G, C,G,E,G,|" * 4
    )
    [melody] = breathmark.notes(tmp_path / "piano.abc", part="melody")
    assert (melody.pitch, melody.duration[2]) == ((72, 76, 79, 77, 76, 74, 72, 76, 79, 81, 79, 84), 3)


def test_the_melody_of_a_song_is_its_sung_line():
    assert breathmark.notes(TWINKLE, part="melody") == [SONG]


@given(st.integers(0, 10_000))
def test_any_texture_gives_one_line_of_its_own_notes(seed):
    chance = random.Random(seed)
    notes = [
        (chance.randrange(40) / 4, chance.randint(1, 8) / 4, chance.randrange(128))
        for _ in range(chance.randint(1, 60))
    ]
    melody = one(midi(notes_at(notes)))
    assert set(zip((melody.start + onset for onset in melody.onset), melody.pitch)) <= {(on, p) for on, _, p in notes}


@pytest.mark.parametrize(
    ("tracks", "introduction", "heard"),
    [
        ("piano", 0, True),
        ("piano", 4, True),
        ("piano", 16, False),
        ("voice, piano", 0, True),
        ("voice, piano", 4, False),
        ("voice, right, left", 4, False),
        ("voice, left", 4, True),
        ("voice, left", 16, False),
        ("voice, left, left", 16, True),
        ("voice, right, left, left", 16, True),
        ("sixths, piano", 16, True),
        ("violin, piano", 16, True),
    ],
)
def test_a_tune_that_waits_for_a_piano_is_phrased_without_cadences(tmp_path, tracks, introduction, heard):
    voice = [(on + introduction, min(length, 1), pitch) for on, length, pitch in TUNE]
    left = ALBERTI[: 2 * introduction] + [(on + introduction, *rest) for on, *rest in ALBERTI]
    right = [(beat, 4, pitch) for beat in range(0, introduction + BEATS, 4) for pitch in (60, 64, 67)]
    parts = {"voice": voice, "right": right, "left": left, "piano": left + (voice if tracks == "piano" else right)}
    parts["sixths"] = voice + [(on, length, pitch - 9) for on, length, pitch in voice]
    parts["violin"] = [(on, length, pitch + 24 * (n > 20)) for n, (on, length, pitch) in enumerate(voice)]
    first, *others = (notes_at(parts[part]) for part in tracks.split(", "))
    (tmp_path / "piano.mid").write_bytes(midi([signature(0, 4), *first], *others))
    [result] = breathmark.segment(tmp_path / "piano.mid")
    assert (result.melody.start, "cadence" in result.melody.evidence) == (introduction, heard)
    breathmark.report(tmp_path / "piano.mid", tmp_path / "page.html")
    assert [label["text"] for label in read_page(tmp_path / "page.html")[2][0]["labels"]["key"]] == ["C major"]


def test_each_column_that_a_model_reads_has_a_name_of_its_own():
    [score] = parse(Source("band.mid", "midi", band()), ReadOptions())
    heads = heads_of(score.voices)
    metre, tune = Onsets(heads.onset, heads.held, heads.pitch).columns(), Texture(heads).columns()
    part, _ = columns_of(score.parts)
    widths = [shipped(model)["embedding.weight"].shape[1] for model in ("metre", "tune")]
    assert [len(metre), len(tune), len(part)] == [*widths, len(shipped("part")["centre"])]
    assert part["low"].tolist() == [0, 0, 1]
    assert part["beneath"] == pytest.approx([2 / 3, 0, 0])
    assert tune["top"].sum() == len(metre["last"]) == len(set(heads.onset.tolist()))


def test_notes_match_once_within_sixty_milliseconds():
    found, known = Tune.of([(0, 60), (0.01, 60), (1.07, 62), (2, 76)]), Tune.of([(0.05, 60), (1, 62), (2, 64)])
    assert (matches(found, known), matches(found, known, any_octave=True)) == ({0: 0}, {0: 0, 2: 3})
    assert note_f1(found, known) == 2 / 7


@pytest.mark.parametrize(("corpus", "every", "floor"), [("band", 3, 0.85), ("pop-piano", 8, 0.75)])
def test_real_arrangements(corpora, corpus, every, floor):
    rows = map(json.loads, (corpora / f"{corpus}-labels.jsonl").read_text().splitlines())
    scores = []
    for row in [row for row in rows if row["split"] == "test"][::every]:
        melody = one((corpora / corpus / f"{row['id']}.mid").read_bytes())
        scores.append(
            note_f1(Tune.of(list(zip(melody.seconds, melody.pitch))), Tune.of(row["melody"]), corpus == "band")
        )
    assert np.mean(scores) > floor
