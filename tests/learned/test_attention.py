import json

import numpy as np
import pytest

from breathmark import BreathmarkError, evaluate, from_record, load_model, notes, segment, train
from breathmark.models.attention.network import Network
from breathmark.models.attention.recipe import Recipe
from breathmark.models.attention.vectors import clean, vectors_of
from breathmark.models.attention.windows import PADDING, Vectors, windows_of
from breathmark.networks.storage import pack, unpack
from support import ROOT, TWINKLE, tune


def test_the_four_vectors_by_hand():
    melody = from_record(
        {
            "pitch": [62, 67, 69, 71, 67],
            "onset": ["0", "1", "3", "5", "8"],
            "duration": ["1", "2", "1", "1", "2"],
            "bar_position": ["2", "0", "2", "1", "1"],
            "meter": "3/4",
            "phrase_ends": [2, 4],
        }
    )
    assert vectors_of(melody) == Vectors(
        notes=(55, 60, 62, 128, 64, 128, 128, 60),
        durations=(1, 2, 1, 1, 1, 1, 1, 2),
        bars=(1, 0, 1, 0, 0, 1, 0, 1),
        phrases=(0, 0, 1, 0, 0, 0, 0, 1),
    )


def test_transposition_changes_nothing():
    pitch = np.array([60, 62, 64, 65, 67, 67, 69, 67, 65, 64, 62, 60])
    assert len({vectors_of(tune((pitch + shift).tolist())) for shift in range(-14, 15)}) == 1


def test_a_window_holds_the_36_tokens_before_its_own():
    piece = Vectors(range(40), [1] * 40, [0, 1] * 20, [0] * 40)
    tokens, bars = np.divmod(windows_of([piece, piece]), 2)
    assert tokens.shape == (80, 36)
    assert tokens[0].tolist() == tokens[40].tolist() == [129] * 36
    assert tokens[2].tolist() == [129] * 34 + [0, 1]
    assert (tokens[39].tolist(), bars[39].tolist()) == (list(range(3, 39)), [1, 0] * 18)


def piece(*lengths, on_barlines=True):
    phrases = [int(token == length - 1) for length in lengths for token in range(length)]
    return Vectors([60] * len(phrases), [1] * len(phrases), [int(on_barlines)] * len(phrases), phrases)


def test_cleaning_by_hand():
    usual, off_the_bar, uneven, long = piece(4, 4), piece(4, 4, on_barlines=False), piece(3, 5), piece(4, 4, 4)
    pieces = [usual] * 7 + [off_the_bar, uneven, long]
    assert clean(pieces, k=10, p=6) == (pieces[:9], [usual] * 7)
    assert clean(pieces, k=9, p=4).kept == [usual] * 7 + [uneven, long]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_the_published_number_of_parameters(torch):
    from breathmark.training.attention import Network

    unused_notes = 130 - 42
    learned = sum(parameter.numel() for parameter in Network(42, 256).parameters() if parameter.requires_grad)
    assert learned - unused_notes * 42 == 877_115


