import json

import numpy as np
import pytest

from breathmark import BreathmarkError
from breathmark.commands.reproduce import reproduce
from breathmark.evaluation.folds import melody_folds, stratified_folds
from breathmark.evaluation.scoring import Counts
from breathmark.reproduction import earlier
from breathmark.reproduction.cache import Cache
from breathmark.reproduction.datasets import Dataset
from breathmark.reproduction.kranenburg import Experiments
from breathmark.reproduction.results import Figure, Reproduction


@pytest.fixture
def small_corpora(tmp_path):
    """Five melodies in each set, of four phrases of five notes."""
    folder, rows = tmp_path / "corpora", ["corpus,id,style,group,split,fold"]
    phrase = "{4c\n4d\n4e\n4f\n=\n1g}\n=\n"
    for corpus in ("mtc", "essen", "chorales"):
        (folder / corpus).mkdir(parents=True)
        for fold in range(5):
            (folder / corpus / f"{corpus}{fold}.krn").write_text(f"**kern\n*M4/4\n{phrase * 4}*-\n")
            rows.append(f"{corpus},{corpus}{fold},other,{corpus}{fold},train,{fold}")
    (folder / "splits.csv").write_text("\n".join(rows))
    return folder


def test_table_1_by_arithmetic(cli, small_corpora, tmp_path):
    outcome = cli("reproduce", small_corpora, "--tables", "1", "--cache", tmp_path / "cache", "--json", "-j", "1")
    assert [record["ours"] for record in outcome.records] == [5, 5 * 3, 5 * (20 - 3)] * 3
    assert [record["paper"] for record in outcome.records][3:6] == [1632, 7703, 70193]


def test_a_cached_cell_reads_no_melody_until_its_files_change(small_corpora, tmp_path, monkeypatch):
    def run():
        return [row.ours for row in reproduce(small_corpora, tables=1, cache=tmp_path / "cache", jobs=1).rows]

    first = run()
    with monkeypatch.context() as patch:
        patch.delattr(Dataset, "items")
        assert run() == first
    next((tmp_path / "cache").iterdir()).write_text("{damaged")
    (small_corpora / "mtc" / "mtc0.krn").write_text("**kern\n{4c\n4d\n4e}\n{4f\n4g}\n*-\n")
    assert run() == [5, 4 * 3 + 1, 4 * 17 + 2, *first[3:]]


def test_table_4_on_melodies_that_are_all_alike(small_corpora, tmp_path):
    figures = reproduce(small_corpora, tables="4", cache=tmp_path / "cache", jobs=1).figures
    assert [figure.our_protocol for figure in figures] == [(15, 15, 15)] * 9
    assert [figure.paper[-1] for figure in figures] == [0.68, 0.67, 0.62, 0.68, 0.76, 0.74, 0.45, 0.51, 0.90]


def test_henel_counts_the_last_note_of_the_first_hundred_pieces(small_corpora, tmp_path):
    pytest.importorskip("torch")
    piece = {"notes": [60, 62, 64, 60] * 2, "durations": [1] * 8, "bars": [0, 1] * 4, "phrases": [0, 0, 0, 1] * 2}
    (small_corpora / "henel").mkdir()
    for split, numbers in {"train": range(9), "test": (0, 99, 100)}.items():
        lines = (json.dumps(piece | {"id": f"{split}-{number}"}) for number in numbers)
        (small_corpora / "henel" / f"{split}.jsonl").write_text("\n".join(lines))
    (small_corpora / "kolberg").mkdir()
    song = {"pitch": [60, 62], "onset": [0, 2], "duration": [2, 2], "phrase_ends": [1]}
    (small_corpora / "kolberg" / "all.jsonl").write_text(f"{json.dumps(song)}\n{json.dumps(song | {'meter': '2/4'})}")
    settings = {"epochs": 1, "hidden": 4}
    *sizes, figure = reproduce(small_corpora, tables="Henel", cache=tmp_path / "cache", settings=settings, jobs=1).rows
    assert [size.ours for size in sizes] == [2, 2, 1]
    assert (figure.their_protocol.marked, figure.our_protocol.marked) == (2 * 2, 3 * 1)


def test_bad_input(cli, small_corpora, tmp_path):
    outcome = cli("reproduce", tmp_path)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "no splits.csv" in outcome.err
    with pytest.raises(BreathmarkError, match="no table '5'"):
        reproduce(small_corpora, tables=[1, 5])
    (small_corpora / "essen" / "essen3.krn").unlink()
    with pytest.raises(BreathmarkError, match=r"essen3\.krn: reproduce needs this file"):
        reproduce(small_corpora, tables=1, cache=tmp_path / "cache", jobs=1)


def test_the_papers_folds():
    labels = np.arange(1000) % 10 == 0
    folds = stratified_folds(labels, 3)
    assert (np.bincount(folds).tolist(), np.bincount(folds[labels]).tolist()) == ([200] * 5, [20] * 5)
    by_melody = melody_folds(np.repeat(np.arange(50), 4), 3).reshape(50, 4)
    assert (by_melody == by_melody[:, :1]).all()
    assert np.bincount(by_melody[:, 0]).tolist() == [10] * 5


def test_a_figure_that_differs_is_marked_with_its_control():
    figure = Figure("3", "EFSC", "grouper", "", (0.7, 0.61, 0.65), Counts(75, 100, 100), Counts(1, 2, 2))
    figure.controls["with his values"] = Counts(65, 100, 100)
    text = str(Reproduction([figure]))
    assert "0.70 0.61 0.65  0.75 0.75 0.750  +0.100 *" in text
    assert "* EFSC, grouper: 0.650 with his values" in text
    assert "0 of 1 F1 figures" in text


def test_the_chorales_reach_the_check_values(corpora, tmp_path):
    experiments = Experiments(corpora, Cache(tmp_path, 0), jobs=1)
    chorales = experiments.sets["CHOR"]
    assert (len(chorales.their_table), chorales.their_table.labels.sum()) == pytest.approx((17362, 1907), rel=0.005)
    assert earlier.authors_grouper(chorales).f1 == pytest.approx(0.617, abs=0.005)
    assert earlier.authors_idyom(chorales).f1 == pytest.approx(0.447, abs=0.005)
    assert earlier.as_published(chorales, "lbdm").f1 == pytest.approx(0.45, abs=0.01)
