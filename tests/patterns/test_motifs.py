import csv
import json
from dataclasses import replace
from fractions import Fraction
from random import Random

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError, from_record, to_record
from breathmark.patterns.motifs import find_motifs
from support import TWINKLE, melodies, tune

SCALE = [pitch for pitch in range(24, 108) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]
# Steps from middle C, and quarter notes.
SUBJECT = list(zip([0, 4, 5, 4, 3, 2, 3, 1, 2], [1, 1, 1.5, 0.5, 0.5, 0.5, 1, 2, 1]))
ANSWER = list(zip([4, 7, 9, 8, 7, 6, 7, 5, 6], [value for _, value in SUBJECT]))
COUNTER = list(zip([-1, -2, 1, 0, -3, -2, -1, 2, 1, 0], [0.5, 0.5, 1, 1, 0.75, 0.25, 1, 1, 1, 1]))


def moved(notes, steps, sign=1, speed=1):
    return [(sign * step + steps, value * speed) for step, value in notes]


def voice(number, *placed):
    """Passages at their onsets."""
    pitch, onset, duration = [], [], []
    for time, notes in placed:
        for step, value in notes:
            pitch.append(SCALE[21 + step])
            onset.append(Fraction(time))
            duration.append(Fraction(value))
            time += value
    record = {
        "pitch": pitch,
        "onset": onset,
        "duration": duration,
        "meter": "4/4",
        "keys": [{"tonic": "C", "mode": "major"}],
    }
    record["bar"] = [int(time // 4) + 1 for time in onset]
    return from_record(record | {"id": "fugue", "source": "fugue.krn", "part": number, "part_number": number})


FUGUE = [
    voice("1", (8, ANSWER), (17, moved(COUNTER, 3)), (32, moved(SUBJECT, 7)), (48, moved(SUBJECT, 11, -1))),
    voice("2", (0, SUBJECT), (9, COUNTER), (33, moved(COUNTER, 3)), (62, SUBJECT)),
    voice("3", (16, moved(SUBJECT, -7)), (60, moved(SUBJECT, -7, speed=2))),
]


def entries(motif):
    return [(o.voice, o.onset, o.role) for o in motif.occurrences]


def test_a_fugue_gives_its_subject_first():
    subject, counter, *_ = find_motifs(FUGUE).motifs
    assert (subject.role, len(subject.notes)) == ("subject", 9)
    assert [(o.voice, o.onset, o.role, o.kinds, o.stretto) for o in subject.occurrences] == [
        (1, 0, "subject", ("repeat",), False),
        (0, 8, "tonal answer", ("transposition", "variant"), False),
        (2, 16, "subject", ("transposition",), False),
        (0, 32, "subject", ("transposition",), False),
        (0, 48, "subject", ("inversion",), False),
        (2, 60, "subject", ("transposition", "augmentation"), False),
        (1, 62, "subject", ("repeat",), True),
    ]
    assert (subject.occurrences[-1].bar, subject.occurrences[-1].beat) == ("16", 3)
    assert [(o.voice, o.onset) for o in counter.occurrences] == [(1, 9), (0, 17), (1, 33)]


def test_an_answer_with_the_subjects_intervals_is_real():
    voices = [voice("1", (8, moved(SUBJECT, 4))), voice("2", (0, SUBJECT), (9, COUNTER))]
    assert entries(find_motifs(voices).motifs[0]) == [(1, 0, "subject"), (0, 8, "real answer")]


def test_a_voice_that_divides_briefly_does_not_shift_the_others():
    divided = [FUGUE[0], voice("1.2", (50, [(0, 1), (1, 1)])), *FUGUE[1:]]
    assert entries(find_motifs(divided).motifs[0]) == entries(find_motifs(FUGUE).motifs[0])


@pytest.fixture
def fugue_file(tmp_path):
    path = tmp_path / "fugue.jsonl"
    path.write_text("".join(json.dumps(to_record(melody)) + "\n" for melody in FUGUE))
    return path


def test_json_has_one_object_a_piece(cli, fugue_file):
    first, second = cli("motifs", fugue_file, fugue_file, "--json", "--top", "1").records
    assert first == second
    (motif,) = first["motifs"]
    assert {"voice": 0, "onset": "8", "length": "9", "role": "tonal answer"}.items() <= motif["occurrences"][1].items()
    assert first["voices_separated"]


def test_a_given_subject_may_be_in_any_key_and_note_value(cli, fugue_file):
    (record,) = cli("motifs", fugue_file, "--subject", "G d e3/2 d/ c/ B/", "--json").records
    assert len(record["motifs"][0]["notes"]) == 6
    assert [o["onset"] for o in record["motifs"][0]["occurrences"]] == ["0", "8", "16", "32", "48", "60", "62"]
    assert "does not occur" in cli("motifs", fugue_file, "--subject", "C c' C c' C c' C").out
    assert (
        cli("motifs", fugue_file, "--subject", "CD").err
        == "breathmark: a subject must have 4 to 100 notes, and this has 2\n"
    )


def test_voices_in_one_track_are_reported(cli, tmp_path):
    track = mido.MidiTrack()
    for pitch in [60, 62, 64, 65, 67, 65, 64, 62]:
        chord = (pitch, pitch - 5, pitch - 12)
        track += [mido.Message("note_on", note=note) for note in chord]
        track += [mido.Message("note_off", note=note, time=480 * (note == pitch)) for note in chord]
    mido.MidiFile(tracks=[track]).save(tmp_path / "piano.mid")
    (tmp_path / "piano.abc").write_text("X:1\nK:C\n[CEG][DFA][EGB][FAc]\n")
    for name in ("piano.mid", "piano.abc"):
        assert "voices are not separated" in cli("motifs", tmp_path / name).out
    assert "not separated" not in cli("motifs", TWINKLE).out


def test_a_motif_is_found_in_noise_upright_and_inverted():
    random = Random(0)

    def noise():
        return [(random.randrange(-7, 8), random.choice([0.5, 1, 2])) for _ in range(12)]

    notes = [*noise(), *SUBJECT, *noise(), *moved(SUBJECT, 2), *noise(), *moved(SUBJECT, 3, -1), *noise()]
    motif = find_motifs([voice("1", (0, notes))]).motifs[0]
    assert [(o.first, o.last, o.kinds) for o in motif.occurrences] == [
        (12, 20, ("repeat",)),
        (33, 41, ("transposition",)),
        (54, 62, ("inversion",)),
    ]


def test_plain_answers_and_limits():
    assert "no motif recurs" in str(find_motifs([tune([60])]))
    with pytest.raises(BreathmarkError, match="50,000 notes"):
        find_motifs([tune([60] * 501)] * 100)


@given(st.lists(st.tuples(melodies(max_notes=30), st.integers(0, 12)), min_size=1, max_size=2), st.integers(0, 12))
def test_occurrences_lie_where_they_say(lines, delay):
    voices = [replace(melody, start=Fraction(start)) for melody, start in [*lines, (lines[0][0], delay)]]
    result = find_motifs(voices, top=3)
    assert str(result)
    for motif in result.motifs:
        assert len(motif.occurrences) > 1
        for found in motif.occurrences:
            melody = voices[found.line]
            assert found.onset == melody.start + melody.onset[found.first]
            assert found.onset + found.length == melody.start + melody.onset[found.last] + melody.duration[found.last]


def test_clusters_gather_like_phrases_of_different_melodies():
    theme, other = [60, 64, 62, 67, 69, 65, 64, 62, 60, 59], [72, 72, 71, 60, 60, 65, 57, 60]
    songs = [
        tune(theme + other * 2, phrase_ends=[9, 17], id="first"),
        tune([pitch + 5 for pitch in theme], [2] * 10, phrase_ends=[9], id="second"),
        tune([*theme[:-1], 62], phrase_ends=[9], id="third"),
    ]
    (cluster,) = breathmark.motifs(songs, across=True, jobs=1)
    assert [(phrase["id"], phrase["kinds"]) for phrase in cluster.to_record()["phrases"]] == [
        ("first", ("repeat",)),
        ("second", ("transposition", "augmentation")),
        ("third", ("variant",)),
    ]
    assert "3 phrases in 3 melodies" in str(cluster)


@pytest.mark.parametrize("name", ["wtc1f01", "wtc1f17"])
def test_bachs_entries_are_those_of_the_reference(corpora, name):
    with (corpora / "fugue-subjects.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if (row["fugue"], row["pattern"]) == (name, "S")]
    subject = breathmark.motifs(corpora / "patterns" / "fugues" / f"{name}.krn", top=1)[0].motifs[0]
    found = sorted((o.voice, o.onset) for o in subject.occurrences)
    assert found == [
        pytest.approx(entry, abs=0.5) for entry in sorted((int(r["voice"]), float(r["onset"])) for r in rows)
    ]
