import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.music.melody import Verse
from breathmark.music.verses import as_sung, in_verse
from phrasing import Erratic, LongNotes, Told, abc
from support import melodies, tune

CODES = ["S1V1", "S1V2", "S2V1", "S2V2"]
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
def test_each_verse_breathes_between_its_own_words(model):
    words = "w: zw zw zw zw, zw zw zw zw\nw: zw zw zw-zw-zw, zw zw zw\n"
    (result,) = breaths(LINE + words, model)
    assert result.to_record()["verses"] == [{"verse": 1, "phrase_ends": [3, 7]}, {"verse": 2, "phrase_ends": [4, 7]}]


@given(melodies(), st.integers(2, 6), st.randoms(use_true_random=False))
def test_any_verses_keep_their_words_whole_whichever_is_shown(melody, seconds, rng):
    def verse():
        texts = [rng.choice(["the", "light", "of", "day,", "shines", None]) for _ in range(len(melody) - 1)]
        return Verse(("O", *texts), (True, *(bool(text) and rng.random() < 0.7 for text in texts)))

    sung = in_verse(melody.unmarked().with_marks(verses=(verse(), verse())), None)
    options = {"model": Erratic(), "phrase_length": f"{seconds}s", "tempo": 120}
    (first,), (second,) = (breathmark.segment(in_verse(sung, number), **options) for number in (None, 2))
    assert first.verses == second.verses
    assert (first.phrase_ends, second.phrase_ends) == (first.verses[1].phrase_ends, first.verses[2].phrase_ends)
    assert breathmark.from_record(first.to_record()) == first.melody
    for number, (ends, too_long, _) in first.verses.items():
        spans = zip((0, *(end + 1 for end in ends)), ends)
        assert set(too_long) == {
            b for a, b in spans if melody.onset[b] + melody.duration[b] - melody.onset[a] > 2 * seconds
        }
        (syllables, word_end), refrains = as_sung(sung, number)
        firsts = [note for note, text in enumerate(syllables) if text]
        starts = [firsts[0], *(after for note, after in pairwise(firsts) if word_end[note])]
        for start, stop in pairwise([*starts, len(melody)]) if not refrains else ():
            if melody.onset[stop - 1] + melody.duration[stop - 1] - melody.onset[start] <= 2 * seconds:
                assert all(melody.rests_after(end) for end in ends if start <= end < stop - 1)


def words_of(result):
    return [phrase.words for phrase in result.phrases]


def test_no_breath_follows_a_word_that_leans_on_the_next():
    (result,) = breaths(LINE + "w: Our shel-ter from the storm-y blast,", Told({4: 0.4}), "6s")
    assert words_of(result) == ["Our shelter", "from the stormy blast,"]


def test_a_default_phrase_does_not_end_on_an_article():
    music = "C D E F | G2 A2 | c B A G | C4 |]\nw: e la not-te, con il So-le che va via."
    assert breaths(music, Told({5: 0.9}), None)[0].phrase_ends == (10,)


def test_where_no_place_is_good_the_phrase_is_staggered_and_leaves_no_scrap():
    (result,) = breaths("C | D E F G | c3 |]\nw: And our e-ter-nal home.", Told({4: 0.4}), "6s")
    assert (result.phrase_ends, result.to_record()["out_of_breath"]) == ((5,), [5])
    assert "stagger: it lasts 8.0 seconds" in str(result)


@pytest.mark.parametrize(("length", "ends", "no_breath"), [("16s", (15,), (7,)), ("9s", (7, 15), ())])
def test_the_sense_runs_over_the_end_of_a_line_if_the_breath_allows(length, ends, no_breath):
    line = "C D E F | G A B c |"
    words = "w: Come, Lord, and in the dark we need The light that on-ly you can give."
    (result,) = breaths(f"{line} {line}]\n{words}", Told({7: 0.9}), length)
    assert (result.phrase_ends, result.verses[1].no_breath) == (ends, no_breath)
    assert ('no breath after "need": the sense runs on' in str(result)) == bool(no_breath)


def test_reasons_say_why_a_breath_is_where_it_is():
    music = abc(LINE + "w: I once was lost, but now am found.")
    (result,) = breathmark.segment(music, model=Told(), phrase_length="5s", explain=True)
    assert [r.text for r in result.reasons[0] if r.own] == ["the phrase would outlast the breath", "after a comma"]


