"""Scoring cadences against labels, and training on them."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark.evaluation.analyses import read_labels
from breathmark.evaluation.scoring import hits
from breathmark.harmony import harmony_of
from breathmark.harmony.model import Model
from breathmark.harmony.outputs import QUALITIES
from breathmark.harmony.texture import Reading
from breathmark.music.score import QUARTER
from period import as_kern


def labels(name, split, cadences=((12, "HC"), (28, "PAC")), chords=((0, "I", "I"), (12, "I", "V"), (16, "I", "I"))):
    marked = [{"onset": str(onset), "type": kind} for onset, kind in cadences]
    return {"id": name, "split": split, "length": "32", "key": "C", "cadences": marked, "chords": chords}


def corpus(folder, *records):
    (folder / "scores").mkdir()
    for record in records:
        (folder / "scores" / f"{record['id']}.krn").write_bytes(as_kern())
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    return folder / "scores", folder / "labels.jsonl"


@given(*[st.lists(st.integers(0, 12), unique=True, max_size=5).map(sorted)] * 2)
def test_as_many_labels_are_hit_as_can_be(found, marked):
    few, many = sorted([found, marked], key=len)
    most = max(sum(abs(a - b) <= 2 for a, b in zip(few, order)) for order in permutations(many))
    assert hits(*(np.array(times, int) * QUARTER // 2 for times in (found, marked))).sum() == most


def test_evaluate_counts_hits_types_and_keys(cli, tmp_path):
    # One label is a quarter off, one has another type and one is missed; and 13 of the 26 onsets are in C.
    odd = labels("a", "test", [(13, "HC"), (20, "IAC"), (28, "IAC")], [(0, "I", "I"), (16, "V", "I")])
    folder, file = corpus(tmp_path, odd, labels("b", "train"))
    scores = breathmark.evaluate(folder, cadences=file, split="test").scores
    assert (scores["any"].precision, scores["any"].recall) == (1, 2 / 3)
    assert (scores["typed"].f1, scores["HC"].f1, scores["PAC"].f1, scores["key"].f1) == (0.4, 1, 0, 0.5)
    assert "In 1 piece, the key is right at 0.500" in cli("evaluate", folder, "--cadences", file, "--split", "test").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a"}', "it lacks 'key'"),
        (json.dumps(labels("a", "", [(1, "X")])), "'X' is not a type"),
        ("{", "Expecting"),
    ],
)
def test_bad_labels_are_refused_with_their_line(cli, tmp_path, line, cause):
    folder, file = corpus(tmp_path, labels("a", "test"))
    file.write_text(f"\n{line}")
    outcome = cli("evaluate", folder, "--cadences", file)
    assert outcome.status == 1
    assert f"line 2: not a score's labels: {cause}" in outcome.err


@pytest.mark.parametrize(
    ("numeral", "minor", "chord"),
    [
        ("V65/V", False, (2, "Mm7", 1)),
        ("#viio7", True, (11, "o7", 0)),
        ("ii%43", True, (2, "%7", 2)),
        ("V(64)", False, (7, "64", 0)),
        ("IVM7", False, (5, "MM7", 0)),
        ("V7/III", True, (10, "Mm7", 0)),
        ("Ger6", True, (8, "+6", 0)),
        ("It6", False, (8, "+6", 0)),
    ],
)
def test_analysts_chords_are_read(numeral, minor, chord):
    from breathmark.training.harmony.targets import chord_of

    root, quality, inversion = chord_of(numeral, minor)
    assert (root, list(QUALITIES)[quality], inversion) == chord


def test_a_student_tells_in_numpy_what_its_teacher_was_taught(tmp_path):
    pytest.importorskip("torch")
    from breathmark.training.harmony.fitting import KEYS, fit_cadences, fit_keys
    from breathmark.training.harmony.targets import Example
    from breathmark.training.loop import Run

    # No shipped model would say this.
    taught = [(5, "PC"), (28, "EC")]
    folder, file = corpus(tmp_path, labels("a", "train", taught))
    [score] = breathmark.read(folder)
    examples = [Example(Reading(score).texture, read_labels(str(file))["a"])] * 5
    small = replace(KEYS, width=16, hidden=8, dropout=0, learning_rate=0.03, weight_decay=0)
    keys = fit_keys(examples, replace(small, epochs=15, notes_per_batch=12 * 96), Run())
    recipe, header = replace(small, epochs=50, notes_per_batch=96), {"threshold": 0.4, "calibration": [1, 0]}
    teacher = Model(fit_cadences(examples, keys, recipe, Run()), header)
    student = Model(fit_cadences([], keys, recipe, Run(), [teacher.cadences], [examples[0].texture] * 12), header)
    for model in teacher, student:
        analysis = harmony_of(score, model=model)
        assert [(cadence.onset, cadence.type) for cadence in analysis.cadences] == taught
        assert [key.key for key in analysis.keys] == ["C major"]
