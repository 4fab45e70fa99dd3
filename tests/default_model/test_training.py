import json

import numpy as np
import pytest

import breathmark
from breathmark import load_model, to_record
from breathmark.models.default.features import note_features
from breathmark.models.default.notes import gather_notes
from breathmark.networks.storage import unpack
from support import ROOT, TWINKLE, tune

torch = pytest.importorskip("torch", reason="training needs PyTorch: install breathmark[train]")

from breathmark.training import loop as training  # noqa: E402
from breathmark.training.network import Network, Shape  # noqa: E402

SMALL = {"epochs": 3, "teachers": 2, "width": 16, "first_hidden": 8, "hidden": 8, "layers": 2}


def odd_songs(count, seed=0):
    """Phrases close on the first note of a new bar after a long one, which no collection does."""
    random = np.random.default_rng(seed)
    rhythm = [1, 1, 1, 1, 1, 1, 2] * 4
    pitches = (np.cumsum(random.integers(-2, 3, 28)) + 67 for _ in range(count))
    return [
        tune(pitch.tolist(), rhythm, meter="4/4", phrase_ends=[7, 14, 21], id=f"s{n}")
        for n, pitch in enumerate(pitches)
    ]


def test_numpy_and_pytorch_compute_the_same_network():
    model = load_model()
    notes = gather_notes([breathmark.notes(TWINKLE)[0], *odd_songs(2), tune([60])])
    features = note_features(notes, np.arange(4))
    network = Network(Shape.of(model.weights), features, model.header["features"], model.network.sieve, 0).eval()
    network.load_state_dict({name: torch.tensor(array).float() for name, array in model.weights.items()}, strict=False)
    ours, theirs = model.network(notes, features), network(notes, features)
    assert ours.candidates.rows.tolist() == theirs.candidates.rows.tolist()
    assert ours.sieve == pytest.approx(theirs.sieve.sigmoid().detach().numpy(), abs=1e-4)
    assert ours.lengths == pytest.approx(theirs.lengths.detach().numpy(), abs=1e-3)
    assert ours.offsets == pytest.approx(theirs.offsets.detach().numpy(), abs=1e-3)


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, monkeypatch):
    songs, output = odd_songs(20), tmp_path / "mine.npz"
    unbroken = breathmark.train(songs, settings=SMALL).model.to_bytes()
    other_seed = breathmark.train(songs, settings=SMALL, seed=1).model
    assert (other_seed.weights["embedding"] != unpack(unbroken).arrays["embedding"]).any()
    saved, save = [], training.save

    def interrupting(*arguments):
        save(*arguments)
        saved.append(arguments[2])
        if len(saved) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "save", interrupting)
    monkeypatch.setattr(training, "_SAVING_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        breathmark.train(songs, output, settings=SMALL)
    assert not output.exists()
    breathmark.train(songs, output, settings=SMALL)
    assert saved == [1, 1, 1, 2, 3]
    assert output.read_bytes() == unbroken
    assert list(tmp_path.iterdir()) == [output]


def test_adapting_learns_the_users_idea_of_a_phrase(cli, tmp_path):
    (tmp_path / "mine.jsonl").write_text("\n".join(json.dumps(to_record(song)) for song in odd_songs(24)))
    outcome = cli("train", "--from", "default", tmp_path / "mine.jsonl", "-o", tmp_path / "mine.npz")
    assert outcome.status == 0
    assert "F1" not in outcome.out  # corrected songs are no fair sample
    before, after = (
        breathmark.evaluate(odd_songs(10, seed=1), model=m).score().f1 for m in ("default", tmp_path / "mine.npz")
    )
    assert before < 0.3
    assert after > 0.9


def test_training_refuses_unlabelled_files_guesses_and_overwriting(cli, tmp_path):
    (tmp_path / "guess.jsonl").write_text(cli("segment", TWINKLE, "--json").out)
    for path, output, cause in [
        (TWINKLE, "mine.npz", "no phrase marks"),
        (tmp_path / "guess.jsonl", "mine.npz", "a model's guess"),
        (tmp_path / "guess.jsonl", "guess.jsonl", "would overwrite an input"),
    ]:
        outcome = cli("train", path, "-o", tmp_path / output)
        [line] = outcome.err.splitlines()
        assert outcome.status == 1
        assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["guess.jsonl"]


def test_a_released_model_can_be_adapted():
    start = ROOT / "tests" / "stored" / "default-format-1.npz"
    before = load_model(start)
    model = breathmark.train(odd_songs(1), start_from=start, settings={"epochs": 1}).model
    assert model.header["features"] == before.header["features"]
    assert (model.weights["embedding"] != before.weights["embedding"]).any()
