"""ABC, against answers worked out from the standard."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark.errors import ReadError
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from breathmark.music.melody import Key


def read(text, **options):
    data = text.encode() if isinstance(text, str) else text
    return list(read_source(Source("book.abc", "abc", data), ReadOptions(**options)))


def one(music, header="M:4/4\nL:1/4\nK:C", **options):
    [melody] = read(f"X:1\n{header}\n{music}\n", **options)
    assert not isinstance(melody, ReadError), melody
    return melody


def words(values):
    return " ".join(map(str, values))


@pytest.mark.parametrize(
    ("music", "names"),
    [
        ("C, C c c' C,' c,,", "C3 C4 C5 C6 C4 C3"),
        ("^^C __D =E _F", "C##4 Dbb4 E4 Fb4"),
        ("^F f F | F", "F#4 F#5 F#4 F4"),
        ("[I:propagate-accidentals octave] ^F f F", "F#4 F5 F#4"),
        ("%%propagate-accidentals not\n^F F", "F#4 F4"),
        ("{^f}g f", "G5 F#5"),
        ("^F4- | F2 F2", "F#4 F4"),
        ("[C^F-]4 | [DF]4", "F#4"),
        ("^~F C2, ^/G ^3/2A", "F#4 C3 G4 A#4"),
        ('"Am7"!trill!.uA "^a bad [cage] 100%" +accent+B % c d', "A4 B4"),
        ("+CEG+ +f+A", "G4 A4"),
        ("A B!c d|! e f\\\ng $ y`a", "A4 B4 C5 D5 E5 F5 G5 A5"),
        ("C D E\nF:|\nG::A", "C4 D4 E4 F4 G4 A4"),
        ("[r:a bad face] C !D.C. al Fine!|", "C4"),
        ('"^f\\"ur"C "G"D', "C4 D4"),
    ],
)
def test_pitches(music, names):
    assert words(one(music).spelling) == names


@pytest.mark.parametrize(
    ("music", "durations"),
    [
        ("C2 D/ E// F3/2 G/4 A3/ B3//", "2 1/2 1/4 3/2 1/4 3/2 3/4"),
        ("C>D E<F G>>A B<<<c", "3/2 1/2 1/2 3/2 7/4 1/4 1/8 15/8"),
        ("C>{e}D E{e}>F [CE]>[DF] z>G (A<B)", "3/2 1/2 3/2 1/2 3/2 1/2 1/2 1/2 3/2"),
        ("(3CDE F (2GA", "2/3 2/3 2/3 1 3/2 3/2"),
        ("(3::2C2D E (3z[CE]D F", "4/3 2/3 1 2/3 2/3 1"),
        ("(5CDEFG [M:6/8](5CDEFG", "2/5 2/5 2/5 2/5 2/5 3/5 3/5 3/5 3/5 3/5"),
        ("(3:2:5C(3DEF G A", "2/3 4/9 4/9 4/9 2/3 1"),
        ("(3C>DE", "1 1/3 2/3"),
        ("[C2E2]3 [C/E2] D", "6 1/2 1"),
        ("C-C D-E F -|F G|-G A-z A [CE]-[CE]", "2 1 1 2 2 1 1 2"),
        ("(11:8:1C D", "8/11 1"),
    ],
)
def test_durations(music, durations):
    assert words(one(music).duration) == durations


@pytest.mark.parametrize(
    ("meter", "length", "read_as"),
    [
        ("M:2/4", "1/4", "2/4"),
        ("M:3/4", "1/2", "3/4"),
        ("M:C", "1/2", "4/4"),
        ("M: C| % cut", "1/2", "2/2"),
        ("M:(2+3)/8", "1/4", "2+3/8"),
        ("M:none", "1/2", None),
        ("T:No metre", "1/2", None),
    ],
)
def test_metre_gives_the_unit_length(meter, length, read_as):
    melody = one("C|[M:3/8]D", f"{meter}\nK:C")
    assert (melody.duration, melody.meter) == ((Fraction(length),) * 2, (read_as, "3/8"))


@pytest.mark.parametrize(
    ("field", "names", "key"),
    [
        ("Bb", "C4 F4 Bb4", (-2, "Bb", "major")),
        ("F# minor", "C#4 F#4 B4", (3, "F#", "minor")),
        ("DMix", "C4 F#4 B4", (1, "D", "mixolydian")),
        ("g dorian", "C4 F4 Bb4", (-1, "G", "dorian")),
        ("D =c", "C4 F#4 B4", (1, "D", "major")),
        ("D exp =c _b^f", "C4 F#4 Bb4", (2, "D", "major")),
        ("Hp", "C#4 F#4 B4", (2, "A", "mixolydian")),
        ("none", "C4 F4 B4", None),
        ("", "C4 F4 B4", None),
        ("bass", "C4 F4 B4", None),
        ("G clef=bass middle=d", "C4 F#4 B4", (1, "G", "major")),
        ("C treble+8", "C5 F5 B5", (0, "C", "major")),
        ("C octave=-2", "C2 F2 B2", (0, "C", "major")),
        ("D transpose=-2", "B3 E4 A4", (0, "C", "major")),
        ("D sound=c_B", "B3 E4 A4", (0, "C", "major")),
    ],
)
def test_keys_and_clefs(field, names, key):
    melody = one("CFB", f"K:{field}")
    assert (words(melody.spelling), melody.key) == (names, key and Key(0, *key))


def test_a_change_of_key_keeps_the_clef():
    melody = one("F|[K:G]F|[K:clef=treble]F", "K:C clef=treble-8")
    assert (words(melody.spelling), [key.note for key in melody.keys]) == ("F3 F#3 F#4", [0, 1])


@pytest.mark.parametrize(
    ("field", "tempo"),
    [("1/4=96", 96), ('"Jig" 3/8=100', 150), ("1/4 3/8=40", 100), ("200", 100), ("C3=100", 150), ('"Slow"', None)],
)
def test_tempo(field, tempo):
    assert one("C", f"Q:{field}\nL:1/8\nK:C").tempo == tempo


def test_repeats_and_endings_are_signs():
    melody = one("|:C4|1,3 D4:|[2 E4||F4::G4[|]A4|]")
    assert [(sign.tick // 4, *sign[1:]) for sign in melody.signs] == [
        (0, "repeat_start", ()),
        (1, "ending", (1, 3)),
        (2, "ending_end", ()),
        (2, "repeat_end", ()),
        (2, "ending", (2,)),
        (3, "ending_end", ()),
        (3, "double_bar", ()),
        (4, "repeat_end", ()),
        (4, "repeat_start", ()),
    ]


def test_rests_of_whole_bars_are_counted():
    melody = one("Z3|C x2 z|Z|D z3|]")
    assert (melody.start, melody.bar, words(melody.onset), melody.final_rest_ticks) == (12, ("4", "6"), "0 8", 3)


def test_fermatas_and_breaths():
    melody = one("U:W=!breath!\nHC !breath!D E !breath!z|WF +fermata+[GB] A-!shortphrase!A|B c !breath!|d")
    assert (melody.fermatas, melody.breaths, melody.phrase_ends) == ((0, 4), (1, 2, 3, 5, 7), None)
    assert one("C D E F|G\ns: * !fermata! | !breath!").fermatas == (1,)


def test_place_is_line_and_column_of_the_first_and_last_head():
    assert one('"C"^C2 [EG]2-|\n G').place == ((5, 4, 5, 4), (5, 10, 6, 2))


@pytest.mark.parametrize(
    ("music", "syllables"),
    [
        ("C D E F\nw:1.~ In the bleak", (None, "In", "the", "bleak")),
        ("C D E F\nw:1.~A-- men to~all", ("A", None, "men", "to all")),
        ("C D E F|G A\nw:one|two-fold", ("one", None, None, None, "two", "fold")),
        ("C D|E F\nw:a b|c d", ("a", "b", "c", "d")),
        ("C-C {e}D z [EG]\nw:long_ and chord", ("long", "and", "chord")),
        ("C D E\nw:a\\\nw:b\n+:c", ("a", "b", "c")),
        ('C D\nw:well\\-known gr\\"un % remark', ("well-known", "grün")),
        ("C\nw:gru\u0308n", ("grün",)),
        ("C D|\nE F|\nw:a b c d", ("a", "b", "c", "d")),
        ("C|\nE F|\nw:a b c", ("a", "b", "c")),
        ("C D|\nE F|\nw:a b", (None, None, "a", "b")),
        ("C D|\nw:\nE F|\nw:a b", (None, None, "a", "b")),
        ("C D & E E|F\nw:a b c", ("a", "b", "c")),
    ],
)
def test_lyrics(music, syllables):
    assert one(music).syllables == syllables


def test_lyrics_start_at_the_first_unsung_note_in_a_file_that_declares_abc_2_1():
    [melody] = read("%abc-2.1\nX:1\nK:C\nC D|\nE F|\nw:a b\n")
    assert melody.syllables == ("a", "b", None, None)


def test_verses():
    music = "C D|\nw:one two\nw:sun-ny\nE F|\nw:three four\nw:day -"
    melody = one(music, verse=2)
    assert (melody.syllables, melody.word_end) == (("sun", "ny", "day", None), (False, True, False, False))
    [error] = read(f"X:1\nK:C\n{music}", verse=3)
    assert str(error) == "book.abc: line 1: there is no verse 3 (the score has 2 verses)"


def test_voices_follow_the_score_line():
    header = 'L:1/4\n%%score (S A) | B\nV:B clef=bass octave=-1 name="Basso"\nV:A\nV:S\nK:G'
    music = "[V:A] [K:F] D B|\n[V:S] G F|\nw:sing now\nV:B\nG, F|\nV:S\nA2|"
    voices = read(f"X:1\n{header}\n{music}", part="all")
    assert [(voice.part_number, voice.part, words(voice.spelling)) for voice in voices] == [
        ("1", "S", "G4 F#4 A4"),
        ("1.2", "A", "D4 Bb4"),
        ("2", "Basso", "G2 F#3"),
    ]
    assert one(music, header, part="A").syllables == ("sing", "now")


def test_a_voice_that_joins_at_a_new_score_line_starts_there():
    assert one("%%score 1\nV:1\nC4|D4|\n%%score 1 2\nV:1\nE4|\nV:2\nC4|", part="2").start == 8


def test_percussion_is_not_the_melody():
    assert one("V:1 clef=perc\nc c\nV:2\nE").pitch == (64,)


@pytest.mark.parametrize(
    ("music", "onsets"),
    [("c4|c4 & E2 F2|c4|", "4 6"), ("c4|(& c4|c4 & E4|F4 &)|", "4 8"), ("c4|c4|c4| && E4|F4|", "4 8")],
)
def test_an_overlay_is_a_further_voice(music, onsets):
    top, overlay = read(f"X:1\nM:4/4\nL:1/4\nK:C\n{music} d4|", part="all")
    assert (words(top.onset), words(overlay.start + onset for onset in overlay.onset)) == ("0 4 8 12", onsets)


def test_title_escapes():
    assert one("C", 'T:\\"Uber \\ss \\u0142 &eacute; \\vs 5\\% % no\nT:Second\nK:C').title == "Über ß ł é š 5%"


def test_the_file_header_sets_every_tune_and_a_tune_only_itself():
    tunes = read("A book of dances\nL:1/2\nM:3/2\n\nX:1\nL:1/4\nK:D\nF|\n\nX:2\nK:C\nF|\n")
    assert [(t.id, t.pitch, t.duration, t.meter) for t in tunes] == [
        ("book#1", (66,), (1,), ("3/2",)),
        ("book#2", (65,), (2,), ("3/2",)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "X:1\n\nK:C\n\nCD|\n\nEF|\n",
        "T:No reference number\nK:C\nCD|EF|",
        "  X:1\r  K:C\r  CD|\r\tEF|\r\x1a",
        "X:1\nH:Heard at a fair\nand written down badly\nK:C\nCD|EF|\n",
        "X:1\nK:C\nCD|\nThen play this part slowly\nEF|\n",
        "X:1\nK:C\nCD|\n%%begintext\nab|cd|\n%%endtext\nEF|\n",
    ],
)
def test_text_around_the_music_is_not_read_as_notes(text):
    assert [melody.pitch for melody in read(text)] == [(60, 62, 64, 65)]


def test_a_title_after_a_blank_line_starts_a_tune():
    assert [m.title for m in read("T:One\nK:C\nC|\n\nT:Two\nK:C\nD|\n")] == ["One", "Two"]


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ("T:Lost\nCDE|", "line 5: the tune has no K: field, which must stand before its music"),
        ("CDE|\nK:C", "line 6: there is music before the K: field"),
        ("K:Q", "line 6: 'Q' is not a key such as G, Bbm or Ador"),
        ("L:1/0\nK:C", "line 6: '1/0' is not a unit note length such as 1/8"),
        ("K:C", "line 5: the score has no notes"),
        ('K:C\nC "Am D|', "line 7: a chord symbol or annotation opens at column 3 and is not closed"),
        ("K:C\n[CE D|", "line 7: a chord or inline field opens at column 1 and is not closed"),
        ("K:C\nC 2|", "line 7: '2' at column 3 is not part of any note or sign"),
        ("K:C\nC/0|", "line 7: '/0' is not a note length"),
        ("K:C\nZ2|C", "line 7: a rest of whole bars needs a metre, and there is no M: field that gives one"),
        ("K:C\nC/99991 C/99989 C/99971|", "line 7: over the limit of 100,000,000,000 divisions of a quarter note"),
    ],
)
def test_a_bad_tune_gets_one_line_and_the_rest_go_on(tune, message):
    first, error, last = read(f"X:1\nK:C\nC|\n\nX:2\n{tune}\n\nX:3\nK:C\nD|\n")
    assert (first.pitch, str(error), last.pitch, last.piece) == ((60,), f"book.abc: {message}", (62,), 2)


def test_a_file_without_a_tune():
    [error] = read("Dear reader, there is nothing here.\n")
    assert "there is no ABC tune" in str(error)


@given(st.lists(st.tuples(st.integers(36, 96), st.integers(1, 12), st.sampled_from([1, 2, 3, 4, 7])), min_size=1))
def test_any_notes_written_out_in_full_are_read_back(notes):
    names = ["=C", "^C", "=D", "_E", "=E", "=F", "^F", "=G", "_A", "=A", "_B", "=B"]
    commas, primes = ",,,,", "''''"
    music = "".join(
        f"{names[pitch % 12]}{commas[: max(5 - pitch // 12, 0)]}{primes[: max(pitch // 12 - 5, 0)]}{top}/{bottom}"
        for pitch, top, bottom in notes
    )
    melody = one(music, "L:1/4\nK:Ab")
    assert list(zip(melody.pitch, melody.duration)) == [(pitch, Fraction(top, bottom)) for pitch, top, bottom in notes]
