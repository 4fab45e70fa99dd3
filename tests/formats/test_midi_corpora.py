"""The Nottingham MIDI files, against music21."""

from fractions import Fraction

import music21

from marking import marked, music, read


def test_notes_agree_with_music21(corpora):
    paths = sorted((corpora / "formats" / "nottingham").glob("*.mid"))[::14]
    assert paths
    for path in paths:
        part = music21.converter.parse(path, forceSource=True, storePickle=False).parts[0].stripTies()
        theirs = [(Fraction(note.offset), max(p.midi for p in note.pitches)) for note in part.flatten().notes]
        [melody] = read(path.read_bytes(), "midi", part="1")
        assert [(melody.start + onset, pitch) for onset, pitch in zip(melody.onset, melody.pitch)] == theirs, path.name


def test_the_tune_is_taken_and_survives_marking(corpora):
    for path in sorted((corpora / "formats" / "nottingham").glob("*.mid"))[::2]:
        [melody] = read(path.read_bytes(), "midi")
        ends = range(7, len(melody) - 1, 8)
        [back] = read(marked(path.read_bytes(), "midi", ends), "midi")
        assert (melody.part_number, melody.performed) == ("1", False), path.name
        assert (music(back), back.phrase_ends) == (music(melody), (*ends, len(melody) - 1)), path.name