def test_a_typed_tick_is_a_breath_even_before_the_punctuation():
    music = abc(LINE + "w: I once✓ was lost✓, but now am found.")
    (result,) = breathmark.segment(music, model=Told(), phrase_length="9s", explain=True)
    assert (result.phrase_ends, result.melody.syllables[3]) == ((1, 3, 7), "lost,")
    assert result.reasons[0][0] == ("a breath mark", True)


def test_a_slip_of_the_phrase_model_is_no_end_of_a_line():
    (result,) = breaths(LINE + "w: I once was lost in the dark night.", Told({5: 0.6}), "9s")
    assert result.verses[1] == ((7,), {}, ())


def test_json_lines_keep_their_verses(tmp_path):
    [melody] = abc(LINE + "w: a b c d e f g h\nw: i j k l m n o p")
    (path := tmp_path / "song.jsonl").write_text(json.dumps(breathmark.to_record(melody)))
    assert breathmark.notes(path, verse=2).syllables == tuple("ijklmnop")
    with pytest.raises(breathmark.BreathmarkError, match="there is no verse 3"):
        breathmark.notes(path, verse=3)


def test_a_refrain_that_is_printed_once_has_the_same_breaths_in_every_verse():
    verses = "C D E F |\nw: Come, all who sing,\nw: Go, all who weep,\n"
    (result,) = breaths(verses + LINE + "w: Praise the Lord, praise his ho-ly name.", Told({3: 0.9}))
    assert [verse.phrase_ends for verse in result.verses.values()] == [(3, 6, 11)] * 2


def test_a_phrase_end_inside_a_later_verses_word_moves_to_the_long_note():
    words = "w: a b c d e f\nw: a b c E-nough f\n"
    assert breaths("C D E3 F | G A |]\n" + words, Told({3: 0.9}), None)[0].phrase_ends == (2, 5)


def test_a_word_that_outlasts_the_breath_is_divided_after_a_long_note():
    (result,) = breaths("C/D/ E F3/2 G/ | A B c2 |]\nw: Glo-_____ri-a", Told({4: 0.4}))
    assert (result.phrase_ends, result.out_of_breath) == ((3, 7), {})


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


@pytest.mark.parametrize("length", [None, "12s"])
@pytest.mark.parametrize("corrected", [0, 1])
def test_a_correction_of_either_voice_carries_to_the_other(length, corrected):
    voices = abc(CHOIR, part="all")
    voices[corrected] = voices[corrected].with_phrases(
        [voices[corrected].note_before(7 * voices[corrected].ticks_per_quarter)], "user"
    )
    results = breathmark.segment(voices, model=Told({3: 0.9}), phrase_length=length)
    assert [[r.melody.onset[end + 1] for end in r.phrase_ends[:-1]] for r in results] == [[7], [7]]
    assert [r.melody.phrases_from for r in results] == ["user" if n == corrected else "model" for n in (0, 1)]


def test_a_breath_mark_in_the_lower_voice_holds_for_the_upper():
    upper, _ = breaths(CHOIR.replace("E D C G,", "E D !breath!C G,"), Told(), None, part="all")
    assert upper.phrase_ends == (5, 11)


def test_a_voice_sings_a_borrowed_syllable_that_comes_during_its_note():
    _, lower = abc("V:1\nG2 F2 | E4 |]\nw: bide with me.\nV:2\nB,3 A, | G,4 |]", part="all")
    assert lower.syllables == ("bide", "with", "me.")


@pytest.mark.parametrize(("tenor", "names"), [("G,", ["Soprano", "Alto", "Tenor", "Bass"]), ("g", CODES)])
def test_coded_voices_are_named_where_their_ranges_leave_no_doubt(tenor, names):
    music = "%%staves (S1V1 S1V2) (S2V1 S2V2)\n"
    music += "".join(f"V:{code}\n{note}4|]\n" for code, note in zip(CODES, ["c", "E", tenor, "C,"]))
    assert [voice.part for voice in abc(music, part="all")] == names
    assert [abc(music, part=name)[0].part_number for name in (*CODES, *names)] == ["1", "1.2", "2", "2.2"] * 2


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


def test_a_boundary_after_a_leaning_first_word_goes_to_the_next_note_and_not_to_the_last():
    melody = tune([60] * 4, [1, 2, 1, 3], syllables=["The", "day", None, None])
    assert breathmark.segment([melody], model=Told({0: 0.9}))[0].probability[1] == pytest.approx(0.9)
