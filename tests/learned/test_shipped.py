"""The three learned models as they are installed."""

import numpy as np
import pytest
from hypothesis import given, settings

from breathmark import BreathmarkError, evaluate, load_model, notes, segment, train
from breathmark.models import MODELS
from breathmark.models.conditions import hiding
from breathmark.networks.shipped import BUNDLED
from breathmark.networks.storage import unpack
from support import TWINKLE, melodies

LEARNED = ("ripper", "forest", "attention")


@pytest.mark.parametrize("name", LEARNED)
@settings(max_examples=12)
@given(melodies(), melodies())
def test_any_melody_is_scored_whatever_its_neighbours(name, melody, neighbour):
    model = load_model(name)
    alone, beside = model.score([melody])[0].probability, model.score([neighbour, melody])[1].probability
    assert alone.shape == (len(melody),)
    assert ((alone >= 0) & (alone <= 1)).all()
    np.testing.assert_allclose(alone, beside, atol=1e-5)


@pytest.mark.parametrize("name", ["ripper", "forest"])
@pytest.mark.parametrize("hidden", [(), ("lyrics",), ("metre", "lyrics")])
def test_twinkle_is_cut_at_its_long_notes(name, hidden):
    (melody,) = notes(TWINKLE)
    (result,) = segment(hiding(melody, hidden), model=name)
    assert len(result.phrase_ends) >= 3
    at_short_notes = sum(melody.duration[end] < max(melody.duration) for end in result.phrase_ends)
    assert at_short_notes <= (1 if "metre" in hidden else 0)  # without bars, nothing marks the half of a line


@pytest.mark.parametrize("name", ["forest", "attention"])
def test_the_threshold_is_a_setting(name):
    few, many = (segment(TWINKLE, model=name, settings={"threshold": value})[0] for value in ("1", "0.01"))
    assert len(few.phrase_ends) == 1 < len(many.phrase_ends)
    with pytest.raises(BreathmarkError, match="from 0 to 1"):
        load_model(name, {"threshold": "nan"})


def test_they_are_small():
    assert sum(path.stat().st_size for name in LEARNED for path in BUNDLED.glob(f"{name}.*")) < 6_000_000


def test_they_beat_the_baselines_on_unseen_chorales(corpora):
    models = [*LEARNED, "lbdm", "always"]
    scores = evaluate(corpora / "chorales", model=models, splits=corpora / "splits.csv", split="dev", jobs=1)
    f1 = {name: scores.score(model=name).f1 for name in models}
    assert min(f1["ripper"], f1["forest"]) > f1["lbdm"] + 0.1
    assert f1["attention"] > f1["always"] + 0.1


@pytest.mark.parametrize("name", MODELS)
def test_each_file_says_what_it_learned_from_and_on_what_terms(name):
    [path] = BUNDLED.glob(f"{name}.*")
    text = path.read_text(encoding="utf-8") if name == "ripper" else str(unpack(path.read_bytes()).header)
    assert "Essen" in text
    assert "non-commercial" in text


@pytest.mark.parametrize("name", ["lbdm", "ripper"])
def test_training_stores_a_card(tmp_path, name):
    (tmp_path / "card.txt").write_text("Sung in Tromsø.\r\nCC0", encoding="utf-8-sig")
    song = notes(TWINKLE)[0].with_phrases([6, 13, 20, 27, 34], "user")
    train([song] * 3, tmp_path / "model", model=name, card=tmp_path / "card.txt")
    data = (tmp_path / "model").read_bytes()
    lines = unpack(data).header["card"] if name == "lbdm" else [line[2:] for line in data.decode().splitlines()[:3]]
    assert lines == ["This model learned from 3 melodies.", "Sung in Tromsø.", "CC0"]
    assert evaluate(song, model=tmp_path / "model").score().f1 > 0.8
