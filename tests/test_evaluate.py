import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import breathmark
from breathmark import Batch, BreathmarkError, Segmenter
from breathmark.evaluation.corpus import Labelled, Row, load_labelled
from breathmark.evaluation.folds import assign_folds
from breathmark.evaluation.scoring import Counts, calibration_error, count, f1_interval, pooled
from breathmark.evaluation.trial import run_trial
from support import TWINKLE

# The lowest F1 on the test split that the shipped model may have.
FLOORS = {
    "german": 0.88,
    "chinese": 0.74,
    "chorale": 0.91,
    "dutch-vocal": 0.92,
    "dutch-instrumental": 0.75,
    "polish": 0.83,
}


def marked(sign, after=("star,", "are!", "high,")):
    """The example, with a sign on the notes that sing these syllables."""
    return re.sub(rf"(?=\t(?:{'|'.join(map(re.escape, after))})\n)", sign, TWINKLE.read_text())


@given(st.lists(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2), min_size=1))
def test_pooled_scores_agree_with_scikit_learn(melodies):
    total = pooled(count(*(np.flatnonzero(side).tolist() for side in zip(*notes)), len(notes)) for notes in melodies)
    found, truth = zip(*(note for notes in melodies for note in notes[:-1]))
    expected = metrics.precision_recall_fscore_support(truth, found, average="binary", zero_division=0)[:3]
    assert (total.precision, total.recall, total.f1) == pytest.approx(expected)


def test_the_interval_widens_when_melodies_fail_by_group():
    counts = [Counts(4, 4, 4)] * 50 + [Counts(0, 4, 4)] * 50
    low, high = f1_interval(counts, [str(n) for n in range(100)])
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)
    assert f1_interval(counts, [str(n // 25) for n in range(100)])[0] <= 0.25


def test_calibration_error():
    probability = np.array([0.85] * 10 + [0.25] * 10 + [0.01] * 80)
    truth = np.arange(100) < 7
    assert calibration_error(probability, truth) == pytest.approx((0.15 + 0.25) / 2)


@pytest.mark.parametrize(("sign", "labels"), [("}", "phrases"), (";", "fermatas"), (",", "breaths")])
def test_the_same_melody_with_and_without_its_marks_gets_the_same_probabilities(tmp_path, sign, labels):
    (tmp_path / "a.krn").write_text(marked(sign).replace("=3\t", "!! segment 1.0\n=3\t"))
    [outcome] = run_trial(Segmenter(), load_labelled(Batch(tmp_path, labels=labels)))
    assert outcome.counts == Counts(hits=4, found=5, marked=4)
    assert outcome.probability.tolist() == breathmark.segment(TWINKLE).probability[:-1].tolist()


def test_scores_by_style_on_one_split(cli, tmp_path):
    for folder, name, text in [
        ("a", "one", marked("}")),
        ("b", "one", marked(";", ["are!"])),
        ("a", "two", marked("}")),
    ]:
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / f"{name}.krn").write_text(text)
    table = "Corpus;ID;Style;Group;Split\r\na;one;folk;1;TEST\r\n\r\nb;one;chorale;2;test\r\na;two;folk;3;train\r\n"
    (tmp_path / "splits.csv").write_text(table, encoding="utf-8-sig")
    scores = cli("evaluate", tmp_path, "--splits", tmp_path / "splits.csv", "--split", "test", "--json").records
    assert [(s["style"], s["melodies"], s["precision"], s["recall"]) for s in scores] == [
        ("chorale", 1, 0.2, 1),
        ("folk", 1, 0.8, 1),
        ("all", 2, 0.5, 1),
    ]


def test_a_models_phrases_are_refused_unless_trusted(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(breathmark.segment(TWINKLE).to_record()))
    with pytest.raises(BreathmarkError, match="a model's guess"):
        breathmark.evaluate(tmp_path)
    assert breathmark.evaluate(tmp_path, trust_model_phrases=True).score().f1 == 1


@given(st.lists(st.integers(0, 12), min_size=1), st.integers(0, 5))
def test_a_group_never_spans_folds(groups, seed):
    groups = [*groups, 20, 21]
    folds = assign_folds([Labelled(None, Row(group=str(group))) for group in groups], 3, seed)
    assert set(folds) == {0, 1, 2}
    assert len(set(zip(groups, folds))) == len(set(groups))


def test_several_models_cross_validated_and_trained_elsewhere(cli, tmp_path):
    for name in ("here/a", "here/b", "there/c"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.krn").write_text(marked("}", ["star,", "are!", "high,", "sky."]))
    models = "--model", "lbdm", "--model", "always", "--json"
    for protocol in (("--folds", 2), ("--train-on", tmp_path / "there")):
        lbdm, always = cli("evaluate", tmp_path / "here", *protocol, *models).records
        assert (always["recall"], always["precision"]) == (1, round(5 / 41, 4))
        assert lbdm["f1"] > always["f1"]


def test_the_shipped_model_on_the_dev_split(corpora):
    folders = [corpora / name for name in ("essen", "mtc", "kolberg", "chorales")]
    evaluation = breathmark.evaluate(folders, splits=corpora / "splits.csv", split="dev")
    assert {style: min(evaluation.score(style).f1, floor) for style, floor in FLOORS.items()} == FLOORS
    assert evaluation.score().calibration_error < 0.03
