import unicodedata

import numpy as np
import pytest

from breathmark.descriptors.gaps import Gap, GapModel, gap_model
from breathmark.descriptors.syllables import words_in
from breathmark.networks.shipped import shipped


def chances(text, model=None):
    words = text.split()
    return (model or gap_model())(words, np.arange(len(words)))


# A tilde follows each word that leans on the next.
@pytest.mark.parametrize(
    "text",
    [
        "Our~ shelter from~ the~ stormy~ blast, And~ our~ eternal~ home.",
        "Am~ Brunnen vor~ dem~ Tore, da steht ein~ Lindenbaum; ich träumt' in~ seinem~ Schatten.",
        "Au~ clair de~ la~ lune, mon~ ami Pierrot, prête-moi ta~ plume pour~ écrire un~ mot.",
        "Il~ bianco~ e~ dolce~ cigno cantando more, ed~ io piangendo giungo al~ fin del~ viver mio.",
        "Ave verum~ corpus, natum de~ Maria virgine, vere passum, immolatum in~ cruce pro~ homine.",
        "Daar was een~ meisje in~ de~ stad, zij liep met~ haar~ moeder naar~ de~ markt.",
        "Con~ el~ viento de~ la~ noche, canta mi~ corazón por~ tu~ amor.",
    ],
)
def test_the_words_that_lean_are_found_with_no_setting_for_the_language(text):
    leans = chances(text.replace("~", ""))[:, Gap.LEANS] > 0.5
    assert sum(found != word.endswith("~") for found, word in zip(leans, text.split())) <= len(leans) / 7


@pytest.mark.parametrize(
    "text", ["Wlazł kotek na płotek i mruga, ładna to piosenka niedługa", "Во поле берёза стояла, во поле"]
)
def test_in_another_language_punctuation_decides(text):
    expected = [Gap.PUNCTUATION if word.endswith(",") else Gap.LOOSE for word in text.split()]
    assert chances(text).tolist() == np.eye(len(Gap))[expected].tolist()


def test_the_way_that_letters_are_stored_does_not_matter():
    text = "Près de l'église, où la belle s'éveille à l'été"
    assert chances(unicodedata.normalize("NFD", text).replace("'", "’")).tolist() == chances(text).tolist()


def test_a_word_runs_to_the_end_of_its_melisma_and_may_share_a_note():
    syllables, word_end = ("dol", "ce e", None, "va !"), (False, True, False, True)
    assert words_in(syllables, word_end) == (["dolce", "e", "va !"], [-1, 2, 3])


def test_training_gives_a_model_that_has_learned_its_texts(monkeypatch):
    pytest.importorskip("torch")
    from breathmark.training.gaps import fitting
    from breathmark.training.gaps.texts import Text
    from breathmark.training.loop import Run

    monkeypatch.setattr(fitting, "_BATCHES", 150 // fitting.RECIPE.epochs)
    words, gaps = ["a", "b", "c", "d."], [[Gap.LEANS], [Gap.CLAUSE], [Gap.BOUND], [Gap.PUNCTUATION]]
    arrays = fitting.fit([Text("la", words, gaps)] * 5, 0, Run())
    assert arrays.keys() == shipped("gaps").keys()
    assert chances("a b c d.", GapModel(arrays)).argmax(axis=1).tolist() == [gap for (gap,) in gaps]


def test_the_model_agrees_with_the_annotators_of_dev(corpora):
    from breathmark.training.gaps.texts import parsed_texts

    agreed = [
        (found > 0.5) == (gap == Gap.LEANS)
        for text in parsed_texts(corpora, "dev")
        for found, (gap,) in zip(gap_model()(text.words, np.arange(len(text.words)))[:, Gap.LEANS], text.gaps)
    ]
    assert np.mean(agreed) > 0.95
