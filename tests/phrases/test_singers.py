import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from phrasing import Erratic, LongNotes, Told, abc
from support import melodies, tune

LINE = "C D E F | G A B c |]\n"


def breaths(music, model, length="5s", **options):
    return breathmark.segment(abc(music, **options), model=model, phrase_length=length)


@given(melodies(), st.integers(1, 6))
def test_the_output_names_each_phrase_that_outlasts_a_breath(melody, seconds):
    (result,) = breathmark.segment(melody, model=Erratic(), phrase_length=f"{seconds}s", tempo=120)
    lengths = {
        last: melody.onset[last] + melody.duration[last] - melody.onset[first] for first, last in result.melody.spans
    }
    assert result.out_of_breath == pytest.approx({last: n / 2 for last, n in lengths.items() if n > 2 * seconds})


@given(melodies(), st.integers(1, 6))
def test_without_words_only_a_single_note_outlasts_a_breath(melody, seconds):
    wordless = melody.with_marks(syllables=None, word_end=None)
    (result,) = breathmark.segment(wordless, model=Erratic(), phrase_length=f"{seconds}s", tempo=120)
    for first, last in result.melody.spans:
        assert first == last or melody.onset[last] + melody.duration[last] - melody.onset[first] <= 2 * seconds


@pytest.mark.parametrize("model", [Told({3: 0.4}), "lbdm", "default"])
def test_no_breath_falls_inside_a_word_of_any_verse(model):
    words = "w: one two three four five six seven eight\nw: a b dif-fer-ent c d e\n"
    assert not {2, 3} & set(breaths(LINE + words, model)[0].phrase_ends)


def test_a_phrase_end_inside_a_later_verses_word_moves_to_the_long_note():
    words = "w: a b c d e f\nw: a b c E-nough f\n"
    assert breaths("C D E3 F | G A |]\n" + words, Told({3: 0.9}), None)[0].phrase_ends == (2, 5)


def test_where_the_verses_share_no_gap_whole_words_win_and_the_output_says_so():
    (result,) = breaths(LINE + "w: a-b c-d e-f g-h\nw: a b-c d-e f-g h\n", Told({3: 0.9}))
    assert result.phrase_ends == (7,)
    assert result.to_record()["out_of_breath"] == [7]
    assert "lasts 8.0 seconds: any breath within it would break a word of some verse" in str(result)


def test_a_word_that_outlasts_the_breath_is_divided():
    (result,) = breaths(LINE + "w: Glo-_____ri-a\nw: Glo-_____ri-a\n", Told({3: 0.4}))
    assert (len(result.phrase_ends), result.out_of_breath) == (2, {})


def test_a_very_dense_line_keeps_to_the_limit():
    (result,) = breathmark.segment(
        tune([60] * 3000, ["1/16"] * 999 + ["31/4"] + ["1/16"] * 2000), model=Told(), phrase_length="8s", tempo=60
    )
    assert not result.out_of_breath
    assert max(row[11] for row in result.csv_rows()) <= 8


CHOIR = """V:1
c d e f | g2 f e | d c B c | d4 |]
w: In the bleak mid-win-ter frost-y wind made a moan
V:2
C B,/A,/ G, A, | E D C G, | F, E, D, E,/F,/ | G,4 |]
"""


@pytest.mark.parametrize("length", [None, "shorter", "5s", "8s"])
def test_voices_that_move_together_breathe_together(length):
    voices = breaths(CHOIR, Erratic(), length, part="all")
    upper, lower = ([voice.melody.onset[end + 1] for end in voice.phrase_ends[:-1]] for voice in voices)
    assert upper == lower != []


def test_the_voices_of_a_round_breathe_apart():
    line = "C D/E/ F/G/ A | G4 | "
    upper, lower = breaths(f"V:1\n{line * 2} z4 |]\nV:2\nz4 | {line * 2}|]", LongNotes(), None, part="all")
    assert upper.phrase_ends == lower.phrase_ends == (6, 13)


def test_the_hymnal(corpora):
    folder = corpora / "formats" / "open-hymnal"
    (lamb,) = breathmark.segment(next(folder.glob("A_Lamb_Goes*")), phrase_length="6s")
    assert lamb.phrases[-1].words.endswith('suffer."')
    voices = breathmark.segment(next(folder.glob("In_The_Bleak*")), part="all", phrase_length="8s")
    times = {tuple(v.melody.start + v.melody.onset[end + 1] for end in v.phrase_ends[:-1]) for v in voices}
    assert (len(voices), len(times)) == (4, 1)
    assert not any(phrase.words.endswith("frost") for voice in voices for phrase in voice.phrases)


def test_a_voice_that_rests_while_the_others_sing_on_ends_its_own_phrase():
    run = "C D E F | G A G F | E D C D |"
    upper, lower = breaths(
        f"V:1\n{run} E F G A | {run} C4 |]\nV:2\n{run} E2 z2 | {run} C4 |]", LongNotes(), None, part="all"
    )
    assert (upper.phrase_ends, lower.phrase_ends) == ((28,), (12, 25))
