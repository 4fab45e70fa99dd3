from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import breathmark
from breathmark import BreathmarkError, load_model
from breathmark.models.conditions import CONDITIONS, hiding
from breathmark.models.default.notes import gather_notes
from breathmark.models.default.performance import steadied
from breathmark.networks.storage import pack, unpack
from support import TWINKLE, melodies, tune

LINES = (6, 13, 20, 27, 34, 41)


def probability(melody):
    return breathmark.segment(melody).probability


@pytest.mark.parametrize("hidden", [None, *CONDITIONS])
def test_the_lines_of_a_nursery_rhyme_are_found_from_poor_input_too(hidden):
    melody = hiding(breathmark.notes(TWINKLE)[0], [hidden] if hidden else [])
    assert breathmark.segment(melody).phrase_ends == LINES


@given(melodies(), st.integers(-12, 12))
def test_key_does_not_matter(melody, semitones):
    moved = replace(melody, pitch=tuple(pitch + semitones for pitch in melody.pitch))
    assert probability(moved).tolist() == probability(melody).tolist()


@given(st.lists(melodies(), min_size=2, max_size=5))
def test_a_result_does_not_depend_on_its_batch(batch):
    for together, melody in zip(breathmark.segment(batch), batch):
        assert together.probability == pytest.approx(probability(melody), abs=1e-4)


@given(melodies(min_notes=5), st.sets(st.integers(0, 4)))
def test_phrase_marks_are_not_seen(melody, ends):
    assert probability(melody.with_phrases(ends, "file")).tolist() == probability(melody).tolist()


def test_there_is_no_longest_phrase():
    # No figure comes back within the run, since a return would start a phrase.
    run = (66 + np.cumsum(np.random.default_rng(0).choice([-2, -1, 1, 2], 55))).tolist()
    onsets = [start + note / 4 for start in (0, 20, 40) for note in range(len(run))]
    solo = breathmark.from_record({"pitch": run * 3, "onset": onsets, "duration": [0.25] * 165, "meter": "4/4"})
    assert (0, 54) in breathmark.segment(solo, style="jazz").melody.spans


def test_a_fermata_is_evidence():
    plain = tune([60, 62, 64, 65, 67, 65, 64, 62, 64, 65, 67, 69, 67, 65, 64, 62, 60], meter="4/4")
    assert probability(replace(plain, fermatas=(7,)))[7] > probability(plain)[7]


def test_an_unknown_style_names_the_known_ones():
    with pytest.raises(BreathmarkError, match=r"no style 'polka'.*german"):
        breathmark.segment(TWINKLE, style="polka")


@pytest.mark.parametrize("damage", ["truncated", "array missing", "wrong shape", "not finite", "newer"])
def test_a_damaged_model_gets_one_line(cli, tmp_path, damage):
    kind, header, arrays = unpack(load_model().to_bytes())
    if damage == "array missing":
        del arrays["head.bias"]
    elif damage == "wrong shape":
        arrays["embedding"] = arrays["embedding"][:, :5]
    elif damage == "not finite":
        arrays["head.bias"] = arrays["head.bias"] * np.nan
    data = pack(kind, header | {"format": 3} if damage == "newer" else header, arrays)
    (tmp_path / "mine.npz").write_bytes(data[:5000] if damage == "truncated" else data)
    outcome = cli("segment", TWINKLE, "--model", tmp_path / "mine.npz")
    [line] = outcome.err.splitlines()
    assert outcome.status == 1
    assert "mine.npz: the file " in line


@given(melodies(min_notes=2))
def test_the_levels_are_nested_and_one_is_chosen(melody):
    [scores] = load_model().score([melody])
    assert (np.diff(scores.levels, axis=0) >= -1e-9).all()
    assert scores.levels[scores.level, -1] == pytest.approx(1, abs=0.01)


def test_cadences_move_a_wordless_line_but_not_a_sung_one():
    sung = breathmark.notes(TWINKLE)[0]
    cadences = dict.fromkeys(("cadence", "arrival", "opening"), tuple(99 * (note == 10) for note in range(len(sung))))
    wordless = hiding(sung, ["lyrics"])
    assert probability(replace(sung, evidence=cadences)).tolist() == probability(sung).tolist()
    assert probability(replace(wordless, evidence=cadences))[10] > probability(wordless)[10]


def test_steady_playing_is_read_as_its_note_values():
    written = breathmark.notes(TWINKLE)[0]
    heard = steadied(gather_notes([hiding(written, ["notation"])]))
    assert not heard.performed.any()
    assert (heard.gap / heard.gap[0])[:-1].tolist() == np.diff(written.onset).tolist()
