"""Making the shipped models again, here from corpora of a few songs."""

import json
import os

import pytest

import breathmark
from breathmark.networks.shipped import BUNDLED, FOLDER_VARIABLE
from breathmark.networks.storage import unpack
from support import TWINKLE

pytest.importorskip("torch", reason="rebuilding needs PyTorch: install breathmark[train]")
pytest.importorskip("sklearn", reason="rebuilding needs scikit-learn: install breathmark[research]")

from breathmark.training.shipped import melodies, steps


@pytest.fixture
def small_corpora(tmp_path):
    """Each but the chorales has three songs in `train`, of which Essen's first is spare, and one in `test`."""
    folder, rows = tmp_path / "corpora", ["corpus,id,style,group,split"]
    song = breathmark.to_record(breathmark.notes(TWINKLE)[0].with_phrases([6, 13, 20, 27, 34], "file"))
    for corpus in melodies.FOLK:
        ids = [f"{corpus}{number}" for number in range(4)]
        (folder / corpus).mkdir(parents=True)
        (folder / corpus / "all.jsonl").write_text("\n".join(json.dumps(song | {"id": name}) for name in ids))
        style = "chorale" if corpus == "chorales" else "german"
        rows += [f"{corpus},{name},{style},{name},{'test' if name[-1] == '3' else 'train'}" for name in ids]
    (folder / "splits.csv").write_text("\n".join(rows))
    (folder / "spare.csv").write_text("corpus,id\nessen,essen0\n")
    return folder


def test_a_model_learns_from_train_less_the_spare_and_is_kept_for_the_next_run(cli, small_corpora, tmp_path):
    output = tmp_path / "new"
    outcome = cli("rebuild", small_corpora, "-o", output, "--model", "lbdm")
    assert (outcome.status, outcome.err.split()[:2]) == (0, ["made", "lbdm.npz"])
    assert unpack((output / "lbdm.npz").read_bytes()).header["card"][0] == "This model learned from 20 melodies."
    assert outcome.out.splitlines()[1].split()[:3] == ["lbdm", "all", "7"]
    assert FOLDER_VARIABLE not in os.environ
    again = breathmark.rebuild(small_corpora, output, models=["lbdm", "rest"])
    assert (list(again.seconds), again.files) == (["rest.npz"], [output / "lbdm.npz", output / "rest.npz"])
    assert "with the seed 0" in cli("rebuild", small_corpora, "-o", output, "--model", "rest", "--seed", "1").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("corpora", "-o", "new", "--model", "best"), "there is no model 'best'"),
        (("corpora/essen", "-o", "new"), "it has no splits.csv"),
        (("corpora", "-o", "corpora", "--model", "rest"), "holds other files"),
        (("corpora", "-o", "corpora/spare.csv", "--model", "rest"), "spare.csv"),
        (("corpora", "-o", "new", "--model", "cadences"), "classical"),
    ],
)
def test_what_cannot_be_rebuilt_gets_one_line(cli, small_corpora, monkeypatch, arguments, cause):
    monkeypatch.chdir(small_corpora.parent)
    outcome = cli("rebuild", *arguments)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert cause in outcome.err
    assert not list(small_corpora.parent.rglob("*.npz"))


def test_a_corpus_that_lacks_a_piece_is_refused_before_any_training(cli, small_corpora, tmp_path):
    songs = small_corpora / "makam" / "all.jsonl"
    songs.write_text(songs.read_text().partition("\n")[2])
    outcome = cli("rebuild", small_corpora, "-o", tmp_path / "new", "--model", "rest")
    assert outcome.status == 1
    assert "lacks 1 piece of its table of splits, such as makam0" in outcome.err
    assert not (tmp_path / "new").exists()


def test_every_shipped_file_has_a_step_and_none_comes_before_what_it_needs():
    assert {*steps.MODELS.values()} == {path.name for path in BUNDLED.iterdir()}
    order = list(steps.STEPS)
    assert all(order.index(need) < order.index(name) for name, step in steps.STEPS.items() for need in step.needs)
    assert steps.needed_for(["cadences"]) == {"cadences.npz", *(n for n in order if "keys" in n or "cadences-" in n)}


def test_a_folder_of_models_stands_in_for_the_shipped_ones(tmp_path, monkeypatch):
    song = breathmark.notes(TWINKLE)[0].with_phrases([13, 27], "user")
    breathmark.train([song], tmp_path / "lbdm.npz", model="lbdm")
    shipped = breathmark.load_model("lbdm").to_bytes()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert (
        breathmark.load_model("lbdm").to_bytes() == breathmark.load_model(tmp_path / "lbdm.npz").to_bytes() != shipped
    )
