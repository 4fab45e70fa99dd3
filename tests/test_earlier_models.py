import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError, from_record, load_model, to_record
from breathmark.models import model_from_bytes, model_module
from breathmark.networks.storage import pack, unpack
from support import TWINKLE, melodies, tune

NAMES = ["lbdm", "grouper", "idyom", "gpr", "tenney", "rest", "always"]
EXAMPLE = from_record(
    {
        "pitch": [60, 62, 64, 65, 72, 71, 69, 67],
        "onset": [0, 1, 2, 3, 6, "13/2", 7, 8],
        "duration": [1, 1, 1, 2, "1/2", "1/2", 1, 2],
    }
)


def phrased(seed):
    """Phrases that each close with a long note."""
    random = np.random.default_rng(seed)
    lengths = random.integers(6, 11, 5)
    durations = [duration for length in lengths for duration in [1] * (length - 1) + [4]]
    pitch = random.integers(60, 63, len(durations)).tolist()
    return tune(pitch, durations, id=str(seed), phrase_ends=(np.cumsum(lengths) - 1).tolist())


@pytest.mark.parametrize("name", NAMES)
def test_each_gives_its_strength_and_says_which_note_carries_it(cli, name):
    (record,) = cli("segment", TWINKLE, "--model", name, "--json").records
    assert len(record["strength"]) == len(record["probability"]) == len(record["pitch"])
    side = "after" if name in ("grouper", "idyom", "tenney") else "before"
    assert record["strength_on"] == f"the note {side} the boundary"


@pytest.mark.parametrize(
    ("name", "options", "strength", "ends"),
    [
        ("lbdm", {}, [0, 0.0119, 0.0924, 1, 0.0728, 0.0348, 0, 0], (3, 7)),
        ("lbdm", {"threshold": "0.05"}, [0, 0.0119, 0.0924, 1, 0.0728, 0.0348, 0, 0], (2, 3, 4, 7)),
        ("gpr", {}, [0, 0, 0, 1.1071, 0, 0, 0, 0], (3, 7)),
        ("gpr", {"weight-3a": 0}, [0, 0, 0, 0.25, 0, 0, 0, 0], (7,)),
        ("tenney", {"level": 1}, [0, 4, 4, 3, 13, 2, 3, 4], (3, 7)),
        ("grouper", {"ideal_length": 4}, [0, 500, 500, 500, 4000 / 3, 2500 / 13, 1500 / 7, 437.5], (3, 7)),
        ("rest", {}, [0, 0, 0, 1, 0, 0, 0, 0], (3, 7)),
        ("always", {}, [1] * 8, tuple(range(8))),
    ],
)
def test_worked_example(name, options, strength, ends):
    result = breathmark.segment(EXAMPLE, model=name, settings=options)
    assert result.extras["strength"] == pytest.approx(strength, abs=5e-5)
    assert result.phrase_ends == ends


def test_idyom_learns_a_repeated_figure_and_is_surprised_when_it_breaks():
    result = breathmark.segment(tune([60, 67, 63, 70] * 6 + [61, 60, 60]), model="idyom")
    information, entropy = (np.array(result.extras[name]) for name in ("information_content", "entropy"))
    assert information[20:24].max() < 1 < information[:4].min()
    assert entropy[20:24].max() < entropy[:4].min()
    assert 23 in result.phrase_ends


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=10)
@given(batch=st.lists(melodies(max_notes=30), min_size=2, max_size=3))
def test_a_result_does_not_depend_on_the_batch(name, batch):
    together, alone = load_model(name).score(batch)[1], load_model(name).score(batch[1:2])[0]
    assert (together.ends, together.extras) == (alone.ends, alone.extras)
    assert together.probability == pytest.approx(alone.probability)
    assert np.isfinite(alone.extras["strength"]).all()


def test_grouper_builds_on_a_known_boundary():
    melody = tune([60] * 22)
    assert 1 not in breathmark.segment(melody, model="grouper").phrase_ends
    assert breathmark.segment(replace(melody, breaths=(1,)), model="grouper").phrase_ends == (1, 11, 21)


def shortened(song):
    return tuple(ticks - (note in song.phrase_ends) for note, ticks in enumerate(song.duration_ticks))


@pytest.mark.parametrize("name", NAMES)
def test_training_and_opening_the_file(cli, tmp_path, name):
    songs, target = tmp_path / "songs.jsonl", tmp_path / "mine.npz"
    songs.write_text("".join(json.dumps(to_record(phrased(seed))) + "\n" for seed in range(20)))
    assert cli("train", "--model", name, songs, "-o", target).status == 0
    unseen = [phrased(seed) for seed in range(20, 30)]
    if name == "rest":  # these songs have none, so each phrase is given one
        unseen = [replace(song, duration_ticks=shortened(song)) for song in unseen]
    floors = {"lbdm": 0.95, "grouper": 0.9, "idyom": 0.4, "gpr": 0.6, "tenney": 0.1, "rest": 0.99, "always": 0.1}
    assert breathmark.evaluate(unseen, model=target).score().f1 > floors[name]
    assert load_model(target).to_bytes() == target.read_bytes()


def test_training_keeps_a_threshold_that_is_given():
    model = model_module("lbdm").fit([phrased(0)], seed=0, settings={"threshold": "0.125"}, progress=False)
    assert model.parameters.threshold == 0.125


def test_the_shipped_idyom_holds_only_short_and_common_contexts():
    for memory in load_model("idyom").listener.memories:
        assert len(memory) <= 7
        assert min(contexts.counts.sum(axis=1).min() for contexts in memory) >= 10


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lbdm", {"colour": "1"}, "its settings are: pitch_weight"),
        ("lbdm", {"threshold": "nan"}, "must be from 0"),
        ("grouper", {"ideal_length": "0"}, "must be from 1 to 200"),
        ("tenney", {"level": "3"}, "must be from 1 to 2"),
        ("idyom", {"long_term": "no", "short_term": "no"}, "cannot both"),
    ],
)
def test_bad_settings(name, options, message):
    with pytest.raises(BreathmarkError, match=message):
        load_model(name, options)


@pytest.mark.parametrize(
    ("name", "header", "arrays"),
    [
        ("lbdm", {"curve": [1, 2]}, {}),
        ("gpr", {"curve": [1, 2, float("nan")]}, {}),
        ("grouper", {"parameters": {"longest": 0}}, {}),
        ("rest", {"parameters": 3}, {}),
        ("idyom", {}, {"bioi.counts": np.ones((3, 3), np.uint32)}),
        ("idyom", {}, {"cpitch.sizes": np.zeros(0, int)}),
    ],
)
def test_a_damaged_file_gets_one_line(name, header, arrays):
    stored = unpack(load_model(name).to_bytes())
    with pytest.raises(BreathmarkError, match="damaged"):
        model_from_bytes(pack(name, stored.header | header, stored.arrays | arrays), "mine")
