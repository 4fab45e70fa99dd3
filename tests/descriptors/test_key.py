from dataclasses import replace

import pytest
from hypothesis import given

from breathmark.music.key import diatonic_steps, key_of
from breathmark.music.melody import Key
from breathmark.music.pitch import key_fifths, parse_spelling, spell
from support import melodies, tune

MAJOR = [60, 60, 67, 67, 69, 69, 67, 65, 65, 64, 64, 62, 62, 71, 60]
MINOR = [69, 71, 72, 74, 76, 72, 69, 76, 68, 71, 69]


@pytest.mark.parametrize(
    ("pitch", "written", "expected"),
    [
        (MAJOR, None, (0, "C", "major")),
        ([p + 3 for p in MAJOR], None, (-3, "Eb", "major")),
        ([p + 2 for p in MINOR], None, (2, "B", "minor")),
        (MINOR, Key(0, 0), (0, "A", "minor")),
        (MAJOR, Key(0, 0), (0, "C", "major")),
        (MINOR, Key(0, None, "A"), (0, "A", "minor")),
        (MINOR, Key(0, 1, "A"), (1, "A", "dorian")),
        (MAJOR, Key(0, 0, None, "mixolydian"), (0, "G", "mixolydian")),
        (MAJOR, Key(0, None, "F#", "minor"), (3, "F#", "minor")),
    ],
)
def test_what_the_file_gives_is_kept_and_the_rest_inferred(pitch, written, expected):
    assert key_of(replace(tune(pitch), keys=(written,) if written else ()))[1:] == expected


def test_steps_follow_the_spelling_or_else_the_key():
    assert diatonic_steps(tune([60, 60, 59], spelling=["C4", "B#3", "Cb4"])).tolist() == [28, 27, 28]
    assert diatonic_steps(tune(MINOR)).tolist()[-3:] == [32, 34, 33]  # G sharp, not A flat
    assert diatonic_steps(replace(tune([68, 68]), keys=(Key(0, 4), Key(1, -4)))).tolist() == [32, 33]


@given(melodies())
def test_an_inferred_key_is_consistent(melody):
    key = key_of(melody)
    assert key.fifths == key_fifths(key.tonic, key.mode)


@pytest.mark.parametrize(
    ("key", "pitch", "names"),
    [
        (Key(0, -3, "Eb", "major"), [63, 68, 70, 61], "Eb4 Ab4 Bb4 Db4"),
        (Key(0, 4, "E", "major"), [64, 68, 63, 70], "E4 G#4 D#4 A#4"),
        (Key(0, 4, "C#", "minor"), [61, 60, 61], "C#4 B#3 C#4"),
    ],
)
def test_unspelt_notes_are_named_in_their_key(key, pitch, names):
    assert " ".join(replace(tune(pitch), keys=(key,)).note_names) == names


@given(melodies())
def test_an_inferred_name_is_a_name_of_its_pitch(melody):
    assert [spell(*parse_spelling(name))[0] for name in melody.note_names] == list(melody.pitch)