def test_both_shortcuts_equal_the_plain_network(torch):
    from breathmark.training import attention

    torch.manual_seed(0)
    network = attention.Network(5, 12)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    random = np.random.default_rng(0)
    pieces = [Vectors(random.integers(55, 75, n), [], random.integers(0, 2, n), []) for n in (1, 7, 30, 300)]
    windows = random.permutation(windows_of(pieces))

    codes = torch.from_numpy(windows.T.astype(int))
    states, _ = network.lstm(torch.cat([network.notes(codes // 2), network.bars(codes % 2)], dim=2))
    plain = network.head((torch.softmax(torch.tanh(network.attention(states)), dim=0) * states).sum(dim=0))
    shortcut = network(windows)
    assert torch.allclose(shortcut, plain, atol=1e-5)
    gradients = (torch.autograd.grad(logits.square().mean(), network.lstm.weight_hh_l0) for logits in (shortcut, plain))
    assert torch.allclose(*(gradient for (gradient,) in gradients), atol=1e-5)
    in_numpy = Network({name: value.numpy() for name, value in network.state_dict().items()})
    assert in_numpy(windows) == pytest.approx(torch.softmax(plain, 1)[:, 1].detach().numpy(), abs=1e-5)
    assert (windows == PADDING).all(axis=1).any()


SMALL = {"hidden": 12, "embedding": 6, "learning_rate": 0.02, "batch": 50}


@pytest.mark.parametrize(("settings", "least"), [({"epochs": 12}, 0.6), ({"epochs": 5, "aided": True}, 0.4)])
def test_it_learns_from_the_tokens_before(torch, songs, tmp_path, settings, least):
    train(songs[:45], tmp_path / "mine.npz", model="attention", settings=SMALL | settings)
    assert evaluate(songs[45:], model=tmp_path / "mine.npz").score().f1 > least  # marking every note gives 0.2


def test_a_resumed_run_equals_an_unbroken_one(torch, songs, tmp_path):
    from breathmark.training.attention import train_weights

    pieces, checkpoint = [vectors_of(song) for song in songs[:5]], tmp_path / "checkpoint"
    runs = [train_weights(pieces, Recipe(epochs=epochs, **SMALL), 0, checkpoint=checkpoint) for epochs in (1, 2, 1)]
    np.testing.assert_equal(runs[1], train_weights(pieces, Recipe(epochs=2, **SMALL), 0))
    np.testing.assert_equal(runs[2], runs[0])
    assert (runs[0]["head.weight"] != runs[1]["head.weight"]).any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"epochs": 0}, "1 or more"), ({"hidden": 10**6}, "from 1 to"), ({"clean": "yes", "k": 99}, "no melody is left")],
)
def test_bad_training_settings(torch, songs, settings, message):
    with pytest.raises(BreathmarkError, match=message):
        train(songs, model="attention", settings=settings)


def test_it_never_sees_the_note_that_it_judges():
    first, second = (tune([60, 62, 64, 65, 67, 65, 64, note, 60]) for note in (62, 60))
    one, other = (scores.probability for scores in load_model("attention").score([first, second]))
    assert one[:8] == pytest.approx(other[:8], abs=1e-6)
    assert one[8] != pytest.approx(other[8], abs=1e-6)


@pytest.mark.parametrize("damage", [lambda weights: weights[1:], lambda weights: weights * np.nan])
@pytest.mark.parametrize("name", ["notes.weight", "lstm.weight_hh_l1", "head.weight"])
def test_a_damaged_network_gets_one_line(cli, tmp_path, name, damage):
    stored = unpack(load_model("attention").to_bytes())
    path = tmp_path / "damaged.npz"
    path.write_bytes(pack("attention", stored.header, stored.arrays | {name: damage(stored.arrays[name])}))
    outcome = cli("segment", TWINKLE, "--model", path)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "damaged" in outcome.err


def test_a_stored_network_still_opens(songs):
    (result,) = segment(songs[0], model=ROOT / "tests" / "stored" / "attention-format-1.npz")
    assert result.phrase_ends == songs[0].phrase_ends


def test_our_vectors_are_the_authors_for_the_tunes_that_we_share(corpora, tmp_path):
    lines = (corpora / "henel" / "train.jsonl").read_text().splitlines()
    theirs = {tuple(np.diff(r["notes"])): r for r in map(json.loads, lines)}
    sample = tmp_path / "sample.jsonl"
    sample.write_text("\n".join((corpora / "kolberg" / "kolberg.jsonl").read_text().splitlines()[::20]))
    ours = [vectors_of(melody) for melody in notes(sample, jobs=1)]
    pairs = [(mine, theirs[key]) for mine in ours if (key := tuple(np.diff(mine.notes))) in theirs]
    assert len(pairs) > 100
    for name in ("bars", "phrases"):
        assert np.mean([list(getattr(mine, name)) == other[name] for mine, other in pairs]) > 0.9
