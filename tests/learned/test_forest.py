import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breathmark import BreathmarkError, evaluate, load_model, segment, train
from breathmark.models import model_from_bytes
from breathmark.networks.storage import pack, unpack
from breathmark.networks.trees import Trees, grow
from support import ROOT, TWINKLE

STORED = ROOT / "tests" / "stored" / "forest-format-1.npz"


def test_a_tree_by_hand():
    trees = Trees(
        roots=np.array([0, 5]),
        column=np.array([0, -1, 1, -1, -1, -1]),
        threshold=np.array([1.5, 0, 0.5, 0, 0, 0], np.float32),
        missing_left=np.array([False, False, True, False, False, False]),
        to_right=np.array([2, 0, 2, 0, 0, 0]),
        share=np.array([0, 0, 0, 102, 255, 51], np.uint8),
    )
    trees.check(2)
    rows = np.array([[1.5, 9], [2, 0.5], [2, 1], [np.nan, np.nan]])
    assert trees.probability(rows) == pytest.approx([0.1, 0.3, 0.6, 0.3])


@pytest.mark.parametrize("min_leaf", [1, 7])
def test_numpy_agrees_with_scikit_learn(min_leaf):
    random = np.random.default_rng(min_leaf)
    values = np.column_stack([random.random((3000, 4)), random.integers(0, 3, (3000, 3))])
    values[:, 3] = 1 + random.integers(0, 9, 3000) * 2.0**-22  # near the limit of single precision
    labels = random.random(3000) < values[:, 0] * values[:, 4] / 2
    values[:, :5][random.random((3000, 5)) < 0.15] = np.nan
    values[1500:, 5][random.random(1500) < 0.2] = np.nan  # never missing in training
    classifier = grow(values[:1500], labels[:1500], min_leaf=min_leaf)
    trees = Trees.of(classifier)
    trees.check(7)
    assert len(trees.roots) == 40
    assert trees.probability(values) == pytest.approx(classifier.predict_proba(values)[:, 1], abs=0.5 / 255)


def test_training_is_repeatable_and_learns(songs, tmp_path):
    first, second = (train(songs[:40], tmp_path / name, model="forest").output for name in "ab")
    assert first.read_bytes() == second.read_bytes()
    assert evaluate(songs[40:], model=first).score().f1 == 1


def test_a_stored_forest_still_opens(songs):
    assert evaluate(songs, model=STORED).score().f1 == 1


def test_the_shipped_forest_holds_no_single_melody():
    model = load_model("forest")
    assert len(model.trees.roots) == 40
    assert model.header["min_leaf"] >= 10


def chain(length):
    """One tree, as deep as it is long."""
    inner = (np.arange(2 * length + 1) % 2 == 0) & (np.arange(2 * length + 1) < 2 * length)
    zeros = np.zeros(len(inner))
    return Trees(np.array([0]), inner - 1, zeros, inner, 2 * inner, zeros.astype(np.uint8))._asdict()


@pytest.mark.parametrize(
    "damage",
    [
        lambda a: a | {"to_right": a["to_right"] * 0},
        lambda a: a | {"to_right": -a["to_right"]},
        lambda a: a | {"to_right": a["to_right"] * 10_000},
        lambda a: a | {"column": a["column"] * 0},
        lambda a: a | {"column": a["column"] + 500},
        lambda a: a | {"roots": a["roots"][:0]},
        lambda a: a | {"roots": np.zeros(10**6, int)},
        lambda a: a | {"share": a["share"][:-1]},
        lambda a: a | {"share": a["share"] * 2.0},
        lambda a: {"roots": a["roots"]},
        lambda a: chain(10_000),
    ],
)
def test_a_damaged_forest_gets_one_line(cli, tmp_path, damage):
    stored = unpack(STORED.read_bytes())
    path = tmp_path / "damaged.npz"
    path.write_bytes(pack("forest", stored.header, damage(stored.arrays)))
    outcome = cli("segment", TWINKLE, "--model", path)
    assert outcome == (1, "", f"breathmark: {path}: the file is damaged: it does not hold a whole forest model\n")


@given(st.sampled_from(["roots", "column", "to_right"]), st.integers(0, 10**6), st.integers(-40, 40))
def test_a_forest_with_one_wrong_number_runs_or_is_refused(name, place, value):
    stored = unpack(STORED.read_bytes())
    stored.arrays[name][place % len(stored.arrays[name])] = value
    try:
        model = model_from_bytes(pack("forest", stored.header, stored.arrays), "changed")
    except BreathmarkError:
        return
    assert segment(TWINKLE, model=model)[0].probability.max() <= 1
