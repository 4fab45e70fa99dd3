from dataclasses import replace

import pytest
from hypothesis import given

from breathmark import from_record, to_record
from breathmark.music.heard import perform, whole_phrases
from breathmark.music.melody import Sign
from breathmark.music.playing import passes_of, play_out
from phrasing import abc, signed_melodies


def order_of_playing(signs, end):
    return [stretch for one in passes_of(signs, end) for stretch in one.stretches]


def played(text):
    """Each letter lasts one tick; each other word is a sign, or the numbers of an ending."""
    letters, signs = "", []
    for word in text.split():
        if word.isupper():
            letters += word
        elif word.isdigit():
            signs.append((len(letters), "ending", tuple(map(int, word))))
        else:
            signs.append(
                (len(letters), {"|:": "repeat_start", ":|": "repeat_end", "||": "double_bar"}.get(word, word), ())
            )
    return "".join(letters[start:stop] for start, stop in order_of_playing(signs, len(letters)))


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("AB", "AB"),
        ("A :| B :|", "AABB"),
        ("A |: B || C :| D", "ABCBCD"),
        ("A || B :|", "ABB"),
        ("A 1 B :| 2 C ending_end D", "ABACD"),
        ("A 1 B :| C", "ABAC"),
        ("A 13 B :| 2 C :| 4 D", "ABACABAD"),
        ("A fine || B da_capo", "ABA"),
        ("A :| B fine :| C :| D da_capo :|", "AABBCCDDAB"),
        ("A 1 B :| 2 C fine || D da_capo", "ABACDAC"),
        ("A segno B fine C dal_segno", "ABCB"),
        ("A segno B to_coda C dal_segno coda D", "ABCBD"),
        ("A coda B da_capo coda C", "ABAC"),
        ("A fine B da_capo C da_capo", "ABACA"),
        ("A B dal_segno", "ABAB"),
        ("A fine B", "AB"),
        ("A 12 B :| C", "ABABAC"),
        ("A 1 B ending_end C :| 2 D ending_end E", "ABCADE"),
        ("A 1 B || C :| 2 D", "ABCAD"),
        ("AB 1 C :| 2 DEFG :|", "ABCABDEFGEFG"),
        ("ABCD 1 E :| 2 FG :|", "ABCDEABCDFG"),
    ],
)
def test_the_order_of_playing(written, heard):
    assert played(written) == heard


def test_it_agrees_with_music21():
    music21 = pytest.importorskip("music21")
    music = "|: C D E F | G A B c |1 d4 :|2 e4 |: f e d c | B4 :|"
    score = music21.converter.parse(
        f"X:1\nM:4/4\nL:1/4\nK:C\n{music.replace('|1', '|[1').replace('|2', '|[2')}\n", format="abc"
    )
    theirs = [(note.pitch.midi, note.offset) for note in score.parts[0].expandRepeats().flatten().notes]
    ours = play_out(abc(music)[0]).melody
    assert list(zip(ours.pitch, ours.onset)) == theirs


def test_a_full_last_bar_brings_its_own_upbeat():
    melody, written = play_out(abc("G | c2 e2 | c3 G :|")[0])
    assert list(written) == [0, 1, 2, 3, 4, 1, 2, 3, 4]
    assert [onset % 4 for onset in melody.onset] == [(position + 1) % 4 for position in melody.bar_position]


def test_an_opening_rest_is_repeated():
    assert play_out(abc("z c d e | c4 :|")[0]).melody.onset[4] == 8


def test_endless_signs_play_a_bounded_time():
    signs = [(time, "da_capo", ()) for time in range(1, 1000)] + [(0, "ending", tuple(range(1, 1000)))]
    assert sum(stop - start for start, stop in order_of_playing(signs, 1000)) < 40_000


@given(signed_melodies())
def test_whatever_the_signs_every_note_is_played_and_can_be_found_again(melody):
    heard, written = play_out(melody)
    assert set(written) == set(range(len(melody)))
    assert heard.pitch == tuple(melody.pitch[note] for note in written)
    assert from_record(to_record(heard)).onset == heard.onset
    assert play_out(heard).melody.pitch == heard.pitch
    assert [note for _, notes in perform(melody).phrases for note in notes] == list(written)


def test_a_second_ending_is_the_phrase_before_it_again():
    (melody,) = abc("C D E2 | F G A B |1 c3 G :|2 e4 || d4 |]")
    first, leading, ending, last = whole_phrases(melody, [2, 7, 9, 10])
    assert (first.number, leading.number, ending.number, last.number) == (1, 2, 2, 3)
    assert (ending.first, ending.completes, ending.ending, ending.notes) == (9, 1, 2, [3, 4, 5, 6, 9])
    alone = ending.cut_from(melody)
    assert (alone.note_names[-2:], alone.onset, alone.phrase_ends) == (("B4", "E5"), (0, 1, 2, 3, 4), (4,))


def test_an_ending_that_is_a_whole_phrase_stands_alone():
    (melody,) = abc("C D E2 |1 F G A B | c4 :|2 B A G F | C4 |]")
    assert [phrase.number for phrase in whole_phrases(melody, [2, 7, 12])] == [1, 2, 3]


def test_a_coda_completes_the_phrase_that_leaves_for_it():
    (melody,) = abc("C D E F | G4 | A B c2 | C4 |]")
    bar = 4 * melody.ticks_per_quarter
    melody = replace(melody, signs=(Sign(bar, "to_coda"), Sign(3 * bar, "da_capo"), Sign(3 * bar, "coda")))
    assert whole_phrases(melody, [4, 7, 8])[-1].notes == [0, 1, 2, 3, 8]
