import unicodedata
from itertools import takewhile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import BreathmarkError
from breathmark.descriptors.lyrics import LyricFeatures, language_code, reading_of, sung_notes
from breathmark.descriptors.lyrics.pronunciation import by_rule, dictionary, pronounce
from breathmark.descriptors.lyrics.words import Word, rhyming
from breathmark.descriptors.table import feature_table
from support import tune


def song(text):
    """A note for each syllable; a hyphen goes on with the word, and _ with the syllable."""
    syllables = text.replace("-", "- ").split()
    return tune(
        [60] * len(syllables),
        meter="4/4",
        syllables=[None if s == "_" else s.rstrip("-") for s in syllables],
        word_end=[s != "_" and not s.endswith("-") for s in syllables],
    )


def notes_with(values):
    return np.flatnonzero(values).tolist()


def test_values_sit_on_the_last_note_of_a_melisma():
    melody = song("A-maz- _ ing grace, the _ _ place _ I found")
    sung = LyricFeatures(*sung_notes(melody))
    assert sung.melisma.tolist() == [2, 0, 2, 2, 2, 0, 1, 2, 0, 2, 2, 2]
    assert notes_with(sung.word_end) == [3, 4, 7, 9, 10, 11]
    assert notes_with(sung.stress) == [2, 4, 9, 10, 11]
    assert notes_with(sung.function_word) == [7, 10]
    assert notes_with(sung.rhymes) == [4, 9]
    assert feature_table([melody], ["rhyme_noteoffset"]).values[:, 0].tolist() == [0, 1, 2, 3, 4] * 2 + [0, 1]


@pytest.mark.parametrize(
    ("language", "one", "other", "rhyme"),
    [
        ("en", "high", "sky", True),
        ("en", "cough", "though", False),
        ("en", "river", "never", False),
        ("en", "bless'd", "rest", True),
        ("nl", "tijd", "kwijt", True),
        ("nl", "laten", "katten", False),
        ("nl", "ghemaeckt", "raakt", True),
        ("nl", "elkander", "ander", True),
        ("nl", "bosch", "los", True),
        ("de", "herz", "märz", True),
        ("de", "thal", "zahl", True),
        ("de", "lieder", "leider", False),
    ],
)
def test_rhyme_goes_by_sound(language, one, other, rhyme):
    assert (pronounce(one, language).rime == pronounce(other, language).rime) == rhyme


@pytest.mark.parametrize(
    ("language", "word", "syllable"),
    [
        ("en", "forever", 1),
        ("nl", "verlaten", 1),
        ("nl", "gheven", 0),
        ("nl", "ghevloghen", 1),
        ("de", "paradies", 2),
        ("de", "wand'rer", 0),
    ],
)
def test_stress(language, word, syllable):
    assert pronounce(word, language).stressed == syllable


@pytest.mark.parametrize(("language", "least"), [("nl", 0.8), ("de", 0.88), ("en", 0.6)])
def test_rules_recover_words_taken_out_of_the_dictionary(language, least):
    entries = dictionary(language)
    held = set(entries[:: len(entries) // 500])
    rest = [entry for entry in entries if entry not in held]
    words = [entry.split()[0][::-1] for entry in held]
    assert np.mean([by_rule(word, language, rest).rime == pronounce(word, language).rime for word in words]) > least


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Al-le Vö-gel sind schon da", "de"),
        ("Daer gin-gen twee ghe-speel-kens goet", "nl"),
        ("Twin-kle twin-kle lit-tle star", "en"),
    ],
)
def test_the_language_is_guessed(text, language):
    assert reading_of(song(text)).language == language


def test_the_language_can_be_set():
    melody = song("die Hand und das Land")
    assert notes_with(LyricFeatures(*sung_notes(melody, "de")).function_word) == [0, 2, 3]
    assert notes_with(LyricFeatures(*sung_notes(melody, "en")).function_word) == []
    assert language_code("German") == "de"
    with pytest.raises(BreathmarkError, match="not supported"):
        language_code("fr")


def test_case_quotes_and_composed_accents_change_nothing():
    text = "Schö-ne Tö-ne, wand'-re _ zu-rück, mein Glück!"
    other = unicodedata.normalize("NFD", text.upper().replace("'", "’"))
    np.testing.assert_array_equal(sung_notes(song(text)), sung_notes(song(other)))


@given(st.lists(st.sampled_from(["day", "way", "night", "light", "love"]), max_size=10))
def test_rhyme_marking_equals_the_pairwise_definition(texts):
    marked, cancelled = set(), set()
    for x in reversed(range(len(texts))):
        for y in reversed(range(x)):
            if (x, y) not in cancelled and pronounce(texts[x], "en").rime == pronounce(texts[y], "en").rime:
                marked |= {x, y}
                earlier = ((x - k, y - k) for k in range(1, y + 1))
                cancelled.update(takewhile(lambda pair: texts[pair[0]] == texts[pair[1]], earlier))
    found = rhyming([Word(text, [place]) for place, text in enumerate(texts)], "en")
    assert {word.closes[0] for word in found} == marked


@given(st.text(max_size=12), st.sampled_from(["nl", "en", "de"]))
def test_any_text_can_be_sung(text, language):
    melody = tune([60, 62], syllables=["la" + text, text or None])
    assert set(sung_notes(melody, language).flat) <= {0, 1, 2}
